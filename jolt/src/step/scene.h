// What every phase of a step reads.
#pragma once

#include "team.h"

#include <Jolt/Physics/PhysicsSystem.h>

namespace ferrojolt {

constexpr JPH::uint32 NO_SLOT = 0xffffffff;

inline JPH::uint32 SlotOf(const JPH::Body &body) { return body.GetID().GetIndex(); }

inline bool IsMovingKinematic(const JPH::Body &body) {
    return body.IsKinematic() &&
           (body.GetLinearVelocity() != JPH::Vec3::sZero() || body.GetAngularVelocity() != JPH::Vec3::sZero());
}

struct Scene {
    // For a slot that holds one.
    JPH::Body &BodyAt(JPH::uint32 slot) const { return *bodies.GetBodies()[slot]; }
    JPH::Body *Find(JPH::uint32 slot) const { return bodies.TryGetBody(JPH::BodyID(slot)); }
    const JPH::BodyID *Awake() const { return bodies.GetActiveBodiesUnsafe(JPH::EBodyType::RigidBody); }
    JPH::uint32 AwakeCount() const { return bodies.GetNumActiveBodies(JPH::EBodyType::RigidBody); }
    const JPH::PhysicsSettings &Settings() const { return system.GetPhysicsSettings(); }

    JPH::PhysicsSystem &system;
    JPH::BodyManager &bodies;
    JPH::BroadPhase &broad_phase;
    JPH::TempAllocator &allocator;
    Team &team;
    // Of the collision step in hand, and what the last one's impulses count for in it.
    float delta_time = 0, warm_start = 0;
};

// Slots, in order.
class SlotBits {
public:
    void Reserve(JPH::uint32 slots) { words.reserve(slots / 64 + 1), used.reserve(slots / 4096 + 1); }
    void Cover(JPH::uint32 slots) { words.resize(slots / 64 + 1, 0), used.resize(slots / 4096 + 1, 0); }
    void Insert(JPH::uint32 slot) {
        words[slot / 64] |= JPH::uint64(1) << slot % 64;
        used[slot / 4096] |= JPH::uint64(1) << slot / 64 % 64;
    }
    // Leaves it empty.
    void MoveTo(JPH::Array<JPH::uint32> &slots) {
        slots.clear();
        for (JPH::uint32 group = 0; group < used.size(); ++group)
            Drain(used[group], 64 * group, [&](JPH::uint32 word) {
                Drain(words[word], 64 * word, [&](JPH::uint32 slot) { slots.push_back(slot); });
            });
    }

    static JPH::uint LowestBit(JPH::uint64 bits) {
        return JPH::uint32(bits) != 0 ? JPH::CountTrailingZeros(JPH::uint32(bits))
                                      : 32 + JPH::CountTrailingZeros(JPH::uint32(bits >> 32));
    }

private:
    template <class Visit> static void Drain(JPH::uint64 &word, JPH::uint32 first, const Visit &visit) {
        for (JPH::uint64 bits = std::exchange(word, 0); bits != 0; bits &= bits - 1) visit(first + LowestBit(bits));
    }

    // `used` has a bit for each word that is not zero.
    JPH::Array<JPH::uint64> words, used;
};

// An atomic that an array can hold, since that only grows while no other thread is near.
template <class Value> struct Shared : std::atomic<Value> {
    Shared(Value value = {}) : std::atomic<Value>(value) {}
    Shared(const Shared &other) : Shared(other.Get()) {}
    Shared &operator=(const Shared &other) { return Set(other.Get()), *this; }

    Value Get() const { return this->load(std::memory_order_relaxed); }
    void Set(Value value) { this->store(value, std::memory_order_relaxed); }
};

} // namespace ferrojolt

// The world behind an FjWorld pointer.
#pragma once

#include "body_memory.h"
#include "convert.h"
#include "jolt/src/impact.h"

#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyActivationListener.h>
#include <Jolt/Physics/Constraints/TwoBodyConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/Vehicle/VehicleConstraint.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

// What we keep beside Jolt's body, by slot.
struct BodyExtra {
    uint32_t layer = 0, collides_with = 0, group = 0, flags = 0;
    Float3 surface_linear_velocity{0, 0, 0}, surface_angular_velocity{0, 0, 0};
    bool has_surface_velocity = false;
    bool toggle_logged = false;
    bool soft = false;
    // How often `Layers::parted` names this body.
    uint32_t partings = 0;
    // For a character, what it stands on.
    uint32_t ground = FJ_NO_BODY;

    bool needs_listener() const { return has_surface_velocity || (flags & (FJ_BODY_RECORD_CONTACTS | FJ_BODY_HOOK)) != 0; }
};

// A body's object layer is its slot and one bit that says whether it moves. The bit picks one of two
// broad-phase trees, and the slot leads the filters to the body's masks.
inline ObjectLayer object_layer(uint32_t body, bool moves) { return body << 1 | uint32_t(moves); }
inline uint32_t slot_of(ObjectLayer layer) { return layer >> 1; }
constexpr BroadPhaseLayer MOVING_TREE(1);

class Layers final : public BroadPhaseLayerInterface, public ObjectLayerPairFilter {
public:
    explicit Layers(const Array<BodyExtra> &extras) : extras(extras) {}

    uint GetNumBroadPhaseLayers() const override { return 2; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override { return BroadPhaseLayer(uint8(layer & 1)); }
    bool ShouldCollide(ObjectLayer first, ObjectLayer second) const override {
        const BodyExtra &a = extras[slot_of(first)], &b = extras[slot_of(second)];
        if (a.ground == slot_of(second) || b.ground == slot_of(first) || !masks_match(a, b)) return false;
        return a.partings == 0 || b.partings == 0 || parted.count(std::minmax({slot_of(first), slot_of(second)})) == 0;
    }

    static bool masks_match(const BodyExtra &a, const BodyExtra &b) {
        return (a.layer & b.collides_with) != 0 && (b.layer & a.collides_with) != 0 && (a.group == 0 || a.group != b.group);
    }

    // The pairs of slots that joints keep from colliding, each with the number of those joints.
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> parted;

private:
    const Array<BodyExtra> &extras;
};

// Applies surface velocities and the hook, and records contacts. Installed only while a body needs it.
class Contacts final : public ferrojolt::TouchListener {
public:
    explicit Contacts(const Array<BodyExtra> &extras) : extras(extras) {}

    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold, ContactSettings &settings) override;
    void OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold, ContactSettings &settings) override {
        OnContactAdded(a, b, manifold, settings);
    }
    bool MayReject(const Body &a, const Body &b) const override;
    void Decide(const Body &a, const Body &b, const ferrojolt::Touch &touch, ContactSettings &settings) const override;
    void Record(const Body &a, const Body &b, const ferrojolt::Touch &touch, const ContactSettings &settings) override;

    const FjStep *step = nullptr;
    Array<FjContact> recorded;

private:
    const Array<BodyExtra> &extras;
    std::mutex recording;
};

// Lists each body that wakes or falls asleep, once. Jolt holds its lock on the active list around each call.
class Toggles final : public BodyActivationListener {
public:
    explicit Toggles(Array<BodyExtra> &extras) : extras(extras) {}

    void OnBodyActivated(const BodyID &id, uint64) override { log(id.GetIndex()); }
    void OnBodyDeactivated(const BodyID &id, uint64) override { log(id.GetIndex()); }

    void log(uint32_t body) {
        if (!std::exchange(extras[body].toggle_logged, true)) bodies.push_back(body);
    }
    void drain(FjSink sink) {
        give(sink, bodies.data(), bodies.size());
        for (uint32_t body : bodies) extras[body].toggle_logged = false;
        bodies.clear();
    }

private:
    Array<BodyExtra> &extras;
    Array<uint32_t> bodies;
};

// What a wheel can roll on and a character can bump into.
class SolidBodies final : public BodyFilter {
public:
    explicit SolidBodies(uint32_t except, uint32_t also_except = FJ_NO_BODY) : except{except, also_except} {}

    bool ShouldCollide(const BodyID &id) const override { return id.GetIndex() != except[0] && id.GetIndex() != except[1]; }
    bool ShouldCollideLocked(const Body &body) const override { return body.IsRigidBody() && !body.IsSensor(); }

private:
    uint32_t except[2];
};

struct Joint {
    Ref<TwoBodyConstraint> constraint;
    // Stands in for the world, where the joint is. Jolt's own is at the origin, too far off for a float.
    Body *anchor = nullptr;
    uint32_t kind = 0;
    bool parts_bodies = false;
};

struct Vehicle {
    explicit Vehicle(uint32_t body) : ground_filter(body) {}

    SolidBodies ground_filter;
    Ref<VehicleConstraint> constraint;
    // Of the suspensions, before the wheels look for the ground in a step, or -1 for a wheel in the air.
    Array<float> lengths_before;
    uint32_t kind = 0;
};

struct FjWorld {
    JPH_OVERRIDE_NEW_DELETE

    explicit FjWorld(const FjWorldDesc &desc);
    ~FjWorld();

    // Rust allows one writer or many readers, so Jolt's body locks are never needed.
    BodyInterface &bodies() { return system.GetBodyInterfaceNoLock(); }
    Body &body(uint32_t slot) const { return *system.GetBodyLockInterfaceNoLock().TryGetBody(BodyID(slot)); }

    // Call after each insertion into the broad phase.
    void note_inserts(size_t count);
    void optimize();
    // Returns whether that left the trees as good as rebuilt.
    bool admit();

    BodyMemory body_memory;
    // New bodies that have yet to enter the broad phase, and those of them that start awake.
    Array<BodyID> waiting, waiting_awake;
    Array<BodyExtra> extras;
    size_t listening_bodies = 0;
    float previous_delta_time = 0;
    // The slots of soft bodies follow those of all rigid ones.
    const uint32_t first_soft_slot;

    Layers layers{extras};
    ObjectVsBroadPhaseLayerFilter every_tree;
    Contacts contacts{extras};
    Toggles toggles{extras};
    TempAllocatorImplWithMallocFallback temp_allocator;
    PhysicsSystem system;
    Array<Joint> joints;
    std::map<uint32_t, Vehicle> vehicles;
    mutable JobSystemThreadPool jobs;
    // The pool has few barriers, so one batch of queries uses it at a time.
    mutable std::atomic<bool> jobs_taken{false};

private:
    size_t inserts_since_tidy = 0, inserts_since_rebuild = 0, bodies_at_rebuild = 0;
};

inline SpringSettings to_spring(const FjSpring &spring) {
    const ESpringMode mode = spring.by_frequency ? ESpringMode::FrequencyAndDamping : ESpringMode::StiffnessAndDamping;
    return SpringSettings(mode, spring.strength, spring.damping);
}

// Jolt would put a slow kinematic body to sleep, which stops it.
inline bool may_sleep(const Body &body, const BodyExtra &extra, Vec3Arg linear_velocity, Vec3Arg angular_velocity) {
    const bool driven = body.IsKinematic() && (linear_velocity != Vec3::sZero() || angular_velocity != Vec3::sZero());
    return (extra.flags & FJ_BODY_MAY_SLEEP) != 0 && !driven;
}

// Tells the broad phase about bodies whose bounds we changed directly. Jolt reorders the ids.
inline void notify_moved(FjWorld &world, BodyID *ids, size_t count) {
    // The system hands out its broad phase only as the query half of the interface.
    const BroadPhase &broad_phase = static_cast<const BroadPhase &>(world.system.GetBroadPhaseQuery());
    const_cast<BroadPhase &>(broad_phase).NotifyBodiesAABBChanged(ids, int(count));
}

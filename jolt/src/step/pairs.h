// The pairs of bodies that are near each other, kept from step to step.
//
// Each pair is in the list of one of its bodies: that of the higher motion type, or else of the higher slot. It stays
// while their envelopes overlap and one is awake, so only a body that has left its envelope searches the tree. Which
// distant pairs happen to be listed changes no result, and a snapshot needs only those that have manifolds.
#pragma once

#include "narrow_phase.h"

namespace ferrojolt {

class Islands;

class Pairs {
public:
    struct Limits {
        JPH::uint32 bodies, pairs, manifolds;
    };
    struct List {
        const Pair *begin() const { return pairs; }
        const Pair *end() const { return pairs + count; }

        // In the order of their other slots.
        Pair *pairs = nullptr;
        JPH::uint32 count = 0;
        ContactLoad load;
        // The number of the step that wrote it.
        JPH::uint64 step = 0;
    };

    Pairs(const Scene &scene, const Limits &limits);

    // Call when a body has been put elsewhere, or may collide with other things than before.
    void Stir(JPH::uint32 slot) { Mark(slot, STALE | STIRRED); }
    // For a slot whose body is new, changed or gone. Its contacts start cold.
    void Renew(JPH::uint32 slot) { Mark(slot, STALE | STIRRED | RENEWED), rebuilds_due = 2; }
    // Drops all pairs and envelopes.
    void Clear();
    // After `Clear`, and in the order of their second and then their first slots. The caller fills in its pose and
    // manifolds. Returns null for a pair that would be dropped anyway.
    Pair *Restore(JPH::uint32 first, JPH::uint32 second, JPH::uint32 manifold_count);

    // Makes room for the slots below that.
    void Cover(JPH::uint32 slots);
    void BeginStep();
    // Gives an awake body a new envelope if it needs one. Any thread may call it for its own bodies.
    void Enclose(JPH::Body &body);
    // Updates the pairs of the bodies that have woken since the last call in this step, or at first of all that are
    // awake. Joins what touches, and wakes it.
    void Collide(Islands &islands);
    // Call once `Collide` wakes no more. Adds the contacts that had to wait for that, which may wake others.
    void AddCostly(Islands &islands);
    void EndStep();

    const List &Of(JPH::uint32 slot) const { return lists[slot]; }
    // The slots whose lists may not be empty.
    const JPH::Array<JPH::uint32> &Owners() const { return owners; }
    const Pair *Find(JPH::uint32 owner, JPH::uint32 other) const;

    // In the last step.
    JPH::uint32 NearCount() const { return near_count.Get(); }
    JPH::uint32 SolidCount() const { return solid_count.Get(); }
    bool HadTooManyPairs() const { return NearCount() > limits.pairs || listed_count.Get() > MostListed(); }
    bool HadTooManyManifolds() const { return SolidCount() > limits.manifolds; }
    size_t BytesInUse() const;

private:
    // It must search the tree; its filters must be asked again; its pairs are void.
    static constexpr JPH::uint8 STALE = 1, STIRRED = 2, RENEWED = 4;

    // A pair on its way into a list.
    struct alignas(8) Found {
        const Found *next;
        JPH::uint32 other;
    };
    // Slots that any thread may add to, each once.
    struct Roll {
        void Add(JPH::uint32 slot) { slots[count.fetch_add(1, std::memory_order_relaxed)] = slot; }

        JPH::Array<JPH::uint32> slots;
        alignas(JPH_CACHE_LINE_SIZE) Shared<JPH::uint32> count;
    };
    struct Tally;

    void Mark(JPH::uint32 slot, JPH::uint8 bits) {
        if (slot >= marks.size()) return;
        if (marks[slot] == 0) marked.Add(slot);
        marks[slot] |= bits;
    }
    JPH::uint64 MostListed() const { return limits.pairs + JPH::min(7 * limits.pairs, 1u << 23) + 1024; }
    Arena &Current() { return arenas[step % 2]; }
    bool MayMeet(const JPH::Body &a, const JPH::Body &b) const;
    void Search(JPH::uint32 slot, bool awake_only, JPH::uint member);
    void Update(JPH::uint32 slot, Tally &tally);
    bool Visit(Pair &pair, JPH::Body &owner, Tally &tally);
    void Admit(NarrowPhase &narrow_phase, Pair &pair, JPH::Body &owner, JPH::Body &other, Tally &tally);
    void WakeTouched();
    bool NeedsRebuild();

    const Scene &scene;
    const Limits limits;
    // The last step's lists and manifolds, and this one's.
    Arena arenas[2];
    JPH::uint64 step = 0;
    // How many of the awake bodies have their envelopes in this step.
    JPH::uint32 seen_awake = 0;
    bool is_first_round = false;

    // By slot.
    JPH::Array<JPH::AABox> envelopes;
    JPH::Array<List> lists;
    JPH::Array<Shared<const Found *>> inboxes;
    JPH::Array<JPH::uint8> marks;
    JPH::Array<Shared<bool>> is_touched;

    // Those with marks; with something in their inbox; asleep and touched; with costly pairs.
    Roll marked, called, touched, waiting;
    JPH::Array<JPH::uint32> owners;
    JPH::Array<JPH::BodyID> enclosed;
    SlotBits sorter;
    // Since the tree was last rebuilt.
    JPH::uint32 searches = 0, steps_unbuilt = 0;
    // For new or changed bodies. Each does one of the two trees.
    JPH::uint32 rebuilds_due = 0;
    alignas(JPH_CACHE_LINE_SIZE) Shared<JPH::uint32> near_count, solid_count;
    Shared<JPH::uint64> listed_count;
};

} // namespace ferrojolt

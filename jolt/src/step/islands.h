// The awake bodies, sorted into islands: sets that contacts, joints and wheels connect.
#pragma once

#include "effort.h"
#include "flight.h"
#include "joint.h"
#include "pairs.h"

namespace ferrojolt {

// A joint or a vehicle.
struct Tie {
    JPH::Constraint *constraint;
    // Null for a vehicle.
    SolverJoint *joint;
    // Its dynamic bodies. The second may be missing.
    JPH::uint32 slots[2];
    float strain_squared;
    JPH::uint8 velocity_iterations, position_iterations;
    // As which it is solved in this step.
    JointForm form;
    bool is_weld;
};

// What one or more islands hold.
struct Census {
    // The ties that are solved one at a time.
    JPH::uint32 LoneTies() const { return ties - pins - limbs; }
    void operator+=(const Census &more) {
        bodies += more.bodies, manifolds += more.manifolds, stand_ins += more.stand_ins;
        ties += more.ties, pins += more.pins, limbs += more.limbs;
    }

    JPH::uint32 bodies, manifolds, ties, pins, limbs;
    // How many of the contacts, pins and limbs need a copy of a body that is not dynamic.
    JPH::uint32 stand_ins;
};

struct Island : Census {
    JPH::uint32 first_body, first_tie;
    Effort effort;
};

// The ties that take part in a collision step, each kind in a fixed order.
struct Ties {
    struct Vehicle {
        JPH::Constraint *constraint;
        JPH::uint32 chassis;
    };
    // A dynamic body that a wheel pushes on.
    struct Footing {
        JPH::uint32 chassis, ground;
    };

    JPH::Array<SolverJoint *> joints;
    JPH::Array<Vehicle> vehicles;
    JPH::Array<Footing> footings;
};

class Islands {
public:
    // A pin or limb holds the body; another tie does, which works on Jolt's body itself.
    static constexpr JPH::uint8 PINNED = 1, HELD = 2;

    // A level is the logarithm of a number of sub-steps, in parts of `DOUBLING`. An island keeps its level for a while,
    // through its bodies. Sub-steps that followed a swaying load at once would pump it up like a swing.
    static constexpr JPH::uint32 DOUBLING = 1024, TOP_LEVEL = 5 * DOUBLING;

    Islands(const Scene &scene, JPH::uint32 most_bodies);

    // Makes room for the slots below that.
    void Cover(JPH::uint32 slots);
    // For two dynamic bodies, on any thread. Both must be awake by the time of `Build`.
    void Join(JPH::uint32 a, JPH::uint32 b);
    // Also forgets what was joined.
    void Build(const Pairs &pairs, const Flight &flight, const Ties &all_ties);

    JPH::uint16 LevelOf(JPH::uint32 slot) const { return slot < levels.size() ? levels[slot] : 0; }
    void SetLevel(JPH::uint32 slot, JPH::uint16 level) {
        if (level > 0) Cover(slot + 1);
        if (slot < levels.size()) levels[slot] = level;
    }
    JPH::uint8 HoldOn(JPH::uint32 slot) const {
        return (holds[slot].is_pinned.Get() ? PINNED : 0) | (holds[slot].is_held.Get() ? HELD : 0);
    }
    // For a body of the last `Build`.
    const Island &Of(JPH::uint32 slot) const { return islands[numbers[slot]]; }

    JPH::Array<Island> islands;
    // Both by island, and then in the order of their slots.
    JPH::Array<JPH::uint32> bodies;
    JPH::Array<Tie> ties;

private:
    // What decides an island's effort.
    struct Needs {
        JPH::uint32 shared_manifolds, shared_joints, velocity_iterations, position_iterations;
        float strain_squared, burden, thickness;
        JPH::uint64 levels;
        bool has_vehicle, has_weld, bounces, is_uneven, is_fast;
    };

    struct Holds {
        Shared<bool> is_pinned, is_held;
    };

    JPH::uint32 RootOf(JPH::uint32 slot);
    Tie Describe(SolverJoint &joint) const;
    void CountBodies(const Pairs &pairs);
    // Returns whether they are in the order of their islands already.
    bool CountTies();
    float SwayOf(const Island &island, const Needs &own) const;
    JPH::uint32 NextLevel(const Island &island, const Needs &own) const;
    bool TakesBlow(const Island &island, const Needs &own, const Pairs &pairs, const Flight &flight) const;
    Effort EffortFor(const Island &island, const Needs &own, JPH::uint32 level, bool takes_blow) const;

    const Scene &scene;
    // By slot. A parent is the distance to a lower slot of the same island, or 0.
    JPH::Array<Shared<JPH::uint32>> parents;
    JPH::Array<JPH::uint32> numbers;
    // These hold only for the bodies of the last `Build`.
    JPH::Array<Holds> holds;
    JPH::Array<JPH::uint16> levels;

    SlotBits sorter;
    JPH::Array<JPH::uint32> awake;
    JPH::Array<Tie> unsorted;
    JPH::Array<Needs> needs;
};

} // namespace ferrojolt

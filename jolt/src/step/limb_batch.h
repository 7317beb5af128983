// Hinges and ball joints with limits and friction, solved side by side, one in each lane.
//
// Each is a pin and four angles. With the pin held, the 4×4 response of the angles is known, so a pass works within
// those four numbers and goes back to the bodies only once.
#pragma once

#include "pin_batch.h"

namespace ferrojolt {

// It has the calls of a `PinBatch`.
class LimbBatch : PinBatch {
public:
    void Prepare(const Links &links, JPH::uint count, bool is_in_turn, const SolverBodies &solver, const Pace &pace);
    void Measure(const SolverBodies &solver);
    void WarmStart(Motion *motions, const Pace &pace, bool is_first);
    void SolveVelocities(Motion *motions);
    void SolvePositions(Motion *motions, const Pace &pace);
    void Resume(const Links &links, const Pace &pace);
    void Store(const Links &links) const;

private:
    struct Angle {
        Wide3 axis;
        // The pin's impulse that a unit about the axis must do without, if the anchors are to stay together.
        Wide3 pin_share;
        // Both with the locks that come later held.
        Wide give, mass;
        // What it would be, had the bodies no travel.
        Wide value;
        // The limits of the twist and the cone, and the speeds that keep to them in this sub-step.
        Wide least, most, slowest, fastest;
    };

    void MeasureAngles(const Wide4 &first, const Wide4 &second);
    void Weigh();
    void Load(const Links &links, const Pace &pace, Wide (&loaded)[Limb::IMPULSES]) const;
    // Calls `visit(row)` for those that some lane has.
    template <class Visit> void ForRows(const Visit &visit) const;
    // Returns the impulses that bring that change to the anchors, and that `impulse_for(row, excess)` gives each angle.
    template <class Solve>
    WideScrew SolveBlock(const Wide3 &change, Wide (&excesses)[Limb::ROWS], const Solve &impulse_for) const;

    bool has_swings, has_cones;
    JPH::uint8 slots[LANES][Limb::IMPULSES];
    // The first two are masks.
    Wide is_hinge, is_twist_limited, cone_radii[2];
    // The largest impulses of the twist's friction, and of the swings.
    Wide friction, most_swing;
    // Along the principal axes.
    Wide4 frames[2];
    Angle angles[Limb::ROWS];
    // How an impulse of the second angle moves the first, which comes later.
    Wide coupling[Limb::ROWS][Limb::ROWS - 1];
    // A hinge's locks follow what is solved before them. So much of their excess does not count for that.
    Wide twist_by_swings[2], y_by_z;
    Wide impulses[Limb::IMPULSES], earlier_impulses[Limb::IMPULSES];
    // By how much a sub-step can put a lock or a limit off, and the turns that the last `Measure` found.
    Wide lock_drift, limit_drift;
    Wide3 turns[2];
};

} // namespace ferrojolt

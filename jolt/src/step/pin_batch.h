// Eight ball joints, solved side by side.
#pragma once

#include "joint.h"
#include "solver_body.h"

namespace ferrojolt {

struct PinLink {
    SolverJoint *joint;
    // Among the solver's bodies.
    JPH::uint32 bodies[2];
};

class PinBatch {
public:
    using Links = const PinLink *[LANES];

    // Not with a locked axis, nor where the inverse would lose too many digits, as for a speck on a long arm.
    static bool Takes(const SolverJoint &pin);

    void Prepare(const Links &links, JPH::uint count, bool is_in_turn, const SolverBodies &solver, const Pace &pace);
    // Call when the bodies' axes have turned.
    void Measure(const SolverBodies &solver, const Pace &pace);
    void WarmStart(Motion *motions, bool is_first);
    void SolveVelocities(Motion *motions);
    void SolvePositions(Motion *motions, const Pace &pace);
    // Has the next sub-step start from the impulses that the step began with.
    void Resume(const Links &links, const Pace &pace);
    void Store(const Links &links) const;

private:
    struct Side {
        Wide3 arm;
        Wide inverse_mass;
        WideSymmetric inverse_inertia;
    };

    // Has `impulse_for` turn the motion of the second anchor against the first into an impulse, and applies that.
    template <class Solve> void Pass(Motion *motions, Screw Motion::*part, const Solve &impulse_for);
    Wide3 ImpulseFor(const Wide3 &change) const;

    LaneBodies bodies[2];
    JPH::uint8 lane_count;
    bool in_turn;
    Side sides[2];
    // The response to an impulse is L·D·Lᵀ. These are L below its diagonal, and the inverse of D.
    Wide yx, zx, zy;
    Wide3 masses;
    Wide3 impulse;
    // What the anchors would be apart, had the bodies no travel.
    Wide3 error;
    // By how much a sub-step can put it off, in going straight where the anchors curve.
    Wide drift;
    // Along the principal axes.
    Wide3 anchors[2];
    // Between the centres of mass, as the step began.
    Wide3 offset;
    // The impulses of the sub-steps before.
    Wide3 earlier;
};

} // namespace ferrojolt

// Ball joints, solved side by side, one in each lane.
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

    // Of a pin or limb. Not with a locked axis, nor where the inverse would lose too many digits, as for a speck on a
    // long arm.
    static bool Takes(const SolverJoint &pin);

    void Prepare(const Links &links, JPH::uint count, bool is_in_turn, const SolverBodies &solver, const Pace &pace);
    // Call when the bodies' axes have turned.
    void Measure(const SolverBodies &solver);
    void WarmStart(Motion *motions, const Pace &pace, bool is_first);
    void SolveVelocities(Motion *motions);
    void SolvePositions(Motion *motions, const Pace &pace);
    // Has the next sub-step start from the impulses that the step began with.
    void Resume(const Links &links, const Pace &pace);
    void Store(const Links &links) const;

protected:
    struct Side {
        JPH_INLINE WideScrew ChangeBy(const Wide3 &push) const {
            return {inverse_mass * push, inverse_inertia * Cross(arm, push)};
        }
        JPH_INLINE WideScrew ChangeBy(const WideScrew &push) const {
            return {inverse_mass * push.linear, inverse_inertia * (Cross(arm, push.linear) + push.angular)};
        }

        Wide3 arm;
        Wide inverse_mass;
        WideSymmetric inverse_inertia;
    };

    static JPH::Quat ToPrincipalAxes(const JPH::Body &body) {
        return body.IsDynamic() ? body.GetMotionProperties()->GetInertiaRotation().Conjugated()
                                : JPH::Quat::sIdentity();
    }
    // The change that undoes an error in full up to the drift, and a share of the rest.
    JPH_INLINE static Wide Correction(const Wide &off, const Wide &most, float share) {
        const Wide whole = Confine(off, -most, most);
        return share * (whole - off) - whole;
    }

    // All of `Prepare` but `Measure`.
    void Attach(const Links &links, JPH::uint count, bool is_in_turn, const Pace &pace);

    // Has `impulse_for` turn the motion of the second anchor against the first into an impulse, with or without a
    // torque, and applies that.
    template <class Solve> JPH_INLINE void Pass(Motion *motions, Screw Motion::*part, const Solve &impulse_for) {
        if (!in_turn) return Pass(AllLanes(), motions, part, impulse_for);
        for (JPH::uint lane = 0; lane < lane_count; ++lane) Pass(OneLane{lane}, motions, part, impulse_for);
    }
    template <class Lanes, class Solve>
    JPH_INLINE void Pass(const Lanes &lanes, Motion *motions, Screw Motion::*part, const Solve &impulse_for) {
        WideScrew first = WideScrew::Gather(motions, bodies[0], part),
                  second = WideScrew::Gather(motions, bodies[1], part);
        const auto push = impulse_for(lanes, WideScrew{(second.linear + Cross(second.angular, sides[1].arm)) -
                                                           (first.linear + Cross(first.angular, sides[0].arm)),
                                                       second.angular - first.angular});
        first = first - sides[0].ChangeBy(push);
        second = second + sides[1].ChangeBy(push);
        lanes.Scatter(first, motions, bodies[0], part);
        lanes.Scatter(second, motions, bodies[1], part);
    }

    JPH_INLINE Wide3 ImpulseFor(const Wide3 &change) const {
        const Wide second = change.y - yx * change.x, z = (change.z - zx * change.x - zy * second) * masses.z;
        const Wide y = second * masses.y - zy * z;
        return {change.x * masses.x - yx * y - zx * z, y, z};
    }
    // What a position iteration asks of the anchors, after that travel.
    JPH_INLINE Wide3 Closing(const Wide3 &travel, const Pace &pace) const {
        const Wide3 apart = error + travel;
        return {Correction(apart.x, drift, pace.baumgarte), Correction(apart.y, drift, pace.baumgarte),
                Correction(apart.z, drift, pace.baumgarte)};
    }
    template <class Lanes> JPH_INLINE void AddImpulse(const Lanes &lanes, const Wide3 &push) {
        const Wide3 sum = impulse + push;
        lanes.Set(impulse.x, sum.x), lanes.Set(impulse.y, sum.y), lanes.Set(impulse.z, sum.z);
    }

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
    // Their lengths, times the square of a sub-step.
    Wide reaches[2];
    // Between the centres of mass, as the step began.
    Wide3 offset;
    // The impulses of the sub-steps before.
    Wide3 earlier;
};

} // namespace ferrojolt

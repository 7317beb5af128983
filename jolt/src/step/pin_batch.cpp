#include "pin_batch.h"

using namespace JPH;

namespace ferrojolt {

namespace {

constexpr float MOST_CONDITION = 2000;

} // namespace

bool PinBatch::Takes(const SolverJoint &pin) {
    float moving = 0, turning = 0;
    for (int end = 0; end < 2; ++end) {
        if (!pin.bodies[end]->IsDynamic()) continue;
        const MotionProperties &motion = *pin.bodies[end]->GetMotionProperties();
        if (motion.GetAllowedDOFs() != EAllowedDOFs::All) return false;
        moving += motion.GetInverseMass();
        turning += motion.GetInverseInertiaDiagonal().ReduceMax() * pin.anchors[end].LengthSq();
    }
    return turning < MOST_CONDITION * moving;
}

void PinBatch::Prepare(const Links &links, uint count, bool is_in_turn, const SolverBodies &solver, const Pace &pace) {
    lane_count = uint8(count), in_turn = is_in_turn;
    Vec3 offsets[LANES];
    for (uint lane = 0; lane < LANES; ++lane) {
        const SolverJoint &joint = *links[lane]->joint;
        bodies[0][lane] = links[lane]->bodies[0], bodies[1][lane] = links[lane]->bodies[1];
        offsets[lane] = Vec3(joint.bodies[1]->GetCenterOfMassPosition() - joint.bodies[0]->GetCenterOfMassPosition());
    }
    offset = Gather([&](uint lane) { return offsets + lane; }).xyz;
    for (int side = 0; side < 2; ++side) {
        Quat inverses[LANES];
        for (uint lane = 0; lane < LANES; ++lane) {
            const Body &body = *links[lane]->joint->bodies[side];
            inverses[lane] =
                body.IsDynamic() ? body.GetMotionProperties()->GetInertiaRotation().Conjugated() : Quat::sIdentity();
        }
        anchors[side] = WideRotation(Gather([&](uint lane) { return inverses + lane; })) *
                        Gather([&](uint lane) { return links[lane]->joint->anchors + side; }).xyz;
    }
    Measure(solver, pace);
    impulse = pace.warm_start * Gather([&](uint lane) { return links[lane]->joint->values; }).xyz;
}

void PinBatch::Measure(const SolverBodies &solver, const Pace &pace) {
    WideSymmetric response{0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
    error = offset;
    drift = 0.0f;
    for (int side = 0; side < 2; ++side) {
        const auto at = [&](uint lane) { return bodies[side][lane]; };
        const WideRotation axes(Gather([&](uint lane) { return &solver.inertias[at(lane)].axes; }));
        const Wide4 inverses = Gather([&](uint lane) { return &solver.inertias[at(lane)].inverse_moments; });
        const Wide4 turn = Gather([&](uint lane) { return &solver.turns[at(lane)]; });
        const Wide3 arm = axes * anchors[side];
        sides[side] = {arm, inverses.w, WideSymmetric::Along(axes, inverses.xyz)};
        error += Wide(side == 0 ? -1.0f : 1.0f) * (arm - Cross(turn.xyz, arm));
        drift += Root(Dot(arm, arm)) * turn.w * Square(pace.time);

        // An impulse turns the body about each of its axes, and so moves the anchor across that.
        WideRotation across;
        across.x = Cross(axes.x, arm), across.y = Cross(axes.y, arm), across.z = Cross(axes.z, arm);
        const WideSymmetric own = WideSymmetric::Along(across, inverses.xyz);
        response = {response.xx + own.xx + inverses.w, response.xy + own.xy, response.xz + own.xz,
                    response.yy + own.yy + inverses.w, response.yz + own.yz, response.zz + own.zz + inverses.w};
    }
    masses.x = 1.0f / response.xx;
    yx = response.xy * masses.x, zx = response.xz * masses.x;
    masses.y = 1.0f / (response.yy - yx * response.xy);
    const Wide rest = response.yz - zx * response.xy;
    zy = rest * masses.y;
    masses.z = 1.0f / (response.zz - zx * response.xz - zy * rest);
}

JPH_INLINE Wide3 PinBatch::ImpulseFor(const Wide3 &change) const {
    const Wide second = change.y - yx * change.x, z = (change.z - zx * change.x - zy * second) * masses.z;
    const Wide y = second * masses.y - zy * z;
    return {change.x * masses.x - yx * y - zx * z, y, z};
}

template <class Solve> JPH_INLINE void PinBatch::Pass(Motion *motions, Screw Motion::*part, const Solve &impulse_for) {
    const auto run = [&](const auto &lanes) {
        WideScrew first = WideScrew::Gather(motions, bodies[0], part),
                  second = WideScrew::Gather(motions, bodies[1], part);
        const Wide3 push = impulse_for(lanes, (second.linear + Cross(second.angular, sides[1].arm)) -
                                                  (first.linear + Cross(first.angular, sides[0].arm)));
        first.linear -= sides[0].inverse_mass * push;
        first.angular -= sides[0].inverse_inertia * Cross(sides[0].arm, push);
        second.linear += sides[1].inverse_mass * push;
        second.angular += sides[1].inverse_inertia * Cross(sides[1].arm, push);
        lanes.Scatter(first, motions, bodies[0], part);
        lanes.Scatter(second, motions, bodies[1], part);
    };
    if (!in_turn) return run(AllLanes());
    for (uint lane = 0; lane < lane_count; ++lane) run(OneLane{lane});
}

void PinBatch::WarmStart(Motion *motions, bool is_first) {
    earlier = is_first ? ZeroWide3() : earlier + impulse;
    Pass(motions, &Motion::velocity, [&](const auto &, const Wide3 &) { return impulse; });
}

void PinBatch::SolveVelocities(Motion *motions) {
    Pass(motions, &Motion::velocity, [&](const auto &lanes, const Wide3 &speed) {
        const Wide3 push = ImpulseFor({-speed.x, -speed.y, -speed.z}), sum = impulse + push;
        lanes.Set(impulse.x, sum.x), lanes.Set(impulse.y, sum.y), lanes.Set(impulse.z, sum.z);
        return push;
    });
}

// It undoes the error in full up to the drift, and a share of the rest.
void PinBatch::SolvePositions(Motion *motions, const Pace &pace) {
    Pass(motions, &Motion::travel, [&](const auto &, const Wide3 &travel) {
        const auto change = [&](const Wide &off) {
            const Wide whole = Confine(off, -drift, drift);
            return pace.baumgarte * (whole - off) - whole;
        };
        const Wide3 apart = error + travel;
        return ImpulseFor({change(apart.x), change(apart.y), change(apart.z)});
    });
}

void PinBatch::Resume(const Links &links, const Pace &pace) {
    const Wide3 first = pace.warm_start * Gather([&](uint lane) { return links[lane]->joint->values; }).xyz;
    earlier += impulse - first;
    impulse = first;
}

void PinBatch::Store(const Links &links) const {
    const Wide3 all = earlier + impulse;
    const Wide sums[] = {UnlessDiverged(all.x), UnlessDiverged(all.y), UnlessDiverged(all.z)};
    for (uint lane = 0; lane < lane_count; ++lane)
        for (int axis = 0; axis < 3; ++axis) links[lane]->joint->values[axis] = Lane(sums[axis], lane);
}

} // namespace ferrojolt

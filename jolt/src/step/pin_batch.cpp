#include "pin_batch.h"

using namespace JPH;

namespace ferrojolt {

namespace {

// A limb's angles lose as many digits again.
constexpr float MOST_CONDITION = 2000, MOST_CONDITION_OF_A_LIMB = 300;

JPH_INLINE float *ImpulseOf(const PinLink &link) { return link.joint->values + link.joint->pin_slot; }

JPH_INLINE Wide3 FirstImpulse(const PinBatch::Links &links, const Pace &pace) {
    return pace.warm_start * Gather([&](uint lane) { return ImpulseOf(*links[lane]); }).xyz;
}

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
    return turning < (pin.form == JointForm::Limb ? MOST_CONDITION_OF_A_LIMB : MOST_CONDITION) * moving;
}

void PinBatch::Attach(const Links &links, uint count, bool is_in_turn, const Pace &pace) {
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
        for (uint lane = 0; lane < LANES; ++lane) inverses[lane] = ToPrincipalAxes(*links[lane]->joint->bodies[side]);
        anchors[side] = WideRotation(Gather([&](uint lane) { return inverses + lane; })) *
                        Gather([&](uint lane) { return links[lane]->joint->anchors + side; }).xyz;
        reaches[side] = Root(Dot(anchors[side], anchors[side])) * Square(pace.time);
    }
    impulse = FirstImpulse(links, pace);
}

void PinBatch::Prepare(const Links &links, uint count, bool is_in_turn, const SolverBodies &solver, const Pace &pace) {
    Attach(links, count, is_in_turn, pace);
    Measure(solver);
}

void PinBatch::Measure(const SolverBodies &solver) {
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
        drift += reaches[side] * turn.w;

        const WideSymmetric own = sides[side].inverse_inertia.Across(arm);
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

void PinBatch::WarmStart(Motion *motions, const Pace &, bool is_first) {
    earlier = is_first ? ZeroWide3() : earlier + impulse;
    Pass(motions, &Motion::velocity, [&](const auto &, const WideScrew &) { return impulse; });
}

void PinBatch::SolveVelocities(Motion *motions) {
    Pass(motions, &Motion::velocity, [&](const auto &lanes, const WideScrew &relative) {
        const Wide3 push = ImpulseFor(-relative.linear);
        AddImpulse(lanes, push);
        return push;
    });
}

void PinBatch::SolvePositions(Motion *motions, const Pace &pace) {
    Pass(motions, &Motion::travel,
         [&](const auto &, const WideScrew &travel) { return ImpulseFor(Closing(travel.linear, pace)); });
}

void PinBatch::Resume(const Links &links, const Pace &pace) {
    const Wide3 first = FirstImpulse(links, pace);
    earlier += impulse - first;
    impulse = first;
}

void PinBatch::Store(const Links &links) const {
    const Wide3 all = earlier + impulse;
    const Wide sums[] = {UnlessDiverged(all.x), UnlessDiverged(all.y), UnlessDiverged(all.z)};
    for (uint lane = 0; lane < lane_count; ++lane) {
        float *const kept = ImpulseOf(*links[lane]);
        for (int axis = 0; axis < 3; ++axis) kept[axis] = Lane(sums[axis], lane);
    }
}

} // namespace ferrojolt

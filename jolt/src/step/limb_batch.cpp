#include "limb_batch.h"

using namespace JPH;

namespace ferrojolt {

namespace {

constexpr float BOUNDLESS = 1.0e30f;

// Of the rotation whose half has this sine, and a cosine that is not negative.
JPH_INLINE Wide AngleOf(const Wide &sine, const Wide &cosine) {
    // The tangents of a quarter and an eighth of it. The series is then short.
    const Wide quarter = sine / (1.0f + cosine), eighth = quarter / (1.0f + Root(1.0f + quarter * quarter));
    const Wide square = eighth * eighth;
    Wide sum = 8.0f / 15;
    for (const float odd : {13.0f, 11.0f, 9.0f, 7.0f, 5.0f, 3.0f, 1.0f}) sum = 8 / odd - square * sum;
    return eighth * sum;
}

// The impulse that keeps a speed within bounds.
JPH_INLINE Wide Stop(const Wide &speed, const Wide &slowest, const Wide &fastest, const Wide &mass) {
    return (Confine(speed, slowest, fastest) - speed) * mass;
}

} // namespace

template <class Visit> JPH_INLINE void LimbBatch::ForRows(const Visit &visit) const {
    visit(Limb::TWIST);
    if (has_swings) visit(Limb::SWING_Y), visit(Limb::SWING_Z);
    if (has_cones) visit(Limb::CONE);
}

void LimbBatch::Load(const Links &links, const Pace &pace, Wide (&loaded)[Limb::IMPULSES]) const {
    for (uint at = 0; at < Limb::IMPULSES; ++at) {
        float values[LANES];
        for (uint lane = 0; lane < LANES; ++lane) values[lane] = links[lane]->joint->values[slots[lane][at]];
        loaded[at] = pace.warm_start * BitCast<Wide>(values);
    }
    loaded[Limb::FRICTION] = Confine(loaded[Limb::FRICTION], -friction, friction);
    for (const int row : {Limb::SWING_Y, Limb::SWING_Z}) loaded[row] = Confine(loaded[row], -most_swing, most_swing);
    loaded[Limb::CONE] = (cone_radii[0] > 0.0f) & loaded[Limb::CONE];
}

void LimbBatch::Prepare(const Links &links, uint count, bool is_in_turn, const SolverBodies &solver, const Pace &pace) {
    Attach(links, count, is_in_turn, pace);
    Vec4 limits[LANES], rest[LANES];
    Quat own_frames[2][LANES];
    for (uint lane = 0; lane < LANES; ++lane) {
        const SolverJoint &joint = *links[lane]->joint;
        const Limb limb = joint.AsLimb();
        limits[lane] = Vec4(limb.least_twist, limb.most_twist, limb.cone_radii[0], limb.cone_radii[1]);
        rest[lane] = Vec4(limb.friction, float(limb.is_hinge), 0, 0);
        std::copy_n(limb.slots, Limb::IMPULSES, slots[lane]);
        for (int side = 0; side < 2; ++side)
            own_frames[side][lane] = ToPrincipalAxes(*joint.bodies[side]) * joint.frames[side];
    }
    for (int side = 0; side < 2; ++side) {
        frames[side] = Gather([&](uint lane) { return own_frames[side] + lane; });
        turns[side] = ZeroWide3();
    }
    const Wide4 bounds = Gather([&](uint lane) { return limits + lane; });
    const Wide3 facts = Gather([&](uint lane) { return rest + lane; }).xyz;
    is_twist_limited = bounds.xyz.y < BOUNDLESS;
    angles[Limb::TWIST].least = Max(bounds.xyz.x, -BOUNDLESS), angles[Limb::TWIST].most = Min(bounds.xyz.y, BOUNDLESS);
    cone_radii[0] = bounds.xyz.z, cone_radii[1] = bounds.w;
    is_hinge = facts.y > 0.0f;
    friction = facts.x * pace.time, most_swing = Select(is_hinge, BOUNDLESS, friction);
    has_swings = Bits(most_swing > 0.0f) != 0, has_cones = Bits(cone_radii[0] > 0.0f) != 0;
    Load(links, pace, impulses);
    Measure(solver);
}

// As `FrameJoint` measures one.
JPH_INLINE void LimbBatch::MeasureAngles(const Wide4 &first_frame, const Wide4 &second_frame) {
    const Wide4 turn = Conjugated(first_frame) * second_frame;
    const Wide sign = Select(turn.w < 0.0f, -1.0f, 1.0f), w = sign * turn.w;
    const Wide3 v = sign * turn.xyz;
    // The twist and then the swing, by the sines and cosines of their halves.
    const Wide swing_cosine = Root(w * w + v.x * v.x), has_twist = swing_cosine > 1.0e-9f;
    const Wide twist_sine = has_twist & (v.x / swing_cosine), twist_cosine = Select(has_twist, w / swing_cosine, 1.0f);
    const Wide swing_y = twist_cosine * v.y - twist_sine * v.z, swing_z = twist_cosine * v.z + twist_sine * v.y;
    const WideRotation first(first_frame), second(second_frame);

    Angle &twist = angles[Limb::TWIST];
    const Wide middle = 0.5f * (twist.least + twist.most), off = AngleOf(twist_sine, twist_cosine) - middle;
    twist.value = middle + (off - ((off > JPH_PI) & (2 * JPH_PI)) + ((off < -JPH_PI) & (2 * JPH_PI)));
    const Wide3 rate = (1.0f / Max(1.0f + Dot(first.x, second.x), 0.02f)) * (first.x + second.x);
    twist.axis = Select(is_hinge, first.x, Select(is_twist_limited, rate, second.x));
    angles[Limb::SWING_Y].axis = Select(is_hinge, first.y, second.y), angles[Limb::SWING_Y].value = 2.0f * swing_y;
    angles[Limb::SWING_Z].axis = Select(is_hinge, first.z, second.z), angles[Limb::SWING_Z].value = 2.0f * swing_z;
    if (!has_cones) return;

    const Wide sine = Root(swing_y * swing_y + swing_z * swing_z), swing = AngleOf(sine, swing_cosine);
    const Wide swings = sine > 1.0e-9f, has_cone = cone_radii[0] > 0.0f;
    const Wide pin_y = Select(swings, swing_y / sine, 1.0f), pin_z = swings & (swing_z / sine);
    const Wide stretch = Select(sine > 1.0e-3f, swing / Max(2.0f * sine * swing_cosine, 0.1f * sine), 1.0f);
    const Wide3 along = pin_y * first.y + pin_z * first.z, across = stretch * Cross(second.x, along);
    // The cone's normal where the swing points at it.
    const Wide radius_y = Select(has_cone, cone_radii[0], 1.0f), radius_z = Select(has_cone, cone_radii[1], 1.0f);
    const Wide round_y = pin_y / radius_y, round_z = pin_z / radius_z;
    const Wide out_y = round_y / radius_y, out_z = round_z / radius_z,
               unit = 1.0f / Root(out_y * out_y + out_z * out_z);
    const Wide ahead = unit * (out_y * pin_y + out_z * pin_z), aside = unit * (out_z * pin_y - out_y * pin_z);
    Angle &cone = angles[Limb::CONE];
    cone.axis = ahead * along + aside * across;
    cone.value = ahead * swing;
    cone.most = Select(has_cone, unit * Root(round_y * round_y + round_z * round_z), BOUNDLESS),
    cone.least = -cone.most;
}

JPH_INLINE void LimbBatch::Weigh() {
    Wide wholes[Limb::ROWS];
    Wide3 spins[Limb::ROWS], partings[Limb::ROWS];
    ForRows([&](int row) {
        Angle &angle = angles[row];
        const Wide3 first = sides[0].inverse_inertia * angle.axis, second = sides[1].inverse_inertia * angle.axis;
        spins[row] = first + second;
        partings[row] = Cross(first, sides[0].arm) + Cross(second, sides[1].arm);
        angle.pin_share = ImpulseFor(partings[row]);
        wholes[row] = Dot(angle.axis, spins[row]);
        angle.give = wholes[row] - Dot(angle.pin_share, partings[row]);
        ForRows([&](int before) {
            if (before < row)
                coupling[row][before] = Dot(angle.axis, spins[before]) - Dot(angle.pin_share, partings[before]);
        });
    });
    // Less than this share is rounding.
    const auto invert = [&](int row) {
        Angle &angle = angles[row];
        angle.mass = (angle.give > 1.0e-24f + 1.0e-6f * wholes[row]) & (1.0f / angle.give);
    };
    if (has_cones) invert(Limb::CONE);
    if (has_swings) {
        Angle &y = angles[Limb::SWING_Y], &z = angles[Limb::SWING_Z];
        const Wide &zy = coupling[Limb::SWING_Z][Limb::SWING_Y], &yx = coupling[Limb::SWING_Y][Limb::TWIST],
                   &zx = coupling[Limb::SWING_Z][Limb::TWIST];
        invert(Limb::SWING_Z);
        y_by_z = is_hinge & (zy * z.mass);
        y.give -= y_by_z * zy;
        invert(Limb::SWING_Y);
        twist_by_swings[0] = is_hinge & ((yx - y_by_z * zx) * y.mass);
        twist_by_swings[1] = is_hinge & ((zx - twist_by_swings[0] * zy) * z.mass);
        angles[Limb::TWIST].give -= twist_by_swings[0] * yx + twist_by_swings[1] * zx;
    }
    invert(Limb::TWIST);
}

void LimbBatch::Measure(const SolverBodies &solver) {
    PinBatch::Measure(solver);
    Wide4 turned[2];
    Wide3 steps[2];
    for (int side = 0; side < 2; ++side) {
        turned[side] = Gather([&](uint lane) { return &solver.inertias[bodies[side][lane]].axes; }) * frames[side];
        const Wide3 turn = Gather([&](uint lane) { return &solver.turns[bodies[side][lane]]; }).xyz;
        steps[side] = turn - turns[side], turns[side] = turn;
    }
    MeasureAngles(turned[0], turned[1]);
    Weigh();
    ForRows([&](int row) { angles[row].value -= Dot(angles[row].axis, turns[1] - turns[0]); });
    const Wide3 skew = Cross(steps[0], steps[1]), bend = steps[1] - steps[0];
    lock_drift = Root(Dot(skew, skew));
    // A cone is met from any side, so a whole sub-step may lie beyond it.
    limit_drift = Select(cone_radii[0] > 0.0f, Root(Dot(bend, bend)), Dot(bend, bend));
}

template <class Solve>
JPH_INLINE WideScrew LimbBatch::SolveBlock(const Wide3 &change, Wide (&excesses)[Limb::ROWS],
                                           const Solve &impulse_for) const {
    WideScrew sum{ImpulseFor(change), ZeroWide3()};
    ForRows([&](int row) { excesses[row] += Dot(angles[row].pin_share, change); });
    ForRows([&](int row) {
        Wide excess = excesses[row];
        if (row == Limb::TWIST && has_swings)
            excess -= twist_by_swings[0] * excesses[Limb::SWING_Y] + twist_by_swings[1] * excesses[Limb::SWING_Z];
        if (row == Limb::SWING_Y) excess -= y_by_z * excesses[Limb::SWING_Z];
        const Wide impulse = impulse_for(row, excess);
        sum.linear -= impulse * angles[row].pin_share, sum.angular += impulse * angles[row].axis;
        ForRows([&](int later) {
            if (later > row) excesses[later] += impulse * coupling[later][row];
        });
    });
    return sum;
}

void LimbBatch::WarmStart(Motion *motions, const Pace &pace, bool is_first) {
    earlier = is_first ? ZeroWide3() : earlier + impulse;
    for (uint at = 0; at < Limb::IMPULSES; ++at)
        earlier_impulses[at] = is_first ? 0.0f : earlier_impulses[at] + impulses[at];
    const Wide3 bend = WideScrew::Gather(motions, bodies[1], &Motion::travel).angular -
                       WideScrew::Gather(motions, bodies[0], &Motion::travel).angular;
    Wide3 torque = impulses[Limb::FRICTION] * angles[Limb::TWIST].axis;
    ForRows([&](int row) {
        Angle &angle = angles[row];
        torque += impulses[row] * angle.axis;
        if (row != Limb::TWIST && row != Limb::CONE) return;
        // It may use up the room that it has, so no speed takes it past a limit.
        const Wide value = angle.value + Dot(angle.axis, bend);
        angle.slowest = Min(angle.least - value, 0.0f) * pace.inverse_time;
        angle.fastest = Max(angle.most - value, 0.0f) * pace.inverse_time;
    });
    Pass(motions, &Motion::velocity, [&](const auto &, const WideScrew &) { return WideScrew{impulse, torque}; });
}

void LimbBatch::SolveVelocities(Motion *motions) {
    Pass(motions, &Motion::velocity, [&](const auto &lanes, const WideScrew &relative) {
        const auto change_to = [&](int at, const Wide &wanted) {
            const Wide change = wanted - impulses[at];
            lanes.Set(impulses[at], wanted);
            return change;
        };
        Wide speeds[Limb::ROWS];
        ForRows([&](int row) { speeds[row] = Dot(angles[row].axis, relative.angular); });
        const WideScrew push = SolveBlock(-relative.linear, speeds, [&](int row, const Wide &speed) {
            const Angle &angle = angles[row];
            if (row == Limb::SWING_Y || row == Limb::SWING_Z)
                return change_to(row, Confine(impulses[row] - angle.mass * speed, -most_swing, most_swing));
            const Wide unlimited = speed - angle.give * impulses[row];
            if (row == Limb::CONE) return change_to(row, Stop(unlimited, angle.slowest, angle.fastest, angle.mass));
            // Friction and limit are found together, so they never fight.
            const Wide rub = change_to(Limb::FRICTION,
                                       Confine(impulses[Limb::FRICTION] - angle.mass * unlimited, -friction, friction));
            return rub + change_to(row, Stop(unlimited + angle.give * rub, angle.slowest, angle.fastest, angle.mass));
        });
        AddImpulse(lanes, push.linear);
        return push;
    });
}

void LimbBatch::SolvePositions(Motion *motions, const Pace &pace) {
    Pass(motions, &Motion::travel, [&](const auto &, const WideScrew &travel) {
        Wide errors[Limb::ROWS], excesses[Limb::ROWS];
        ForRows([&](int row) {
            const Angle &angle = angles[row];
            const bool is_limit = row == Limb::TWIST || row == Limb::CONE;
            const Wide value = angle.value + Dot(angle.axis, travel.angular);
            errors[row] = is_limit ? value - Confine(value, angle.least, angle.most) : value;
            // Turning a link about one pin pulls it off its next, and an overloaded chain had better bend than part.
            excesses[row] = -Correction(errors[row], is_limit ? limit_drift : lock_drift, 0.5f * pace.baumgarte);
        });
        return SolveBlock(Closing(travel.linear, pace), excesses, [&](int row, const Wide &excess) {
            const Wide acts = row == Limb::TWIST || row == Limb::CONE ? excess * errors[row] > 0.0f : is_hinge;
            return acts & -(angles[row].mass * excess);
        });
    });
}

void LimbBatch::Resume(const Links &links, const Pace &pace) {
    PinBatch::Resume(links, pace);
    Wide first[Limb::IMPULSES];
    Load(links, pace, first);
    for (uint at = 0; at < Limb::IMPULSES; ++at)
        earlier_impulses[at] += impulses[at] - first[at], impulses[at] = first[at];
}

void LimbBatch::Store(const Links &links) const {
    Wide sums[Limb::IMPULSES];
    for (uint at = 0; at < Limb::IMPULSES; ++at) sums[at] = UnlessDiverged(earlier_impulses[at] + impulses[at]);
    for (uint lane = 0; lane < lane_count; ++lane) {
        SolverJoint &joint = *links[lane]->joint;
        std::fill_n(joint.values, joint.impulse_count, 0.0f);
        for (uint at = 0; at < Limb::IMPULSES; ++at) joint.values[slots[lane][at]] = Lane(sums[at], lane);
        joint.values[SolverJoint::MOST_VALUES] = 0;
    }
    PinBatch::Store(links);
}

} // namespace ferrojolt

// The passes over a batch of contacts.
#include "contact_batch.h"

using namespace JPH;

namespace ferrojolt {

namespace {

// Once the points have slid this far past each other, in metres, their plane is a guess. A full correction could push
// a plank through the floor.
constexpr float STALE_SLIDE = 0.05f;
// A body that is deeper in the level than this share of its thickness is retraced by the backstop.
constexpr float PRESSED = 0.4f;

// The factor that shortens a vector to that length, if it is longer. A limit of 0 holds even where the square has
// underflowed, or a lane would feel the rolling resistance of its neighbour.
JPH_INLINE Wide ShareWithin(const Wide &length_squared, const Wide &most) {
    return Min(most / Max(Root(length_squared), 1.0e-18f), 1.0f);
}

} // namespace

// One visit to the bodies' velocities, or to their travel.
template <class Lanes> class ContactBatch::Pass {
public:
    JPH_INLINE Pass(ContactBatch &batch, const Lanes &lanes, bool on_ground, Motion *motions, Screw Motion::*part)
        : batch(batch), lanes(lanes), on_ground(on_ground), motions(motions), part(part) {
        owner = WideScrew::Gather(motions, batch.bodies[1], part);
        if (!on_ground) other = WideScrew::Gather(motions, batch.bodies[0], part);
    }

    // How the owner moves against the other body, in each way.
    JPH_INLINE void Measure(Wide (&speeds)[WAYS]) const {
        Wide3 linear = owner.linear + Cross(owner.angular, batch.sides[1].arm), angular = owner.angular;
        if (!on_ground) linear -= other.linear + Cross(other.angular, batch.sides[0].arm), angular -= other.angular;
        speeds[PUSH] = Dot(linear, batch.normal), speeds[TWIST] = Dot(angular, batch.normal);
        speeds[RUB_U] = Dot(linear, batch.tangents[0]), speeds[TILT_U] = Dot(angular, batch.tangents[0]);
        speeds[RUB_V] = Dot(linear, batch.tangents[1]), speeds[TILT_V] = Dot(angular, batch.tangents[1]);
    }

    JPH_INLINE void Apply(const Wide (&impulses)[WAYS]) {
        const Wide3 &n = batch.normal, &u = batch.tangents[0], &v = batch.tangents[1];
        const Wide3 force = impulses[RUB_U] * u + impulses[RUB_V] * v + impulses[PUSH] * n;
        const Wide3 torque = impulses[TWIST] * n + impulses[TILT_U] * u + impulses[TILT_V] * v;
        ApplyToOwner(force, torque);
        if (!on_ground) ApplyToOther(force, torque);
    }

    JPH_INLINE void Lift(const Wide (&impulses)[WAYS], const Wide &rise) {
        const Wide3 force = impulses[PUSH] * batch.normal;
        const Wide3 torque = impulses[TILT_U] * batch.tangents[0] + impulses[TILT_V] * batch.tangents[1];
        if (on_ground) {
            owner.linear += rise * batch.normal;
            return ApplyToOwner(force, torque);
        }
        ApplyToOwner(batch.yields[1] * force, batch.yields[1] * torque);
        ApplyToOther(batch.yields[0] * force, batch.yields[0] * torque);
    }

    JPH_INLINE void ApplyToOwner(const Wide3 &force, const Wide3 &torque) {
        owner.linear += batch.sides[1].inverse_mass * force;
        owner.angular += batch.sides[1].inverse_inertia * (torque + Cross(batch.sides[1].arm, force));
        lanes.Scatter(owner, motions, batch.bodies[1], part);
    }

    JPH_INLINE void ApplyToOther(const Wide3 &force, const Wide3 &torque) {
        other.linear -= batch.sides[0].inverse_mass * force;
        other.angular -= batch.sides[0].inverse_inertia * (torque + Cross(batch.sides[0].arm, force));
        lanes.Scatter(other, motions, batch.bodies[0], part);
    }

    // Adds a push at the point to the impulses, and its effect to the speeds of pushing and tilting.
    JPH_INLINE void Push(const Point &point, const Wide &push, const Wide *k, Wide (&impulses)[WAYS],
                         Wide (&speeds)[WAYS]) const {
        impulses[PUSH] += push, impulses[TILT_U] += push * point.u, impulses[TILT_V] += push * point.v;
        for (int way = PUSH; way <= TILT_V; ++way)
            speeds[way] +=
                push * (k[Entry(way, PUSH)] + point.u * k[Entry(way, TILT_U)] + point.v * k[Entry(way, TILT_V)]);
    }

    // For friction, which comes first: a later way sees its effect.
    JPH_INLINE void Change(Way way, Wide &kept, const Wide &wanted, Wide (&impulses)[WAYS],
                           Wide (&speeds)[WAYS]) const {
        const Wide change = impulses[way] = wanted - kept;
        lanes.Set(kept, wanted);
        for (int later = 0; later < WAYS; ++later) speeds[later] += change * batch.Response(later, way);
    }

private:
    ContactBatch &batch;
    const Lanes &lanes;
    const bool on_ground;
    Motion *motions;
    Screw Motion::*part;
    WideScrew owner, other;
};

template <class Run> JPH_INLINE void ContactBatch::ForLanes(const Run &run) {
    if (in_turn)
        for (uint lane = 0; lane < lane_count; ++lane) run(OneLane{lane}, on_ground);
    else if (on_ground) run(AllLanes(), std::true_type());
    else run(AllLanes(), std::false_type());
}

void ContactBatch::WarmStart(Motion *motions) {
    Wide impulses[WAYS] = {0.0f, 0.0f, 0.0f, rub[0], rub[1], twist};
    if (is_peculiar) impulses[TILT_U] = rolling[0], impulses[TILT_V] = rolling[1];
    for (const Point *point = points; point < points + point_count; ++point) {
        impulses[PUSH] += point->impulse;
        impulses[TILT_U] += point->impulse * point->u, impulses[TILT_V] += point->impulse * point->v;
    }
    ForLanes([&](const auto &lanes, auto grounded) {
        Pass(*this, lanes, grounded, motions, &Motion::velocity).Apply(impulses);
    });
}

void ContactBatch::SolveVelocities(Motion *motions) {
    ForLanes([&](const auto &lanes, auto grounded) {
        Pass pass(*this, lanes, grounded, motions, &Motion::velocity);
        Wide speeds[WAYS], impulses[WAYS] = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
        pass.Measure(speeds);
        Wide load = 0.0f, most_twist = 0.0f;
        for (const Point *point = points; point < points + point_count; ++point)
            load += point->impulse, most_twist += point->impulse * point->lever;
        most_twist *= friction;

        if (is_peculiar) {
            speeds[RUB_U] += surface_speeds[0], speeds[RUB_V] += surface_speeds[1], speeds[TWIST] += surface_speeds[2];
            const Wide u = rolling[0] - rolling_mass * speeds[TILT_U], v = rolling[1] - rolling_mass * speeds[TILT_V];
            const Wide share = ShareWithin(u * u + v * v, rolling_lever * load);
            pass.Change(TILT_U, rolling[0], share * u, impulses, speeds);
            pass.Change(TILT_V, rolling[1], share * v, impulses, speeds);
            most_twist = Max(most_twist, rolling_lever * load);
        }

        // The impulse that would stop it does not point against a slide, so one that slides is braked alike both ways.
        const Wide grip = friction * load;
        const Wide stop_u = rub[0] - rub_mass[0] * speeds[RUB_U] - rub_mass[1] * speeds[RUB_V],
                   stop_v = rub[1] - rub_mass[1] * speeds[RUB_U] - rub_mass[2] * speeds[RUB_V];
        const Wide sticks = stop_u * stop_u + stop_v * stop_v < grip * grip;
        // Its twist then draws on the same grip, so a puck keeps spinning for as long as it slides.
        const Wide brake_u = rub[0] - slide_mass * speeds[RUB_U], brake_v = rub[1] - slide_mass * speeds[RUB_V];
        const Wide brake_twist = twist - slide_twist_mass * speeds[TWIST], brake_round = brake_twist * inverse_lever;
        const Wide share = ShareWithin(brake_u * brake_u + brake_v * brake_v + brake_round * brake_round, grip);
        pass.Change(RUB_U, rub[0], Select(sticks, stop_u, share * brake_u), impulses, speeds);
        pass.Change(RUB_V, rub[1], Select(sticks, stop_v, share * brake_v), impulses, speeds);
        const Wide wanted_twist = Select(sticks, twist - twist_mass * speeds[TWIST], share * brake_twist);
        pass.Change(TWIST, twist, Confine(wanted_twist, -most_twist, most_twist), impulses, speeds);

        // Twice, so that the first point does not take a blow alone.
        Wide pushes[Manifold::MOST_POINTS];
        const auto push = [&](int at, const Wide &before) {
            const Point &point = points[at];
            const Wide speed = (speeds[PUSH] + point.allowance) + point.u * speeds[TILT_U] + point.v * speeds[TILT_V];
            const Wide impulse = Max(before - point.mass * speed, 0.0f);
            pass.Push(point, impulse - before, response, impulses, speeds);
            pushes[at] = impulse;
        };
        for (int at = 0; at < point_count; ++at) push(at, points[at].impulse);
        for (int at = 0; at < point_count; ++at) push(at, pushes[at]), lanes.Set(points[at].impulse, pushes[at]);
        pass.Apply(impulses);
    });
}

float ContactBatch::SpeedError(Motion *motions) {
    const AllLanes lanes;
    Wide speeds[WAYS], worst = 0.0f;
    Pass(*this, lanes, on_ground, motions, &Motion::velocity).Measure(speeds);
    for (const Point *point = points; point < points + point_count; ++point) {
        const Wide speed = (speeds[PUSH] + point->allowance) + point->u * speeds[TILT_U] + point->v * speeds[TILT_V];
        worst = Max((point->mass > 0.0f) & Select(point->impulse > 0.0f, Abs(speed), -speed), worst);
    }
    // The lanes that fill up a batch in turn are not solved.
    float most = 0;
    for (uint lane = 0; lane < lane_count; ++lane) most = max(most, Lane(worst, lane));
    return most;
}

void ContactBatch::SolvePositions(const SolverBodies &solver, const Pace &pace, const Links &links, bool ends_substep,
                                  bool is_last) {
    for (uint at = 0; at < point_count && ends_substep; ++at) exchanged += points[at].impulse;
    ForLanes([&](const auto &lanes, auto grounded) {
        Pass pass(*this, lanes, grounded, solver.motions, &Motion::travel);
        Wide moves[WAYS], impulses[WAYS] = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
        pass.Measure(moves);
        const Wide is_stale = moves[RUB_U] * moves[RUB_U] + moves[RUB_V] * moves[RUB_V] > Square(STALE_SLIDE);
        const Wide most = Select(is_stale, Confine(0.075f * thickness, 1.0e-3f, 0.03f), most_correction);
        const auto gap_at = [&](uint at) {
            return gaps[at] + moves[PUSH] + points[at].u * moves[TILT_U] + points[at].v * moves[TILT_V];
        };
        // As far as all its points are in the ground, a body rises without turning. That would set a barrel off course.
        Wide sunk = 0.0f;
        if (grounded) {
            Wide shallowest = gap_at(0);
            for (uint at = 1; at < point_count; ++at)
                shallowest = Select(gaps[at] < 1.0e5f, Max(shallowest, gap_at(at)), shallowest);
            sunk = rises & Confine(-slop - shallowest, 0.0f, most);
        }
        Wide deepest = height + moves[PUSH] - thickness, worst = sunk;
        for (uint at = 0; at < point_count; ++at) {
            Point &point = points[at];
            const Wide gap = gap_at(at);
            deepest = Min(deepest, gap);
            // A bounce that went on would drive what it has wedged, like a motor. After the last travel, only a closed
            // gap asks for more.
            const Wide open = gap - PlayAt(point);
            if (ends_substep) lanes.Set(point.allowance, Max(open, 0.0f) * pace.inverse_time);
            if (is_last) lanes.Set(point.allowance, Select(open > 0.0f, point.allowance, Min(point.allowance, 0.0f)));
            const Wide error =
                Confine(-slop - gap - sunk, 0.0f, most - sunk) - Confine(gap - slop, 0.0f, PlayAt(point));
            const Wide push = (pace.baumgarte * (grounded ? point.mass : lift_masses[at])) * error;
            worst = Max(worst, Abs(error));
            pass.Push(point, push, grounded ? response : lift_response, impulses, moves);
        }
        if (Bits(worst > 0.0f) != 0) pass.Lift(impulses, pace.baumgarte * sunk);

        if (!is_last) return;
        const uint pressed = Bits((deepest < -PRESSED * thickness) & (height < 1.0e5f)) & lanes.Bits();
        for (uint bits = pressed; bits != 0; bits &= bits - 1) {
            const uint lane = CountTrailingZeros(bits);
            solver.bodies[bodies[1][lane]]->GetMotionProperties()->mPressedInto =
                links[lane]->other->GetID().GetIndexAndSequenceNumber();
        }
    });
}

} // namespace ferrojolt

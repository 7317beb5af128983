// Fills a batch of contacts from its manifolds, and hands the impulses back.
#include "contact_batch.h"

#include "jolt/src/thickness.h"

using namespace JPH;

namespace ferrojolt {

namespace {

// What rounding does to a position, as a share of its size.
constexpr float ROUNDING = 1.2e-7f;
// The tangents follow Jolt's unless the normal leans further along X. A floor or a wall is never near the change.
constexpr float MOSTLY_X = 0.83f;
// The cosine of the steepest slope on which one body lies on another.
constexpr float UPRIGHT = 0.8f;
// In metres.
constexpr float MOST_PLAY = 4.0e-3f;

const Peculiarities PLAIN{{0, 0, 0}, {0, 0, 0}, {1, 1}, {1, 1}, 0};

// The heaviest body has an inverse inertia near 1e-17. Far below that is what a locked axis leaves.
JPH_INLINE Wide InverseOr0(const Wide &value, const Wide &least = 1.0e-24f) { return (value > least) & (1.0f / value); }

} // namespace

// What is needed on the way. Its sides are those of the batch: the other body, and the owner.
struct ContactBatch::Survey {
    JPH_INLINE Survey(const Links &links, const SolverBodies &solver) : links(links), solver(solver) {
        for (uint lane = 0; lane < LANES; ++lane) {
            const Body &other = *links[lane]->other, &owner = *solver.bodies[links[lane]->bodies[1]];
            const bool is_first = owner.GetID() < other.GetID(), is_shared = other.IsDynamic();
            const Vec3 offset(owner.GetCenterOfMassPosition() - other.GetCenterOfMassPosition());
            const Vec3 far = sizeof(Real) == sizeof(float) ? Vec3(owner.GetCenterOfMassPosition()) : offset;
            const float thickness = is_shared ? min(Thickness(owner), Thickness(other)) : Thickness(owner);
            rows[lane] = {{other.GetRotation(), owner.GetRotation()},
                          Vec4(offset, Vec3::sMax(offset.Abs(), far.Abs()).ReduceMax()),
                          Vec4(thickness, float(is_first), float(is_shared), links[lane]->manifold->point_count)};
            most_points = max<uint>(most_points, links[lane]->manifold->point_count);
            is_peculiar |= links[lane]->manifold->peculiarities != nullptr;
            has_locks |= owner.GetMotionProperties()->GetAllowedDOFs() != EAllowedDOFs::All ||
                         (is_shared && other.GetMotionProperties()->GetAllowedDOFs() != EAllowedDOFs::All);
        }
        const Wide4 place = Gather([&](uint lane) { return &rows[lane].offset; });
        const Wide4 facts = Gather([&](uint lane) { return &rows[lane].facts; });
        offset = place.xyz, rounding = ROUNDING * place.w;
        thickness = facts.xyz.x, is_first = facts.xyz.y > 0.0f, is_shared = facts.xyz.z > 0.0f, point_counts = facts.w;
        for (int side = 0; side < 2; ++side)
            rotations[side] = WideRotation(Gather([&](uint lane) { return &rows[lane].rotations[side]; }));
    }

    JPH_INLINE const Manifold &ManifoldAt(uint lane) const { return *links[lane]->manifold; }
    const Peculiarities &PeculiaritiesAt(uint lane) const {
        return ManifoldAt(lane).peculiarities != nullptr ? *ManifoldAt(lane).peculiarities : PLAIN;
    }
    // From the manifold's direction to the batch's, and back.
    JPH_INLINE Wide3 Turn(const Wide3 &v) const {
        const Wide sign = is_first & -0.0f;
        return {v.x ^ sign, v.y ^ sign, v.z ^ sign};
    }

    // Applies locked axes and the hook's scales. Returns the latter for the mass.
    Wide Restrict(Side &own, int side) const {
        Vec4 linear[LANES], angular[LANES];
        for (uint lane = 0; lane < LANES; ++lane) {
            const Body &body = side == 0 ? *links[lane]->other : *solver.bodies[links[lane]->bodies[1]];
            const int end = (rows[lane].facts.GetY() > 0) == (side == 1) ? 0 : 1;
            const float scale = PeculiaritiesAt(lane).inverse_mass_scales[end];
            const MotionProperties &motion = *body.GetMotionPropertiesUnchecked();
            linear[lane] = Vec4(motion.LockTranslation(Vec3::sReplicate(scale)), scale);
            angular[lane] = Vec4(motion.LockAngular(Vec3::sOne()), PeculiaritiesAt(lane).inverse_inertia_scales[end]);
        }
        const Wide4 moves = Gather([&](uint lane) { return linear + lane; });
        const Wide4 turns = Gather([&](uint lane) { return angular + lane; });
        const Wide3 &free = turns.xyz, scaled = turns.w * free;
        WideSymmetric &m = own.inverse_inertia;
        m = {m.xx * scaled.x, m.xy * scaled.x * free.y, m.xz * scaled.x * free.z,
             m.yy * scaled.y, m.yz * scaled.y * free.z, m.zz * scaled.z};
        own.inverse_mass = own.inverse_mass * moves.xyz;
        return moves.w;
    }

    struct Row {
        Quat rotations[2];
        Vec4 offset, facts;
    };

    const Links &links;
    const SolverBodies &solver;
    Row rows[LANES];
    uint most_points = 0;
    bool is_peculiar = false, has_locks = false;
    WideRotation rotations[2];
    // From the other's centre of mass to the owner's.
    Wide3 offset;
    // `is_first` tells whether the owner is the first body of the manifold.
    Wide rounding, thickness, is_first, is_shared, point_counts, restitution;
};

JPH_INLINE void ContactBatch::PlacePoints(Survey &survey) {
    const Wide4 head = Gather([&](uint lane) { return &survey.ManifoldAt(lane).normal; });
    const Wide4 tail = Gather([&](uint lane) { return &survey.ManifoldAt(lane).rub; });
    friction = head.w, survey.restitution = tail.w;
    rub[0] = tail.xyz.x, rub[1] = tail.xyz.y, twist = tail.xyz.z;
    Wide3 n = Select(survey.is_first, survey.rotations[0] * head.xyz, survey.rotations[1] * head.xyz);
    n = (1.5f - 0.5f * Dot(n, n)) * n;
    Wide3 u = Select(Abs(n.x) > MOSTLY_X, {n.z, 0.0f, -n.x}, {0.0f, n.z, -n.y});
    u = (1.0f / Root(Dot(u, u))) * u;
    normal = survey.Turn(n), tangents[0] = survey.Turn(u), tangents[1] = survey.Turn(Cross(n, u));

    Wide3 arms[Manifold::MOST_POINTS], sums[2] = {ZeroWide3(), ZeroWide3()};
    Wide gap_sum = 0.0f;
    for (uint at = 0; at < point_count; ++at) {
        const Wide3 on_first = Gather([&](uint lane) { return &survey.ManifoldAt(lane).points[at].on_first; }).xyz;
        const Wide4 rest = Gather([&](uint lane) { return &survey.ManifoldAt(lane).points[at].on_second; });
        const Wide3 on_other = survey.rotations[0] * Select(survey.is_first, rest.xyz, on_first);
        const Wide3 on_owner = survey.rotations[1] * Select(survey.is_first, on_first, rest.xyz);
        const Wide3 apart = (survey.offset - on_other) + on_owner, half = 0.5f * apart;
        const Wide is_real = survey.point_counts > float(at);
        arms[at] = on_owner - half;
        sums[0] += Select(is_real, on_other + half, ZeroWide3());
        sums[1] += Select(is_real, arms[at], ZeroWide3());
        gaps[at] = Select(is_real, Dot(apart, normal) - survey.rounding, 1.0e6f);
        gap_sum += is_real & gaps[at];
        points[at].impulse = rest.w;
    }
    const Wide share = 1.0f / survey.point_counts;
    for (int side = 0; side < 2; ++side) sides[side].arm = share * sums[side];
    height = Select(survey.is_shared, 1.0e6f, 0.5f * share * gap_sum - Dot(sides[1].arm, normal));
    for (uint at = 0; at < point_count; ++at) {
        const Wide3 tilt = Cross(arms[at] - sides[1].arm, normal);
        const Wide is_real = survey.point_counts > float(at);
        Point &point = points[at];
        point.u = is_real & Dot(tilt, tangents[0]), point.v = is_real & Dot(tilt, tangents[1]);
        point.lever = Root(point.u * point.u + point.v * point.v);
    }
}

JPH_INLINE Wide ContactBatch::MassAt(const Point &point, const Wide *k) const {
    const Wide plain = k[Entry(PUSH, PUSH)] + point.u * point.u * k[Entry(TILT_U, TILT_U)] +
                       point.v * point.v * k[Entry(TILT_V, TILT_V)];
    const Wide mixed =
        point.u * (k[Entry(PUSH, TILT_U)] + point.v * k[Entry(TILT_U, TILT_V)]) + point.v * k[Entry(PUSH, TILT_V)];
    return InverseOr0(plain + 2.0f * mixed, 1.0e-24f + 1.0e-6f * plain);
}

JPH_INLINE void ContactBatch::Weigh(const Survey &survey, const Pace &pace) {
    for (Wide &entry : response) entry = 0.0f;
    Wide own_responses[2][6], can_rise[2];
    for (int side = on_ground ? 1 : 0; side < 2; ++side) {
        const auto inertia_at = [&](uint lane) -> const Inertia & {
            return survey.solver.inertias[bodies[side][lane]];
        };
        const Wide4 axes = Gather([&](uint lane) { return &inertia_at(lane).axes; });
        const Wide4 inverses = Gather([&](uint lane) { return &inertia_at(lane).inverse_moments; });
        Side &own = sides[side];
        own.inverse_mass = {inverses.w, inverses.w, inverses.w};
        own.inverse_inertia = WideSymmetric::Along(WideRotation(axes), inverses.xyz);
        // As if no way were locked, so that a contact all but across a body's track does not fling it along.
        const Wide inverse_mass =
            survey.is_peculiar || survey.has_locks ? inverses.w * survey.Restrict(own, side) : inverses.w;
        for (const int way : {PUSH, RUB_U, RUB_V}) Response(way, way) += inverse_mass;

        const Wide3 levers[WAYS] = {Cross(own.arm, normal),      tangents[0], tangents[1], Cross(own.arm, tangents[0]),
                                    Cross(own.arm, tangents[1]), normal};
        for (int a = 0; a < WAYS; ++a) {
            const Wide3 turn = own.inverse_inertia * levers[a];
            for (int b = 0; b <= a; ++b) {
                const Wide entry = Dot(turn, levers[b]);
                Response(a, b) += entry;
                if (a <= TILT_V) own_responses[side][Entry(a, b)] = a == PUSH ? entry + inverse_mass : entry;
            }
        }
        can_rise[side] = Dot(normal * normal, own.inverse_mass) > 0.5f * inverses.w;
    }

    Wide load = 0.0f;
    for (uint at = 0; at < point_count; ++at) {
        points[at].mass = (survey.point_counts > float(at)) & MassAt(points[at], response);
        load += points[at].impulse;
    }
    rises = can_rise[1] & (survey.point_counts > 1.0f);
    if (!on_ground) {
        const Wide rise = (load > 0.0f) & survey.is_shared & Dot(normal, {pace.up.x, pace.up.y, pace.up.z});
        yields[0] = Select((rise > UPRIGHT) & can_rise[1], 0.0f, 1.0f);
        yields[1] = Select((rise < -UPRIGHT) & can_rise[0], 0.0f, 1.0f);
        for (int entry = 0; entry < 6; ++entry)
            lift_response[entry] = yields[0] * own_responses[0][entry] + yields[1] * own_responses[1][entry];
        for (uint at = 0; at < point_count; ++at) lift_masses[at] = MassAt(points[at], lift_response);
    }
    const auto inverse_of_largest = [&](int a, int b) {
        const Wide inverse_sum = InverseOr0(Response(a, a) + Response(b, b));
        const Wide half = 0.5f * (Response(a, a) - Response(b, b)) * inverse_sum, mixed = Response(a, b) * inverse_sum;
        return inverse_sum / (0.5f + Root(half * half + mixed * mixed));
    };
    slide_mass = inverse_of_largest(RUB_U, RUB_V);
    const Wide uu = Response(RUB_U, RUB_U) * slide_mass, uv = Response(RUB_U, RUB_V) * slide_mass,
               vv = Response(RUB_V, RUB_V) * slide_mass, determinant = uu * vv - uv * uv;
    const Wide is_regular = determinant > 1.0e-4f, scale = slide_mass / determinant;
    rub_mass[0] = Select(is_regular, vv * scale, slide_mass);
    rub_mass[1] = is_regular & -(uv * scale);
    rub_mass[2] = Select(is_regular, uu * scale, slide_mass);
    twist_mass = InverseOr0(Response(TWIST, TWIST));
    Wide lever = 0.0f;
    for (uint at = 0; at < point_count; ++at) lever = Max(lever, points[at].lever);
    // A disc that slides at v and spins slowly at w is braked by its grip times w r² / 4 v.
    const Wide has_area = lever > 1.0e-5f;
    slide_twist_mass = Select(has_area, Min(twist_mass, 0.25f * slide_mass * lever * lever), twist_mass);
    inverse_lever = has_area & (1.0f / lever);
    if (is_peculiar) rolling_mass = inverse_of_largest(TILT_U, TILT_V);
}

// A point that would hit in this step bounces at once, and from the speed that it had before gravity added to it.
JPH_INLINE void ContactBatch::Aim(const Survey &survey, const SolverBodies &solver, const Pace &pace,
                                  float least_bounce_speed) {
    for (uint at = 0; at < point_count; ++at)
        points[at].allowance = Max(gaps[at] - PlayAt(points[at]), 0.0f) * pace.inverse_time;
    const Wide bounces = survey.restitution > 0.0f;
    if (Bits(bounces) == 0) return;
    Wide3 linear = ZeroWide3(), angular = ZeroWide3(), gain = ZeroWide3(), fall = ZeroWide3();
    const Wide substeps = float(pace.substeps);
    for (int side = on_ground ? 1 : 0; side < 2; ++side) {
        const WideScrew own = WideScrew::Gather(solver.motions, bodies[side], &Motion::velocity);
        const Wide sign = side == 0 ? -1.0f : 1.0f;
        linear += sign * (own.linear + Cross(own.angular, sides[side].arm));
        angular += sign * own.angular;
        const Wide3 own_gain = Gather([&](uint lane) { return &solver.gains[bodies[side][lane]].linear; }).xyz;
        gain += sign * own_gain;
        // One that has not been falling lies on something.
        const Wide falls = Abs(Dot(own.linear - own_gain, own_gain)) > 0.25f * substeps * Dot(own_gain, own_gain);
        fall += (falls & sign) * own_gain;
    }
    // A bounce is over after one sub-step, so it makes up for what the others will take from it.
    const Wide pull = Dot(gain, normal), taken = (substeps - 1.0f) * Min(Dot(fall, normal), 0.0f);
    const Wide middle = Dot(linear, normal) + (substeps - 1.0f) * pull;
    const Wide tilts[] = {Dot(angular, tangents[0]), Dot(angular, tangents[1])};
    for (uint at = 0; at < point_count; ++at) {
        Point &point = points[at];
        const Wide speed = middle + point.u * tilts[0] + point.v * tilts[1];
        const Wide hits = bounces & (speed < -Max(least_bounce_speed, point.allowance / substeps));
        point.allowance =
            Select(hits, survey.restitution * (speed - Min(substeps * pull, 0.0f)) + taken, point.allowance);
    }
}

JPH_INLINE void ContactBatch::ScaleImpulses(const Pace &pace) {
    for (uint at = 0; at < point_count; ++at) points[at].impulse *= (points[at].mass > 0.0f) & pace.warm_start;
    for (Wide *impulse : {&rub[0], &rub[1], &twist}) *impulse *= (friction > 0.0f) & pace.warm_start;
}

void ContactBatch::Prepare(const Links &links, uint count, bool is_on_ground, bool is_in_turn,
                           const SolverBodies &solver, const Pace &pace, const PhysicsSettings &settings) {
    Survey survey(links, solver);
    for (uint lane = 0; lane < LANES; ++lane)
        bodies[0][lane] = links[lane]->bodies[0], bodies[1][lane] = links[lane]->bodies[1];
    lane_count = uint8(count), point_count = uint8(survey.most_points);
    on_ground = is_on_ground, in_turn = is_in_turn, is_peculiar = survey.is_peculiar;
    PlacePoints(survey);
    Weigh(survey, pace);
    thickness = survey.thickness;
    play = Min(MOST_PLAY, 0.05f * thickness);
    Aim(survey, solver, pace, settings.mMinVelocityForRestitution);

    slop = Min(settings.mPenetrationSlop, Max(Select(survey.is_shared, 0.12f, 0.05f) * thickness, 1.0e-4f)) +
           2.0f * survey.rounding;
    most_correction = settings.mMaxPenetrationDistance;
    exchanged = 0.0f;
    ScaleImpulses(pace);
    if (!is_peculiar) return;

    const Wide3 velocity = Gather([&](uint lane) { return &survey.PeculiaritiesAt(lane).surface_velocity; }).xyz;
    const Wide3 spin = Gather([&](uint lane) { return &survey.PeculiaritiesAt(lane).surface_spin; }).xyz;
    const Wide3 first_arm = Select(survey.is_first, sides[1].arm, sides[0].arm);
    const Wide3 surface = survey.Turn(velocity + Cross(spin, first_arm));
    surface_speeds[0] = Dot(surface, tangents[0]), surface_speeds[1] = Dot(surface, tangents[1]);
    surface_speeds[2] = Dot(survey.Turn(spin), normal);
    Wide resistance = 0.0f;
    for (uint lane = 0; lane < LANES; ++lane)
        SetLane(resistance, lane, survey.PeculiaritiesAt(lane).rolling_resistance);
    const Wide radius = Abs(Dot(sides[1].arm, normal));
    rolling_lever = resistance * Select(survey.is_shared, Min(radius, Abs(Dot(sides[0].arm, normal))), radius);
    rolling[0] = rolling[1] = 0.0f;
}

void ContactBatch::Resume(const Links &links, const Pace &pace) {
    const Wide3 rubs = Gather([&](uint lane) { return &links[lane]->manifold->rub; }).xyz;
    rub[0] = rubs.x, rub[1] = rubs.y, twist = rubs.z;
    rolling[0] = rolling[1] = 0.0f;
    for (uint at = 0; at < point_count; ++at)
        points[at].impulse = Gather([&](uint lane) { return &links[lane]->manifold->points[at].on_second; }).w;
    ScaleImpulses(pace);
}

void ContactBatch::Store(const Links &links, const Pace &pace, bool is_blow) const {
    const auto for_whole_step = [&](const Wide &impulse) { return UnlessDiverged(impulse * float(pace.substeps)); };
    Wide pushes[Manifold::MOST_POINTS];
    for (uint at = 0; at < point_count; ++at) pushes[at] = for_whole_step(points[at].impulse);
    const Wide rubs[] = {for_whole_step(rub[0]), for_whole_step(rub[1]), for_whole_step(twist)};
    Wide sum = exchanged;
    for (uint at = 0; at < point_count; ++at) sum += points[at].impulse;
    sum = UnlessDiverged(sum);
    for (uint lane = 0; lane < lane_count; ++lane) {
        Manifold &manifold = *links[lane]->manifold;
        manifold.exchanged = Lane(sum, lane);
        if (is_blow) continue;
        for (uint at = 0; at < point_count; ++at) manifold.points[at].impulse = Lane(pushes[at], lane);
        manifold.rub = {Lane(rubs[0], lane), Lane(rubs[1], lane), Lane(rubs[2], lane)};
    }
}

} // namespace ferrojolt

#include "vehicle_wheel.h"

namespace vehicles {

namespace {

// Slip is a share of the ground's speed, but of no less than this, in m/s.
constexpr float MIN_ROLLING_SPEED = 0.25f;
// A slanted suspension is stiffer along the normal, by up to the inverse of this.
constexpr float MIN_SLANT = 0.1f;
// A suspension may rest this far past its stop, in metres, so that one without travel keeps its contact.
constexpr float STOP_SLOP = 0.001f;
// Debris that is pushed aside is given the wheel's speed, and this acceleration against its friction.
constexpr float SHOVE_ACCELERATION = 50;
// What turns further in a step, in radians, follows no arc that a tyre could keep to.
constexpr float MAX_TURN = 0.5f;

FjCurve level_at_last(const FjCurve &curve) { return {{{0, curve.points[curve.count - 1][1]}}, 1}; }

Vec3 arm_of(const Body &body, RVec3Arg point) { return Vec3(point - body.GetCenterOfMassPosition()); }

// Whichever is nearer to zero, or zero if their signs differ.
float minmod(float a, float b) { return Clamp(a, min(b, 0.0f), max(b, 0.0f)); }

} // namespace

Wheel::Wheel(const FjWheelDesc &desc, bool in_track)
    : desc(desc), tyre_along(in_track ? level_at_last(desc.longitudinal_friction) : desc.longitudinal_friction, false),
      tyre_across(in_track ? level_at_last(desc.lateral_friction) : desc.lateral_friction, true), lever(desc.radius),
      torque_arm(desc.radius), in_track(in_track) {
    state.ground = FJ_NO_BODY;
    state.suspension_length = desc.max_length;
}

Vec3 Wheel::ground_velocity() const {
    return footing.bearer->GetPointVelocity(footing.ground.point) + footing.ground.surface_velocity;
}

Vec3 Wheel::ground_spin() const { return footing.bearer->GetAngularVelocity() + footing.ground.surface_spin; }

bool Wheel::is_carried() const {
    if (!has_contact()) return false;
    return (footing.bearer->IsKinematic() ? ground_velocity() : footing.ground.surface_velocity) != Vec3::sZero();
}

void Wheel::restore(const FjWheelState &saved) {
    state = saved;
    if (has_contact()) return;
    stand_on({});
    state.suspension_length = saved.suspension_length;
}

void Wheel::stand_on(const Footing &found) {
    footing = found;
    const Hit &ground = footing.ground;
    const float length = ground.body != nullptr ? ground.length : desc.max_length;
    shortening = std::exchange(state.suspension_length, length) - length;
    has_landed = !has_contact();
    state.ground = ground.body != nullptr ? ground.body->GetID().GetIndex() : FJ_NO_BODY;
    state.ground_sub_shape = ground.body != nullptr ? ground.part.GetValue() : 0;
    store(ground.point, state.point);
    store(ground.normal, state.normal);
    store(Vec3::sZero(), state.lateral);
}

Row Wheel::row_at_contact(Body &chassis, Vec3Arg axis) const {
    const RVec3 point = footing.ground.point;
    return Row(chassis, arm_of(chassis, point), *footing.bearer, arm_of(*footing.bearer, point), axis);
}

void Wheel::begin_step(Body &chassis, Vec3Arg up, Vec3Arg axle, float delta_time) {
    spring = hard_stop = along = across = bumper = clamps[0] = clamps[1] = clamps[2] = Row();
    state.slips[0] = state.slips[1] = bar_impulse = overtravel = 0;
    if (has_contact()) {
        begin_suspension(chassis, up, delta_time);
        begin_tyre(chassis, axle, delta_time);
    }
    begin_debris(chassis, delta_time);
}

void Wheel::begin_suspension(Body &chassis, Vec3Arg up, float delta_time) {
    const Vec3 position = to_vec3(desc.position), direction = to_vec3(desc.suspension_direction);
    stiffness = desc.spring.strength;
    damping = desc.spring.damping;
    if (desc.spring.by_frequency) {
        const MotionProperties &motion = *chassis.GetMotionProperties();
        const Vec3 arm = (position + (desc.min_length + desc.max_length) / 2 * direction).Cross(up);
        const float mass =
            1 / (motion.GetInverseMass() + arm.Dot(motion.GetLocalSpaceInverseInertia().Multiply3x3(arm)));
        const float frequency = 2 * JPH_PI * desc.spring.strength;
        stiffness = mass * Square(frequency);
        damping *= 2 * mass * frequency;
    }

    const Hit &ground = footing.ground;
    const Vec3 down = chassis.GetRotation() * direction;
    const Vec3 bearer_velocity = footing.bearer->GetPointVelocity(ground.point);
    const float slant = max(MIN_SLANT, -down.Dot(ground.normal));
    hard_stop = row_at_contact(chassis, ground.normal);
    const Vec3 velocity = chassis.GetPointVelocity(ground.point) - bearer_velocity;
    const auto shortening_on = [&](Vec3Arg normal) {
        return -velocity.Dot(normal) / max(MIN_SLANT, -down.Dot(normal));
    };
    // The slope of an edge lasts for a fraction of a step, so the ground rises no faster than it has been seen to.
    // A tyre swallows the jolt of debris altogether.
    const bool on_debris = ground.body != footing.bearer;
    const float level = shortening_on(on_debris ? footing.bearer_normal : chassis.GetRotation() * up);
    const float rise = shortening_on(ground.normal) - level;
    const float excess = slant * (rise - (on_debris ? 0 : minmod(rise, shortening / delta_time - level)));
    if (desc.max_length > desc.min_length) {
        spring = hard_stop;
        spring.offset = excess;
        spring_impulse = delta_time * stiffness * (desc.max_length - ground.length) / slant;
        // The damper has missed the part of the last step since the wheel touched down.
        if (has_landed) spring_impulse += damping * Clamp(level * delta_time, 0.0f, max(shortening, 0.0f));
        // Only a spring that is too stiff for the step gets the extra damping that keeps it stable.
        spring_drag = delta_time * max(damping, delta_time * stiffness) / slant;
    }

    const float travel = slant * (ground.length - desc.min_length);
    hard_stop.offset = max(travel, 0.0f) / delta_time + (travel > 0 || on_debris ? max(excess, 0.0f) : 0);
    overtravel = -travel - STOP_SLOP;
    hub = chassis.GetWorldTransform() * local_hub() + delta_time * bearer_velocity;
}

void Wheel::begin_tyre(Body &chassis, Vec3Arg axle, float delta_time) {
    const Hit &ground = footing.ground;
    const Vec3 ahead = unit_or(ground.normal.Cross(axle), ground.normal.GetNormalizedPerpendicular());
    const Vec3 aside = ahead.Cross(ground.normal).Normalized();
    store(aside, state.lateral);

    // Bodies move in straight lines for a step, while the wheel and the ground turn. So the tyre is held to the
    // chord of its arc. On the tangent it would lose speed in a bend, and drift outwards on a turntable.
    const auto half_turn = [&](Vec3Arg spin) {
        return spin.Length() * delta_time < MAX_TURN ? delta_time / 2 * spin : Vec3::sZero();
    };
    const Vec3 spin = ground_spin(), arm = arm_of(chassis, ground.point);
    const Vec3 carried = ground_velocity() - spin.Cross(arm);
    const Vec3 bend = half_turn(spin).Cross(carried - footing.bearer->GetLinearVelocity());
    const Vec3 yaw = half_turn(chassis.GetAngularVelocity().Dot(ground.normal) * ground.normal);
    const Vec3 chord = -yaw.Cross(chassis.GetLinearVelocity() - carried) - bend;

    const auto set_up = [&](Row &row, Vec3Arg axis) {
        row = row_at_contact(chassis, axis);
        row.offset = axis.Dot(chord - ground.surface_velocity);
        // The last step's chord lay on the other side of the tangent.
        return row.speed() - 2 * axis.Dot(chord);
    };
    const float speed = set_up(along, ahead), drift = set_up(across, aside);
    const float rolling = max(std::abs(speed), MIN_ROLLING_SPEED);
    if (!in_track) {
        state.slips[0] = std::abs(state.angular_velocity * desc.radius - speed) / rolling;
        state.slips[1] = ATan(std::abs(drift) / rolling);
    }
    tyre_along.begin_step(state.slips[0], std::abs(speed), ground.friction * Square(ground.grips[0]));
    tyre_across.begin_step(state.slips[1], std::abs(speed), ground.friction * Square(ground.grips[1]));
}

void Wheel::begin_debris(Body &chassis, float delta_time) {
    if (const Hit &hit = footing.obstacle; hit.body != nullptr) {
        const Vec3 arm = footing.obstacle_is_debris ? Vec3::sZero() : arm_of(*hit.body, hit.point);
        bumper = Row(chassis, arm_of(chassis, hit.point), *hit.body, arm, hit.normal);
        // Any more would press debris that is jammed into whatever holds it.
        const float shove = max(0.0f, -bumper.speed()) + SHOVE_ACCELERATION * delta_time;
        most_bumper_impulse = footing.obstacle_is_debris ? shove / bumper.inverse_mass : FLT_MAX;
    }
    const Hit &ground = footing.ground;
    if (ground.body == footing.bearer) return;
    const RVec3 center = ground.body->GetCenterOfMassPosition();
    const Vec3 up = footing.bearer_normal, side = up.GetNormalizedPerpendicular();
    const Vec3 axes[] = {-up, side, up.Cross(side)};
    for (int i = 0; i < 3; ++i) {
        const RVec3 point = i == 0 ? ground.point : center;
        clamps[i] = Row(*ground.body, Vec3(point - center), *footing.bearer, arm_of(*footing.bearer, point), axes[i]);
        if (i > 0) clamps[i].offset = -axes[i].Dot(ground.surface_velocity);
    }
}

void Wheel::warm_start(Rotor &rotor, float ratio) {
    Row *rows[] = {&spring, &hard_stop, &along, &across};
    for (int i = 0; i < 4; ++i) rows[i]->set_impulse(ratio * state.impulses[i]);
    rotor.spin -= along.impulse * torque_arm / rotor.inertia;
}

bool Wheel::solve_suspension() {
    if (!has_contact()) return false;
    const double wanted = spring_impulse + bar_impulse - double(spring_drag) * spring.speed();
    const double change = (wanted - spring.impulse) / (1 + double(spring_drag) * spring.inverse_mass);
    const bool changed = spring.set_impulse(max(0.0, spring.impulse + change));
    return hard_stop.stop(0, FLT_MAX) || changed;
}

// The brake and the tyre are solved as one. In turns, they would pass too little through so light a wheel.
bool Wheel::solve_along(Rotor &rotor) {
    if (!along.is_active()) return false;
    const double before = along.impulse, speed = along.speed() - along.inverse_mass * before;
    const double momentum = rotor.spin * rotor.inertia + before * torque_arm - rotor.brake;
    double impulse = 0, brake = 0;
    bool locked = false;
    if (rotor.brake_limit > 0) {
        impulse = tyre_along.impulse(-speed, along.inverse_mass, load());
        brake = impulse * torque_arm - momentum;
        locked = std::abs(brake) <= rotor.brake_limit;
        brake = Clamp(brake, -rotor.brake_limit, rotor.brake_limit);
    }
    if (!locked) {
        const double slip = (momentum + brake) / rotor.inertia * lever - speed;
        impulse = tyre_along.impulse(slip, along.inverse_mass + lever * torque_arm / rotor.inertia, load());
    }
    rotor.brake = brake;
    rotor.spin = locked ? 0 : (momentum + brake - impulse * torque_arm) / rotor.inertia;
    return along.set_impulse(impulse);
}

bool Wheel::solve_across() {
    const double speed = across.speed() - double(across.inverse_mass) * across.impulse;
    return across.set_impulse(tyre_across.impulse(-speed, across.inverse_mass, load()));
}

bool Wheel::solve_debris() {
    bool changed = bumper.stop(0, most_bumper_impulse);
    if (!clamps[0].is_active()) return changed;
    const float grip = tyre_across.grip(load());
    changed |= clamps[0].stop(0, load());
    changed |= clamps[1].stop(-grip, grip);
    return clamps[2].stop(-grip, grip) || changed;
}

void Wheel::store_impulses() {
    const Row *rows[] = {&spring, &hard_stop, &along, &across};
    for (int i = 0; i < 4; ++i) state.impulses[i] = rows[i]->impulse;
}

bool Wheel::correct_position(const Body &chassis, float baumgarte) const {
    if (!(overtravel > 0)) return false;
    const Vec3 at_stop = to_vec3(desc.position) + desc.min_length * to_vec3(desc.suspension_direction);
    const float depth = Vec3(hub - chassis.GetWorldTransform() * at_stop).Dot(footing.ground.normal) - STOP_SLOP;
    if (!(depth > 0)) return false;
    hard_stop.displace(baumgarte * min(depth, overtravel));
    return true;
}

} // namespace vehicles

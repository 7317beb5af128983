#include "vehicle.h"

#include "world.h"

#include <Jolt/Physics/IslandBuilder.h>
#include <Jolt/Physics/LargeIslandSplitter.h>

#include <tuple>

namespace vehicles {

namespace {

// Above those of all joints.
constexpr uint32_t FIRST_PRIORITY = 1u << 30;
// A suspension that finds the ground this much nearer or further, in metres, wakes its vehicle.
constexpr float WAKING_TRAVEL = 0.005f;
// A wheel that spins faster, in rad/s, keeps its vehicle awake.
constexpr float RESTLESS_SPIN = DegreesToRadians(10.0f);
// A gearbox does not shift up while a driven wheel slips more.
constexpr float WHEELSPIN = 0.1f;
// A cylinder's edges are rounded by this share of its half width.
constexpr float TYRE_ROUNDING = 0.1f;
// The time that turns a bar's stiffness into a force, with its springs' own figures.
constexpr float BAR_TIME = 1.0f / 60;

struct Priority final : ConstraintSettings {
    explicit Priority(const Body &chassis) { mConstraintPriority = FIRST_PRIORITY + chassis.GetID().GetIndex(); }
};

} // namespace

Vehicle::Vehicle(FjWorld &world, Body &chassis, const FjVehicleDesc &desc)
    : Constraint(Priority(chassis)), chassis(chassis), world(world), desc(desc) {
    SetEmbedded();
    std::for_each_n(desc.wheels, desc.wheel_count, [this](const FjWheelDesc &wheel) {
        wheels.emplace_back(wheel, is_tracked());
        sphere_radius = min(sphere_radius, min(wheel.radius, wheel.width / 2));
    });
    std::for_each_n(desc.anti_roll_bars, desc.anti_roll_bar_count,
                    [this](const FjAntiRollBar &bar) { bars.push_back({bar}); });
    const auto place = [&desc](const Wheel &wheel) { return wheel.local_hub().Dot(to_vec3(desc.forward)); };
    std::tie(rear, front) = std::minmax_element(wheels.begin(), wheels.end(),
                                                [&](const Wheel &a, const Wheel &b) { return place(a) < place(b); });
    rotors.resize(is_tracked() ? 1 : wheels.size(), Rotor());
    state.rpm = desc.min_rpm;
    state.clutch = state.tilt_axis[1] = 1;
    store(to_vec3(desc.up), state.world_up);
}

// To the right, in the world.
Vec3 Vehicle::axle_of(const Wheel &wheel) const {
    const Quat steering = Quat::sRotation(-to_vec3(wheel.desc.suspension_direction), wheel.state.steer_angle);
    return (chassis.GetRotation() * (steering * to_vec3(desc.forward).Cross(to_vec3(desc.up)))).Normalized();
}

// Returns whether the ground moves or has changed. Wheels are no bodies, so nothing else would wake the vehicle.
bool Vehicle::find_ground() {
    const auto share = world.budget.ForWheels();
    const RMat44 frame = chassis.GetWorldTransform();
    // A motorcycle's tyres are round in section, or it would lean on their edges.
    const float roundness = desc.kind == FJ_VEHICLE_MOTORCYCLE ? 1 : TYRE_ROUNDING;
    bool stirred = false;
    for (Wheel &wheel : wheels) {
        const FjWheelDesc &own = wheel.desc;
        const FjWheelState before = wheel.state;
        const float rounding =
            desc.tester == FJ_TEST_SPHERE ? sphere_radius : roundness * min(own.width / 2, own.radius);
        wheel.stand_on(find_footing(world, {chassis, own, before, frame * to_vec3(own.position),
                                            frame.Multiply3x3(to_vec3(own.suspension_direction)), axle_of(wheel),
                                            frame.Multiply3x3(to_vec3(desc.up)), desc.tester, rounding,
                                            wheel.tyre_along.peak(), uint32_t(&wheel - wheels.data())}));
        const float travel = std::abs(wheel.state.suspension_length - before.suspension_length);
        stirred |= before.ground != FJ_NO_BODY && travel > WAKING_TRAVEL;
        for (const Body *body : wheel.footing.bodies()) stirred |= body != nullptr && body->IsActive();
        // However slowly it is carried, it stays awake.
        if (!wheel.is_carried()) continue;
        stirred = true;
        chassis.ResetSleepTimer();
    }
    return stirred;
}

void Vehicle::steer(float delta_time) {
    if (is_tracked()) {
        track_shares[0] = input.steer < 0 ? input.inner_track() : 1;
        track_shares[1] = input.steer > 0 ? input.inner_track() : 1;
        return;
    }
    for (Wheel &wheel : wheels) {
        const float angle = -input.steer * wheel.desc.max_steer_angle;
        wheel.state.steer_angle = desc.kind == FJ_VEHICLE_MOTORCYCLE ? riders_angle(wheel, angle, delta_time) : angle;
    }
}

bool Vehicle::has_traction() const {
    if (is_tracked()) return std::any_of(wheels.begin(), wheels.end(), std::mem_fn(&Wheel::has_contact));
    for (size_t i = 0; i < wheels.size(); ++i)
        if (drivetrain.drives(i) && (!wheels[i].has_contact() || wheels[i].state.slips[0] > WHEELSPIN)) return false;
    return true;
}

void Vehicle::begin_rotors(float delta_time) {
    for (Wheel &wheel : wheels) {
        wheel.state.angle = std::fmod(wheel.state.angle + wheel.state.angular_velocity * delta_time, 2 * JPH_PI);
        if (is_tracked()) continue;
        const FjWheelDesc &own = wheel.desc;
        const float brake = input.brake * own.max_brake_torque + input.hand_brake * own.max_hand_brake_torque;
        rotor_of(wheel) = {wheel.state.angular_velocity, own.inertia, 0, brake * delta_time, own.angular_damping};
    }
    if (!is_tracked()) return;

    // A track's speed is that of its first wheel. The steering takes from one track what it gives to the other,
    // so a turn costs the engine nothing.
    float radii[2] = {0, 0};
    for (Wheel &wheel : wheels) {
        const int side = wheel.desc.on_right_track ? 1 : 0;
        if (radii[side] == 0) radii[side] = wheel.desc.radius;
        wheel.lever = track_shares[side] * radii[side];
        wheel.torque_arm = std::copysign(radii[side], track_shares[side]);
    }
    const auto [left, right] = track_shares;
    const float shares = std::abs(left) + std::abs(right);
    const float spin =
        std::copysign(1.0f, left) * state.track_speeds[0] + std::copysign(1.0f, right) * state.track_speeds[1];
    const float brake = max(input.brake, input.hand_brake) * desc.track_brake_torque;
    rotors[0] = {spin / shares, shares * desc.track_inertia, 0, 2 * brake * delta_time, desc.track_damping};
}

void Vehicle::begin_bars(float delta_time) {
    for (AntiRollBar &bar : bars) {
        Wheel &left = wheels[bar.desc.wheels[0]], &right = wheels[bar.desc.wheels[1]];
        bar = {bar.desc};
        const bool bear[] = {left.spring.is_active(), right.spring.is_active()};
        if (!(bear[0] || bear[1]) || bear[0] != left.has_contact() || bear[1] != right.has_contact()) continue;
        // The spring of a wheel in the air has not been set up, and is taken to be like the other.
        const Wheel &one = bear[0] ? left : right, &other = bear[1] ? right : left;
        const float springs = (one.damping + other.damping + BAR_TIME * (one.stiffness + other.stiffness)) / 2;
        const float stiffness = bar.desc.stiffness * BAR_TIME * springs;
        // The bar lifts a wheel that hangs too low. Were it to let go there, a car on two wheels would rock for ever.
        const auto most_twist = [&](const Wheel &hanging, float spring, const Wheel &loaded) {
            const float room = max(hanging.desc.max_length - loaded.state.suspension_length, 0.0f);
            return spring > 0 ? room * spring / (spring + stiffness) : 0;
        };
        const float twist = Clamp(right.state.suspension_length - left.state.suspension_length,
                                  -most_twist(left, one.stiffness, right), most_twist(right, other.stiffness, left));
        bar.at_rest = bar.impulse = delta_time * stiffness * twist;
        // As little damping as keeps it stable, beyond what the springs have.
        if (bear[0] && bear[1])
            bar.drag = delta_time * max(0.0f, delta_time * stiffness - min(left.damping, right.damping) / 2);
        left.bar_impulse += bar.impulse;
        right.bar_impulse -= bar.impulse;
    }
}

// Sets up the row that rights it, and returns by how much the cosine of its tilt is too low.
float Vehicle::tilt_beyond_limit() {
    tilt = Row();
    const Vec3 up = chassis.GetRotation() * to_vec3(desc.up), world_up = to_vec3(state.world_up);
    const float beyond = desc.max_tilt < JPH_PI ? Cos(desc.max_tilt) - world_up.Dot(up) : 0;
    if (!(beyond > 0)) return 0;
    store(unit_or(world_up.Cross(up), to_vec3(state.tilt_axis)), state.tilt_axis);
    tilt = Row::turning(chassis, -to_vec3(state.tilt_axis));
    return beyond;
}

void Vehicle::begin_step(float delta_time) {
    takes_part = chassis.IsInBroadPhase() && (find_ground() || chassis.IsActive());
    if (!takes_part) return;
    state.previous_delta_time = delta_time;
    store(unit_or(-world.system.GetGravity(), to_vec3(state.world_up)), state.world_up);
    steer(delta_time);
    for (Wheel &wheel : wheels) wheel.begin_step(chassis, to_vec3(desc.up), axle_of(wheel), delta_time);
    begin_rotors(delta_time);
    drivetrain.begin_step(input, has_traction(), delta_time);
    for (Rotor &rotor : rotors) rotor.spin *= max(0.0f, 1 - rotor.damping * delta_time);
    begin_bars(delta_time);
    if (desc.kind == FJ_VEHICLE_MOTORCYCLE) begin_lean(delta_time);
    tilt_beyond_limit();

    const auto spins = [](const Wheel &wheel) { return std::abs(wheel.state.angular_velocity) > RESTLESS_SPIN; };
    if (input.throttle != 0 || !drivetrain.is_idle() || std::any_of(wheels.begin(), wheels.end(), spins))
        chassis.ResetSleepTimer();
}

void Vehicle::BuildIslands(uint32 index, IslandBuilder &islands, BodyManager &bodies) {
    const auto wake = [&bodies](const Body &body) {
        // Activating a body that is awake would reset its sleep timer.
        if (!body.IsActive()) bodies.ActivateBodies(&body.GetID(), 1);
        return body.GetIndexInActiveBodiesInternal();
    };
    const uint32 own = wake(chassis);
    for (const Wheel &wheel : wheels)
        for (const Body *body : wheel.footing.bodies())
            if (body != nullptr && body->IsDynamic()) islands.LinkBodies(own, wake(*body));
    islands.LinkConstraint(index, own);
}

uint Vehicle::BuildIslandSplits(LargeIslandSplitter &splitter) const {
    return splitter.AssignToNonParallelSplit(&chassis);
}

void Vehicle::WarmStartVelocityConstraint(float ratio) {
    for (Rotor &rotor : rotors)
        if (rotor.spin != 0) rotor.set_brake(-std::copysign(rotor.brake_limit, rotor.spin));
    for (Wheel &wheel : wheels) wheel.warm_start(rotor_of(wheel), ratio);
    for (Rotor &rotor : rotors)
        if (rotor.brake == 0) rotor.hold();
    tilt.set_impulse(ratio * state.tilt_impulse);
}

bool Vehicle::solve_bar(AntiRollBar &bar) {
    if (bar.drag == 0) return false;
    Wheel &left = wheels[bar.desc.wheels[0]], &right = wheels[bar.desc.wheels[1]];
    // Twice the sum is the most that the two rows can give together.
    const double give = 2.0 * (left.spring.inverse_mass + right.spring.inverse_mass);
    const double wanted = bar.at_rest - double(bar.drag) * (left.spring.speed() - right.spring.speed());
    const auto change = float((wanted - bar.impulse) / (1 + bar.drag * give));
    bar.impulse += change;
    left.bar_impulse += change;
    right.bar_impulse -= change;
    const bool changed = left.spring.set_impulse(max(0.0f, left.spring.impulse + change));
    return right.spring.set_impulse(max(0.0f, right.spring.impulse - change)) || changed;
}

bool Vehicle::SolveVelocityConstraint(float) {
    bool changed = false;
    for (AntiRollBar &bar : bars) changed |= solve_bar(bar);
    for (Wheel &wheel : wheels) changed |= wheel.solve_suspension();
    changed |= solve_lean();
    changed |= drivetrain.solve();
    for (Rotor &rotor : rotors) rotor.hold();
    for (Wheel &wheel : wheels) changed |= wheel.solve_along(rotor_of(wheel));
    for (Wheel &wheel : wheels) changed |= wheel.solve_across();
    for (Wheel &wheel : wheels) changed |= wheel.solve_debris();
    changed |= tilt.stop(0, FLT_MAX);
    // Nothing tells which iteration is the last.
    store_motion();
    return changed;
}

void Vehicle::store_motion() {
    for (Wheel &wheel : wheels) {
        wheel.store_impulses();
        wheel.state.angular_velocity = float(rotor_of(wheel).spin) * (wheel.lever / wheel.desc.radius);
    }
    for (int side = 0; side < 2 && is_tracked(); ++side)
        state.track_speeds[side] = track_shares[side] * float(rotors[0].spin);
    state.tilt_impulse = tilt.impulse;
}

bool Vehicle::SolvePositionConstraint(float, float baumgarte) {
    bool moved = false;
    for (const Wheel &wheel : wheels) moved |= wheel.correct_position(chassis, baumgarte);
    const float beyond = tilt_beyond_limit();
    tilt.displace(baumgarte * beyond);
    return moved || beyond > 0;
}

} // namespace vehicles

void fj_vehicle_set(FjWorld *world, uint32_t slot, const FjVehicleDesc *desc) noexcept {
    if (world->extras[slot].vehicle) fj_vehicle_remove(world, slot);
    world->constraints.vehicles.try_emplace(slot, *world, world->body(slot), *desc);
    world->extras[slot].vehicle = true;
    world->constraints.forget_parked();
}

void fj_vehicle_remove(FjWorld *world, uint32_t slot) noexcept {
    world->extras[slot].vehicle = false;
    world->constraints.forget_parked();
    world->constraints.vehicles.erase(slot);
}

void fj_vehicle_drive(FjWorld *world, uint32_t slot, const float *input) noexcept {
    world->constraints.vehicles.at(slot).input = {input[0], input[1], input[2], input[3]};
}

void fj_vehicle_save(const FjWorld *world, uint32_t slot, FjVehicleState *state, FjWheelState *wheels) noexcept {
    const Vehicle &vehicle = world->constraints.vehicles.at(slot);
    *state = vehicle.state;
    for (const vehicles::Wheel &wheel : vehicle.wheels) *wheels++ = wheel.state;
}

void fj_vehicle_restore(FjWorld *world, uint32_t slot, const FjVehicleState *state,
                        const FjWheelState *wheels) noexcept {
    Vehicle &vehicle = world->constraints.vehicles.at(slot);
    vehicle.state = *state;
    for (vehicles::Wheel &wheel : vehicle.wheels) wheel.restore(*wheels++);
    world->constraints.forget_parked();
}

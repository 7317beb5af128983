// How a motorcycle is steered and kept in balance.
#include "vehicle.h"

#include "world.h"

namespace vehicles {

namespace {

// Below this speed, in m/s, leaning does not limit a motorcycle's steering.
constexpr float MIN_STEERED_SPEED = 1.0e-3f;
// How long a rider takes to follow a change of course, in seconds.
constexpr float RIDER_LAG = 0.07f;
// At speed, how long a rider takes from straight ahead to the tightest turn, in seconds. Any faster, and the tyres
// would skid while the motorcycle is still on its way over.
constexpr float TURN_IN_TIME = 0.5f;

// From one vector to another, about an axis at right angles to the first.
float angle_about(Vec3Arg axis, Vec3Arg from, Vec3Arg to) {
    const float sine = from.Cross(to).Dot(axis), cosine = from.Dot(to);
    return sine == 0 && cosine == 0 ? 0 : ATan2(sine, cosine);
}

} // namespace

float Vehicle::wheelbase() const {
    return max(0.0f, (front->local_hub() - rear->local_hub()).Dot(to_vec3(desc.forward)));
}

Vec3 Vehicle::velocity_over_ground() const {
    const Wheel *grounded = std::find_if(wheels.begin(), wheels.end(), std::mem_fn(&Wheel::has_contact));
    return chassis.GetLinearVelocity() - (grounded != wheels.end() ? grounded->ground_velocity() : Vec3::sZero());
}

// As much of a steering angle as the lean can balance.
float Vehicle::riders_angle(const Wheel &wheel, float wanted, float delta_time) const {
    const float speed = velocity_over_ground().Dot(chassis.GetRotation() * to_vec3(desc.forward));
    if (!(std::abs(speed) > MIN_STEERED_SPEED)) return wanted;
    // For the circle that it rides at its greatest lean, which tightens it.
    const float sine = wheelbase() * Sin(desc.max_lean) * world.system.GetGravity().Length() / Square(speed);
    const float upright = -to_vec3(wheel.desc.suspension_direction).Dot(to_vec3(desc.up));
    if (!(sine < upright)) return wanted;
    const float most = ASin(sine / upright), change = most * delta_time / TURN_IN_TIME;
    return Clamp(Clamp(wanted, wheel.state.steer_angle - change, wheel.state.steer_angle + change), -most, most);
}

// The rider rolls the motorcycle about its tyres, towards the lean that balances its turn.
void Vehicle::begin_lean(float delta_time) {
    const Vec3 forward = chassis.GetRotation() * to_vec3(desc.forward), world_up = to_vec3(state.world_up);
    const Wheel *grounded = std::find_if(wheels.begin(), wheels.end(), std::mem_fn(&Wheel::has_contact));
    const Vec3 up = chassis.GetRotation() * to_vec3(desc.up);
    Vec3 balance = world_up;
    if (grounded != wheels.end()) {
        const Vec3 normal = grounded->footing.bearer_normal, gravity = world.system.GetGravity();
        const Vec3 right = forward.Cross(up);
        // From the steering. The rate of yaw would feed back into the lean, and make it weave at speed.
        const auto heading = [&](const Wheel &wheel) {
            return angle_about(normal, normal.Cross(right), normal.Cross(axle_of(wheel)));
        };
        const float bend = wheelbase() > 0 ? Sin(heading(*front) - heading(*rear)) / wheelbase() : 0;
        const float turn = bend * Square(velocity_over_ground().Dot(forward));
        const float grip = grounded->tyre_across.grip(gravity.Length());
        balance = unit_or(Clamp(turn, -grip, grip) * normal.Cross(forward) - gravity, normal);
    }
    const auto sideways = [&](Vec3Arg v) { return unit_or(v - v.Dot(forward) * forward, world_up); };
    const Vec3 upright = sideways(world_up), before = to_vec3(state.target_lean);
    const Vec3 target = sideways(before + (balance - before) * (delta_time / (delta_time + RIDER_LAG)));
    const float angle = Clamp(angle_about(forward, upright, target), -desc.max_lean, desc.max_lean);
    const Vec3 aim = Quat::sRotation(forward.Normalized(), angle) * upright;
    store(aim, state.target_lean);

    lean = grounded != wheels.end() ? Row::turning(chassis, forward) : Row();
    if (!lean.is_active()) return;
    const float height = Vec3(chassis.GetCenterOfMassPosition() - grounded->footing.ground.point).Dot(up);
    const float inertia = 1 / lean.inverse_mass + Square(height) / chassis.GetMotionProperties()->GetInverseMass();
    lean_impulse = delta_time * inertia * desc.lean_stiffness * angle_about(forward, up, aim);
    lean_drag = delta_time * inertia * max(desc.lean_damping, delta_time * desc.lean_stiffness);
}

bool Vehicle::solve_lean() {
    const double wanted = lean_impulse - double(lean_drag) * lean.speed();
    return lean.set_impulse(lean.impulse + (wanted - lean.impulse) / (1 + double(lean_drag) * lean.inverse_mass));
}

} // namespace vehicles

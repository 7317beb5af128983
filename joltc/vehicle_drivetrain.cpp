#include "vehicle_drivetrain.h"

#include "vehicle_tyre.h"

namespace vehicles {

namespace {

constexpr float RPM_PER_SPIN = 30 / JPH_PI;
// A clutch that is closed less than this leaves a tracked vehicle's engine to itself.
constexpr float OPEN_CLUTCH = 1.0e-3f;
// An engine races while it is slowed by this share of its greatest torque.
constexpr float RACING_TORQUE = 0.1f;

// Of two parts that turn at `speeds`, the faster gives up its impulse to the slower, and all of it once their
// ratio is `limit`. Returns what the first gains, having gained `so_far`.
double slip_transfer(const double (&speeds)[2], const double (&impulses)[2], float limit, double inverse_inertia,
                     double so_far) {
    const double lead = speeds[1] - speeds[0] + inverse_inertia * so_far, most = impulses[lead > 0 ? 1 : 0];
    if (!(most > 0)) return 0;
    const double lead_at_limit = min(std::abs(speeds[0]), std::abs(speeds[1])) * (limit - 1);
    return Clamp(lead / (inverse_inertia + lead_at_limit / most), -most, most);
}

} // namespace

Drivetrain::Drivetrain(const FjVehicleDesc &desc, FjVehicleState &state, Array<Rotor> &rotors)
    : desc(desc), state(state), rotors(rotors),
      gear_ratios(desc.gear_ratios, desc.gear_ratios + desc.forward_gear_count + desc.reverse_gear_count) {
    std::for_each_n(desc.differentials, desc.differential_count, [this](const FjDifferential &each) {
        const double right = each.wheels[0] < 0 ? 1 : each.wheels[1] < 0 ? 0 : each.split;
        axles.push_back({each, {each.ratio * (1 - right), each.ratio * right}});
        for (const int32_t wheel : each.wheels)
            if (wheel >= 0) driven |= uint64_t(1) << wheel;
    });
}

float Drivetrain::gear_ratio() const {
    if (state.gear == 0) return 0;
    return state.gear > 0 ? gear_ratios[state.gear - 1] : -gear_ratios[desc.forward_gear_count - state.gear - 1];
}

float Drivetrain::torque_at(float throttle) const {
    return std::abs(throttle) * desc.max_torque * value_at(desc.torque_curve, state.rpm / desc.max_rpm);
}

double Drivetrain::speed_of(const Axle &axle) const {
    double speed = 0;
    for (int side = 0; side < 2; ++side)
        if (axle.desc.wheels[side] >= 0) speed += axle.weights[side] * rotors[axle.desc.wheels[side]].spin;
    return speed;
}

double Drivetrain::inverse_inertia_of(const Axle &axle) const {
    double inverse = 0;
    for (int side = 0; side < 2; ++side)
        if (axle.desc.wheels[side] >= 0) inverse += Square(axle.weights[side]) / rotors[axle.desc.wheels[side]].inertia;
    return inverse;
}

void Drivetrain::push(const Axle &axle, double amount) {
    for (int side = 0; side < 2; ++side) {
        if (axle.desc.wheels[side] < 0) continue;
        Rotor &rotor = rotors[axle.desc.wheels[side]];
        rotor.spin += axle.weights[side] * amount / rotor.inertia;
    }
}

double Drivetrain::gearbox_speed() const {
    double speed = 0;
    for (const Axle &axle : axles) speed += axle.desc.torque_share * speed_of(axle);
    return speed;
}

bool Drivetrain::is_idle() const {
    const float *timers = state.shift_timers;
    const bool shifting = desc.automatic && (timers[0] > 0 || timers[1] > 0 || timers[2] > 0);
    return !shifting && state.rpm <= 1.01f * desc.min_rpm;
}

void Drivetrain::shift(float throttle, float coming_rpm, bool may_shift_up, float delta_time) {
    const float *timers = state.shift_timers;
    const int32_t before = state.gear, way = before < 0 ? -1 : 1;
    if (before == 0 || throttle * float(before) < 0) {
        state.gear = int32_t(throttle > 0) - int32_t(throttle < 0);
    } else if (timers[2] == 0 || timers[0] + timers[1] + timers[2] < delta_time / 2) {
        const auto top = int32_t(before < 0 ? desc.reverse_gear_count : desc.forward_gear_count);
        if (may_shift_up && coming_rpm > desc.shift_up_rpm) state.gear = way * min(way * before + 1, top);
        else if (state.rpm < desc.shift_down_rpm) state.gear = way * max(way * before - 1, int32_t(throttle != 0));
    }
    if (state.gear == before) return;
    state.shift_timers[0] = before != 0 ? desc.shift_time : 0;
    state.shift_timers[1] = desc.clutch_release_time;
    state.shift_timers[2] = desc.shift_delay;
}

// The phases of a shift share the step, and the clutch is closed by its mean over them.
void Drivetrain::work_clutch(float delta_time) {
    float left = delta_time;
    const auto spend = [&left](float &timer) {
        const float spent = min(timer, left);
        timer -= spent;
        left -= spent;
        return spent;
    };
    spend(state.shift_timers[0]);
    const float closing = spend(state.shift_timers[1]);
    const float open = closing > 0 ? (state.shift_timers[1] + closing / 2) / desc.clutch_release_time : 0;
    state.clutch = Clamp((closing * (1 - open) + left) / delta_time, 0.0f, 1.0f);
    spend(state.shift_timers[2]);
}

void Drivetrain::begin_step(const Input &input, bool traction, float delta_time) {
    impulse = 0;
    if (desc.kind == FJ_VEHICLE_TRACKED) return begin_tracks(input, traction, delta_time);
    const double speed = state.rpm / RPM_PER_SPIN;
    if (desc.automatic) {
        const double load = state.clutch * desc.clutch_strength * (speed - gear_ratio() * gearbox_speed());
        const double drag = desc.engine_damping * desc.engine_inertia * speed;
        const double spare = torque_at(input.throttle) - load - drag;
        // After a jump the engine races, and slows as the wheels bite. That is no reason to shift up.
        const bool racing = spare < -RACING_TORQUE * desc.max_torque;
        shift(input.throttle, float(speed + spare / desc.engine_inertia * delta_time) * RPM_PER_SPIN,
              traction && !racing, delta_time);
        work_clutch(delta_time);
    }
    const double drive = torque_at(input.throttle * (desc.automatic ? state.clutch : 1)) * delta_time;
    const double coasting_speed = speed * max(0.0f, 1 - desc.engine_damping * delta_time);
    free_speed = coasting_speed + drive / desc.engine_inertia;
    coupling = state.gear != 0 ? double(state.clutch) * desc.clutch_strength * delta_time : 0;

    // The engine keeps its idle speed with all the torque it has. A driver who stops lets the clutch slip instead.
    const bool stopping = input.throttle == 0 && (desc.automatic || input.brake > 0 || input.hand_brake > 0);
    const double flywheel = desc.engine_inertia * max(0.0, coasting_speed - desc.min_rpm / RPM_PER_SPIN);
    most_impulse = flywheel + (stopping ? 0 : torque_at(1) * delta_time);
    for (Axle &axle : axles) axle.across = axle.between = 0;
}

// The engine has no speed of its own while it drives tracks.
void Drivetrain::begin_tracks(const Input &input, bool traction, float delta_time) {
    float rpm = float(rotors[0].spin) * desc.track_ratio * gear_ratio() * RPM_PER_SPIN;
    if (state.gear == 0 || state.clutch <= OPEN_CLUTCH) {
        const float revving = desc.automatic ? 0 : torque_at(input.throttle) / desc.engine_inertia * RPM_PER_SPIN;
        rpm = state.rpm * max(0.0f, 1 - desc.engine_damping * delta_time) + revving * delta_time;
    }
    const float before = std::exchange(state.rpm, Clamp(rpm, desc.min_rpm, desc.max_rpm));
    if (desc.automatic) {
        shift(input.throttle, 2 * state.rpm - before, traction && input.inner_track() >= 0, delta_time);
        work_clutch(delta_time);
    }
    // The outer track is given the engine's whole torque, and the inner one its share of that again.
    const double tracks = 1 + std::abs(input.inner_track());
    most_impulse = state.gear != 0 ? tracks * state.clutch * torque_at(input.throttle) * delta_time : 0;
}

bool Drivetrain::solve() {
    if (desc.kind == FJ_VEHICLE_TRACKED) return solve_tracks();
    const bool changed = solve_clutch();
    limit_slip();
    return changed;
}

bool Drivetrain::solve_tracks() {
    if (most_impulse == 0) return false;
    Rotor &tracks = rotors[0];
    const double ratio = double(desc.track_ratio) * gear_ratio(), before = impulse;
    const double to_limit = (desc.max_rpm / RPM_PER_SPIN - ratio * tracks.spin) * tracks.inertia / Square(ratio);
    impulse = Clamp(impulse + to_limit, 0.0, most_impulse);
    tracks.spin += (impulse - before) * ratio / tracks.inertia;
    return impulse != before;
}

bool Drivetrain::solve_clutch() {
    const double ratio = gear_ratio(), before = impulse;
    if (coupling > 0) {
        double give = 0;
        for (const Axle &axle : axles) give += Square(ratio * axle.desc.torque_share) * inverse_inertia_of(axle);
        const double unloaded = ratio * gearbox_speed() - give * impulse;
        const auto against = [&](double engine_speed, double engine_give) {
            return (engine_speed - unloaded) / (1 / coupling + give + engine_give);
        };
        const double at_idle = min(against(desc.min_rpm / RPM_PER_SPIN, 0), most_impulse);
        impulse = min(max(against(free_speed, 1 / desc.engine_inertia), at_idle), most_impulse);
        impulse = min(impulse, against(desc.max_rpm / RPM_PER_SPIN, 0));
        for (const Axle &axle : axles) push(axle, (impulse - before) * ratio * axle.desc.torque_share);
    }
    const double rpm = (free_speed - impulse / desc.engine_inertia) * RPM_PER_SPIN;
    state.rpm = float(Clamp(rpm, double(desc.min_rpm), double(desc.max_rpm)));
    return impulse != before;
}

void Drivetrain::limit_slip() {
    const double total = std::abs(impulse * gear_ratio());
    double share_so_far = 0;
    for (size_t i = 0; i + 1 < axles.size(); ++i) {
        Axle &axle = axles[i];
        const Axle &next = axles[i + 1];
        share_so_far += axle.desc.torque_share;
        const double before = axle.between, give = inverse_inertia_of(axle) + inverse_inertia_of(next);
        axle.between =
            slip_transfer({speed_of(axle), speed_of(next)}, {total * share_so_far, total * (1 - share_so_far)},
                          desc.limited_slip, give, before);
        push(axle, axle.between - before);
        push(next, before - axle.between);
    }
    double given_up = 0;
    for (Axle &axle : axles) {
        const double gained = axle.between - std::exchange(given_up, axle.between);
        if (axle.desc.wheels[0] < 0 || axle.desc.wheels[1] < 0) continue;
        Rotor &left = rotors[axle.desc.wheels[0]], &right = rotors[axle.desc.wheels[1]];
        const double own = std::abs(impulse * gear_ratio() * axle.desc.torque_share + gained), before = axle.across;
        axle.across = slip_transfer({left.spin, right.spin}, {own * axle.weights[0], own * axle.weights[1]},
                                    axle.desc.limited_slip, 1 / left.inertia + 1 / right.inertia, before);
        left.spin += (axle.across - before) / left.inertia;
        right.spin -= (axle.across - before) / right.inertia;
    }
}

} // namespace vehicles

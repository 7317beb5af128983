// The engine, the gearbox and the differentials, and the wheels or tracks that they turn.
#pragma once

#include "convert.h"

namespace vehicles {

struct Input {
    // Its speed as a share of the outer one's. It slows, and from half lock on runs backwards.
    float inner_track() const { return 1 - 2 * std::abs(steer); }

    float throttle = 0, steer = 0, brake = 0, hand_brake = 0;
};

// A wheel, or both tracks, which the steering gears to each other.
struct Rotor {
    // Applies the difference from the brake's impulse so far.
    void set_brake(double impulse) {
        impulse = Clamp(impulse, -brake_limit, brake_limit);
        spin += (impulse - std::exchange(brake, impulse)) / inertia;
    }
    // Brakes towards a standstill.
    void hold() {
        const double needed = brake - spin * inertia;
        set_brake(needed);
        if (std::abs(needed) <= brake_limit) spin = 0;
    }

    double spin = 0, inertia = 1, brake = 0, brake_limit = 0;
    // The share of its spin that it loses each second.
    float damping = 0;
};

// Its torques are solved together with those of the tyres and the brakes, so that none lags a step behind.
class Drivetrain {
public:
    Drivetrain(const FjVehicleDesc &desc, FjVehicleState &state, Array<Rotor> &rotors);

    // Call while the rotors spin as the last step left them. Without `traction` it does not shift up.
    void begin_step(const Input &input, bool traction, float delta_time);
    // Returns whether any impulse changed.
    bool solve();
    bool is_idle() const;
    bool drives(size_t wheel) const { return (driven >> wheel & 1) != 0; }

private:
    // A differential, and what it drives.
    struct Axle {
        FjDifferential desc;
        // The turns of the gearbox for one of each wheel alone, and so its share of the torque.
        double weights[2];
        // What limited slip has moved from the right wheel to the left, and from the next axle to this one.
        double across = 0, between = 0;
    };

    float gear_ratio() const;
    float torque_at(float throttle) const;
    double speed_of(const Axle &axle) const;
    double inverse_inertia_of(const Axle &axle) const;
    void push(const Axle &axle, double impulse);
    double gearbox_speed() const;
    // `coming_rpm` is what the engine will reach by the end of the step.
    void shift(float throttle, float coming_rpm, bool may_shift_up, float delta_time);
    void work_clutch(float delta_time);
    void begin_tracks(const Input &input, bool traction, float delta_time);
    bool solve_tracks();
    bool solve_clutch();
    void limit_slip();

    // Its arrays are gone.
    const FjVehicleDesc &desc;
    FjVehicleState &state;
    Array<Rotor> &rotors;
    Array<float> gear_ratios;
    Array<Axle> axles;
    // A bit for each wheel.
    uint64_t driven = 0;

    // For this step: the engine's speed without a load, the clutch's impulse for each rad/s that it slips,
    // the most that the engine gives without stalling, and what it has given.
    double free_speed = 0, coupling = 0, most_impulse = 0, impulse = 0;
};

} // namespace vehicles

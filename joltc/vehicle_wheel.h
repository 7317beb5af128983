// One wheel in the solver: its suspension, its tyre and its brake.
#pragma once

#include "vehicle_drivetrain.h"
#include "vehicle_ground.h"
#include "vehicle_row.h"
#include "vehicle_tyre.h"

namespace vehicles {

class Wheel {
public:
    Wheel(const FjWheelDesc &desc, bool in_track);

    bool has_contact() const { return state.ground != FJ_NO_BODY; }
    float load() const { return spring.impulse + hard_stop.impulse; }
    // In the frame of the chassis.
    Vec3 local_hub() const {
        return to_vec3(desc.position) + state.suspension_length * to_vec3(desc.suspension_direction);
    }
    // Only during a step, and for a wheel with contact.
    Vec3 ground_velocity() const;
    Vec3 ground_spin() const;
    // By a belt or a kinematic body.
    bool is_carried() const;

    void restore(const FjWheelState &saved);
    void stand_on(const Footing &found);
    // `up` is in the frame of the chassis, and `axle` in the world.
    void begin_step(Body &chassis, Vec3Arg up, Vec3Arg axle, float delta_time);
    void warm_start(Rotor &rotor, float ratio);
    // Each returns whether an impulse changed.
    bool solve_suspension();
    bool solve_along(Rotor &rotor);
    bool solve_across();
    bool solve_debris();
    void store_impulses();
    bool correct_position(const Body &chassis, float baumgarte) const;

    FjWheelDesc desc;
    FjWheelState state{};
    Footing footing;
    Tyre tyre_along, tyre_across;
    // The speed of its tread for each rad/s of its rotor, and the torque on that for each newton on the tread.
    float lever, torque_arm;
    // The spring's stiffness and damping, and the part of its row's impulse that comes from anti-roll bars.
    float stiffness = 0, damping = 0, bar_impulse = 0;
    Row spring;

private:
    void begin_suspension(Body &chassis, Vec3Arg up, float delta_time);
    void begin_tyre(Body &chassis, Vec3Arg axle, float delta_time);
    void begin_debris(Body &chassis, float delta_time);
    Row row_at_contact(Body &chassis, Vec3Arg axis) const;

    bool in_track;
    // How much the suspension has shortened since the last step.
    float shortening = 0;
    bool has_landed = false;
    // The spring's impulse in this step at rest, and for each m/s at which it shortens.
    float spring_impulse = 0, spring_drag = 0;
    Row hard_stop, along, across;
    // Where the hub will meet the ground after this step, and how far the suspension is past its stop.
    RVec3 hub = RVec3::sZero();
    float overtravel = 0;
    Row bumper, clamps[3];
    float most_bumper_impulse = 0;
};

} // namespace vehicles

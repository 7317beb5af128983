// A vehicle: wheels, an engine and a gearbox on one dynamic body, as one constraint.
#pragma once

#include "vehicle_wheel.h"

#include <Jolt/Physics/Constraints/Constraint.h>

namespace vehicles {

class Vehicle final : public Constraint {
public:
    Vehicle(FjWorld &world, Body &chassis, const FjVehicleDesc &desc);

    // Has the wheels look for the ground, and decides whether it takes part. Call before each collision step.
    void begin_step(float delta_time);

    EConstraintSubType GetSubType() const override { return EConstraintSubType::Vehicle; }
    bool IsActive() const override { return takes_part && chassis.IsInBroadPhase(); }
    void BuildIslands(uint32 index, IslandBuilder &islands, BodyManager &bodies) override;
    uint BuildIslandSplits(LargeIslandSplitter &splitter) const override;
    void WarmStartVelocityConstraint(float ratio) override;
    bool SolveVelocityConstraint(float delta_time) override;
    bool SolvePositionConstraint(float delta_time, float baumgarte) override;

    void NotifyShapeChanged(const BodyID &, Vec3Arg) override {}
    void SetupVelocityConstraint(float) override {}
    void ResetWarmStart() override {}
    Ref<ConstraintSettings> GetConstraintSettings() const override { return nullptr; }

    Body &chassis;
    Input input;
    FjVehicleState state{};
    Array<Wheel> wheels;
    // The ground of each wheel, as the list of parked vehicles has it.
    Array<uint32_t> parked_on;
    bool in_step = false;

private:
    struct AntiRollBar {
        FjAntiRollBar desc;
        // Its impulse on the left wheel in this step: at rest, for each m/s at which it twists, and so far.
        float at_rest = 0, drag = 0, impulse = 0;
    };

    bool is_tracked() const { return desc.kind == FJ_VEHICLE_TRACKED; }
    Rotor &rotor_of(const Wheel &wheel) { return rotors[is_tracked() ? 0 : &wheel - wheels.data()]; }
    Vec3 axle_of(const Wheel &wheel) const;
    bool find_ground();
    void steer(float delta_time);
    bool has_traction() const;
    void begin_rotors(float delta_time);
    void begin_bars(float delta_time);
    float tilt_beyond_limit();
    bool solve_bar(AntiRollBar &bar);
    void store_motion();

    // For a motorcycle, in vehicle_rider.cpp.
    float wheelbase() const;
    Vec3 velocity_over_ground() const;
    float riders_angle(const Wheel &wheel, float wanted, float delta_time) const;
    void begin_lean(float delta_time);
    bool solve_lean();

    FjWorld &world;
    // Its arrays are gone once the constructor returns.
    const FjVehicleDesc desc;
    Array<Rotor> rotors;
    Drivetrain drivetrain{desc, state, rotors};
    Array<AntiRollBar> bars;
    const Wheel *front = nullptr, *rear = nullptr;
    float sphere_radius = FLT_MAX;
    // The speeds of the left and the right track, as shares of their rotor's.
    float track_shares[2] = {1, 1};
    Row lean, tilt;
    // The rider's impulse in this step at rest, and for each rad/s of roll.
    float lean_impulse = 0, lean_drag = 0;
    bool takes_part = false;
};

} // namespace vehicles

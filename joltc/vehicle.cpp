// Vehicles: wheels, an engine and a gearbox on one dynamic body.
#include "access.h"
#include "world.h"

#include <Jolt/Physics/Vehicle/MotorcycleController.h>
#include <Jolt/Physics/Vehicle/TrackedVehicleController.h>
#include <Jolt/Physics/Vehicle/VehicleCollisionTester.h>

namespace {

// Above those of all joints.
constexpr uint32_t FIRST_VEHICLE_PRIORITY = 1u << 30;
// A wheel does not roll on what is steeper than this, as seen from the vehicle.
constexpr float MAX_GROUND_SLOPE = DegreesToRadians(80.0f);
// A suspension that finds the ground this much nearer or further, in metres, wakes its vehicle.
constexpr float WAKING_TRAVEL = 0.005f;
// Within this sine of the ground, about a degree, a tyre's tread lies flat on it.
constexpr float FLAT_TREAD = 0.02f;

LinearCurve to_curve(const FjCurve &curve, float x_scale = 1) {
    LinearCurve result;
    for (uint32_t i = 0; i < curve.count; ++i) result.AddPoint(x_scale * curve.points[i][0], curve.points[i][1]);
    return result;
}

WheelSettings *make_wheel(const FjVehicleDesc &vehicle, const FjWheelDesc &desc) {
    WheelSettings *wheel;
    if (vehicle.kind == FJ_VEHICLE_TRACKED) {
        WheelSettingsTV *tracked = new WheelSettingsTV;
        tracked->mLongitudinalFriction = to_curve(desc.longitudinal_friction).GetValue(FLT_MAX);
        tracked->mLateralFriction = to_curve(desc.lateral_friction).GetValue(FLT_MAX);
        wheel = tracked;
    } else {
        WheelSettingsWV *tyre = new WheelSettingsWV;
        tyre->mInertia = desc.inertia;
        tyre->mAngularDamping = desc.angular_damping;
        tyre->mMaxSteerAngle = desc.max_steer_angle;
        tyre->mMaxBrakeTorque = desc.max_brake_torque;
        tyre->mMaxHandBrakeTorque = desc.max_hand_brake_torque;
        tyre->mLongitudinalFriction = to_curve(desc.longitudinal_friction);
        tyre->mLateralFriction = to_curve(desc.lateral_friction, RadiansToDegrees(1.0f));
        wheel = tyre;
    }
    wheel->mPosition = to_vec3(desc.position);
    wheel->mSuspensionDirection = to_vec3(desc.suspension_direction);
    wheel->mSteeringAxis = -wheel->mSuspensionDirection;
    wheel->mWheelUp = to_vec3(vehicle.up);
    wheel->mWheelForward = to_vec3(vehicle.forward);
    wheel->mSuspensionMinLength = desc.min_length;
    wheel->mSuspensionMaxLength = desc.max_length;
    wheel->mSuspensionSpring = to_spring(desc.spring);
    wheel->mRadius = desc.radius;
    wheel->mWidth = desc.width;
    return wheel;
}

template <class Settings> Settings *with_drivetrain(const FjVehicleDesc &desc) {
    Settings *settings = new Settings;
    VehicleEngineSettings &engine = settings->mEngine;
    engine.mMaxTorque = desc.max_torque;
    engine.mMinRPM = desc.min_rpm;
    engine.mMaxRPM = desc.max_rpm;
    engine.mNormalizedTorque = to_curve(desc.torque_curve);
    engine.mInertia = desc.engine_inertia;
    engine.mAngularDamping = desc.engine_damping;

    VehicleTransmissionSettings &gearbox = settings->mTransmission;
    gearbox.mMode = desc.automatic ? ETransmissionMode::Auto : ETransmissionMode::Manual;
    gearbox.mGearRatios.assign(desc.gear_ratios, desc.gear_ratios + desc.forward_gear_count);
    gearbox.mReverseGearRatios.clear();
    for (size_t i = 0; i < desc.reverse_gear_count; ++i) gearbox.mReverseGearRatios.push_back(-desc.gear_ratios[desc.forward_gear_count + i]);
    gearbox.mShiftUpRPM = desc.shift_up_rpm;
    gearbox.mShiftDownRPM = desc.shift_down_rpm;
    gearbox.mSwitchTime = desc.shift_time;
    gearbox.mClutchReleaseTime = desc.clutch_release_time;
    gearbox.mSwitchLatency = desc.shift_delay;
    gearbox.mClutchStrength = desc.clutch_strength;
    return settings;
}

template <class Settings> Settings *with_differentials(const FjVehicleDesc &desc) {
    Settings *settings = with_drivetrain<Settings>(desc);
    settings->mDifferentialLimitedSlipRatio = desc.limited_slip;
    for (const FjDifferential *each = desc.differentials; each < desc.differentials + desc.differential_count; ++each) {
        VehicleDifferentialSettings &differential = settings->mDifferentials.emplace_back();
        differential.mLeftWheel = each->wheels[0];
        differential.mRightWheel = each->wheels[1];
        differential.mDifferentialRatio = each->ratio;
        differential.mLeftRightSplit = each->split;
        differential.mLimitedSlipRatio = each->limited_slip;
        differential.mEngineTorqueRatio = each->torque_share;
    }
    return settings;
}

VehicleControllerSettings *make_controller(const FjVehicleDesc &desc) {
    if (desc.kind == FJ_VEHICLE_WHEELED) return with_differentials<WheeledVehicleControllerSettings>(desc);
    if (desc.kind == FJ_VEHICLE_MOTORCYCLE) {
        MotorcycleControllerSettings *settings = with_differentials<MotorcycleControllerSettings>(desc);
        settings->mMaxLeanAngle = desc.max_lean;
        return settings;
    }
    TrackedVehicleControllerSettings *settings = with_drivetrain<TrackedVehicleControllerSettings>(desc);
    for (uint i = 0; i < desc.wheel_count; ++i) settings->mTracks[desc.wheels[i].on_right_track].mWheels.push_back(i);
    for (VehicleTrackSettings &track : settings->mTracks) {
        track.mDrivenWheel = track.mWheels[0];
        track.mInertia = desc.track_inertia;
        track.mAngularDamping = desc.track_damping;
        track.mMaxBrakeTorque = desc.track_brake_torque;
        track.mDifferentialRatio = desc.track_ratio;
    }
    return settings;
}

// Also gives the tester's idea of up, if it has one.
VehicleCollisionTester *make_tester(const FjVehicleDesc &desc, ObjectLayer layer, Vec3 *&up) {
    // A motorcycle's tyres are round in section, or it would lean on their edges.
    if (desc.tester == FJ_TEST_CYLINDER) return new VehicleCollisionTesterCastCylinder(layer, desc.kind == FJ_VEHICLE_MOTORCYCLE ? 1.0f : 0.1f);
    if (desc.tester == FJ_TEST_RAY) {
        VehicleCollisionTesterRay *tester = new VehicleCollisionTesterRay(layer, Vec3::sAxisY(), MAX_GROUND_SLOPE);
        up = &ShimAccess::mUp(*tester);
        return tester;
    }
    float radius = FLT_MAX;
    for (size_t i = 0; i < desc.wheel_count; ++i) radius = min(radius, min(desc.wheels[i].radius, 0.5f * desc.wheels[i].width));
    VehicleCollisionTesterCastSphere *tester = new VehicleCollisionTesterCastSphere(layer, radius, Vec3::sAxisY(), MAX_GROUND_SLOPE);
    up = &ShimAccess::mUp(*tester);
    return tester;
}

// A cylinder that lies flat touches along a line, and rounding picks one of its ends. Pushing there turns the vehicle.
void center_on_tread(VehicleConstraint &vehicle, Wheel &wheel) {
    Vec3 forward, up, right;
    vehicle.GetWheelLocalBasis(&wheel, forward, up, right);
    const RMat44 chassis = vehicle.GetVehicleBody()->GetWorldTransform();
    const WheelSettings &settings = *wheel.GetSettings();
    const RVec3 hub = chassis * (settings.mPosition + wheel.GetSuspensionLength() * settings.mSuspensionDirection);
    const Vec3 axle = chassis.Multiply3x3(right);
    const float flatness = max(0.0f, 1 - std::abs(axle.Dot(wheel.GetContactNormal())) / FLAT_TREAD);
    ShimAccess::mContactPosition(wheel) -= flatness * Vec3(wheel.GetContactPosition() - hub).Dot(axle) * axle;
}

// Jolt's lean spring is explicit, so it is stable only if it suits the body's inertia and the step.
void fit_lean_spring(VehicleConstraint &vehicle, float stiffness, float damping, float delta_time) {
    const Vec3 forward = vehicle.GetLocalForward();
    const float inverse = forward.Dot(vehicle.GetVehicleBody()->GetMotionProperties()->GetLocalSpaceInverseInertia().Multiply3x3(forward));
    const float inertia = ferrojolt::IsImmovable(inverse) ? 0 : 1 / inverse;
    auto &controller = static_cast<MotorcycleController &>(*vehicle.GetController());
    controller.SetLeanSpringConstant(inertia * min(stiffness, 0.5f / Square(delta_time)));
    controller.SetLeanSpringDamping(inertia * min(damping, 0.8f / delta_time));
}

// Copies the state out of Jolt or into it, so that one list of fields serves both ways.
template <bool Saving> struct Exchange {
    template <class Ours, class Jolts> void operator()(Ours &ours, Jolts &jolts) const {
        if constexpr (Saving) ours = jolts;
        else jolts = ours;
    }
    template <class Number, class Vector> void vector(Number *ours, Vector &jolts) const {
        if constexpr (Saving) store(jolts, ours);
        else jolts = Vector(ours[0], ours[1], ours[2]);
    }
};

template <bool Saving, class State, class Controller> void exchange_drivetrain(State &state, Controller &controller) {
    const Exchange<Saving> exchange;
    exchange(state.rpm, ShimAccess::mCurrentRPM(controller.GetEngine()));
    VehicleTransmission &gearbox = controller.GetTransmission();
    exchange(state.gear, ShimAccess::mCurrentGear(gearbox));
    exchange(state.clutch, ShimAccess::mClutchFriction(gearbox));
    exchange(state.shift_timers[0], ShimAccess::mGearSwitchTimeLeft(gearbox));
    exchange(state.shift_timers[1], ShimAccess::mClutchReleaseTimeLeft(gearbox));
    exchange(state.shift_timers[2], ShimAccess::mGearSwitchLatencyTimeLeft(gearbox));
}

template <bool Saving, class WheelState> void exchange_wheel(WheelState &state, Wheel &wheel, bool has_tyre) {
    const Exchange<Saving> exchange;
    exchange(state.angular_velocity, ShimAccess::mAngularVelocity(wheel));
    exchange(state.angle, ShimAccess::mAngle(wheel));
    exchange(state.steer_angle, ShimAccess::mSteerAngle(wheel));
    exchange(state.suspension_length, ShimAccess::mSuspensionLength(wheel));
    exchange(state.impulses[0], ShimAccess::mTotalLambda(ShimAccess::mSuspensionPart(wheel)));
    exchange(state.impulses[1], ShimAccess::mTotalLambda(ShimAccess::mSuspensionMaxUpPart(wheel)));
    exchange(state.impulses[2], ShimAccess::mTotalLambda(ShimAccess::mLongitudinalPart(wheel)));
    exchange(state.impulses[3], ShimAccess::mTotalLambda(ShimAccess::mLateralPart(wheel)));
    if (has_tyre) {
        exchange(state.slips[0], static_cast<WheelWV &>(wheel).mLongitudinalSlip);
        exchange(state.slips[1], static_cast<WheelWV &>(wheel).mLateralSlip);
    }
    if constexpr (Saving) {
        state.ground = ShimAccess::mContactBodyID(wheel).GetIndexAndSequenceNumber();
        if (!wheel.HasContact()) return;
        state.ground_sub_shape = ShimAccess::mContactSubShapeID(wheel).GetValue();
    } else {
        // Each step looks for the ground again before it uses the body.
        ShimAccess::mContactBody(wheel) = nullptr;
        ShimAccess::mContactBodyID(wheel) = state.ground == FJ_NO_BODY ? BodyID() : BodyID(state.ground);
        ShimAccess::mContactSubShapeID(wheel).SetValue(state.ground_sub_shape);
    }
    exchange.vector(state.point, ShimAccess::mContactPosition(wheel));
    exchange.vector(state.normal, ShimAccess::mContactNormal(wheel));
    exchange.vector(state.lateral, ShimAccess::mContactLateral(wheel));
}

template <bool Saving, class State, class WheelState> void exchange_vehicle(const Vehicle &vehicle, State &state, WheelState *wheels) {
    const Exchange<Saving> exchange;
    VehicleConstraint &constraint = *vehicle.constraint;
    if (vehicle.kind == FJ_VEHICLE_TRACKED) {
        auto &controller = static_cast<TrackedVehicleController &>(*constraint.GetController());
        exchange_drivetrain<Saving>(state, controller);
        for (int side = 0; side < 2; ++side) exchange(state.track_speeds[side], controller.GetTracks()[side].mAngularVelocity);
    } else {
        auto &controller = static_cast<WheeledVehicleController &>(*constraint.GetController());
        exchange_drivetrain<Saving>(state, controller);
        exchange(state.previous_delta_time, ShimAccess::mPreviousDeltaTime(controller));
        if (vehicle.kind == FJ_VEHICLE_MOTORCYCLE) exchange.vector(state.target_lean, ShimAccess::mTargetLean(static_cast<MotorcycleController &>(controller)));
    }
    exchange.vector(state.world_up, ShimAccess::mWorldUp(constraint));
    exchange.vector(state.tilt_axis, ShimAccess::mPitchRollRotationAxis(constraint));
    exchange(state.tilt_impulse, ShimAccess::mTotalLambda(ShimAccess::mPitchRollPart(constraint)));
    for (Wheel *wheel : constraint.GetWheels()) exchange_wheel<Saving>(*wheels++, *wheel, vehicle.kind != FJ_VEHICLE_TRACKED);
}

} // namespace

void fj_vehicle_set(FjWorld *world, uint32_t slot, const FjVehicleDesc *desc) noexcept {
    if (world->extras[slot].vehicle) fj_vehicle_remove(world, slot);
    VehicleConstraintSettings settings;
    settings.mUp = to_vec3(desc->up);
    settings.mForward = to_vec3(desc->forward);
    settings.mMaxPitchRollAngle = desc->max_tilt;
    settings.mConstraintPriority = FIRST_VEHICLE_PRIORITY + slot;
    settings.mController = make_controller(*desc);
    for (size_t i = 0; i < desc->wheel_count; ++i) settings.mWheels.push_back(make_wheel(*desc, desc->wheels[i]));
    for (const FjAntiRollBar *each = desc->anti_roll_bars; each < desc->anti_roll_bars + desc->anti_roll_bar_count; ++each) {
        VehicleAntiRollBar &bar = settings.mAntiRollBars.emplace_back();
        bar.mLeftWheel = int(each->wheels[0]);
        bar.mRightWheel = int(each->wheels[1]);
        bar.mStiffness = each->stiffness;
    }

    Vehicle &vehicle = world->constraints.vehicles.try_emplace(slot, slot).first->second;
    vehicle.kind = desc->kind;
    vehicle.constraint = new VehicleConstraint(world->body(slot), settings);
    Vec3 *tester_up = nullptr;
    VehicleCollisionTester *tester = make_tester(*desc, object_layer(slot, true), tester_up);
    tester->SetBodyFilter(&vehicle.ground_filter);
    vehicle.constraint->SetVehicleCollisionTester(tester);
    const bool leans = desc->kind == FJ_VEHICLE_MOTORCYCLE;
    vehicle.constraint->SetPreStepCallback(
        [=, &vehicle, stiffness = desc->lean_stiffness, damping = desc->lean_damping](VehicleConstraint &self, const PhysicsStepListenerContext &step) {
            vehicle.lengths_before.clear();
            for (const Wheel *wheel : self.GetWheels()) vehicle.lengths_before.push_back(wheel->HasContact() ? wheel->GetSuspensionLength() : -1);
            if (tester_up != nullptr) *tester_up = self.GetVehicleBody()->GetRotation() * self.GetLocalUp();
            if (leans) fit_lean_spring(self, stiffness, damping, step.mDeltaTime);
        });
    const bool wide = desc->tester == FJ_TEST_CYLINDER && !leans;
    vehicle.constraint->SetPostCollideCallback([&vehicle, wide](VehicleConstraint &self, const PhysicsStepListenerContext &) {
        for (Wheel *wheel : self.GetWheels())
            if (wide && wheel->HasContact()) center_on_tread(self, *wheel);
        // Wheels are no bodies, so nothing else wakes a parked vehicle when the ground under them changes.
        for (uint i = 0; i < self.GetWheels().size(); ++i)
            ShimAccess::mIsActive(self) |= vehicle.lengths_before[i] >= 0 && std::abs(self.GetWheel(i)->GetSuspensionLength() - vehicle.lengths_before[i]) > WAKING_TRAVEL;
    });
    world->extras[slot].vehicle = true;
    world->constraints.forget_parked();
}

void fj_vehicle_remove(FjWorld *world, uint32_t slot) noexcept {
    world->extras[slot].vehicle = false;
    world->constraints.forget_parked();
    world->constraints.vehicles.erase(slot);
}

void fj_vehicle_drive(FjWorld *world, uint32_t slot, const float *input) noexcept {
    const Vehicle &vehicle = world->constraints.vehicles.at(slot);
    const float throttle = input[0], steer = input[1], brake = input[2], hand_brake = input[3];
    VehicleController &controller = *vehicle.constraint->GetController();
    if (vehicle.kind != FJ_VEHICLE_TRACKED) return static_cast<WheeledVehicleController &>(controller).SetDriverInput(throttle, steer, brake, hand_brake);
    // The inner track slows, and from half lock on runs backwards. Jolt divides by its ratio.
    const float inner = 1 - 2 * std::abs(steer), ratio = std::copysign(max(0.01f, std::abs(inner)), inner);
    static_cast<TrackedVehicleController &>(controller).SetDriverInput(throttle, steer < 0 ? ratio : 1, steer > 0 ? ratio : 1, max(brake, hand_brake));
}

void fj_vehicle_save(const FjWorld *world, uint32_t slot, FjVehicleState *state, FjWheelState *wheels) noexcept {
    const Vehicle &vehicle = world->constraints.vehicles.at(slot);
    *state = {};
    std::fill_n(wheels, vehicle.constraint->GetWheels().size(), FjWheelState{});
    exchange_vehicle<true>(vehicle, *state, wheels);
}

void fj_vehicle_restore(FjWorld *world, uint32_t slot, const FjVehicleState *state, const FjWheelState *wheels) noexcept {
    exchange_vehicle<false>(world->constraints.vehicles.at(slot), *state, wheels);
    world->constraints.forget_parked();
}

// Joints. Jolt's constraint follows from the description alone, so any change makes a new one.
#include "access.h"
#include "world.h"

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Constraints/ConeConstraint.h>
#include <Jolt/Physics/Constraints/DistanceConstraint.h>
#include <Jolt/Physics/Constraints/FixedConstraint.h>
#include <Jolt/Physics/Constraints/GearConstraint.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PathConstraint.h>
#include <Jolt/Physics/Constraints/PathConstraintPathHermite.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/Constraints/PulleyConstraint.h>
#include <Jolt/Physics/Constraints/RackAndPinionConstraint.h>
#include <Jolt/Physics/Constraints/SixDOFConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>

// What Jolt saves after the enabled flag, and before the values that the description sets.
const FjJointLayout fj_joint_layouts[] = {
    {6, 0b000'111, 0},                  // Fixed
    {3, 0, 0},                          // Point
    {1, 0, 1},                          // Distance
    {7, 0b1'000'111, 0},                // Hinge
    {7, 0b0'111'000, 0},                // Slider
    {4, 0b1'000, 1},                    // Cone
    {9, 0b111'111'000, 0},              // Swing and twist
    {18, 0b111'000'111'111'000'000, 0}, // Six axes
    {9, 0b111'11'0'000, 0},             // Path
    {1, 1, 0},                          // Gear
    {1, 1, 0},                          // Rack and pinion
    {1, 0, 2},                          // Pulley
};

namespace {

size_t state_floats(uint32_t kind) { return fj_joint_layouts[kind].impulses + 3 * fj_joint_layouts[kind].directions; }

constexpr int ALONG_X = 0, ABOUT_X = 3, ABOUT_Y = 4, ABOUT_Z = 5;

// One end of a joint, relative to its body's centre of mass.
struct End {
    Body *body;
    Vec3 position;
    Quat rotation;

    RVec3 point() const { return RVec3(position); }
    Vec3 axis(Vec3Arg direction) const { return (rotation * direction).Normalized(); }
    Vec3 x() const { return axis(Vec3::sAxisX()); }
    Vec3 y() const { return axis(Vec3::sAxisY()); }
    Vec3 z() const { return axis(Vec3::sAxisZ()); }
};

// Jolt's spline, with a frame that stays defined at a cusp or where a normal lies along the path.
class SturdyPath final : public PathConstraintPath {
public:
    explicit SturdyPath(const FjJointDesc &desc) : points(desc.path, desc.path + desc.path_count) {
        SetIsLooping(desc.looping);
        spline.SetIsLooping(desc.looping);
        for (const FjPathPoint &point : points) spline.AddPoint(to_vec3(point.position), to_vec3(point.tangent), to_vec3(point.normal));
    }

    float GetPathMaxFraction() const override { return spline.GetPathMaxFraction(); }
    float GetClosestPoint(Vec3Arg position, float hint) const override { return spline.GetClosestPoint(position, hint); }
    void GetPointOnPath(float fraction, Vec3 &position, Vec3 &tangent, Vec3 &normal, Vec3 &binormal) const override {
        const float segment = Clamp(std::floor(fraction), 0.0f, GetPathMaxFraction() - 1), t = Clamp(fraction - segment, 0.0f, 1.0f);
        const FjPathPoint &from = points[size_t(segment)], &to = points[(size_t(segment) + 1) % points.size()];
        const Vec3 chord = to_vec3(to.position) - to_vec3(from.position), start = to_vec3(from.tangent), end = to_vec3(to.tangent);
        const Vec3 square = 3 * chord - 2 * start - end, cube = start + end - 2 * chord;
        position = to_vec3(from.position) + t * (start + t * (square + t * cube));
        tangent = unit_or(start + t * (2 * square + 3 * t * cube), unit_or(chord, Vec3::sAxisX()));
        const Vec3 side = ((1 - t) * to_vec3(from.normal) + t * to_vec3(to.normal)).Cross(tangent);
        binormal = side.IsNearZero(1.0e-6f) ? tangent.GetNormalizedPerpendicular() : side.Normalized();
        normal = tangent.Cross(binormal).Normalized();
    }

private:
    Array<FjPathPoint> points;
    PathConstraintPathHermite spline;
};

MotorSettings to_motor(const FjJointAxis &axis) {
    MotorSettings motor;
    motor.mSpringSettings = to_spring(axis.motor_spring);
    motor.SetForceLimit(axis.max_force);
    motor.SetTorqueLimit(axis.max_force);
    return motor;
}

EMotorState to_motor_state(const FjJointAxis &axis) {
    static_assert(int(EMotorState::Velocity) == FJ_MOTOR_VELOCITY && int(EMotorState::Position) == FJ_MOTOR_POSITION);
    return EMotorState(axis.motor);
}

float low(const FjJointAxis &axis, float unlimited) { return axis.limited ? axis.min : -unlimited; }
float high(const FjJointAxis &axis, float unlimited) { return axis.limited ? axis.max : unlimited; }

// Jolt wants the limits of a hinge or slider to hold zero, so its zero is moved to the nearest one.
float zero_of(const FjJointAxis &axis) { return axis.limited ? Clamp(0.0f, axis.min, axis.max) : 0; }

Vec3 target_velocity(const FjJointAxis *axes) { return Vec3(axes[0].target_velocity, axes[1].target_velocity, axes[2].target_velocity); }

Quat target_rotation(const FjJointAxis *axes) {
    const Vec3 swing(0, axes[ABOUT_Y].target_position, axes[ABOUT_Z].target_position);
    const Quat twist = Quat::sRotation(Vec3::sAxisX(), axes[ABOUT_X].target_position);
    return (Quat::sRotation(unit_or(swing, Vec3::sAxisY()), swing.Length()) * twist).Normalized();
}

template <class Settings> Settings local_settings() {
    Settings settings;
    settings.mSpace = EConstraintSpace::LocalToBodyCOM;
    return settings;
}

template <class Settings> Settings settings_between(const End &a, const End &b) {
    Settings settings = local_settings<Settings>();
    settings.mPoint1 = a.point();
    settings.mPoint2 = b.point();
    return settings;
}

template <class Settings> void set_frames(Settings &settings, const End &a, const End &b) {
    settings.mAxisX1 = a.x();
    settings.mAxisY1 = a.y();
    settings.mAxisX2 = b.x();
    settings.mAxisY2 = b.y();
}

TwoBodyConstraint *make_hinge(const FjJointAxis &axis, End a, const End &b) {
    const float zero = (axis.limited && axis.max - axis.min > JPH_PI) ? 0.5f * (axis.min + axis.max) : zero_of(axis);
    a.rotation = a.rotation * Quat::sRotation(Vec3::sAxisX(), zero);
    auto settings = settings_between<HingeConstraintSettings>(a, b);
    settings.mHingeAxis1 = a.x();
    settings.mNormalAxis1 = a.y();
    settings.mHingeAxis2 = b.x();
    settings.mNormalAxis2 = b.y();
    settings.mLimitsSpringSettings = to_spring(axis.spring);
    settings.mMaxFrictionTorque = axis.friction;
    settings.mMotorSettings = to_motor(axis);
    HingeConstraint *hinge = new HingeConstraint(*a.body, *b.body, settings);
    hinge->SetLimits(max(-JPH_PI, low(axis, JPH_PI) - zero), min(JPH_PI, high(axis, JPH_PI) - zero));
    hinge->SetMotorState(to_motor_state(axis));
    hinge->SetTargetAngularVelocity(axis.target_velocity);
    hinge->SetTargetAngle(axis.target_position - zero);
    return hinge;
}

TwoBodyConstraint *make_slider(const FjJointAxis &axis, End a, const End &b) {
    const float zero = zero_of(axis);
    a.position += zero * a.x();
    auto settings = settings_between<SliderConstraintSettings>(a, b);
    settings.mSliderAxis1 = a.x();
    settings.mNormalAxis1 = a.y();
    settings.mSliderAxis2 = b.x();
    settings.mNormalAxis2 = b.y();
    settings.mLimitsSpringSettings = to_spring(axis.spring);
    settings.mMaxFrictionForce = axis.friction;
    settings.mMotorSettings = to_motor(axis);
    SliderConstraint *slider = new SliderConstraint(*a.body, *b.body, settings);
    slider->SetLimits(low(axis, FLT_MAX) - zero, high(axis, FLT_MAX) - zero);
    slider->SetMotorState(to_motor_state(axis));
    slider->SetTargetVelocity(axis.target_velocity);
    slider->SetTargetPosition(axis.target_position - zero);
    return slider;
}

TwoBodyConstraint *make_swing_twist(const FjJointAxis *axes, const End &a, const End &b) {
    auto settings = local_settings<SwingTwistConstraintSettings>();
    settings.mPosition1 = a.point();
    settings.mTwistAxis1 = a.x();
    settings.mPlaneAxis1 = a.z();
    settings.mPosition2 = b.point();
    settings.mTwistAxis2 = b.x();
    settings.mPlaneAxis2 = b.z();
    settings.mTwistMinAngle = low(axes[ABOUT_X], JPH_PI);
    settings.mTwistMaxAngle = high(axes[ABOUT_X], JPH_PI);
    settings.mPlaneHalfConeAngle = high(axes[ABOUT_Y], JPH_PI);
    settings.mNormalHalfConeAngle = high(axes[ABOUT_Z], JPH_PI);
    settings.mMaxFrictionTorque = axes[ABOUT_X].friction;
    settings.mTwistMotorSettings = to_motor(axes[ABOUT_X]);
    settings.mSwingMotorSettings = to_motor(axes[ABOUT_Y]);
    SwingTwistConstraint *joint = new SwingTwistConstraint(*a.body, *b.body, settings);
    joint->SetTwistMotorState(to_motor_state(axes[ABOUT_X]));
    joint->SetSwingMotorState(to_motor_state(axes[ABOUT_Y]));
    joint->SetTargetAngularVelocityCS(target_velocity(axes + ABOUT_X));
    joint->SetTargetOrientationCS(target_rotation(axes));
    return joint;
}

TwoBodyConstraint *make_six_dof(const FjJointAxis *axes, const End &a, const End &b) {
    auto settings = local_settings<SixDOFConstraintSettings>();
    settings.mPosition1 = a.point();
    settings.mPosition2 = b.point();
    set_frames(settings, a, b);
    settings.mSwingType = ESwingType::Pyramid;
    for (int i = 0; i < 6; ++i) {
        settings.mLimitMin[i] = low(axes[i], FLT_MAX);
        settings.mLimitMax[i] = high(axes[i], FLT_MAX);
        settings.mMaxFriction[i] = axes[i].friction;
        settings.mMotorSettings[i] = to_motor(axes[i]);
        if (i < ABOUT_X) settings.mLimitsSpringSettings[i] = to_spring(axes[i].spring);
    }
    SixDOFConstraint *joint = new SixDOFConstraint(*a.body, *b.body, settings);
    for (int i = 0; i < 6; ++i) joint->SetMotorState(SixDOFConstraint::EAxis(i), to_motor_state(axes[i]));
    joint->SetTargetVelocityCS(target_velocity(axes));
    joint->SetTargetAngularVelocityCS(target_velocity(axes + ABOUT_X));
    joint->SetTargetPositionCS(Vec3(axes[0].target_position, axes[1].target_position, axes[2].target_position));
    joint->SetTargetOrientationCS(target_rotation(axes));
    return joint;
}

TwoBodyConstraint *make_path(const FjJointDesc &desc, const End &a, const End &b) {
    using Rotation = EPathRotationConstraintType;
    constexpr Rotation ROTATIONS[] = {Rotation::Free, Rotation::ConstrainAroundTangent, Rotation::ConstrainAroundNormal, Rotation::ConstrainToPath};
    const FjJointAxis &axis = desc.axes[ALONG_X];
    PathConstraintSettings settings;
    settings.mPath = new SturdyPath(desc);
    settings.mRotationConstraintType = ROTATIONS[desc.path_rotation];
    settings.mMaxFrictionForce = axis.friction;
    settings.mPositionMotorSettings = to_motor(axis);
    PathConstraint *joint = new PathConstraint(*a.body, *b.body, settings);
    // Jolt derives the second frame from where the bodies are now. Its normal is Z, where ours is Y.
    ShimAccess::mPathToBody1(*joint) = Mat44::sRotationTranslation(a.rotation, a.position);
    ShimAccess::mPathToBody2(*joint) = Mat44(Vec4(b.x(), 0), Vec4(-b.z(), 0), Vec4(b.y(), 0), Vec4(b.position, 1));
    joint->SetPositionMotorState(to_motor_state(axis));
    joint->SetTargetVelocity(axis.target_velocity);
    joint->SetTargetPathFraction(axis.target_position);
    return joint;
}

TwoBodyConstraint *make_constraint(const FjJointDesc &desc, const End &a, const End &b) {
    const FjJointAxis &along = desc.axes[ALONG_X];
    switch (desc.kind) {
    case FJ_JOINT_FIXED: {
        auto settings = settings_between<FixedConstraintSettings>(a, b);
        set_frames(settings, a, b);
        return settings.Create(*a.body, *b.body);
    }
    case FJ_JOINT_POINT: return settings_between<PointConstraintSettings>(a, b).Create(*a.body, *b.body);
    case FJ_JOINT_DISTANCE: {
        auto settings = settings_between<DistanceConstraintSettings>(a, b);
        settings.mMinDistance = along.min;
        settings.mMaxDistance = along.max;
        settings.mLimitsSpringSettings = to_spring(along.spring);
        return settings.Create(*a.body, *b.body);
    }
    case FJ_JOINT_HINGE: return make_hinge(desc.axes[ABOUT_X], a, b);
    case FJ_JOINT_SLIDER: return make_slider(along, a, b);
    case FJ_JOINT_CONE: {
        auto settings = settings_between<ConeConstraintSettings>(a, b);
        settings.mTwistAxis1 = a.x();
        settings.mTwistAxis2 = b.x();
        settings.mHalfConeAngle = high(desc.axes[ABOUT_Y], JPH_PI);
        return settings.Create(*a.body, *b.body);
    }
    case FJ_JOINT_SWING_TWIST: return make_swing_twist(desc.axes, a, b);
    case FJ_JOINT_SIX_DOF: return make_six_dof(desc.axes, a, b);
    case FJ_JOINT_PATH: return make_path(desc, a, b);
    case FJ_JOINT_GEAR: {
        auto settings = local_settings<GearConstraintSettings>();
        settings.mHingeAxis1 = a.x();
        settings.mHingeAxis2 = b.x();
        settings.mRatio = desc.ratio;
        return settings.Create(*a.body, *b.body);
    }
    case FJ_JOINT_RACK_AND_PINION: {
        auto settings = local_settings<RackAndPinionConstraintSettings>();
        settings.mHingeAxis = a.x();
        settings.mSliderAxis = b.x();
        settings.mRatio = desc.ratio;
        return settings.Create(*a.body, *b.body);
    }
    default: {
        auto settings = local_settings<PulleyConstraintSettings>();
        settings.mBodyPoint1 = a.point();
        settings.mBodyPoint2 = b.point();
        settings.mFixedPoint1 = to_rvec3(desc.pulleys[0]);
        settings.mFixedPoint2 = to_rvec3(desc.pulleys[1]);
        settings.mRatio = desc.ratio;
        settings.mMinLength = along.min;
        settings.mMaxLength = along.max;
        return settings.Create(*a.body, *b.body);
    }
    }
}

End end_on_body(FjWorld &world, uint32_t slot, const FjPose &frame) {
    Body &body = world.body(slot);
    return {&body, Vec3(to_rvec3(frame.position)) - body.GetShape()->GetCenterOfMass(), to_quat(frame.rotation)};
}

End end_on_world(FjWorld &world, const FjPose &frame) {
    const BodyCreationSettings settings(new EmptyShape, to_rvec3(frame.position), Quat::sIdentity(), EMotionType::Static, 0);
    return {world.bodies().CreateBodyWithoutID(settings), Vec3::sZero(), to_quat(frame.rotation)};
}

// Room for what any kind saves.
struct JointRecord {
    explicit JointRecord(const Constraint &constraint) {
        CallbackWriter writer([this](const uint8_t *data, size_t count) {
            JPH_ASSERT(size + count <= sizeof bytes);
            memcpy(bytes + std::exchange(size, size + count), data, count);
        });
        constraint.SaveState(writer);
    }
    uint8_t *values() { return bytes + sizeof(bool); }

    uint8_t bytes[192];
    size_t size = 0;
};

void count_parting(FjWorld &world, const TwoBodyConstraint &constraint, int change) {
    const auto pair = std::minmax({constraint.GetBody1()->GetID().GetIndex(), constraint.GetBody2()->GetID().GetIndex()});
    world.extras[pair.first].partings += change;
    world.extras[pair.second].partings += change;
    if ((world.layers.parted[pair] += change) == 0) world.layers.parted.erase(pair);
}

} // namespace

void fj_joint_set(FjWorld *world, uint32_t slot, const FjJointDesc *desc, const FjJointState *state) noexcept {
    while (world->constraints.joints.size() <= slot) world->constraints.joints.emplace_back();
    Joint &joint = world->constraints.joints[slot];
    if (joint.constraint != nullptr) fj_joint_remove(world, slot);

    const bool on_world = desc->bodies[0] == FJ_NO_BODY;
    const End a = on_world ? end_on_world(*world, desc->frames[0]) : end_on_body(*world, desc->bodies[0], desc->frames[0]);
    const End b = end_on_body(*world, desc->bodies[1], desc->frames[1]);
    joint = {make_constraint(*desc, a, b), on_world ? a.body : nullptr, desc->kind, desc->enabled && !desc->collide && !on_world};

    // Jolt would wake a body outside the broad phase, and let a gear turn a body that is not dynamic.
    const bool geared = desc->kind == FJ_JOINT_GEAR || desc->kind == FJ_JOINT_RACK_AND_PINION;
    const bool present = (on_world || a.body->IsInBroadPhase()) && b.body->IsInBroadPhase();
    TwoBodyConstraint &constraint = *joint.constraint;
    constraint.SetEnabled(desc->enabled && present && (!geared || (a.body->IsDynamic() && b.body->IsDynamic())));
    // Jolt solves by priority, so the order does not depend on history.
    constraint.SetConstraintPriority(slot);
    constraint.SetNumVelocityStepsOverride(desc->velocity_iterations);
    constraint.SetNumPositionStepsOverride(desc->position_iterations);
    if (state != nullptr) {
        // A disabled joint applies no impulse, but keeps its directions.
        const size_t count = state_floats(desc->kind), first = constraint.GetEnabled() ? 0 : fj_joint_layouts[desc->kind].impulses;
        JointRecord record(constraint);
        memcpy(record.values() + first * sizeof(float), state->values + first, (count - first) * sizeof(float));
        const FjBytes bytes{record.bytes, record.size};
        PartsReader reader(&bytes, 1);
        constraint.RestoreState(reader);
    }
    world->constraints.link(slot);
    if (joint.parts_bodies) count_parting(*world, constraint, 1);
}

void fj_joint_remove(FjWorld *world, uint32_t slot) noexcept {
    Joint &joint = world->constraints.joints[slot];
    if (joint.parts_bodies) count_parting(*world, *joint.constraint, -1);
    world->constraints.unlink(slot);
    if (joint.anchor != nullptr) world->bodies().DestroyBodyWithoutID(joint.anchor);
    joint = {};
}

void fj_joint_state(const FjWorld *world, uint32_t slot, FjJointState *state) noexcept {
    const Joint &joint = world->constraints.joints[slot];
    *state = {};
    memcpy(state->values, JointRecord(*joint.constraint).values(), state_floats(joint.kind) * sizeof(float));
}

float fj_joint_path_position(const FjWorld *world, uint32_t slot) noexcept {
    const auto &joint = static_cast<const PathConstraint &>(*world->constraints.joints[slot].constraint);
    const RVec3 point = joint.GetBody2()->GetCenterOfMassTransform() * ShimAccess::mPathToBody2(joint).GetTranslation();
    const RMat44 path_to_world = joint.GetBody1()->GetCenterOfMassTransform() * ShimAccess::mPathToBody1(joint);
    return joint.GetPath()->GetClosestPoint(Vec3(path_to_world.InversedRotationTranslation() * point), 0);
}

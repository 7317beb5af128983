// Joints. The constraint follows from the description alone, so any change makes a new one.
#include "frame_joint.h"
#include "pulley.h"
#include "world.h"

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Constraints/GearConstraint.h>
#include <Jolt/Physics/Constraints/RackAndPinionConstraint.h>

// What a constraint saves after the enabled flag.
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

Vec3 axis_of(const JointEnd &end) { return end.rotation.RotateAxisX().Normalized(); }

template <class Settings> Settings local_settings() {
    Settings settings;
    settings.mSpace = EConstraintSpace::LocalToBodyCOM;
    return settings;
}

TwoBodyConstraint *make_constraint(const FjWorld &world, const FjJointDesc &desc, const JointEnd &a, const JointEnd &b) {
    switch (desc.kind) {
    case FJ_JOINT_GEAR: {
        auto settings = local_settings<GearConstraintSettings>();
        settings.mHingeAxis1 = axis_of(a);
        settings.mHingeAxis2 = axis_of(b);
        settings.mRatio = desc.ratio;
        return settings.Create(*a.body, *b.body);
    }
    case FJ_JOINT_RACK_AND_PINION: {
        auto settings = local_settings<RackAndPinionConstraintSettings>();
        settings.mHingeAxis = axis_of(a);
        settings.mSliderAxis = axis_of(b);
        settings.mRatio = desc.ratio;
        return settings.Create(*a.body, *b.body);
    }
    case FJ_JOINT_PULLEY: return new Pulley(desc, a, b);
    default: return new FrameJoint(desc, a, b, world.constraints);
    }
}

JointEnd end_on_body(FjWorld &world, uint32_t slot, const FjPose &frame) {
    Body &body = world.body(slot);
    return {&body, Vec3(to_rvec3(frame.position)) - body.GetShape()->GetCenterOfMass(), to_quat(frame.rotation)};
}

JointEnd end_on_world(FjWorld &world, const FjPose &frame) {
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
    fj_bodies_part(&world, constraint.GetBody1()->GetID().GetIndex(), constraint.GetBody2()->GetID().GetIndex(), change > 0);
}

} // namespace

void fj_joint_set(FjWorld *world, uint32_t slot, const FjJointDesc *desc, const FjJointState *state) noexcept {
    while (world->constraints.joints.size() <= slot) world->constraints.joints.emplace_back();
    Joint &joint = world->constraints.joints[slot];
    if (joint.constraint != nullptr) fj_joint_remove(world, slot);

    const bool on_world = desc->bodies[0] == FJ_NO_BODY;
    const JointEnd a = on_world ? end_on_world(*world, desc->frames[0]) : end_on_body(*world, desc->bodies[0], desc->frames[0]);
    const JointEnd b = end_on_body(*world, desc->bodies[1], desc->frames[1]);
    joint = {make_constraint(*world, *desc, a, b), on_world ? a.body : nullptr, desc->kind, desc->enabled && !desc->collide && !on_world, desc->ratio};

    // Jolt would wake a body outside the broad phase, and let a gear turn a body that is not dynamic.
    const bool present = (on_world || a.body->IsInBroadPhase()) && b.body->IsInBroadPhase();
    TwoBodyConstraint &constraint = *joint.constraint;
    constraint.SetEnabled(desc->enabled && present && (!joint.is_geared() || (a.body->IsDynamic() && b.body->IsDynamic())));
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
    return static_cast<const FrameJoint &>(*world->constraints.joints[slot].constraint).place_on_path();
}

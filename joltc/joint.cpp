// Joints. The constraint follows from the description alone, so any change makes a new one.
#include "frame_joint.h"
#include "gear.h"
#include "pulley.h"
#include "world.h"

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>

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

ShimJoint *make_constraint(const FjWorld &world, const FjJointDesc &desc, const JointEnd &a, const JointEnd &b) {
    switch (desc.kind) {
    case FJ_JOINT_GEAR:
    case FJ_JOINT_RACK_AND_PINION: return new Gear(desc, a, b);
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
    ShimJoint &constraint = *joint.constraint;
    constraint.SetEnabled(desc->enabled && present && (!joint.is_geared() || (a.body->IsDynamic() && b.body->IsDynamic())));
    // Jolt solves by priority, so the order does not depend on history.
    constraint.SetConstraintPriority(slot);
    constraint.SetNumVelocityStepsOverride(desc->velocity_iterations);
    constraint.SetNumPositionStepsOverride(desc->position_iterations);
    if (state != nullptr) {
        // A disabled joint applies no impulse, but keeps its directions.
        const size_t first = constraint.GetEnabled() ? 0 : constraint.impulse_count;
        std::copy(state->values + first, std::end(state->values), constraint.values + first);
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
    const FjJointLayout &layout = fj_joint_layouts[joint.kind];
    *state = {};
    std::copy_n(joint.constraint->values, layout.impulses + 3 * layout.directions + size_t(joint.is_geared()), state->values);
}

float fj_joint_path_position(const FjWorld *world, uint32_t slot) noexcept {
    return static_cast<const FrameJoint &>(*world->constraints.joints[slot].constraint).place_on_path();
}

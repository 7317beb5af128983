// A joint, as the step sees it.
#pragma once

#include "jolt/src/course.h"

#include <Jolt/Physics/Constraints/PointConstraint.h>

#include <algorithm>

namespace ferrojolt {

// One end of a joint, relative to its body's centre of mass.
struct JointEnd {
    JPH::Body *body;
    JPH::Vec3 position;
    JPH::Quat rotation;
};

// A hinge or ball joint that has hard limits and friction, and nothing else. X is the axis of its twist.
struct Limb {
    // Each row has an impulse. That of a swing is a hinge's lock or a ball's friction, and the twist has two.
    enum { TWIST, SWING_Y, SWING_Z, CONE, ROWS, FRICTION = ROWS, IMPULSES };

    bool is_hinge;
    // The radii are zero without a cone.
    float least_twist, most_twist, cone_radii[2], friction;
    // Where the impulses are among the joint's values.
    JPH::uint8 slots[IMPULSES];
};

// A pin does nothing but hold its anchors together. Pins and limbs are solved side by side, and other joints alone.
enum class JointForm : JPH::uint8 { Other, Pin, Limb };

// Each sub-step calls what a step of Jolt's does.
class SolverJoint : public JPH::TwoBodyConstraint {
public:
    static constexpr JPH::uint MOST_VALUES = 18;

    // Brings `values` up to date with what it has solved. Call after each step.
    virtual void KeepImpulses() {}
    // If that is its form.
    virtual Limb AsLimb() const { return {}; }

    JPH::Mat44 GetConstraintToBody1Matrix() const final {
        return JPH::Mat44::sRotationTranslation(frames[0], anchors[0]);
    }
    JPH::Mat44 GetConstraintToBody2Matrix() const final {
        return JPH::Mat44::sRotationTranslation(frames[1], anchors[1]);
    }
    // The shim makes a new joint in place of these.
    void NotifyShapeChanged(const JPH::BodyID &, JPH::Vec3Arg) final {}
    void ResetWarmStart() final {}
    JPH::Ref<JPH::ConstraintSettings> GetConstraintSettings() const final { return nullptr; }

    JPH::Body *const bodies[2];
    const JPH::Vec3 anchors[2];
    const JPH::Quat frames[2];
    // Its impulses, then what else it carries to the next step, and a spare one.
    float values[MOST_VALUES + 1] = {};
    // With a bit for each impulse that is angular.
    JPH::uint32 impulse_count = 0, angular_impulses = 0;
    JointForm form = JointForm::Other;
    // The first of the three impulses that hold the anchors of a pin or limb together.
    JPH::uint8 pin_slot = 0;
    // Whether it allows no turning.
    bool is_weld = false;

    // These two are zero but within a step of ours. A kinematic body moves only at its end, so the joint has to look
    // ahead by the time that has passed.
    float elapsed = 0;
    JPH::uint32 iterations = 0;

protected:
    // The settings of any kind give the defaults that all share.
    SolverJoint(const JointEnd &first, const JointEnd &second)
        : TwoBodyConstraint(*first.body, *second.body, JPH::PointConstraintSettings()), bodies{first.body, second.body},
          anchors{first.position, second.position}, frames{first.rotation, second.rotation} {}

    JPH_INLINE JPH::RVec3 CenterOf(int end) const {
        const JPH::Body &body = *bodies[end];
        return elapsed > 0 && body.IsKinematic() ? body.GetCenterOfMassPosition() + elapsed * body.GetLinearVelocity()
                                                 : body.GetCenterOfMassPosition();
    }
    JPH_INLINE JPH::Quat RotationOf(int end) const {
        const JPH::Body &body = *bodies[end];
        return elapsed > 0 && body.IsKinematic() ? Turned(elapsed * body.GetAngularVelocity()) * body.GetRotation()
                                                 : body.GetRotation();
    }
};

} // namespace ferrojolt

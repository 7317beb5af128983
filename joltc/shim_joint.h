// What the joints that the shim solves have in common.
#pragma once

#include "convert.h"

#include <Jolt/Physics/Constraints/PointConstraint.h>

// A joint's axis that is within a hundredth of a radian of a body's locked one counts as the same.
constexpr float LEAST_FREEDOM_SQUARED = 1.0e-4f;

// One end of a joint, relative to its body's centre of mass.
struct JointEnd {
    Body *body;
    Vec3 position;
    Quat rotation;
};

class ShimJoint : public TwoBodyConstraint {
public:
    Mat44 GetConstraintToBody1Matrix() const final { return Mat44::sRotationTranslation(frames[0], anchors[0]); }
    Mat44 GetConstraintToBody2Matrix() const final { return Mat44::sRotationTranslation(frames[1], anchors[1]); }

    // The shim makes a new joint in place of these.
    void NotifyShapeChanged(const BodyID &, Vec3Arg) final {}
    void ResetWarmStart() final {}
    Ref<ConstraintSettings> GetConstraintSettings() const final { return nullptr; }

protected:
    // The settings of any kind give the defaults that all share.
    ShimJoint(const JointEnd &first, const JointEnd &second)
        : TwoBodyConstraint(*first.body, *second.body, PointConstraintSettings()), bodies{first.body, second.body},
          anchors{first.position, second.position}, frames{first.rotation, second.rotation} {}

    Body *bodies[2];
    Vec3 anchors[2];
    Quat frames[2];
};

// Every joint between two frames, which is all but gears, racks and pulleys. It measures, and a JointBlock solves.
#pragma once

#include "joint_block.h"
#include "joint_path.h"

#include <Jolt/Physics/Constraints/TwoBodyConstraint.h>

#include <memory>

class WorldConstraints;

// One end of a joint, relative to its body's centre of mass.
struct JointEnd {
    Body *body;
    Vec3 position;
    Quat rotation;
};

class FrameJoint final : public TwoBodyConstraint {
public:
    JPH_OVERRIDE_NEW_DELETE

    static constexpr EConstraintSubType TYPE = EConstraintSubType::User1;

    FrameJoint(const FjJointDesc &desc, const JointEnd &first, const JointEnd &second, const WorldConstraints &world);

    // Whether a motor or spring got anywhere in the step that has just been solved.
    bool drives() const { return block.drives(bodies); }
    float place_on_path() const;
    // How much of a move or turn of its second body the hard limits of a slider or hinge allow.
    float share_within_limits(Vec3Arg way) const;

    void SetupVelocityConstraint(float delta_time) override;
    void WarmStartVelocityConstraint(float ratio) override { block.warm_start(bodies, ratio); }
    bool SolveVelocityConstraint(float) override { return block.solve(bodies, --pushing_iterations < 0); }
    bool SolvePositionConstraint(float delta_time, float baumgarte) override;
    void SaveState(StateRecorder &stream) const override;
    void RestoreState(StateRecorder &stream) override;
    EConstraintSubType GetSubType() const override { return TYPE; }
    Mat44 GetConstraintToBody1Matrix() const override { return Mat44::sRotationTranslation(frames[0], anchors[0]); }
    Mat44 GetConstraintToBody2Matrix() const override { return Mat44::sRotationTranslation(frames[1], anchors[1]); }

    // The shim makes a new joint in place of these.
    void NotifyShapeChanged(const BodyID &, Vec3Arg) override {}
    void ResetWarmStart() override {}
    Ref<ConstraintSettings> GetConstraintSettings() const override { return nullptr; }

private:
    class Survey;

    Body *bodies[2];
    JointBlock block;
    int pushing_iterations = 0;
    uint32_t kind, path_rotation;
    // A bit for each axis that is held rigidly at one value.
    uint32_t locked = 0;
    // Whether the limits about Y and Z make one oval cone.
    bool has_cone = false;
    Vec3 anchors[2];
    Quat frames[2];
    // The impulses are in the block, unless that is empty.
    JointValues values = {};
    // With all that the kind implies filled in, and infinite limits where there are none.
    FjJointAxis axes[6];
    std::unique_ptr<JointPath> path;
    const WorldConstraints &world;
};

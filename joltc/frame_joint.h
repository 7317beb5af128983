// Every joint between two frames, which is all but gears, racks and pulleys. It measures, and a JointBlock solves.
#pragma once

#include "joint_block.h"
#include "joint_path.h"
#include "shim_joint.h"

#include <memory>

class WorldConstraints;

class FrameJoint final : public ShimJoint {
public:
    JPH_OVERRIDE_NEW_DELETE

    static constexpr EConstraintSubType TYPE = EConstraintSubType::User1;

    FrameJoint(const FjJointDesc &desc, const JointEnd &first, const JointEnd &second, const WorldConstraints &world);

    // In the step that has just been solved.
    JointEffort effort() const { return block.effort(bodies); }
    float place_on_path() const;
    // How much of a move or turn of its second body the hard limits of a slider or hinge allow.
    float share_within_limits(Vec3Arg way) const;

    void SetupVelocityConstraint(float delta_time) override;
    void WarmStartVelocityConstraint(float ratio) override { block.warm_start(bodies, ratio); }
    bool SolveVelocityConstraint(float) override { return block.solve(bodies, --pushing_iterations < 0); }
    bool SolvePositionConstraint(float delta_time, float baumgarte) override;
    void KeepImpulses() override;
    ferrojolt::Limb AsLimb() const override;
    EConstraintSubType GetSubType() const override { return TYPE; }

private:
    class Survey;

    JointBlock block;
    int pushing_iterations = 0;
    bool is_aligned = false;
    uint32_t kind, path_rotation;
    // A bit for each axis that is held rigidly at one value.
    uint32_t locked = 0;
    // Whether the limits about Y and Z make one oval cone.
    bool has_cone = false;
    // Whether the impulses are in the block, and not in `values`.
    bool is_solving = false;
    // With all that the kind implies filled in, and infinite limits where there are none.
    FjJointAxis axes[6];
    std::unique_ptr<JointPath> path;
    const WorldConstraints &world;
};

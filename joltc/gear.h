// Two gears, or a pinion and its rack. What the solver leaves undone is made up, so their teeth stay in step.
#pragma once

#include "shim_joint.h"

class Gear final : public ShimJoint {
public:
    JPH_OVERRIDE_NEW_DELETE

    Gear(const FjJointDesc &desc, const JointEnd &first, const JointEnd &second);

    void SetupVelocityConstraint(float delta_time) override;
    void WarmStartVelocityConstraint(float ratio) override { push(values[IMPULSE] *= ratio); }
    bool SolveVelocityConstraint(float) override;
    bool SolvePositionConstraint(float delta_time, float baumgarte) override;
    void KeepImpulses() override;
    EConstraintSubType GetSubType() const override { return EConstraintSubType::Gear; }

private:
    // `LEAD` is by how many radians the first body is ahead.
    enum Value { IMPULSE, LEAD };
    // How a body's motion adds to the lead, what a unit impulse adds to that motion, and its pose when last seen.
    struct Side {
        Vec3 linear, angular, move, turn;
        RVec3 center;
        Quat rotation;
    };

    float speed() const;
    void push(float impulse);
    void follow();

    const bool has_rack;
    const float gearing;
    Side sides[2];
    float inverse_mass = 0;
    // For how long the bodies have moved by their velocities since they were last seen.
    float unseen_time = 0;
    bool is_following = false;
};

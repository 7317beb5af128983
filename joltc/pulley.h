// A rope over two wheels. Unlike Jolt's, it is caught within the step in which it runs out.
#pragma once

#include "shim_joint.h"

class Pulley final : public ShimJoint {
public:
    JPH_OVERRIDE_NEW_DELETE

    Pulley(const FjJointDesc &desc, const JointEnd &first, const JointEnd &second);

    void SetupVelocityConstraint(float delta_time) override;
    void WarmStartVelocityConstraint(float ratio) override { push(values[0] *= ratio); }
    bool SolveVelocityConstraint(float) override;
    bool SolvePositionConstraint(float delta_time, float baumgarte) override;
    EConstraintSubType GetSubType() const override { return EConstraintSubType::User2; }

private:
    // How each body's motion lengthens the rope, and what a unit impulse adds to that motion.
    struct Side {
        Vec3 linear, angular, move, turn;
    };

    // Returns the rope's length.
    float measure();
    void push(float impulse);

    RVec3 wheels[2];
    float shares[2], shortest, longest;
    Side sides[2];
    float inverse_mass = 0, slowest = 0, fastest = 0;
};

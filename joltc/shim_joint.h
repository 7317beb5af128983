// What the joints that the shim solves have in common.
#pragma once

#include "convert.h"
#include "jolt/src/step/joint.h"

using ferrojolt::JointEnd;

// A joint's axis that is within a hundredth of a radian of a body's locked one counts as the same.
constexpr float LEAST_FREEDOM_SQUARED = 1.0e-4f;

class ShimJoint : public ferrojolt::SolverJoint {
protected:
    ShimJoint(uint32_t kind, const JointEnd &first, const JointEnd &second) : SolverJoint(first, second) {
        static_assert(sizeof(FjJointState::values) == MOST_VALUES * sizeof(float));
        impulse_count = fj_joint_layouts[kind].impulses;
        angular_impulses = fj_joint_layouts[kind].angular;
    }
};

// Guards that keep the solver's numbers finite. Most of Jolt includes this file.
#pragma once

#include <Jolt/Jolt.h>

namespace ferrojolt {

// The heaviest body has an inverse inertia near 1e-17. Far below that is what a locked axis leaves.
inline bool IsImmovable(float inverse_effective_mass) { return !(inverse_effective_mass > 1.0e-24f); }

// The squared length of a velocity. One too large to square is shortened first, and one that has lost
// its direction is zeroed.
JPH_INLINE float FiniteSpeedSquared(JPH::Vec3 &velocity) {
    const float length_squared = velocity.LengthSq();
    if (length_squared <= FLT_MAX) return length_squared;
    const float largest = velocity.Abs().ReduceMax();
    velocity = !velocity.IsNaN() && largest <= FLT_MAX ? velocity / largest * 1.0e9f : JPH::Vec3::sZero();
    return velocity.LengthSq();
}

JPH_INLINE void LimitSpeed(JPH::Vec3 &velocity, float limit) {
    const float length_squared = FiniteSpeedSquared(velocity);
    if (length_squared > limit * limit) velocity *= limit / std::sqrt(length_squared);
}

// For a step of a body's position, which the top speed makes 2 km, and for a soft body's vertex. NaN
// is beyond too.
JPH_INLINE JPH::Vec3 ZeroBeyond1000Km(JPH::Vec3Arg offset) {
    return offset.LengthSq() < 1.0e12f ? offset : JPH::Vec3::sZero();
}

} // namespace ferrojolt

// Where two cores overlap by a hair, GJK can stall with its closest point behind the origin. It then reports a gap of
// that width, and an axis that points the wrong way.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Geometry/EPAPenetrationDepth.h>

namespace ferrojolt {

// Call after the first step, whose axis is as long as the gap. Hands a false one to the second step.
template <class First, class Second>
void CheckGap(JPH::EPAPenetrationDepth::EStatus &status, JPH::Vec3Arg axis, const First &first, const Second &second) {
    using Status = JPH::EPAPenetrationDepth::EStatus;
    // In metres.
    constexpr float HAIR = 1.0e-3f;
    if (status != Status::Colliding || axis.LengthSq() > JPH::Square(HAIR)) return;
    if ((first.GetSupport(axis) - second.GetSupport(-axis)).Dot(axis) > 5 * HAIR * axis.Length())
        status = Status::Indeterminate;
}

} // namespace ferrojolt

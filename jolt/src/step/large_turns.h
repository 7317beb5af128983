// Turns that are too large to add up like vectors.
#pragma once

#include "jolt/src/course.h"

namespace ferrojolt {

// In radians a step.
constexpr float FAST_SPIN = 0.1f;

// The one turn that several came to, with as many revolutions as their sum. Sweeps go back by it to where a body began.
inline JPH::Vec3 WholeTurn(JPH::QuatArg start, JPH::QuatArg end, JPH::Vec3Arg sum) {
    const JPH::Vec3 shortest = TurnBetween(start, end), axis = shortest.NormalizedOr(sum.Normalized());
    return shortest + 2 * JPH::JPH_PI * std::round((sum - shortest).Dot(axis) / (2 * JPH::JPH_PI)) * axis;
}

// As a part of a large turn, a correction would go astray. And it takes the spin along, or a barrel would wobble.
// Returns the whole turn.
inline JPH::Vec3 TurnAndCorrect(JPH::Body &body, JPH::Vec3Arg spun, JPH::Vec3Arg correction, JPH::Vec3 &spin) {
    const JPH::Quat start = body.GetRotation();
    body.AddRotationStep(spun);
    if (!(correction.LengthSq() > 0 && correction.LengthSq() < 1.0e8f)) return spun;
    body.AddRotationStep(correction);
    spin = Turned(correction) * spin;
    return WholeTurn(start, body.GetRotation(), spun);
}

} // namespace ferrojolt

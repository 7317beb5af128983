// The length that tolerances follow.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>

namespace ferrojolt {

// The radius of a ball that fits into its thinnest part. A mesh has next to none.
inline float Thickness(const JPH::Body &body) { return JPH::max(body.GetShape()->GetInnerRadius(), 1.0e-4f); }

} // namespace ferrojolt

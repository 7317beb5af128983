// A manifold has one face of a hull. Where the next is almost in its plane, the hull would rock from one to the other
// for ever, sinking in at the corners that it lacks. So a point that has borne a load stays for as long as it holds.
#pragma once

#include "manifold.h"

#include <Jolt/Physics/Body/Body.h>

namespace ferrojolt {

// Adds such points from the manifolds that the pair has to its new ones. The second body has that pose in the frame of
// the first.
void KeepFootholds(const Pair &pair, const JPH::Body &first, const JPH::Body &second, JPH::Vec3Arg offset,
                   JPH::QuatArg rotation, Manifold *manifolds, size_t count);

} // namespace ferrojolt

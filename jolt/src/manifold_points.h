// Which of a manifold's points the solver gets.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Collision/ContactListener.h>

namespace ferrojolt {

// Keeps a deep outer point, the one furthest from that, and one on each side of the line between them.
// Jolt's choice takes a gap for depth, and can leave out the corner that a body stands on.
void KeepFour(JPH::ContactManifold &manifold);

// The depth that a point on the first body would have, were both faces flat between the manifold's points.
float DepthAt(const JPH::ContactManifold &manifold, JPH::Vec3Arg point);

// A face has sharp corners, where its shape has round ones. If the solver pushed one out of the other body, the shapes
// would be out of `reach` and lose their contact. So this draws the points of the first back, as far as it must.
// `depth` is that of the round shapes, and the normal leads from the first to the second.
void KeepInReach(JPH::ContactPoints &on_first, const JPH::ContactPoints &on_second, JPH::Vec3Arg normal, float depth,
                 float reach);

} // namespace ferrojolt

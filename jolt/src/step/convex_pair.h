// The contact of two plain balls, capsules, boxes or hulls, of which most heaps are made.
//
// Boxes and hulls have sharp edges here, as their manifolds' points always had. Where they touch, the second is drawn
// back along the last step's normal, so that there is a distance to measure. No search for a depth is then needed.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Collision/ContactListener.h>
#include <Jolt/Physics/Collision/Shape/Shape.h>

#include <optional>

namespace ferrojolt {

struct ConvexPair {
    // It never takes shapes that are `Unfit`. Those that it leaves `Unknown` now, it may settle in another step.
    enum class Outcome : JPH::uint8 { Touches, Apart, Unknown, Unfit };

    // Gives the manifold in the frame of the first, or else how far apart they are at least.
    Outcome Collide(JPH::ContactManifold &manifold, float &clearance) const;

    const JPH::Shape &first, &second;
    // Of the second, in the frame of the first.
    JPH::Mat44 placing;
    std::optional<JPH::Vec3> last_normal;
    float reach;
};

} // namespace ferrojolt

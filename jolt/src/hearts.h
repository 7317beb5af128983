// Points deep inside the convex parts of a shape. Its centre of mass need not be one: think of a ring.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Core/StaticArray.h>
#include <Jolt/Physics/Collision/Shape/Shape.h>
#include <Jolt/Physics/Collision/Shape/SubShapeID.h>

namespace ferrojolt {

struct Heart {
    // From the shape's centre of mass.
    JPH::Vec3 point;
    JPH::SubShapeID part;
};

using Hearts = JPH::StaticArray<Heart, 8>;

// Those of its largest solid parts, the largest first.
Hearts HeartsOf(const JPH::Shape &shape);

} // namespace ferrojolt

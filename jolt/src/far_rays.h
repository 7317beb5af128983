// Rays from far away, where rounding is as large as a small shape.
#pragma once

#include <Jolt/Jolt.h>

namespace ferrojolt {

// How far rounding moves a ray, as a share of its distance. A ray that runs in a triangle's plane seems to be
// that near to everything, so it counts for at most a share of the triangle.
constexpr float RAY_BLUR = 2 * FLT_EPSILON, MOST_RAY_BLUR = 0.05f;

JPH_INLINE JPH::Vec4 LargestPart(JPH::Vec4Arg x, JPH::Vec4Arg y, JPH::Vec4Arg z) {
    return JPH::Vec4::sMax(JPH::Vec4::sMax(x.Abs(), y.Abs()), z.Abs());
}

// Where a line crosses a ball around the origin, in no order. Returns the number of crossings.
JPH_INLINE int CrossBall(JPH::Vec3Arg start, JPH::Vec3Arg path, float radius, float &out_first, float &out_second) {
    const float length_sq = path.LengthSq(), ahead = -start.Dot(path);
    const float discriminant = length_sq * JPH::Square(radius) - start.CrossPrecise(path).LengthSq();
    if (!(length_sq > 0) || discriminant < 0) return 0;
    const float root = ahead + JPH::Sign(ahead) * JPH::Sqrt(discriminant);
    out_first = root / length_sq;
    out_second = root != 0 ? (start.LengthSq() - JPH::Square(radius)) / root : out_first;
    return root != 0 ? 2 : 1;
}

} // namespace ferrojolt

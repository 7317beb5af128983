// The support function of a hull.
#pragma once

#include <Jolt/Jolt.h>

namespace ferrojolt {

// Looks at four of the points at a time. A hull has no fewer.
template <class Points> JPH_INLINE JPH::Vec3 FarthestAlong(const Points &points, JPH::Vec3Arg direction) {
    using namespace JPH;
    Vec4 best = Vec4::sReplicate(-FLT_MAX);
    UVec4 best_start = UVec4::sZero();
    for (uint next = 0; next < points.size(); next += 4) {
        const uint start = min(next, points.size() - 4);
        const Vec3 *four = &points[start];
        const Mat44 axes = Mat44(Vec4(four[0]), Vec4(four[1]), Vec4(four[2]), Vec4(four[3])).Transposed();
        const Vec4 reach = axes.GetColumn4(0) * direction.SplatX() + axes.GetColumn4(1) * direction.SplatY() +
                           axes.GetColumn4(2) * direction.SplatZ();
        best_start = UVec4::sSelect(best_start, UVec4::sReplicate(start), Vec4::sGreater(reach, best));
        best = Vec4::sMax(reach, best);
    }
    const uint lane = CountTrailingZeros(Vec4::sEquals(best, Vec4::sReplicate(best.ReduceMax())).GetTrues() | 8);
    return points[best_start[lane] + lane];
}

} // namespace ferrojolt

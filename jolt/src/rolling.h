// Whether a cached contact is one that its bodies can roll on.
#pragma once

#include "undecorated.h"

#include <Jolt/Physics/Body/Body.h>

namespace ferrojolt {

// Whether the points of a manifold span an area, rather than a point or a line.
template <class Position> bool IsFace(int count, const Position &position) {
    if (count < 3) return false;
    const auto offset = [&](int at) { return JPH::Vec3(position(at)) - JPH::Vec3(position(0)); };
    const JPH::Vec3 a = offset(1), b = offset(2), c = offset(count - 1);
    const float area_squared = a.Cross(b).LengthSq() + a.Cross(c).LengthSq() + b.Cross(c).LengthSq();
    return area_squared > 1.0e-4f * JPH::Square(a.LengthSq() + b.LengthSq() + c.LengthSq());
}

inline bool IsRoundOnLevel(const JPH::Body &first, const JPH::Body &second) {
    if (first.IsDynamic() == second.IsDynamic()) return false;
    const JPH::EShapeSubType kind = Undecorated(*(first.IsDynamic() ? first : second).GetShape()).GetSubType();
    return kind != JPH::EShapeSubType::Box && kind != JPH::EShapeSubType::ConvexHull;
}

// For a manifold that is no face, whose normal is in the frame of the second body. On a slope of over 3 degrees the
// push of a stale contact is lost in gravity, so a pile keeps its contacts. But what is round may roll along a groove.
inline bool RollsOn(JPH::Vec3Arg normal, const JPH::Body &first, const JPH::Body &second, JPH::Vec3Arg gravity) {
    if (IsRoundOnLevel(first, second)) return true;
    const JPH::Vec3 down = second.GetRotation().InverseRotate(gravity);
    return JPH::Square(down.Dot(normal)) > 0.997f * down.LengthSq();
}

// Of Jolt's list of manifolds that starts at `handle`, whose order a restore changes.
template <class Cache>
bool MayRoll(const Cache &cache, JPH::uint32 handle, JPH::uint32 no_handle, const JPH::Body &first,
             const JPH::Body &second, JPH::Vec3Arg gravity) {
    bool rolls = false;
    while (handle != no_handle) {
        const auto &manifold = cache.FromHandle(handle)->GetValue();
        // The entry has room for them all, though the array is declared with one.
        const auto *points = &manifold.mContactPoints[0];
        if (IsFace(manifold.mNumContactPoints, [=](int at) { return points[at].mPosition1; })) return false;
        rolls |= RollsOn(JPH::Vec3(manifold.mContactNormal), first, second, gravity);
        handle = manifold.mNextWithSameBodyPair;
    }
    return rolls;
}

} // namespace ferrojolt

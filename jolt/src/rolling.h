// Whether a cached contact is one that its bodies can roll on.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>

namespace ferrojolt {

// Whether the points of a cached manifold span an area, rather than a point or a line.
template <class Manifold> bool IsFace(const Manifold &manifold) {
    if (manifold.mNumContactPoints < 3) return false;
    // The entry has room for them all, though the array is declared with one.
    const auto *points = &manifold.mContactPoints[0];
    const auto offset = [=](int at) { return JPH::Vec3(points[at].mPosition1) - JPH::Vec3(points[0].mPosition1); };
    const JPH::Vec3 a = offset(1), b = offset(2), c = offset(manifold.mNumContactPoints - 1);
    const float area_squared = a.Cross(b).LengthSq() + a.Cross(c).LengthSq() + b.Cross(c).LengthSq();
    return area_squared > 1.0e-4f * JPH::Square(a.LengthSq() + b.LengthSq() + c.LengthSq());
}

// Of the list of manifolds that starts at `handle`, whose order a restore changes. On a slope of over 3 degrees the
// push of a stale contact is lost in gravity, so a pile keeps its contacts. But a ball may roll along a groove.
template <class Cache>
bool MayRoll(const Cache &cache, JPH::uint32 handle, JPH::uint32 no_handle, const JPH::Body &first,
             const JPH::Body &second, JPH::Vec3Arg gravity) {
    const JPH::Body &rolling = first.IsDynamic() ? first : second;
    const bool ball_on_track =
        first.IsDynamic() != second.IsDynamic() && rolling.GetShape()->GetSubType() == JPH::EShapeSubType::Sphere;
    const JPH::Vec3 down = second.GetRotation().InverseRotate(gravity);
    bool rolls = false;
    while (handle != no_handle) {
        const auto &manifold = cache.FromHandle(handle)->GetValue();
        if (IsFace(manifold)) return false;
        rolls |= ball_on_track || JPH::Square(down.Dot(JPH::Vec3(manifold.mContactNormal))) > 0.997f * down.LengthSq();
        handle = manifold.mNextWithSameBodyPair;
    }
    return rolls;
}

} // namespace ferrojolt

// How far the position solver pushes a contact apart.
#pragma once

#include "thickness.h"

#include <Jolt/Physics/PhysicsSettings.h>

namespace ferrojolt {

// How deep two bodies may rest in each other.
inline float Slop(const JPH::Body &a, const JPH::Body &b, float most) {
    // With less between them, a heap of limbs would not come to rest.
    const float share = a.IsDynamic() && b.IsDynamic() ? 0.12f : 0.05f;
    for (const JPH::Body *body : {&a, &b})
        if (body->IsDynamic()) most = JPH::min(most, JPH::max(share * Thickness(*body), 1.0e-4f));
    return most;
}

// Marks a body that is deep in the level, for the backstop. The gap says nothing once the point has rolled on.
JPH_INLINE void NotePressed(JPH::Body &own, const JPH::Body &ground, JPH::RVec3Arg on_ground, JPH::Vec3Arg outwards,
                            float gap) {
    const float thickness = Thickness(own), height = JPH::Vec3(own.GetCenterOfMassPosition() - on_ground).Dot(outwards);
    if (JPH::min(gap, height - thickness) < -0.4f * thickness)
        own.GetMotionProperties()->mPressedInto = ground.GetID().GetIndexAndSequenceNumber();
}

// Negative by as much as a contact should be pushed out.
JPH_INLINE float Separation(JPH::Body &a, JPH::Body &b, JPH::RVec3Arg on_a, JPH::RVec3Arg on_b, JPH::Vec3Arg normal,
                            const JPH::PhysicsSettings &settings) {
    const JPH::Vec3 apart(on_b - on_a);
    const float gap = apart.Dot(normal);
    if (!a.IsDynamic()) NotePressed(b, a, on_a, normal, gap);
    if (!b.IsDynamic()) NotePressed(a, b, on_b, -normal, gap);
    if (gap >= 0) return gap;
    const float slop = Slop(a, b, settings.mPenetrationSlop), most = settings.mMaxPenetrationDistance;
    // Once the points have slid past each other the plane is a guess, and could push a plank through the floor.
    const bool is_stale = apart.LengthSq() - gap * gap > JPH::Square(0.05f);
    return JPH::max(gap + slop, is_stale ? -JPH::min(most, JPH::max(1.5f * slop, 1.0e-3f)) : -most);
}

} // namespace ferrojolt

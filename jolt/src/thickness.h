// The lengths that follow the size of a body.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>

namespace ferrojolt {

// The radius of a ball that fits into its thinnest part. A mesh has next to none.
inline float Thickness(const JPH::Body &body) { return JPH::max(body.GetShape()->GetInnerRadius(), 1.0e-4f); }

// How deep two bodies may rest in each other.
inline float Slop(const JPH::Body &a, const JPH::Body &b, float most) {
    for (const JPH::Body *body : {&a, &b})
        if (body->IsDynamic()) most = JPH::min(most, JPH::max(0.05f * Thickness(*body), 1.0e-4f));
    return most;
}

// How deep a contact may be taken to be, with its points so far apart. Once they have slid past each other its
// plane is a guess, and a push by that could take a plank through the floor.
inline float BelievedDepth(JPH::Vec3Arg apart, JPH::Vec3Arg normal, float slop, float most) {
    return apart.Cross(normal).LengthSq() > JPH::Square(0.05f) ? JPH::min(most, JPH::max(4 * slop, 1.0e-3f)) : most;
}

} // namespace ferrojolt

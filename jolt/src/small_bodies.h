// What the solver needs for bodies of a few centimetres.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/MotionProperties.h>
#include <Jolt/Physics/Collision/ContactListener.h>

namespace ferrojolt {

// What is left unsolved is a share of a step's fall. That topples a stack of dice where it would not stir one of
// crates.
inline JPH::uint IterationsFor(const JPH::MotionProperties *motion, float fall, JPH::uint usual) {
    // Three times the fall, over the body's largest radius of gyration.
    const float need_squared = 9 * fall * fall * motion->GetInverseInertiaDiagonal().ReduceMin();
    const float inverse_mass = motion->GetInverseMassUnchecked();
    if (need_squared <= inverse_mass) return 0;
    return JPH::uint(float(usual) * JPH::Sqrt(need_squared < 36 * inverse_mass ? need_squared / inverse_mass : 36));
}

// Joints bring their own.
inline JPH::uint IterationsFor(const void *, float, JPH::uint) { return 0; }

// How near a point of the last step must be to hand on its impulse: nearer than the next point of its patch.
inline float SamePointSq(const JPH::ContactManifold &manifold, float most_sq) {
    const JPH::ContactPoints &points = manifold.mRelativeContactPointsOn1;
    for (JPH::uint i = 1; i < points.size(); ++i)
        most_sq = JPH::min(most_sq, 0.25f * (points[i] - points[i - 1]).LengthSq());
    return most_sq;
}

} // namespace ferrojolt

// Which of a contact's impulses may start the next step's solver.
#pragma once

#include <Jolt/Jolt.h>

namespace ferrojolt {

template <class Body, class Manifold> inline bool StartsCold(const Body &a, const Body &b, const Manifold &cached) {
    return a.IsCollisionCacheInvalid() || b.IsCollisionCacheInvalid() || cached.mNumContactPoints == 0;
}

// A snapshot's reader has the same limit.
template <class Manifold> JPH_INLINE void ForgetDivergedImpulses(Manifold &cached) {
    const auto bound = [](float &impulse) { impulse = std::abs(impulse) <= 1.0e20f ? impulse : 0; };
    for (JPH::uint point = 0; point < cached.mNumContactPoints; ++point)
        bound(cached.mContactPoints[point].mNonPenetrationLambda);
    bound(cached.mFrictionLambda[0]);
    bound(cached.mFrictionLambda[1]);
    bound(cached.mAngularFrictionLambda);
}

} // namespace ferrojolt


// Code that the patches in build/patches.rs call. The build appends it to Jolt.h.
namespace ferrojolt {

// From level 18 on, quarters a range by count. The at most 2^23 items then need 12 more levels, which
// fits the broad phase's 32 and a compound's 42.
inline bool SplitEvenlyWhenDeep(int level, int begin, int end, int *out_splits) {
    if (level < 18) return false;
    for (int i = 0; i <= 4; ++i) out_splits[i] = begin + (end - begin) * i / 4;
    return true;
}

// A stored vertex moves by half a step of its mesh's grid, and by less than one more in float rounding.
JPH_INLINE void WidenByRounding(JPH::Vec4 &min, JPH::Vec4 &max, JPH::Vec4Arg step) {
    const JPH::Vec4 margin = step + step;
    min -= margin;
    max += margin;
}

// The heaviest body has an inverse inertia near 1e-17. Far below that is what a locked axis leaves.
inline bool IsImmovable(float inverse_effective_mass) { return !(inverse_effective_mass > 1.0e-24f); }

// The squared length of a velocity. One too large to square is shortened first, and one that has lost
// its direction is zeroed.
JPH_INLINE float TameAndSquare(JPH::Vec3 &velocity) {
    const float length_squared = velocity.LengthSq();
    if (length_squared <= FLT_MAX) return length_squared;
    const float largest = velocity.Abs().ReduceMax();
    velocity = !velocity.IsNaN() && largest <= FLT_MAX ? velocity / largest * 1.0e9f : JPH::Vec3::sZero();
    return velocity.LengthSq();
}

// For a step of a body's position. The top speed moves it by 500 m.
JPH_INLINE JPH::Vec3 ZeroIfWild(JPH::Vec3Arg step) { return step.LengthSq() < 1.0e12f ? step : JPH::Vec3::sZero(); }

JPH_INLINE void LimitSpeed(JPH::Vec3 &velocity, float limit) {
    const float length_squared = TameAndSquare(velocity);
    if (length_squared > limit * limit) velocity *= limit / std::sqrt(length_squared);
}

// Brings a soft body's vertex back to the body's centre from NaN, or from more than 1,000 km away.
JPH_INLINE void RecallIfLost(JPH::Vec3 &position) {
    if (!(position.LengthSq() <= 1.0e12f)) position = JPH::Vec3::sZero();
}

template <class Body, class Manifold>
inline bool StartsCold(const Body &a, const Body &b, const Manifold &cached) {
    return a.IsCollisionCacheInvalid() || b.IsCollisionCacheInvalid() || cached.mNumContactPoints == 0;
}

// The limit is that of src/desc/contact_cache.rs.
template <class Manifold> JPH_INLINE void ForgetWildImpulses(Manifold &cached) {
    const auto tame = [](float &impulse) { impulse = std::abs(impulse) <= 1.0e20f ? impulse : 0; };
    for (JPH::uint point = 0; point < cached.mNumContactPoints; ++point) tame(cached.mContactPoints[point].mNonPenetrationLambda);
    tame(cached.mFrictionLambda[0]);
    tame(cached.mFrictionLambda[1]);
    tame(cached.mAngularFrictionLambda);
}

// Offers `collector` the bodies whose true bounds a sweep meets, nearest first and then by id. The tree's
// own boxes are wider, by an amount that depends on its history.
template <class Hits, class Collector, class Entry> inline void OfferInOrder(Hits &hits, Collector &collector, Entry entry) {
    for (auto &hit : hits) hit.mFraction = entry(hit.mBodyID);
    std::sort(hits.begin(), hits.end(),
              [](const auto &a, const auto &b) { return a.mFraction != b.mFraction ? a.mFraction < b.mFraction : a.mBodyID < b.mBodyID; });
    for (const auto &hit : hits)
        if (hit.mFraction < collector.GetPositiveEarlyOutFraction()) collector.AddHit({hit.mBodyID, 0});
}

// For each axis of a rotated child, the component of the scale that it lies along.
inline JPH::Vec3 ScaleAlongAxes(JPH::Mat44Arg rotation, JPH::Vec3Arg scale) {
    const auto along = [&](JPH::uint axis) { return scale[rotation.GetColumn3(axis).Abs().GetHighestComponentIndex()]; };
    return JPH::Vec3(along(0), along(1), along(2));
}

} // namespace ferrojolt

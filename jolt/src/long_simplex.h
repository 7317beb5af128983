// Closest points on simplices that reach far from the origin, as those of a long triangle or beam do.
// Floats err there by the square of the length over the distance, so these work in doubles.
#pragma once

#include <Jolt/Jolt.h>

namespace ferrojolt {

// Within 8 m of the origin, floats are good to a fraction of a millimetre.
constexpr float LONG_SIMPLEX_SQ = 64;

JPH_INLINE bool IsLong(JPH::Vec3Arg a, JPH::Vec3Arg b, JPH::Vec3Arg c) {
    return JPH::max(JPH::max(a.LengthSq(), b.LengthSq()), c.LengthSq()) > LONG_SIMPLEX_SQ;
}

// The point nearest to the origin. `out_set` gets a bit for each corner of the feature that it lies on.
JPH::Vec3 NearestOnTriangle(JPH::Vec3Arg a, JPH::Vec3Arg b, JPH::Vec3Arg c, JPH::uint32 &out_set);

// The barycentric coordinates of the origin's projection. For corners on one line it returns false, and
// gives those of the nearest point between them.
bool WeighTriangle(JPH::Vec3Arg a, JPH::Vec3Arg b, JPH::Vec3Arg c, float &out_a, float &out_b, float &out_c);

// Blends four `points` by the barycentric coordinates of the origin in the tetrahedron `corners`.
JPH::Vec3 BlendAtOrigin(const JPH::Vec3 *corners, const JPH::Vec3 *points);

// Returns the signed square of the distance from the origin to a triangle's plane. The normal is as long as
// twice the area.
float MeasurePlane(JPH::Vec3Arg a, JPH::Vec3Arg b, JPH::Vec3Arg c, JPH::Vec3 &out_normal);

// As long as twice the area.
JPH_INLINE JPH::Vec3 TriangleNormal(JPH::Vec3Arg a, JPH::Vec3Arg b, JPH::Vec3Arg c) {
    if (!IsLong(a, b, c)) return (b - a).Cross(c - a);
    JPH::Vec3 normal;
    MeasurePlane(a, b, c, normal);
    return normal;
}

// Takes over a GJK search from its first long simplex on. A far corner brings the search closer by less than a
// float can show, so this also judges the progress.
class LongSearch {
public:
    void Restart() { distance_sq = NOT_STARTED; }
    bool HasStarted() const { return distance_sq != NOT_STARTED; }

    // Returns false, and changes nothing, if the last corner brings the simplex no closer to the origin.
    bool Approach(const JPH::Vec3 *corners, int count, JPH::Vec3 &out_nearest, JPH::uint32 &out_set);

private:
    static constexpr double NOT_STARTED = DBL_MAX;

    JPH::Double3 nearest;
    double distance_sq = NOT_STARTED;
};

} // namespace ferrojolt

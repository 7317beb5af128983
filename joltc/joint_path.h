// The curve of a path joint.
#pragma once

#include "convert.h"

#include <Jolt/Physics/Constraints/PathConstraintPathHermite.h>

// Jolt's spline, with a frame that stays defined at a cusp or where a normal lies along the path.
class JointPath {
public:
    JPH_OVERRIDE_NEW_DELETE

    struct Place {
        Vec3 position, tangent, normal;
        // No more than the way to the start and to the end, and exact close to them.
        float behind, ahead;
    };

    explicit JointPath(const FjJointDesc &desc) : points(desc.path, desc.path + desc.path_count) {
        spline.SetIsLooping(desc.looping);
        chords.reserve(points.size());
        Vec3 last = to_vec3(points[0].position);
        for (const FjPathPoint &point : points) {
            const Vec3 position = to_vec3(point.position);
            spline.AddPoint(position, to_vec3(point.tangent), to_vec3(point.normal));
            chords.push_back((chords.empty() ? 0 : chords.back()) + (position - last).Length());
            last = position;
        }
    }

    bool loops() const { return spline.IsLooping(); }
    float end() const { return spline.GetPathMaxFraction(); }
    float nearest_to(Vec3Arg position) const { return spline.GetClosestPoint(position, 0); }

    Place at(float fraction) const {
        const size_t first = size_t(fraction > 0 ? min(fraction, end() - 1) : 0), next = (first + 1) % points.size();
        const float t = Clamp(fraction - float(first), 0.0f, 1.0f);
        const FjPathPoint &from = points[first], &to = points[next];
        const Vec3 chord = to_vec3(to.position) - to_vec3(from.position);
        const Vec3 start = to_vec3(from.tangent), finish = to_vec3(to.tangent);
        const Vec3 square = 3 * chord - 2 * start - finish, cube = start + finish - 2 * chord;
        const Vec3 gone = t * (start + t * (square + t * cube));
        const Vec3 tangent = unit_or(start + t * (2 * square + 3 * t * cube), unit_or(chord, Vec3::sAxisX()));
        const Vec3 side = ((1 - t) * to_vec3(from.normal) + t * to_vec3(to.normal)).Cross(tangent);
        const Vec3 binormal = side.IsNearZero(1.0e-6f) ? tangent.GetNormalizedPerpendicular() : side.Normalized();
        return {to_vec3(from.position) + gone, tangent, tangent.Cross(binormal).Normalized(),
                chords[first] + gone.Length(), chords.back() - chords[next] + (chord - gone).Length()};
    }

private:
    Array<FjPathPoint> points;
    // The length of the straight lines up to each point.
    Array<float> chords;
    PathConstraintPathHermite spline;
};

// Cuts a shape into discs along its axis. The wet part of each has a closed form, and quadrature adds them up.
#include "submerged.h"

#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCylinderShape.h>

#include <algorithm>

using namespace JPH;

namespace {

constexpr double PI = 3.141592653589793;
// Gauss-Legendre nodes and weights on [-1, 1]; each node also counts with its sign turned.
constexpr double NODES[3] = {0.2386191860831969, 0.6612093864662645, 0.9324695142031521};
constexpr double WEIGHTS[3] = {0.4679139345726910, 0.3607615730481386, 0.1713244923791704};

// A slice of a sphere or a cone. At `origin + t` along the axis, for t from `low` to `high`, its squared
// radius is `a·t² + b·t + c`.
struct Band {
    double origin, low, high, a, b, c;
};

using Profile = StaticArray<Band, 3>;

Band cone(double bottom, double top, double bottom_radius, double top_radius) {
    const double slope = top > bottom ? (top_radius - bottom_radius) / (top - bottom) : 0;
    return {bottom, 0, top - bottom, slope * slope, 2 * slope * bottom_radius, bottom_radius * bottom_radius};
}

// Two spheres and the cone that touches both, from `bottom` up.
Profile rounded_cone(double bottom, double half_height, double bottom_radius, double top_radius) {
    const double sine = half_height > 0 ? Clamp((bottom_radius - top_radius) / (2 * half_height), -1.0, 1.0) : 0;
    const double cosine = std::sqrt(max(0.0, 1 - sine * sine));
    const double low = bottom + bottom_radius, high = low + 2 * half_height;
    return Profile{
        {low, -bottom_radius, bottom_radius * sine, -1, 0, bottom_radius * bottom_radius},
        cone(low + bottom_radius * sine, high + top_radius * sine, bottom_radius * cosine, top_radius * cosine),
        {high, top_radius * sine, top_radius, -1, 0, top_radius * top_radius}};
}

// Empty for a shape that is not round.
Profile profile_of(const Shape &shape) {
    const AABox bounds = shape.GetLocalBounds();
    const double bottom = bounds.mMin.GetY(), top = bounds.mMax.GetY();
    switch (shape.GetSubType()) {
    case EShapeSubType::Capsule: {
        const auto &capsule = static_cast<const CapsuleShape &>(shape);
        return rounded_cone(bottom, capsule.GetHalfHeightOfCylinder(), capsule.GetRadius(), capsule.GetRadius());
    }
    case EShapeSubType::TaperedCapsule: {
        const auto &capsule = static_cast<const TaperedCapsuleShape &>(shape);
        return rounded_cone(bottom, capsule.GetHalfHeight(), capsule.GetBottomRadius(), capsule.GetTopRadius());
    }
    case EShapeSubType::Cylinder: {
        const auto &cylinder = static_cast<const CylinderShape &>(shape);
        return Profile{cone(bottom, top, cylinder.GetRadius(), cylinder.GetRadius())};
    }
    case EShapeSubType::TaperedCylinder: {
        const auto &cylinder = static_cast<const TaperedCylinderShape &>(shape);
        return Profile{cone(bottom, top, cylinder.GetBottomRadius(), cylinder.GetTopRadius())};
    }
    default: return Profile();
    }
}

// A point is wet if `along·y + across·u < depth`, where y runs along the axis, and u across it towards the air.
struct Surface {
    double along, across, depth;
};

// The integrals of 1, y and u over a volume.
struct Moments {
    double volume = 0, y = 0, u = 0;
};

// Adds the discs between two values of t, of which the surface cuts either all or none.
void add_discs(const Band &band, const Surface &surface, double from, double to, Moments &whole, Moments &wet) {
    const double middle = (from + to) / 2, half = (to - from) / 2;
    for (int node = 0; node < 6; ++node) {
        const double t = middle + (node < 3 ? -half : half) * NODES[node % 3], y = band.origin + t;
        const double radius_sq = max(0.0, (band.a * t + band.b) * t + band.c), radius = std::sqrt(radius_sq);
        const double weight = half * WEIGHTS[node % 3] * radius_sq;
        whole.volume += weight * PI;
        whole.y += weight * PI * y;

        const double depth = surface.depth - surface.along * y, rim = surface.across * radius;
        if (depth <= -rim) continue;
        double area = PI;
        if (depth < rim) {
            const double level = depth / rim, chord = std::sqrt(1 - level * level);
            area = max(0.0, ACos(float(-level)) + level * chord);
            // The bound keeps the centre of a thin sliver inside the disc, despite rounding.
            wet.u -= weight * radius * min(area, 2.0 / 3.0 * chord * chord * chord);
        }
        wet.volume += weight * area;
        wet.y += weight * area * y;
    }
}

void add_band(const Band &band, const Surface &surface, Moments &whole, Moments &wet) {
    // The surface grazes a disc where depth² = (across·radius)², a quadratic in t.
    const double depth = surface.depth - surface.along * band.origin, across_sq = Square(surface.across);
    const double a = Square(surface.along) - across_sq * band.a;
    const double half_b = -depth * surface.along - across_sq * band.b / 2;
    const double c = Square(depth) - across_sq * band.c;
    // A level surface gives a double root, which rounding must not lose.
    const double q = -half_b - std::copysign(std::sqrt(max(0.0, half_b * half_b - a * c)), half_b);
    const auto root = [&](double above, double below) {
        return below != 0 ? Clamp(above / below, band.low, band.high) : band.low;
    };
    const double first = root(q, a), second = root(c, q);
    const double cuts[] = {band.low, min(first, second), max(first, second), band.high};
    for (int i = 0; i < 3; ++i)
        if (cuts[i] < cuts[i + 1]) add_discs(band, surface, cuts[i], cuts[i + 1], whole, wet);
}

} // namespace

bool ferrojolt::SubmergeRoundShape(const Shape &shape, Mat44Arg transform, Vec3Arg scale, const Plane &surface,
                                   float &out_total, float &out_submerged, Vec3 &out_center) {
    const Profile profile = profile_of(shape);
    if (profile.empty()) return false;

    // In the frame of the unscaled shape.
    const Vec3 normal = scale * transform.Multiply3x3Transposed(surface.GetNormal());
    const Vec3 across = normal * Vec3(1, 0, 1);
    const Surface local{normal.GetY(), across.Length(), -surface.SignedDistance(transform.GetTranslation())};
    Moments whole, wet;
    for (const Band &band : profile) add_band(band, local, whole, wet);

    const double growth = std::abs(double(scale.GetX()) * scale.GetY() * scale.GetZ());
    out_total = float(growth * whole.volume);
    out_submerged = float(growth * wet.volume);
    out_center = Vec3::sZero();
    if (out_submerged > 0) {
        // From the true centroid, which a tapered capsule's centre of mass only stands for.
        const double y = wet.y / wet.volume - whole.y / whole.volume;
        const Vec3 center = across.NormalizedOr(Vec3::sZero()) * float(wet.u / wet.volume) + Vec3(0, float(y), 0);
        out_center = transform * (scale * center);
    }
    return true;
}

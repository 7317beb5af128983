#include "convex_pair.h"

#include "jolt/src/closest_points.h"
#include "jolt/src/manifold_points.h"
#include "wide.h"

#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>

using namespace JPH;

namespace ferrojolt {

namespace {

// In metres. A shape that is rounded by more is meant to be, and is left to Jolt.
constexpr float USUAL_ROUNDING = 0.05f;
// As shares of the thinner shape's thickness: how far apart they are drawn, and the most that they are drawn by.
constexpr float APART_SHARE = 0.04f, MOST_SHIFT = 0.5f;
// A shorter distance has no good direction, as a share of the shapes' size.
constexpr float LEAST_DISTANCE = 5.0e-4f;
// A normal that has turned further from the last is sought again.
constexpr float SETTLED = 0.995f;

// A point, a line, a box or a hull, and a radius around it.
class Core {
public:
    // Returns false for any other shape.
    JPH_INLINE bool Take(const Shape &shape) {
        switch (shape.GetSubType()) {
        case EShapeSubType::Sphere:
            thickness = radius = static_cast<const SphereShape &>(shape).GetRadius();
            return true;
        case EShapeSubType::Capsule: {
            const auto &capsule = static_cast<const CapsuleShape &>(shape);
            thickness = radius = capsule.GetRadius();
            half = Vec3(0, capsule.GetHalfHeightOfCylinder(), 0);
            return true;
        }
        case EShapeSubType::Box: {
            const auto &box = static_cast<const BoxShape &>(shape);
            half = box.GetHalfExtent(), thickness = half.ReduceMin();
            return box.GetConvexRadius() <= USUAL_ROUNDING;
        }
        case EShapeSubType::ConvexHull: return TakeHull(static_cast<const ConvexHullShape &>(shape));
        default: return false;
        }
    }

    JPH_INLINE Vec3 Farthest(Vec3Arg axis) const {
        if (hull == nullptr) return Vec3::sXor(half, Vec3::sAnd(axis, Vec3::sReplicate(-0.0f)));
        const Wide3 along{axis.GetX(), axis.GetY(), axis.GetZ()};
        Wide best = Dot(corners[0], along), first_of_block = 0.0f;
        for (uint block = 1; block < blocks; ++block) {
            const Wide height = Dot(corners[block], along);
            first_of_block = Select(best > height, first_of_block, float(block * LANES));
            best = Max(height, best);
        }
        // Of equal ones the last, whatever the number of lanes.
        const Wide number = Highest(Select(best < Highest(best), 0.0f, first_of_block + LaneNumbers()));
        return hull->GetPoint(min(uint(Lane(number, 0)), hull->GetNumPoints() - 1));
    }

    bool IsPoint() const { return half == Vec3::sZero(); }

    Vec3 half = Vec3::sZero();
    float radius = 0, thickness = 0;

private:
    JPH_INLINE bool TakeHull(const ConvexHullShape &shape) {
        hull = &shape, thickness = shape.GetInnerRadius(), half = shape.GetLocalBounds().GetExtent();
        const uint count = shape.GetNumPoints();
        for (; blocks * LANES < count; ++blocks) {
            Vec3 points[LANES];
            for (uint lane = 0; lane < LANES; ++lane)
                points[lane] = shape.GetPoint(min(blocks * LANES + lane, count - 1));
            corners[blocks] = Gather([&](uint lane) { return points + lane; }).xyz;
        }
        return shape.GetConvexRadius() <= USUAL_ROUNDING;
    }

    const ConvexHullShape *hull = nullptr;
    uint blocks = 0;
    Wide3 corners[ConvexHullShape::cMaxPointsInHull / LANES];
};

} // namespace

ConvexPair::Outcome ConvexPair::Collide(ContactManifold &manifold, float &clearance) const {
    Core a, b;
    if (!a.Take(first) || !b.Take(second)) return Outcome::Unfit;
    const float radii = a.radius + b.radius, thickness = min(a.thickness, b.thickness);
    const float least = LEAST_DISTANCE * (a.half + b.half).ReduceMax() + FLT_MIN,
                margin = max(APART_SHARE * thickness, 4 * least);
    const Mat44 back = placing.Transposed3x3();
    Vec3 shift = Vec3::sZero();
    const auto support = [&](Vec3Arg axis) -> ClosestPoints::Corner {
        return {a.Farthest(axis), placing * b.Farthest(back.Multiply3x3(-axis)) + shift};
    };

    Vec3 normal = last_normal ? *last_normal : placing.GetTranslation().NormalizedOr(Vec3::sAxisY());
    ClosestPoints closest;
    float gap = 0;
    for (int attempt = 0;; ++attempt) {
        shift = Vec3::sZero();
        ClosestPoints::Corner start = support(normal);
        const float apart = (start.on_second - start.on_first).Dot(normal);
        if (apart - radii > reach) return clearance = apart - radii, Outcome::Apart;
        const float drawn = last_normal ? max(margin - apart, 0.0f) : 0;
        if (drawn > MOST_SHIFT * thickness || attempt == 3) return Outcome::Unknown;
        start.on_second += shift = drawn * normal;
        const ClosestPoints::Outcome outcome = closest.Find(support, start, least, radii + reach + drawn);
        if (outcome == ClosestPoints::Outcome::Unknown) return Outcome::Unknown;
        if (outcome == ClosestPoints::Outcome::Far) return clearance = closest.distance - drawn - radii, Outcome::Apart;
        const Vec3 found = closest.axis / closest.distance;
        const float agreement = found.Dot(std::exchange(normal, found));
        gap = closest.distance - drawn * agreement - radii;
        if (drawn == 0 || agreement > SETTLED) break;
    }
    if (gap > reach) return clearance = gap, Outcome::Apart;

    manifold.mWorldSpaceNormal = normal;
    const Vec3 on_first = closest.OnFirst() + a.radius * normal, on_second = on_first + gap * normal;
    ContactPoints &on_firsts = manifold.mRelativeContactPointsOn1, &on_seconds = manifold.mRelativeContactPointsOn2;
    if (!a.IsPoint() && !b.IsPoint() && min(a.radius, b.radius) == 0) {
        Shape::SupportingFace faces[2];
        first.GetSupportingFace({}, -normal, Vec3::sOne(), Mat44::sIdentity(), faces[0]);
        if (!faces[0].empty()) second.GetSupportingFace({}, back.Multiply3x3(normal), Vec3::sOne(), placing, faces[1]);
        ManifoldBetweenTwoFaces(on_first, on_second, normal, reach + 1.0e-3f, faces[0], faces[1], on_firsts,
                                on_seconds);
    }
    // The faces can miss each other just where they touch.
    float least_gap = FLT_MAX;
    for (uint at = 0; at < on_firsts.size(); ++at)
        least_gap = min(least_gap, (on_seconds[at] - on_firsts[at]).Dot(normal));
    if (least_gap > gap + 0.1f * margin && on_firsts.size() < on_firsts.capacity())
        on_firsts.push_back(on_first), on_seconds.push_back(on_second);
    KeepFour(manifold);
    return Outcome::Touches;
}

} // namespace ferrojolt

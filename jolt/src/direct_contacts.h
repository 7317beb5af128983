// Closest points that need less than Jolt's GJK. Each takes the arguments of Jolt's first step, and returns false to
// leave it to that.
#pragma once

#include "closest_points.h"

#include <Jolt/Geometry/EPAPenetrationDepth.h>
#include <Jolt/Physics/Collision/Shape/ConvexShape.h>

namespace ferrojolt {

struct FirstStep {
    JPH::EPAPenetrationDepth::EStatus &status;
    // From the first shape to the second.
    JPH::Vec3 &axis;
    JPH::Vec3 &on_first, &on_second;

    // From the closest points of the shapes' cores. Nearer than a millimetre, those give no good normal.
    bool Finish(JPH::Vec3Arg first, float first_radius, JPH::Vec3Arg second, float second_radius) const {
        using Status = JPH::EPAPenetrationDepth::EStatus;
        const float distance = (second - first).Length();
        if (!(distance > 1.0e-3f)) return false;
        status = distance > first_radius + second_radius ? Status::NotColliding : Status::Colliding;
        axis = second - first;
        on_first = first + first_radius / distance * axis;
        on_second = second - second_radius / distance * axis;
        return true;
    }
};

// For a polytope or a line whose lowest point lies beside a triangle that is not long.
inline bool MeetsRim(const JPH::Shape &shape, const JPH::ConvexShape::Support &core, float radius, JPH::Vec3Arg lowest,
                     JPH::Vec3Arg a, JPH::Vec3Arg b, JPH::Vec3Arg c, const FirstStep &step) {
    using JPH::EShapeSubType, JPH::Vec3;
    const EShapeSubType kind = shape.GetSubType();
    const float size = Vec3::sMax(Vec3::sMax(a.Abs(), b.Abs()), Vec3::sMax(c.Abs(), lowest.Abs())).ReduceMax();
    if ((kind != EShapeSubType::Box && kind != EShapeSubType::ConvexHull && kind != EShapeSubType::Capsule) ||
        size > 20)
        return false;
    const auto against = [&](JPH::Vec3Arg axis) {
        const float heights[] = {a.Dot(axis), b.Dot(axis), c.Dot(axis)};
        return heights[0] <= JPH::min(heights[1], heights[2]) ? a : heights[1] <= heights[2] ? b : c;
    };
    const auto support = [&](JPH::Vec3Arg axis) -> ClosestPoints::Corner {
        return {core.GetSupport(axis), against(axis)};
    };
    ClosestPoints closest;
    const ClosestPoints::Outcome outcome =
        closest.Find(support, {lowest, (a + b + c) / 3}, 1.0e-3f * (1 + size), radius);
    if (outcome == ClosestPoints::Outcome::Far) step.status = JPH::EPAPenetrationDepth::EStatus::NotColliding;
    if (outcome != ClosestPoints::Outcome::Near) return outcome == ClosestPoints::Outcome::Far;
    const Vec3 on_core = closest.OnFirst();
    if (!step.Finish(on_core, radius, on_core + closest.axis, 0)) return false;
    step.axis = closest.axis;
    return true;
}

// Mostly, a convex shape's lowest point lies over the triangle or far above its plane.
inline bool MeetsTriangle(const JPH::Shape &shape, const JPH::ConvexShape::Support &core, float radius, JPH::Vec3Arg a,
                          JPH::Vec3Arg b, JPH::Vec3Arg c, JPH::Vec3Arg normal, const FirstStep &step) {
    const JPH::Vec3 lowest = core.GetSupport(-normal);
    const float height = (lowest - a).Dot(normal), area_sq = normal.LengthSq();
    if (!(height > 0)) return MeetsRim(shape, core, radius, lowest, a, b, c, step);
    if (JPH::Square(height) <= JPH::Square(radius) * area_sq) {
        const JPH::Vec3 sides((b - a).Cross(lowest - a).Dot(normal), (c - b).Cross(lowest - b).Dot(normal),
                              (a - c).Cross(lowest - c).Dot(normal));
        if (!(sides.ReduceMin() > 0 || sides.ReduceMax() < 0))
            return MeetsRim(shape, core, radius, lowest, a, b, c, step);
    }
    if (!step.Finish(lowest, radius, lowest - height / area_sq * normal, 0)) return false;
    step.axis = -normal;
    return true;
}

inline bool HasLineForCore(const JPH::Shape &shape) {
    return shape.GetSubType() == JPH::EShapeSubType::Capsule || shape.GetSubType() == JPH::EShapeSubType::Sphere;
}

// For balls and capsules, whose cores lie along Y. `placing` takes the second into the frame of the first.
inline bool LinesMeet(const JPH::ConvexShape::Support &first, float margin, const JPH::ConvexShape::Support &second,
                      JPH::Mat44Arg placing, const FirstStep &step) {
    const JPH::Vec3 up = JPH::Vec3::sAxisY(), along = placing.GetAxisY(), middle = placing.GetTranslation();
    const float first_half = std::abs(first.GetSupport(up).GetY()),
                second_half = std::abs(second.GetSupport(up).GetY());
    const float cosine = along.GetY(), sine_sq = JPH::Square(along.GetX()) + JPH::Square(along.GetZ());
    if (!(sine_sq > 1.0e-4f) && first_half > 0 && second_half > 0) return false;
    const float ahead = middle.Dot(along);
    const auto on_first = [&](float y) { return JPH::Clamp(y, -first_half, first_half); };
    const float crossing = on_first((middle.GetY() - cosine * ahead) / JPH::max(sine_sq, 1.0e-4f));
    const JPH::Vec3 on_second = middle + JPH::Clamp(crossing * cosine - ahead, -second_half, second_half) * along;
    return step.Finish(on_first(on_second.GetY()) * up, first.GetConvexRadius() + margin, on_second,
                       second.GetConvexRadius());
}

} // namespace ferrojolt

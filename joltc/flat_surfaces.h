// Gives the hits of queries on a flat stretch of triangles its normal. Jolt tests each triangle alone, and to a
// tolerance, so near an inner edge it finds normals that belong to no surface.
#pragma once

#include "convert.h"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/ConvexShape.h>
#include <Jolt/Physics/Collision/TransformedShape.h>

// Points are relative to `origin`, where `probe` starts with its centre of mass.
class FlatSurfaces {
public:
    FlatSurfaces(const TransformedShape &target, const Shape &probe, QuatArg rotation, RVec3Arg origin)
        : origin(origin), rotation(rotation), target(target), probe(probe) {}

    // The probe has moved by `travel` when it makes the result.
    void mend(CollideShapeResult &result, Vec3Arg travel, bool overlaps) const {
        SubShapeID rest;
        const EShapeSubType kind = target.mShape->GetLeafShape(result.mSubShapeID2, rest)->GetSubType();
        if (kind != EShapeSubType::Mesh && kind != EShapeSubType::HeightField) return;
        const Vec3 point = result.mContactPointOn2, found = unit_or(-result.mPenetrationAxis, Vec3::sAxisY());
        Vec3 normal = unit_or(target.GetWorldSpaceSurfaceNormal(result.mSubShapeID2, origin + point), found);
        if (std::abs(normal.Dot(found)) > SAME_NORMAL) return;

        const TransformedShape part =
            probe.GetSubShapeTransformedShape(result.mSubShapeID1, travel, rotation, Vec3::sOne(), rest);
        if (part.mShape->GetType() != EShapeType::Convex) return;
        if (normal.Dot(Vec3(part.mShapePositionCOM) - point) < 0) normal = -normal;
        const Vec3 lowest = farthest_point(part, -normal);
        const float depth = (point - lowest).Dot(normal);
        const float flush =
            FLUSH + 4 * FLT_EPSILON * (target.mShape->GetLocalBounds().GetExtent().Length() + point.Length());
        const bool plane_holds_it =
            overlaps ? is_on_surface(lowest + depth * normal, normal, flush) : depth <= flush && normal.Dot(travel) < 0;
        const Vec3 beyond_edge = point + flush * unit_or(found - found.Dot(normal) * normal, Vec3::sZero());
        if (!plane_holds_it || !is_on_surface(beyond_edge, normal, flush)) return;

        result.mPenetrationAxis = -normal;
        if (!overlaps) return;
        // The point stays, as the hit names its triangle.
        result.mPenetrationDepth = max(depth, result.mPenetrationDepth);
        result.mContactPointOn1 = point - result.mPenetrationDepth * normal;
    }

private:
    // The cosine of a quarter of a degree, and the metres by which flush triangles may differ.
    static constexpr float SAME_NORMAL = 0.99999f, FLUSH = 5.0e-4f;

    static Vec3 farthest_point(const TransformedShape &convex, Vec3Arg direction) {
        ConvexShape::SupportBuffer buffer;
        const ConvexShape::Support &core =
            *static_cast<const ConvexShape &>(*convex.mShape)
                 .GetSupportFunction(ConvexShape::ESupportMode::ExcludeConvexRadius, buffer, convex.GetShapeScale());
        return Vec3(convex.mShapePositionCOM) +
               convex.mShapeRotation * core.GetSupport(convex.mShapeRotation.InverseRotate(direction)) +
               core.GetConvexRadius() * direction;
    }

    bool is_on_surface(Vec3Arg point, Vec3Arg normal, float flush) const {
        RayCastResult hit;
        const RRayCast ray(origin + (point + flush * normal), -2 * flush * normal);
        return target.CastRay(ray, hit) &&
               std::abs(
                   target.GetWorldSpaceSurfaceNormal(hit.mSubShapeID2, ray.GetPointOnRay(hit.mFraction)).Dot(normal)) >
                   SAME_NORMAL;
    }

    const RVec3 origin;
    const Quat rotation;
    const TransformedShape &target;
    const Shape &probe;
};

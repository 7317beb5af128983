// A cast that lands on the middle of a face needs no search. These stand in for Jolt's, and leave the rest to it.
#pragma once

#include "work.h"

#include <Jolt/Geometry/EPAPenetrationDepth.h>
#include <Jolt/Physics/Collision/Shape/ConvexShape.h>

namespace ferrojolt {

// `Face` has the target's plane that faces a point, and tells whether a point of that plane is on the target.
template <class Face> struct DirectCast {
    template <class Cast, class Target>
    bool CastShape(JPH::Mat44Arg start, JPH::Vec3Arg way, float collision_tolerance, float penetration_tolerance,
                   const Cast &cast, const Target &target, float cast_radius, float target_radius, bool finds_deepest,
                   float &fraction, JPH::Vec3 &on_cast, JPH::Vec3 &on_target, JPH::Vec3 &axis) {
        if (JPH::Vec3 normal, corner; face.Facing(start.GetTranslation(), normal, corner)) {
            const JPH::Vec3 lowest =
                start * cast.GetSupport(start.Multiply3x3Transposed(-normal)) - cast_radius * normal;
            const float height = (lowest - corner).Dot(normal) - target_radius, approach = -way.Dot(normal);
            // Nearer, or at a glancing angle, rounding would decide.
            if (height > 1.0e-3f && height > 1.0e-5f * (lowest - corner).Length() && approach > 0.01f * way.Length()) {
                const float time = height / approach;
                const JPH::Vec3 point = lowest + time * way;
                if (time >= fraction) return Spend(cost::GJK_CAST), false;
                if (face.Holds(point, normal)) {
                    fraction = time, on_cast = on_target = point, axis = -normal;
                    return Spend(cost::GJK_CAST), true;
                }
            }
        }
        JPH::EPAPenetrationDepth search;
        return search.CastShape(start, way, collision_tolerance, penetration_tolerance, cast, target, cast_radius,
                                target_radius, finds_deepest, fraction, on_cast, on_target, axis);
    }

    Face face;
};

struct TriangleFace {
    bool Facing(JPH::Vec3Arg point, JPH::Vec3 &normal, JPH::Vec3 &corner) const {
        const JPH::Vec3 area = (b - a).Cross(c - a);
        // A sliver has no plane to rely on.
        if (!(area.LengthSq() > 1.0e-4f * (b - a).LengthSq() * (c - a).LengthSq())) return false;
        normal = (area.Dot(point - a) < 0 ? -area : area).Normalized(), corner = a;
        return true;
    }
    bool Holds(JPH::Vec3Arg point, JPH::Vec3Arg normal) const {
        const JPH::Vec3 sides((b - a).Cross(point - a).Dot(normal), (c - b).Cross(point - b).Dot(normal),
                              (a - c).Cross(point - c).Dot(normal));
        return sides.ReduceMin() > 0 || sides.ReduceMax() < 0;
    }

    JPH::Vec3 a, b, c;
};

// For any convex shape, of which only a box has faces here.
struct BoxFace {
    BoxFace(const JPH::Shape &shape, const JPH::ConvexShape::Support &core)
        : is_box(shape.GetSubType() == JPH::EShapeSubType::Box),
          half(is_box ? core.GetSupport(JPH::Vec3::sOne()).Abs() : JPH::Vec3::sZero()) {}

    bool Facing(JPH::Vec3Arg point, JPH::Vec3 &normal, JPH::Vec3 &corner) const {
        const int axis = (point.Abs() - half).GetHighestComponentIndex();
        normal = JPH::Vec3::sZero();
        normal.SetComponent(axis, point[axis] < 0 ? -1.0f : 1.0f);
        corner = normal * half;
        return is_box;
    }
    bool Holds(JPH::Vec3Arg point, JPH::Vec3Arg normal) const {
        return JPH::Vec3::sLessOrEqual((point - point * normal.Abs()).Abs(), half).TestAllXYZTrue();
    }

    bool is_box;
    JPH::Vec3 half;
};

} // namespace ferrojolt

// Two-sided meshes. Each triangle is turned to face what meets it, with the active edges of that side, and is
// then tested like any other. So the face in a result is wound counter-clockwise from the side that was hit.
#pragma once

#include "shape_marks.h"

#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

namespace ferrojolt {

inline bool IsBehind(JPH::Vec3Arg point, JPH::Vec3Arg a, JPH::Vec3Arg b, JPH::Vec3Arg c) {
    return (b - a).Cross(c - a).Dot(point - a) < 0;
}

class Sides {
public:
    // Returns whether the triangle is to be tested.
    bool Turn(JPH::Vec3Arg a, JPH::Vec3 &b, JPH::Vec3 &c, JPH::uint8 &active_edges, JPH::SubShapeID id) const {
        return mesh == nullptr || TurnTwoSided(a, b, c, active_edges, id);
    }

protected:
    bool TurnTwoSided(JPH::Vec3Arg a, JPH::Vec3 &b, JPH::Vec3 &c, JPH::uint8 &active_edges, JPH::SubShapeID id) const;

    // Null for a mesh with one side.
    const JPH::MeshShape *mesh = nullptr;
    JPH::uint bits_above = 0;
    // In the mesh's frame, before its scale. The path is zero unless it is to skip the triangles that it leaves.
    JPH::Vec3 center = JPH::Vec3::sZero(), path = JPH::Vec3::sZero();
};

class OverlapSides : public Sides {
public:
    OverlapSides(const JPH::MeshShape &shape, const JPH::SubShapeIDCreator &above, JPH::Vec3Arg scale,
                 JPH::Mat44Arg pose, JPH::Mat44Arg pose_of_other, const JPH::CollideShapeSettings &asked)
        : settings(asked) {
        if (!IsTwoSided(shape)) return;
        mesh = &shape;
        bits_above = above.GetNumBitsWritten();
        center = pose.Multiply3x3Transposed(pose_of_other.GetTranslation() - pose.GetTranslation()) / scale;
        settings.mBackFaceMode = JPH::EBackFaceMode::CollideWithBackFaces;
    }

    JPH::CollideShapeSettings settings;
};

class CastSides : public Sides {
public:
    CastSides(const JPH::MeshShape &shape, const JPH::SubShapeIDCreator &above, JPH::Vec3Arg scale,
              const JPH::ShapeCast &cast, const JPH::ShapeCastSettings &asked)
        : settings(asked) {
        if (!IsTwoSided(shape)) return;
        mesh = &shape;
        bits_above = above.GetNumBitsWritten();
        center = cast.mCenterOfMassStart.GetTranslation() / scale;
        if (asked.mBackFaceModeTriangles == JPH::EBackFaceMode::IgnoreBackFaces) path = cast.mDirection / scale;
        settings.mBackFaceModeTriangles = JPH::EBackFaceMode::CollideWithBackFaces;
    }

    JPH::ShapeCastSettings settings;
};

} // namespace ferrojolt

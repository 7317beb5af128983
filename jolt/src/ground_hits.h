// Where a body touches the pieces of the ground, which are triangles and convex shapes, and the manifolds
// that come of it. The ground has sharp edges, whatever its convex radius, so that flush pieces leave no groove.
#pragma once

#include "local_array.h"

#include <Jolt/Physics/Body/Body.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/ContactListener.h>

namespace ferrojolt {

// Whether `other` is the ground of the two. It is unless it moves freely and is convex, or smaller.
bool IsGroundFor(const JPH::Body &own, const JPH::Body &other);

// How far ahead a body looks for the ground. A marble that looked as far as a crate would be deflected by
// things that it passes.
float ReachOf(const JPH::Body &body, float most);

class GroundHits {
public:
    // Between one convex part of the body and one piece. Points are relative to the body's centre of mass.
    struct Hit {
        // Their normal differs from that of the piece's face by a few degrees at most.
        bool IsOnFace() const { return normal.Dot(face_normal) > 0.9994f; }
        // By a tenth of a degree at most.
        bool IsSquare() const { return IsOnFace() && normal.Cross(face_normal).LengthSq() < 3.0e-6f; }

        JPH::Vec3 on_body, on_piece;
        // Out of the ground. That of the face is zero where the piece is round.
        JPH::Vec3 normal, face_normal;
        float depth;
        JPH::SubShapeID part, piece;
        JPH::uint32 ground;
        // In `points`: the body's face, and then the piece's.
        JPH::uint32 first_corner;
        JPH::uint8 corner_counts[2];
        // Whether a mesh says that the piece's edges there lie in a smooth surface.
        bool is_inner;
        // In `points`: pairs, on the body and on the piece. There are none before Resolve, or if it drops the hit.
        JPH::uint8 pair_count;
        JPH::uint32 first_pair;
        // Hits share a manifold only within a group. See parts.h.
        JPH::uint64 group;
    };
    using Face = JPH::CollideShapeResult::Face;

    // Finds what is no further from the body than `reach`.
    GroundHits(const JPH::Body &body, JPH::RVec3Arg center, JPH::QuatArg rotation, float reach);

    // Returns the number of this ground, which counts from 0.
    JPH::uint32 Collide(const JPH::Body &ground, JPH::RVec3Arg center, JPH::QuatArg rotation);
    // Gives the hits on the first `count` grounds their normals and points. The others only show where
    // the surface goes on. Returns whether it dropped any.
    bool Resolve(JPH::uint32 count);
    // Merges resolved hits on one ground that face the same way, with the body first. Returns false once
    // there are no more.
    bool NextManifold(JPH::uint32 &ground, JPH::ContactManifold &manifold);
    // The same for where sensors overlap the first ground, with one point for each two parts. Those are no hits.
    bool NextOverlap(JPH::ContactManifold &manifold);

    const auto &Hits() const { return hits; }
    const JPH::Vec3 *Pairs(const Hit &hit) const { return points.data() + hit.first_pair; }
    const float reach;
    // Pieces whose heights differ by less are flush.
    const float tolerance;

private:
    friend class Seams;
    struct Ground {
        const JPH::Body *body;
        JPH::Mat44 transform;
    };
    struct Overlap {
        JPH::Vec3 on_body, on_piece, axis;
        JPH::uint64 group;
        JPH::SubShapeID part, piece;
        float depth;
    };
    static constexpr size_t FEW = 64;

    void Add(const JPH::CollideShapeResult &result);
    void AddOverlap(const JPH::CollideShapeResult &result, JPH::uint64 group);
    const JPH::Vec3 *Corners(const Hit &hit, int side) const {
        return points.data() + hit.first_corner + side * hit.corner_counts[0];
    }
    Face FaceOf(const Hit &hit, int side) const;
    // Adds the points at which the faces overlap, seen along the normal, unless one lies deeper than `limit`.
    void Clip(Hit &hit, const Face &own, const Face &piece, JPH::Vec3Arg normal, float limit);
    bool IsOutdone(const Hit &hit, JPH::Vec3Arg normal) const;

    const JPH::Body &body;
    const JPH::RVec3 center;
    const JPH::Mat44 rotation;
    const float zoom;
    LocalArray<Ground, 8> grounds;
    LocalArray<Hit, FEW> hits;
    LocalArray<JPH::uint32, FEW> deepest_first;
    LocalArray<JPH::Vec3, 16 * FEW> points;
    LocalArray<Overlap, 16> overlaps;
    size_t merged = 0, manifolds = 0;
    // Whether either body has parts or grips: in the search in hand, and in any.
    bool is_varied = false, has_groups = false;
};

// Of a face with at least three corners, on the side of `towards`.
JPH::Vec3 NormalOf(const JPH::Vec3 *corners, size_t count, JPH::Vec3Arg towards);

} // namespace ferrojolt

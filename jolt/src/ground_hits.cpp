#include "ground_hits.h"

#include "manifold_points.h"
#include "parts.h"
#include "seams.h"
#include "thickness.h"
#include "work.h"

#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

constexpr size_t MOST_MANIFOLDS = 32, MOST_MANIFOLDS_OF_PARTS = 256;
// The cosine of the steepest normal that the rim of a groove has for what dips into it.
constexpr float RIM = 0.9f;
// In m/s. What is faster has left a point that it misses before that matters.
constexpr float SETTLING_SPEED = 0.75f;

// A fiftieth of the body's thickness, within bounds, and what rounding does to a position.
float ToleranceFor(const Body &body, RVec3Arg center) {
    const float rounding = sizeof(Real) == sizeof(float) ? 2.5e-7f * Vec3(center).Abs().ReduceMax() : 0;
    return Clamp(0.02f * Thickness(body), 5.0e-4f, 5.0e-3f) + rounding;
}

// Jolt takes a simplex of a few millimetres for a line. So a small body is looked at through a lens, whose power
// of two rounds nothing.
float ZoomFor(const Body &body) {
    const float extent = body.GetShape()->GetLocalBounds().GetExtent().ReduceMax();
    float zoom = 1;
    while (zoom < 32 && zoom * extent < 0.06f) zoom *= 2;
    return zoom;
}

} // namespace

bool IsGroundFor(const Body &own, const Body &other) {
    if (!other.IsDynamic()) return true;
    const auto size = [](const Body &body) {
        const Shape &shape = *body.GetShape();
        return shape.GetSubShapeIDBitsRecursive() == 0 ? 0 : shape.GetLocalBounds().GetExtent().LengthSq();
    };
    const float own_size = size(own), other_size = size(other);
    return other_size > own_size || (other_size == own_size && own_size > 0 && other.GetID() < own.GetID());
}

float ReachOf(const Body &body, float most) {
    return min(most, 0.75f * body.GetShape()->GetLocalBounds().GetExtent().ReduceMax());
}

Vec3 NormalOf(const Vec3 *corners, size_t count, Vec3Arg towards) {
    Vec3 area = Vec3::sZero();
    for (size_t i = 2; i < count; ++i) area += (corners[i - 1] - corners[0]).Cross(corners[i] - corners[0]);
    return (area.Dot(towards) < 0 ? -area : area).NormalizedOr(Vec3::sZero());
}

GroundHits::GroundHits(const Body &body, RVec3Arg center, QuatArg rotation, float reach)
    : reach(reach), tolerance(ToleranceFor(body, center)), body(body), center(center),
      rotation(Mat44::sRotation(rotation)), zoom(ZoomFor(body)) {}

uint32 GroundHits::Collide(const Body &ground, RVec3Arg ground_center, QuatArg ground_rotation) {
    struct Collector final : CollideShapeCollector {
        explicit Collector(GroundHits &found) : found(found) {}
        void AddHit(const CollideShapeResult &result) override { found.Add(result); }
        GroundHits &found;
    } collector(*this);
    CollideShapeSettings settings;
    settings.mCollectFacesMode = ECollectFacesMode::CollectFaces;
    settings.mMaxSeparationDistance = zoom * reach;
    settings.mSharpShape2 = true;
    is_varied = MarksOf(body, ground) != 0;
    has_groups |= is_varied;
    grounds.push_back({&ground, Mat44::sRotationTranslation(ground_rotation, Vec3(ground_center - center))});
    Mat44 zoomed = grounds.back().transform;
    zoomed.SetTranslation(zoom * zoomed.GetTranslation());
    const Vec3 scale = Vec3::sReplicate(zoom);
    CollisionDispatch::sCollideShapeVsShape(body.GetShape(), ground.GetShape(), scale, scale, rotation, zoomed, {}, {},
                                            settings, collector);
    return uint32(grounds.size() - 1);
}

void GroundHits::AddOverlap(const CollideShapeResult &result, uint64 group) {
    const float depth = result.mPenetrationDepth / zoom;
    if (grounds.size() > 1 || !(depth > -OVERLAP_GAP)) return;
    Spend(int64_t(overlaps.size()));
    if (std::any_of(overlaps.begin(), overlaps.end(), [&](const Overlap &known) { return known.group == group; }))
        return;
    overlaps.push_back({result.mContactPointOn1 / zoom, result.mContactPointOn2 / zoom, result.mPenetrationAxis, group,
                        result.mSubShapeID1, result.mSubShapeID2, depth});
}

bool GroundHits::NextOverlap(ContactManifold &manifold) {
    if (overlaps.empty()) return false;
    const Overlap &overlap = overlaps.back();
    manifold = {center,
                overlap.axis.NormalizedOr(Vec3::sAxisY()),
                overlap.depth,
                overlap.part,
                overlap.piece,
                ContactPoints{overlap.on_body},
                ContactPoints{overlap.on_piece}};
    overlaps.pop_back();
    return true;
}

void GroundHits::Add(const CollideShapeResult &result) {
    uint64 group = 0;
    if (is_varied) {
        const Part own(body, result.mSubShapeID1), other(*grounds.back().body, result.mSubShapeID2);
        const Fit fit = FitOf(own, other);
        if (fit == Fit::Passes) return;
        group = GroupOf(own, other);
        if (fit == Fit::Overlaps) return AddOverlap(result, group);
    }
    if (hits.size() >= FEW) Spend(cost::DELAYED_HIT);
    const Face &face = result.mShape2Face;
    const Vec3 given = -result.mPenetrationAxis.NormalizedOr(-Vec3::sAxisY());
    const bool is_inner = result.mClosestAxis != Vec3::sZero();
    Vec3 face_normal = Vec3::sZero();
    if (is_inner) {
        face_normal = given;
    } else if (face.size() > 2) {
        face_normal = NormalOf(face.data(), face.size(), given);
    } else if (face.size() == 2) {
        const Vec3 line = face[1] - face[0];
        face_normal = line.Cross(given).Cross(line).NormalizedOr(Vec3::sZero());
    }
    const float shrink = 1 / zoom;
    hits.push_back({shrink * result.mContactPointOn1,
                    shrink * result.mContactPointOn2,
                    is_inner ? -result.mClosestAxis.NormalizedOr(-given) : given,
                    face_normal,
                    shrink * result.mPenetrationDepth,
                    result.mSubShapeID1,
                    result.mSubShapeID2,
                    uint32(grounds.size() - 1),
                    uint32(points.size()),
                    {uint8(result.mShape1Face.size()), uint8(face.size())},
                    is_inner,
                    0,
                    0,
                    group});
    for (const Vec3 &corner : result.mShape1Face) points.push_back(shrink * corner);
    for (const Vec3 &corner : face) points.push_back(shrink * corner);
}

GroundHits::Face GroundHits::FaceOf(const Hit &hit, int side) const {
    Face face;
    for (int i = 0; i < hit.corner_counts[side]; ++i) face.push_back(Corners(hit, side)[i]);
    return face;
}

void GroundHits::Clip(Hit &hit, const Face &own, const Face &piece, Vec3Arg normal, float limit) {
    // Jolt hands these back if the faces do not overlap.
    const Vec3 nowhere = Vec3::sReplicate(FLT_MAX);
    ContactPoints ours, theirs;
    ManifoldBetweenTwoFaces(nowhere, nowhere, -normal, reach + 1.0e-3f, own, piece, ours, theirs);
    if (ours[0] == nowhere) return;
    // Of a line that ends short of the piece, Jolt gives the end twice, as if the piece's plane went on.
    if (own.size() == 2 && ours.size() == 2 && ours[0].IsClose(ours[1], Square(0.01f * tolerance)))
        limit = min(limit, hit.depth + tolerance);
    for (uint i = 0; i < ours.size(); ++i)
        if ((theirs[i] - ours[i]).Dot(normal) > limit) return;
    if (normal.Dot(hit.normal) > 0.99f) KeepInReach(ours, theirs, -normal, hit.depth, reach);
    // At an edge, a line can miss the face just where they touch. A rounded hull's deepest point may lie outside it.
    bool has_deepest = own.size() > 2 || normal.Dot(hit.normal) < 0.9994f || ours.size() == ours.capacity();
    for (uint i = 0; i < ours.size(); ++i) has_deepest |= (theirs[i] - ours[i]).Dot(normal) > hit.depth - 2 * tolerance;
    if (!has_deepest) ours.push_back(hit.on_body), theirs.push_back(hit.on_piece);
    hit.pair_count = uint8(ours.size());
    for (uint i = 0; i < ours.size(); ++i) points.push_back(ours[i]), points.push_back(theirs[i]);
}

// Whether the same part is deeper in another piece of that surface.
bool GroundHits::IsOutdone(const Hit &hit, Vec3Arg normal) const {
    for (const uint32 number : deepest_first) {
        const Hit &other = hits[number];
        Spend(cost::NODE);
        if (other.depth <= hit.depth || OutOfWork()) return false;
        if (other.part == hit.part && other.normal.Dot(normal) > 0.5f) return true;
    }
    return false;
}

bool GroundHits::Resolve(uint32 count) {
    if (hits.empty()) return false;
    for (uint32 i = 0; i < hits.size(); ++i) deepest_first.push_back(i);
    std::sort(deepest_first.begin(), deepest_first.end(), [&](uint32 a, uint32 b) {
        return hits[a].depth != hits[b].depth ? hits[a].depth > hits[b].depth : a < b;
    });
    const Seams seams(*this);
    // Along another normal, a piece that the body only grazes can seem to lie deep inside it.
    const float likely_depth = 1.5f * max(hits[deepest_first[0]].depth, 0.0f) + 0.25f * Thickness(body) + tolerance;

    // The seams read the hits, so their normals change only at the end.
    LocalArray<Vec3, FEW> normals;
    bool dropped = false;
    for (Hit &hit : hits) {
        if (hit.ground >= count) break;
        Face piece;
        const std::optional<Vec3> surface = seams.SurfaceAt(hit, piece);
        const bool is_smooth = surface || hit.is_inner || hit.IsOnFace();
        Vec3 normal = surface ? *surface : is_smooth ? hit.face_normal : hit.normal;
        if (!surface) piece = FaceOf(hit, 1);

        // The line on which a cylinder rolls moves with the least change of the normal.
        Face own;
        if (surface || (is_smooth && hit.corner_counts[0] == 2))
            body.GetShape()->GetSupportingFace(hit.part, rotation.Multiply3x3Transposed(normal), Vec3::sOne(), rotation,
                                               own);
        else own = FaceOf(hit, 0);
        // A line that is cut to a triangle seen from its side gets points beside itself.
        if (surface && own.size() == 2 && piece.size() > 2 &&
            NormalOf(piece.data(), piece.size(), normal).Dot(normal) < 0.5f)
            piece.clear();
        hit.first_pair = uint32(points.size());
        const float limit = normal.Dot(hit.normal) >= 0.87f ? FLT_MAX : hit.depth < 0 ? tolerance : likely_depth;
        if (own.size() >= 2) Clip(hit, own, piece, normal, limit);

        if (hit.pair_count == 0) {
            // One point needs its true normal, or it would kick a body that rolls.
            const bool on_seam = surface || (is_smooth && !hit.IsSquare());
            const bool is_rim = surface && hit.normal.Dot(normal) > RIM && seams.Dips(hit);
            if (on_seam && !is_rim && ((surface && own.size() >= 2) || IsOutdone(hit, normal))) {
                dropped = true;
            } else {
                normal = hit.normal;
                hit.pair_count = 1;
                points.push_back(hit.on_body);
                points.push_back(hit.on_piece);
            }
        }
        normals.push_back(normal);
    }
    for (size_t i = 0; i < normals.size(); ++i) hits[i].normal = normals[i];
    return dropped;
}

bool GroundHits::NextManifold(uint32 &ground, ContactManifold &manifold) {
    while (merged < hits.size() && hits[deepest_first[merged]].pair_count == 0) ++merged;
    if (merged == hits.size()) return false;
    const Hit lead = hits[deepest_first[merged]];
    // The points of a round body must lie on their own normals.
    const float alike = lead.corner_counts[0] > 2 ? 0.9962f : 0.999998f;
    ground = lead.ground;
    manifold.mBaseOffset = center;
    manifold.mWorldSpaceNormal = -lead.normal;
    manifold.mPenetrationDepth = lead.depth;
    ContactPoints &ours = manifold.mRelativeContactPointsOn1, &theirs = manifold.mRelativeContactPointsOn2;
    ours.clear();
    theirs.clear();

    Vec3 sum = Vec3::sZero();
    LocalArray<Hit *, FEW> members;
    size_t offered = 0;
    const auto is_before = [](const Hit &hit, uint32 ground) { return hit.ground < ground; };
    for (Hit *hit = std::lower_bound(hits.begin(), hits.end(), ground, is_before);
         hit < hits.end() && hit->ground == ground; ++hit) {
        if (hit->pair_count == 0 || hit->group != lead.group || hit->normal.Dot(lead.normal) < alike) continue;
        // The first names the manifold in the cache. That changes less often than the deepest.
        if (ours.empty()) manifold.mSubShapeID1 = hit->part, manifold.mSubShapeID2 = hit->piece;
        sum += hit->normal;
        for (uint32 i = 0; i < hit->pair_count; ++i) {
            if (ours.size() == ours.capacity()) KeepFour(manifold);
            ours.push_back(points[hit->first_pair + 2 * i]);
            theirs.push_back(points[hit->first_pair + 2 * i + 1]);
        }
        members.push_back(hit);
        offered += hit->pair_count;
    }
    if (++manifolds == (has_groups ? MOST_MANIFOLDS_OF_PARTS : MOST_MANIFOLDS) * grounds.size()) merged = hits.size();
    manifold.mWorldSpaceNormal = -sum.Normalized();
    KeepFour(manifold);
    // Over a groove or on bumps, the four may span more than the body rests on. What they miss gets another manifold.
    const bool may_rest =
        offered > 4 &&
        (body.GetLinearVelocity() - grounds[ground].body->GetPointVelocity(center)).LengthSq() < Square(SETTLING_SPEED);
    for (Hit *hit : members) {
        const uint32 count = may_rest && hit != members[0] ? hit->pair_count : 0;
        Vec3 *const pairs = points.data() + hit->first_pair;
        hit->pair_count = 0;
        for (const Vec3 *pair = pairs; pair < pairs + 2 * count; pair += 2) {
            const float depth = (pair[1] - pair[0]).Dot(lead.normal);
            if (depth < -tolerance || !(depth > DepthAt(manifold, pair[0]) + 0.25f * tolerance)) continue;
            pairs[2 * hit->pair_count] = pair[0], pairs[2 * hit->pair_count + 1] = pair[1];
            ++hit->pair_count;
        }
    }
    return true;
}

} // namespace ferrojolt

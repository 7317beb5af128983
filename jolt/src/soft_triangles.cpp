// The contacts of a soft body's triangles, with parts that might get between its vertices.
#include "soft_contacts.h"

#include "work.h"

#include <Jolt/Geometry/ClosestPoint.h>
#include <Jolt/Physics/Collision/CollideConvexVsTriangles.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollideSphereVsTriangles.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// Contacts are found this far ahead, and serve until things have moved as far.
constexpr float AHEAD = 0.02f, MOST_AHEAD = 2;
// The square of how far apart the planes of one flat face may be found.
constexpr float SAME_PLANE_SQ = 1.0e-8f;
// As a share of a triangle, how far beside it a point still goes through it.
constexpr float SEAM = 0.05f;

} // namespace

// `reach` is how far things move against each other in this sub-step.
void SoftContacts::RefreshTriangles(float reach) {
    triangle_room -= reach;
    if (triangle_room >= 0) return;
    triangle_room = AHEAD;
    barriers.clear();
    const float margin = radius + AHEAD + (reach < MOST_AHEAD ? reach : MOST_AHEAD);
    for (const Layer layer : {DYNAMIC, LEVEL}) {
        triangle_contacts[layer].clear();
        for (const Part &part : parts[layer]) {
            if (!part.meets_triangles || (layer == LEVEL && is_flat)) continue;
            if (Spend(int64_t(motion.GetFaces().size()) / 2); OutOfWork()) break;
            AABox bounds = part.bounds.Transformed(colliders[part.collider].from_end);
            bounds.ExpandBy(Vec3::sReplicate(margin));
            for (const SoftBodyMotionProperties::Face &face : motion.GetFaces()) {
                AABox own = AABox::sFromTwoPoints(vertices[face.mVertex[0]].mPreviousPosition,
                                                  vertices[face.mVertex[1]].mPreviousPosition);
                own.Encapsulate(vertices[face.mVertex[2]].mPreviousPosition);
                if (own.Overlaps(bounds) && !OutOfWork())
                    CollideTriangle(face.mVertex, layer, int(&part - parts[layer].data()), margin);
            }
        }
    }
}

void SoftContacts::CollideTriangle(const uint32 *corners, Layer layer, int part_index, float margin) {
    const Part &part = parts[layer][part_index];
    const SoftCollider &other = colliders[part.collider];
    Vec3 points[3];
    bool has_pin = false, over_one_face = true;
    for (int i = 0; i < 3; ++i) {
        const SoftBodyVertex &vertex = vertices[corners[i]];
        points[i] = other.ToEnd(vertex.mPreviousPosition);
        if (!(points[i].LengthSq() < 1.0e8f)) return;
        has_pin |= vertex.mInvMass == 0;
        const Nearest &own = nearest[layer][corners[i]], &first = nearest[layer][corners[0]];
        over_one_face = over_one_face && !has_pin && own.part == part_index &&
                        own.plane.GetNormal().IsClose(first.plane.GetNormal(), SAME_PLANE_SQ);
    }
    // Its vertices then keep all of it off.
    if (over_one_face) return;

    CollideShapeSettings settings;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    settings.mCollectFacesMode = ECollectFacesMode::CollectFaces;
    settings.mMaxSeparationDistance = margin;
    AnyHitCollisionCollector<CollideShapeCollector> found;
    const auto collide = [&](auto &&test) { test.Collide(points[0], points[1], points[2], 0b111, SubShapeID()); };
    if (part.shape->GetSubType() == EShapeSubType::Sphere)
        collide(CollideSphereVsTriangles(static_cast<const SphereShape *>(part.shape), part.scale, Vec3::sOne(),
                                         part.pose, Mat44::sIdentity(), SubShapeID(), settings, found));
    else
        collide(CollideConvexVsTriangles(static_cast<const ConvexShape *>(part.shape), part.scale, Vec3::sOne(),
                                         part.pose, Mat44::sIdentity(), SubShapeID(), settings, found));
    if (!found.HadHit()) return;

    const CollideShapeResult &hit = found.mHit;
    const Vec3 normal = hit.mPenetrationAxis.NormalizedOr(Vec3::sZero());
    if (normal == Vec3::sZero()) return;
    // Cloth may be pinned to a pole or a body, and a pole may run through it. Neither can come free.
    const float thickness = (part.shape->GetLocalBounds().GetSize() * part.scale.Abs()).ReduceMin();
    if (has_pin ? hit.mPenetrationDepth > 0 : layer == LEVEL && hit.mPenetrationDepth > 0.25f * thickness) return;
    const float gap = has_pin ? min(radius, -hit.mPenetrationDepth) : radius;

    Finish finish = other.finish;
    const uint free_corner = *std::max_element(
        corners, corners + 3, [&](uint a, uint b) { return vertices[a].mInvMass < vertices[b].mInvMass; });
    if (other.has_hook && !Accepts(part, Plane::sFromPointAndNormal(hit.mContactPointOn1, normal), hit.mContactPointOn2,
                                   free_corner, finish))
        return;

    if (layer == DYNAMIC && other.yields) barriers.push_back({Vec3::sZero(), finish, corners, &part});

    ContactPoints on_part, on_triangle;
    ManifoldBetweenTwoFaces(hit.mContactPointOn1, hit.mContactPointOn2, normal, margin, hit.mShape1Face,
                            hit.mShape2Face, on_part, on_triangle);
    if (on_part.size() > 4) PruneContactPoints(normal, on_part, on_triangle);
    for (uint i = 0; i < on_part.size(); ++i) {
        const Vec3 at = on_triangle[i];
        float u, v, w, free_share = 0;
        ClosestPoint::GetBaryCentricCoordinates(points[0] - at, points[1] - at, points[2] - at, u, v, w);
        const Vec3 weights = Vec3::sClamp(Vec3(u, v, w), Vec3::sZero(), Vec3::sOne());
        Blend<3> point{{corners[0], corners[1], corners[2]}, {}};
        for (uint corner = 0; corner < 3; ++corner) {
            point.weights[corner] = weights[corner] / weights.ReduceSum();
            if (vertices[corners[corner]].mInvMass > 0) free_share += point.weights[corner];
        }
        // Beside a pin, the free corners would have to move many times as far as the point.
        if (weights.ReduceSum() > 0 && (other.yields || free_share > 0.25f))
            triangle_contacts[layer].push_back(
                {Plane::sFromPointAndNormal(on_part[i], normal), finish, point, gap, part.collider});
    }
}

// Whether the part's centre has gone through the triangle in this sub-step. The contact puts it back.
bool SoftContacts::FindBreach(const Barrier &barrier, TriangleContact &out_contact) const {
    const Part &part = *barrier.part;
    const SoftCollider &other = colliders[part.collider];
    const Vec3 center = other.Nudged(other.from_end * part.pose.GetTranslation());
    Vec3 before[3], after[3];
    for (int i = 0; i < 3; ++i) {
        before[i] = vertices[barrier.corners[i]].mPreviousPosition - barrier.center;
        after[i] = vertices[barrier.corners[i]].mPosition - center;
    }
    const auto normal_of = [](const Vec3 *corners) { return (corners[1] - corners[0]).Cross(corners[2] - corners[0]); };
    const float side_before = normal_of(before).Dot(before[0]), side_after = normal_of(after).Dot(after[0]);
    if (!(side_before * side_after < 0)) return false;

    const float time = side_before / (side_before - side_after);
    const auto then = [&](int corner) { return before[corner] + time * (after[corner] - before[corner]); };
    float u, v, w;
    ClosestPoint::GetBaryCentricCoordinates(then(0), then(1), then(2), u, v, w);
    const Vec3 normal = normal_of(after).NormalizedOr(Vec3::sZero()) * Sign(side_before);
    if (!(min(u, min(v, w)) > -SEAM) || normal == Vec3::sZero()) return false;

    Vec3 weights = Vec3::sMax(Vec3(u, v, w), Vec3::sZero());
    weights /= weights.ReduceSum();
    const Plane plane =
        Plane::sFromPointAndNormal(part.pose.GetTranslation(), other.from_end.Multiply3x3Transposed(normal));
    const Blend<3> point{{barrier.corners[0], barrier.corners[1], barrier.corners[2]},
                         {weights[0], weights[1], weights[2]}};
    out_contact = {plane, barrier.finish, point, radius + part.shape->GetInnerRadius() * part.scale.Abs().ReduceMin(),
                   part.collider};
    return true;
}

} // namespace ferrojolt

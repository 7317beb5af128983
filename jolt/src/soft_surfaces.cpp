// Which surface each vertex of a soft body keeps off.
#include "soft_contacts.h"

#include "work.h"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideSoftBodyVertexIterator.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// By how much the planes of one flat surface may differ, in metres and in their normals.
constexpr float FLUSH = 1.0e-4f;
// A vertex that goes further in a step may pass the end of a flat surface before it comes down to its plane.
constexpr float LONGEST_FLAT_WAY = 0.25f;

} // namespace

void SoftContacts::FindPlanes(uint first, uint count) {
    for (const Layer layer : {DYNAMIC, LEVEL})
        if (!parts[layer].empty()) FindNearest(layer, first, count, &SoftBodyVertex::mPosition);
}

// For at most a batch of vertices.
void SoftContacts::FindNearest(Layer layer, uint first, uint count, Vec3 SoftBodyVertex::*where) {
    Nearest *const batch = &nearest[layer][first];
    const float time = float(substeps_done) * substep;
    // Jolt looks for the greatest depth, which stands in for the distance until the end.
    for (uint i = 0; i < count; ++i) {
        const Vec3 point = vertices[first + i].*where;
        batch[i] = {
            Plane(Vec4::sZero()), IsSane(point) ? point : Vec3::sZero(), -FLT_MAX, time, travel[layer], NO_PART};
    }
    Vec3 at_end[SoftBodyUpdateContext::cVertexCollisionBatch];
    const auto is_plain = [&](const Part &part) { return part.IsConvex() && !colliders[part.collider].has_hook; };
    bool all_are_plain = true;
    for (const Part &part : parts[layer]) {
        if (Spend(part.meets_vertices ? count * cost::VERTEX : 1); OutOfWork()) break;
        all_are_plain &= is_plain(part);
        if (!part.meets_vertices || !is_plain(part)) continue;
        const SoftCollider &other = colliders[part.collider];
        StridedPtr<const Vec3> points(&batch->anchor, sizeof(Nearest));
        if (other.moves) {
            for (uint i = 0; i < count; ++i) at_end[i] = other.ToEnd(batch[i].anchor);
            points = StridedPtr<const Vec3>(at_end);
        }
        if (count == 1 && Sqrt(part.bounds.GetSqDistanceTo(*points)) > max(-batch->distance, 0.0f)) continue;
        const CollideSoftBodyVertexIterator all(points, {&vertices[first].mInvMass, sizeof(SoftBodyVertex)},
                                                {&batch->plane, sizeof(Nearest)}, {&batch->distance, sizeof(Nearest)},
                                                {&batch->part, sizeof(Nearest)});
        part.shape->CollideSoftBodyVertices(part.pose, part.scale, all, count, int(&part - parts[layer].data()));
    }
    for (uint i = 0; i < count; ++i) batch[i].distance = -batch[i].distance;
    if (all_are_plain) return;

    for (uint vertex = first; vertex < first + count && !OutOfWork(); ++vertex) {
        if (vertices[vertex].mInvMass == 0) continue;
        float unknown_from = FLT_MAX;
        for (const Part &part : parts[layer])
            if (part.meets_vertices && !is_plain(part) && !OutOfWork()) TryPart(layer, part, vertex, unknown_from);
        float &distance = nearest[layer][vertex].distance;
        distance = min(distance, unknown_from);
    }
}

// Triangles do not tell how near their backs are. `unknown_from` is then lowered to the distance of their bounds.
void SoftContacts::TryPart(Layer layer, const Part &part, uint vertex, float &unknown_from) {
    Nearest &best = nearest[layer][vertex];
    const SoftCollider &other = colliders[part.collider];
    const Vec3 point = other.ToEnd(best.anchor);
    const float to_bounds = Sqrt(part.bounds.GetSqDistanceTo(point));
    if (to_bounds > max(best.distance, 0.0f)) return;

    Plane plane(Vec4::sZero());
    float depth = -FLT_MAX;
    int found = NO_PART;
    const CollideSoftBodyVertexIterator only(&point, &vertices[vertex].mInvMass, &plane, &depth, &found);
    part.shape->CollideSoftBodyVertices(part.pose, part.scale, only, 1, int(&part - parts[layer].data()));
    if (found == NO_PART) unknown_from = min(unknown_from, to_bounds);
    if (found == NO_PART || !(-depth < best.distance)) return;
    if (other.has_hook) {
        // A surface that is further off is found anew before the vertex can touch it.
        const float ahead = layer == LEVEL ? 0 : vertices[vertex].mVelocity.Length() * substep + other.Reach(substep);
        Finish finish = other.finish;
        if (-depth < radius + STALE + 2 * ahead && !Accepts(part, plane, point, vertex, finish)) return;
        finishes[layer][vertex] = finish;
    }
    best.plane = plane;
    best.distance = -depth;
    best.part = found;
}

// Stops a vertex at the first surface of the level on its way from its anchor, and takes that for its plane.
bool SoftContacts::Trace(uint vertex) {
    Nearest &known = nearest[LEVEL][vertex];
    Vec3 &position = vertices[vertex].mPosition;
    if (!IsSane(position)) return false;
    const float time = float(substeps_done) * substep;
    RayCastSettings settings;
    settings.mTreatConvexAsSolid = false;
    float first = 1;
    Vec3 stop = position;
    for (const Part &part : parts[LEVEL]) {
        if (Spend(cost::VERTEX); OutOfWork()) break;
        const SoftCollider &other = colliders[part.collider];
        const Vec3 start = other.moves ? known.anchor + other.PathAt(position) * (time - known.time) : known.anchor;
        const Vec3 from = other.ToEnd(start), to = other.ToEnd(position);
        if (!part.bounds.Overlaps(AABox::sFromTwoPoints(from, to))) continue;
        const RayCast ray(part.ToLocal(from), part.pose.Multiply3x3Transposed(to - from) / part.scale);
        ClosestHitCollisionCollector<CastRayCollector> found;
        found.UpdateEarlyOutFraction(first);
        part.shape->CastRay(ray, settings, SubShapeIDCreator(), found);
        if (!found.HadHit() || !(found.mHit.mFraction > 0)) continue;

        const float fraction = found.mHit.mFraction;
        const Vec3 local_normal = part.shape->GetSurfaceNormal(found.mHit.mSubShapeID2, ray.GetPointOnRay(fraction));
        Vec3 normal = part.pose.Multiply3x3(local_normal / part.scale).NormalizedOr(Vec3::sAxisY());
        if (normal.Dot(to - from) > 0) normal = -normal;
        const Vec3 point = from + fraction * (to - from);
        const Plane plane = Plane::sFromPointAndNormal(point, normal);
        if (other.has_hook) {
            Finish finish;
            if (!Accepts(part, plane, point, vertex, finish)) continue;
            finishes[LEVEL][vertex] = finish;
        }
        first = fraction;
        known.plane = plane;
        known.part = int(&part - parts[LEVEL].data());
        stop = other.from_end * (point + 0.5f * radius * normal);
    }
    if (!(first < 1)) return false;
    known.anchor = position = stop;
    known.distance = 0;
    known.time = time;
    known.travel = travel[LEVEL];
    return true;
}

// Whether all vertices have one plane, which all of the level lies behind. Nothing can then get past it.
bool SoftContacts::IsLevelFlat() const {
    if (parts[LEVEL].empty() || !(outlook.speed * substep * float(substeps) < LONGEST_FLAT_WAY)) return false;
    const Nearest *common = nullptr;
    bool is_one_part = true;
    for (uint i = 0; i < vertices.size(); ++i) {
        const Nearest &own = nearest[LEVEL][i];
        if (vertices[i].mInvMass == 0) continue;
        if (common == nullptr) common = &own;
        if (!own.plane.GetNormal().IsClose(common->plane.GetNormal(), Square(FLUSH)) ||
            !(abs(own.plane.GetConstant() - common->plane.GetConstant()) < FLUSH))
            return false;
        is_one_part &= own.part == common->part;
    }
    if (common == nullptr || common->part == NO_PART) return false;
    const Part &nearest_part = parts[LEVEL][common->part];
    const auto is_behind = [&](const Part &part) {
        if (colliders[part.collider].has_hook) return false;
        if (&part == &nearest_part && is_one_part && (part.IsConvex() || part.shape->GetType() == EShapeType::Plane))
            return true;
        const bool keeps_its_place = part.collider == nearest_part.collider ||
                                     !(colliders[part.collider].moves || colliders[nearest_part.collider].moves);
        return keeps_its_place &&
               common->plane.SignedDistance(part.bounds.GetSupport(common->plane.GetNormal())) < 0.5f * radius;
    };
    return std::all_of(parts[LEVEL].begin(), parts[LEVEL].end(), is_behind);
}

// Asks the hook about a point that moves like `vertex`.
bool SoftContacts::Accepts(const Part &part, const Plane &plane, Vec3Arg point_at_end, uint vertex,
                           Finish &out_finish) const {
    Spend(cost::HIT);
    const SoftCollider &other = colliders[part.collider];
    const float distance = plane.SignedDistance(point_at_end);
    const Vec3 foot = point_at_end - distance * plane.GetNormal(), point = other.from_end * foot;
    RayCastResult triangle;
    triangle.mSubShapeID2 = part.id.GetID();
    if (!part.IsConvex()) {
        const Vec3 above = part.ToLocal(foot + STALE * plane.GetNormal());
        part.shape->CastRay({above, 2 * (part.ToLocal(foot) - above)}, part.id, triangle);
    }
    const Vec3 normal = other.FromEnd(plane).GetNormal();
    const Vec3 relative = vertices[vertex].mVelocity - other.velocity.At(point - other.center);
    const float inverse_mass = vertices[vertex].mInvMass;
    const float impulse =
        inverse_mass > 0 ? (1 + other.finish.restitution) * max(0.0f, -relative.Dot(normal)) / inverse_mass : 0;
    out_finish = other.finish;
    if (!IsSane(point) || !IsSane(relative) || !normal.IsNormalized(0.01f)) return true;
    const SoftTouch touch{body.GetPosition() + point, normal, relative, triangle.mSubShapeID2,
                          radius - distance,          impulse};
    return scene.AskHook(*other.body, body, touch, out_finish);
}

} // namespace ferrojolt

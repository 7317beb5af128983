#include "surroundings.h"

#include <Jolt/Geometry/ClipPoly.h>
#include <Jolt/Geometry/EPAPenetrationDepth.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>

namespace walking {
namespace {

// In metres, as all that follow. Sharp shapes that touch have no normal.
constexpr float MIN_PADDING = 4 * GRAZE;
// A sweep has arrived when it is this near.
constexpr float ARRIVED = 1e-5f;
// Whether a sweep only grazes is judged over at least this length, or slow ones would all graze.
constexpr float LOOK_AHEAD = 0.1f;
// Large pieces are cut off this far outside the region, since the error of a distance grows with their size.
constexpr float CUT_MARGIN = 2;
constexpr int MAX_NEWTON_STEPS = 16;

class MatchingLayers final : public ObjectLayerFilter {
public:
    MatchingLayers(const FjWorld &world, uint32_t body) : layers(world.layers), body(body) {}
    bool ShouldCollide(ObjectLayer layer) const override { return layers.may_meet(body, slot_of(layer)); }

private:
    const Layers &layers;
    uint32_t body;
};

template <class Visit> class EachLeaf final : public TransformedShapeCollector {
public:
    explicit EachLeaf(const Visit &visit) : visit(visit) {}
    void AddHit(const TransformedShape &leaf) override {
        visit(leaf);
        if (ferrojolt::OutOfWork()) ForceEarlyOut();
    }

private:
    Visit visit;
};

// A convex shape, a box or a polygon, as GJK takes it.
struct Solid {
    Mat44 transform;
    const ConvexShape::Support *support = nullptr;
    const Vec3 *corners = nullptr;
    uint32_t count = 0;
    bool is_box = false;

    float radius() const { return support != nullptr ? support->GetConvexRadius() : 0; }
    Vec3 GetSupport(Vec3Arg direction) const {
        const Vec3 local = transform.Multiply3x3Transposed(direction);
        if (support != nullptr) return transform * support->GetSupport(local);
        if (is_box) return transform * AABox(corners[0], corners[1]).GetSupport(local);
        Vec3 best = corners[0];
        for (uint32_t i = 1; i < count; ++i)
            if ((corners[i] - best).Dot(local) > 0) best = corners[i];
        return transform * best;
    }
};

bool has_edges(const Shape &shape) {
    const EShapeSubType type = shape.GetSubType();
    return type == EShapeSubType::ConvexHull || type == EShapeSubType::Cylinder ||
           type == EShapeSubType::TaperedCylinder;
}

AABox grown(AABox box, float margin) {
    box.ExpandBy(Vec3::sReplicate(margin));
    return box;
}

// Sets the point on `other`, its normal and the gap. `touch.normal` is the first guess.
void closest(const Solid &self, const Solid &other, float padding, Touch &touch) {
    Vec3 axis = -touch.normal, on_self = Vec3::sZero(), on_other = Vec3::sZero();
    GJKClosestPoint gjk;
    const float squared =
        gjk.GetClosestPoints(self, other, cDefaultCollisionTolerance, FLT_MAX, axis, on_self, on_other);
    const float radius = self.radius() + padding;
    if (squared > 0) {
        touch.normal = unit_or(-axis, touch.normal);
        touch.point = on_other + touch.normal * other.radius();
        touch.gap = std::sqrt(squared) - radius - other.radius();
        return;
    }
    EPAPenetrationDepth epa;
    axis = -touch.normal;
    using Status = EPAPenetrationDepth::EStatus;
    const Status status = epa.GetPenetrationDepthStepGJK(self, radius, other, other.radius(),
                                                         cDefaultCollisionTolerance, axis, on_self, on_other);
    const bool found =
        status == Status::Colliding ||
        (status == Status::Indeterminate &&
         epa.GetPenetrationDepthStepEPA(AddConvexRadius(self, radius), AddConvexRadius(other, other.radius()),
                                        cDefaultPenetrationTolerance, axis, on_self, on_other));
    if (found) touch.normal = unit_or(-axis, touch.normal);
    touch.point = found ? on_other : self.transform.GetTranslation();
    touch.gap = found ? -(on_other - on_self).Length() : -radius;
}

} // namespace

Surroundings::Surroundings(const FjWorld &world, const FjCharacterMove &move, const Shape &shape)
    : origin(world.body(move.body).GetPosition()), padding(max(move.padding, MIN_PADDING)), world(world), move(move),
      own_shape(shape) {
    const Quat rotation = to_quat(move.rotation);
    const Mat44 center = Mat44::sRotationTranslation(rotation, rotation * shape.GetCenterOfMass());
    AllHitCollisionCollector<TransformedShapeCollector> found;
    shape.CollectTransformedShapes(grown(shape.GetWorldSpaceBounds(center, Vec3::sOne()), 1), center.GetTranslation(),
                                   rotation, Vec3::sOne(), {}, found, {});
    const auto is_sensor = [&](const TransformedShape &leaf) {
        return ferrojolt::Part(world.body(move.body), shape, leaf.mSubShapeIDCreator.GetID()).is_sensor_part;
    };
    if ((ferrojolt::MarksOf(shape) & ferrojolt::HAS_SENSORS) != 0)
        found.mHits.erase(std::remove_if(found.mHits.begin(), found.mHits.end(), is_sensor), found.mHits.end());
    // A support lives in its buffer, so the parts may not move.
    parts.resize(found.mHits.size());
    for (size_t i = 0; i < parts.size(); ++i) {
        const TransformedShape &leaf = found.mHits[i];
        Part &part = parts[i];
        part.id = leaf.mSubShapeIDCreator.GetID();
        part.transform = Mat44::sRotationTranslation(leaf.mShapeRotation, Vec3(leaf.mShapePositionCOM));
        part.bounds = grown(leaf.mShape->GetWorldSpaceBounds(part.transform, leaf.GetShapeScale()), padding);
        part.support =
            static_cast<const ConvexShape &>(*leaf.mShape)
                .GetSupportFunction(ConvexShape::ESupportMode::ExcludeConvexRadius, part.buffer, leaf.GetShapeScale());
        bounds.Encapsulate(part.bounds);
    }
}

float Surroundings::reach(Vec3Arg direction) const {
    float farthest = -FLT_MAX;
    for (const Part &part : parts) {
        const Solid solid{part.transform, part.support};
        farthest = max(farthest, solid.GetSupport(direction).Dot(direction) + solid.radius());
    }
    return farthest;
}

void Surroundings::cover(const AABox &places) {
    if (covered.Contains(places) || ferrojolt::OutOfWork()) return;
    covered = grown(places, 0.1f * bounds.GetSize().ReduceMin());
    const AABox region = grown({covered.mMin + bounds.mMin, covered.mMax + bounds.mMax}, 4 * GRAZE);
    AABox in_world = region;
    in_world.Translate(origin);
    leaves.clear();
    corners.clear();
    pieces.clear();
    passed.clear();

    const FjRider *riders = move.riders, *riders_end = riders + move.rider_count;
    EachLeaf unless_rider([&](const TransformedShape &leaf) {
        const auto is_it = [&](const FjRider &rider) { return rider.body == leaf.mBodyID.GetIndex(); };
        if (std::none_of(riders, riders_end, is_it)) add_leaf(leaf, region);
    });
    const MatchingLayers layers(world, move.body);
    const SolidBodies others(move.body);
    world.system.GetNarrowPhaseQueryNoLock().CollectTransformedShapes(in_world, unless_rider, {}, layers, others);
    for (const FjRider *rider = riders; rider != riders_end; ++rider) {
        const Body &body = world.body(rider->body);
        if (!body.IsInBroadPhase() || !layers.ShouldCollide(body.GetObjectLayer()) || !others.ShouldCollideLocked(body))
            continue;
        TransformedShape carried = body.GetTransformedShape();
        carried.mShapePositionCOM += to_vec3(rider->carry);
        EachLeaf each([&](const TransformedShape &leaf) { add_leaf(leaf, region); });
        if (carried.GetWorldSpaceBounds().Overlaps(in_world)) carried.CollectTransformedShapes(in_world, each);
    }
    std::sort(passed.begin(), passed.end());
}

void Surroundings::add_leaf(const TransformedShape &leaf, const AABox &region) {
    ferrojolt::Spend(ferrojolt::cost::CHILD);
    const Shape &shape = *leaf.mShape;
    Piece piece{};
    piece.last.body = &world.body(leaf.mBodyID.GetIndex());
    piece.last.leaf = leaf.mSubShapeIDCreator.GetID();
    if (shape.GetType() == EShapeType::Mesh || shape.GetType() == EShapeType::HeightField)
        return add_triangles(leaf, region, piece);
    if (shape.GetType() != EShapeType::Convex && shape.GetType() != EShapeType::Plane) return;

    const Mat44 transform = Mat44::sRotationTranslation(leaf.mShapeRotation, Vec3(leaf.mShapePositionCOM - origin));
    const AABox its_bounds = shape.GetWorldSpaceBounds(transform, leaf.GetShapeScale());
    if (!its_bounds.Overlaps(region)) return;
    piece.kind = shape.GetType() == EShapeType::Plane ? Piece::Kind::Plane : Piece::Kind::Convex;
    piece.leaf = uint32_t(leaves.size());
    leaves.push_back({transform, leaf.GetShapeScale(), &shape});
    if (shape.GetSubType() == EShapeSubType::Box) {
        // Its corners, from the character's origin along the box's axes.
        AABox box = shape.GetLocalBounds().Scaled(leaf.GetShapeScale());
        box.Translate(transform.Multiply3x3Transposed(transform.GetTranslation()));
        box = box.Intersect(grown(region, CUT_MARGIN).Transformed(transform.Transposed3x3()));
        if (!box.IsValid()) return;
        piece.kind = Piece::Kind::Box;
        piece.first_corner = uint32_t(corners.size());
        corners.push_back(box.mMin);
        corners.push_back(box.mMax);
    }
    add_piece(piece, its_bounds);
}

void Surroundings::add_triangles(const TransformedShape &leaf, const AABox &region, Piece piece) {
    constexpr int BATCH = Shape::cGetTrianglesMinTrianglesRequested;
    // Clipping by each of six planes adds one corner at most, but for rounding.
    using Polygon = StaticArray<Vec3, 48>;
    piece.kind = Piece::Kind::Polygon;
    piece.last.on_triangle = true;
    const AABox kept = grown(region, CUT_MARGIN);
    Shape::GetTrianglesContext context;
    leaf.mShape->GetTrianglesStart(context, region, Vec3(leaf.mShapePositionCOM - origin), leaf.mShapeRotation,
                                   leaf.GetShapeScale());
    Float3 batch[3 * BATCH];
    while (!ferrojolt::OutOfWork()) {
        const int count = leaf.mShape->GetTrianglesNext(context, BATCH, batch);
        if (count == 0) break;
        ferrojolt::Spend(count * ferrojolt::cost::TRIANGLE);
        for (const Float3 *corner = batch; corner != batch + 3 * count; corner += 3) {
            Polygon polygon{Vec3(corner[0]), Vec3(corner[1]), Vec3(corner[2])};
            AABox its_bounds;
            for (const Vec3 &each : polygon) its_bounds.Encapsulate(each);
            if (!its_bounds.Overlaps(region)) continue;
            if (!kept.Contains(its_bounds)) {
                const Polygon whole = polygon;
                polygon.clear();
                ClipPolyVsAABox(whole, kept, polygon);
                if (polygon.empty()) continue;
            }
            piece.first_corner = uint32_t(corners.size());
            piece.corners = polygon.size();
            for (const Vec3 &each : polygon) corners.push_back(each);
            add_piece(piece, its_bounds);
        }
    }
}

void Surroundings::add_piece(Piece piece, const AABox &its_bounds) {
    for (piece.part = 0; piece.part < parts.size(); ++piece.part) {
        const AABox &part = parts[piece.part].bounds;
        piece.places = {its_bounds.mMin - part.mMax, its_bounds.mMax - part.mMin};
        ferrojolt::Spend(ferrojolt::cost::HIT);
        if (!piece.may_reach(covered, 4 * GRAZE) || !collides(parts[piece.part], *piece.last.body, piece.last.leaf))
            continue;
        pieces.push_back(piece);
        if (move.hook != nullptr && !ask_hook(pieces.back())) pieces.pop_back();
    }
}

bool Surroundings::collides(const Part &part, const Body &body, SubShapeID id) const {
    using namespace ferrojolt;
    if (((MarksOf(own_shape) | MarksOf(body)) & HAS_PARTS) == 0) return true;
    ferrojolt::Part own(world.body(move.body), own_shape, part.id);
    // A character that is a sensor still walks.
    own.in_sensor_body = false;
    return FitOf(own, {body, id}) == Fit::Collides;
}

// Returns whether the piece is in its way.
bool Surroundings::ask_hook(Piece &piece) {
    if (ferrojolt::OutOfWork()) return true;
    const Touch touch = measure(piece, move.ground != FJ_NO_BODY ? to_vec3(move.carry) : Vec3::sZero());
    Touch middle = touch;
    if (touch.on_triangle) {
        // Its nearest point may lie on a neighbour too.
        middle.point = middle.normal = Vec3::sZero();
        for (uint32_t i = 0; i < piece.corners; ++i)
            middle.point += corners[piece.first_corner + i] / float(piece.corners);
    }
    FjCharacterContact contact{touch.body->GetID().GetIndex(), part_at(middle).GetValue(), {}, {}};
    store(origin + touch.point, contact.point);
    store(touch.normal, contact.normal);
    const uint32_t answer = move.hook(move.hook_context, &contact, touch.gap + padding);
    piece.last.spared = (answer & FJ_DO_NOT_PUSH) != 0;
    if ((answer & FJ_PASS_THROUGH) != 0) passed.emplace_back(touch.body->GetID(), contact.sub_shape);
    return (answer & FJ_PASS_THROUGH) == 0;
}

const Touch &Surroundings::measure(Piece &piece, Vec3Arg place) {
    Touch &touch = piece.last;
    if (piece.measured && touch.place == place) return touch;
    if (!std::exchange(piece.measured, true)) touch.normal = to_vec3(move.up);
    touch.place = place;
    const Part &part = parts[piece.part];
    const Solid self{part.transform, part.support};
    Solid other{Mat44::sTranslation(-place)};
    ConvexShape::SupportBuffer buffer;
    if (piece.kind == Piece::Kind::Polygon) {
        other.corners = &corners[piece.first_corner];
        other.count = piece.corners;
    } else if (const Leaf &leaf = leaves[piece.leaf]; piece.kind == Piece::Kind::Box) {
        other.transform = leaf.transform.GetRotation().PostTranslated(-place);
        other.corners = &corners[piece.first_corner];
        other.is_box = true;
    } else if (piece.kind == Piece::Kind::Convex) {
        using Mode = ConvexShape::ESupportMode;
        const Mode mode = has_edges(*leaf.shape) ? Mode::IncludeConvexRadius : Mode::ExcludeConvexRadius;
        other.transform = leaf.transform.PostTranslated(-place);
        other.support = static_cast<const ConvexShape *>(leaf.shape)->GetSupportFunction(mode, buffer, leaf.scale);
    } else {
        ferrojolt::Spend(ferrojolt::cost::SPHERE);
        const Plane plane =
            static_cast<const PlaneShape *>(leaf.shape)->GetPlane().Scaled(leaf.scale).GetTransformed(leaf.transform);
        touch.normal = plane.GetNormal();
        const Vec3 nearest = place + self.GetSupport(-touch.normal);
        touch.point = plane.ProjectPointOnPlane(nearest);
        touch.gap = plane.SignedDistance(nearest) - self.radius() - padding;
        return touch;
    }
    closest(self, other, padding, touch);
    touch.point += place;
    return touch;
}

// How far it gets, if the piece stops it within `before`. The piece's last measurement is then of that place.
std::optional<float> Surroundings::distance_to(Piece &piece, Vec3Arg from, Vec3Arg direction, float length,
                                               float before) {
    const float graze = GRAZE + squeeze, far = length + LOOK_AHEAD;
    const auto stays_above = [&](float gap, float distance) {
        return min(piece.least_gap(from), piece.least_gap(from + direction * distance)) > gap;
    };
    if (stays_above(ARRIVED, before) || stays_above(-graze, far)) return {};
    const Touch start = measure(piece, from);
    if (start.body == escaping && start.gap < -padding) return {};
    // The gap is a convex function of the distance, so no step of Newton's goes too far.
    const auto advance = [&](float gap, float limit) -> std::optional<float> {
        float distance = 0;
        piece.last = start;
        for (int i = 0; i < MAX_NEWTON_STEPS && piece.last.gap > gap + ARRIVED; ++i) {
            const float rate = -piece.last.normal.Dot(direction), left = piece.last.gap - gap;
            if (!(left <= rate * (limit - distance))) return {};
            distance += left / rate;
            measure(piece, from + direction * distance);
        }
        return distance;
    };
    if (stays_above(ARRIVED, before) || !advance(min(-graze, start.gap - 0.25f * GRAZE), far)) return {};
    return advance(0, before);
}

std::optional<Touch> Surroundings::sweep(Vec3Arg from, Vec3Arg way, Passing passing) {
    const float length = way.Length();
    if (!(length > 0)) return {};
    const AABox path = AABox::sFromTwoPoints(from, from + way);
    cover(path);
    const Vec3 direction = way / length;
    std::optional<Touch> first;
    float nearest = length;
    for (Piece &piece : pieces) {
        ferrojolt::Spend(ferrojolt::cost::NODE);
        if (ferrojolt::OutOfWork()) break;
        if (!piece.may_reach(path, GRAZE)) continue;
        const Body &body = *piece.last.body;
        if (passing != Passing::Nothing &&
            (rides_along(body) ? passing == Passing::ShoversAndGround : shift_of(body) != Vec3::sZero()))
            continue;
        const std::optional<float> distance = distance_to(piece, from, direction, length, nearest);
        // Of a face and the edge of a flush one beside it, the face is nearer.
        if (!distance || (first && *distance >= nearest && piece.last.gap >= first->gap)) continue;
        nearest = min(nearest, *distance);
        first = piece.last;
    }
    // A face that it only grazes may have led it into such an edge.
    if (first && passing == Passing::Nothing)
        within(first->place, first->gap, [&](const Touch &touch) {
            const bool alike = touch.normal.Dot(first->normal) > 0.99f;
            if (alike && touch.gap < first->gap && touch.normal.Dot(direction) < -1e-4f) first = touch;
        });
    return first;
}

bool Surroundings::rides_along(const Body &body) const {
    const uint32_t slot = body.GetID().GetIndex();
    return move.ground != FJ_NO_BODY && (slot == move.ground || world.extras[slot].ground == move.ground);
}

// How far the body has moved in the step, near the character.
Vec3 Surroundings::shift_of(const Body &body) const {
    if (body.IsStatic()) return Vec3::sZero();
    const Vec3 shift = body.GetPointVelocity(origin + bounds.GetCenter()) * move.delta_time,
               carry = to_vec3(move.carry);
    if (body.IsKinematic()) return shift;
    // A dynamic body may travel with the character, but does not shove it.
    const float squared = carry.LengthSq();
    return squared > 1e-12f ? carry * Clamp(shift.Dot(carry) / squared, 0.0f, 1.0f) : Vec3::sZero();
}

std::optional<Touch> Surroundings::first_shove(Vec3Arg goal) {
    cover(AABox::sFromTwoPoints(Vec3::sZero(), goal));
    std::optional<Touch> first;
    float earliest = 1;
    for (Piece &piece : pieces) {
        if (ferrojolt::OutOfWork()) break;
        // Seen from the body as it is now, the character began that much further along.
        const Vec3 from = shift_of(*piece.last.body), way = goal - from;
        const float length = way.Length();
        if (from == Vec3::sZero() || length < ARRIVED || rides_along(*piece.last.body)) continue;
        // It was not inside, so the body has not moved as its velocity says.
        if (measure(piece, from).gap < -padding - GRAZE) continue;
        const std::optional<float> distance = distance_to(piece, from, way / length, length, earliest * length);
        if (!distance || (first && *distance >= earliest * length && piece.last.gap >= first->gap)) continue;
        earliest = min(earliest, *distance / length);
        first = piece.last;
    }
    return first;
}

std::optional<RayHit> Surroundings::ray(Vec3Arg from, Vec3Arg direction, float length) const {
    RayCastSettings settings;
    settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
    const RRayCast cast(origin + from, direction * length);
    struct FirstSolid final : ClosestHitCollisionCollector<CastRayCollector> {
        explicit FirstSolid(const Surroundings &around) : around(around) {}
        void AddHit(const RayCastResult &hit) override {
            const Body &body = around.world.body(hit.mBodyID.GetIndex());
            const auto stops = [&](const Part &part) { return around.collides(part, body, hit.mSubShapeID2); };
            if (std::any_of(around.parts.begin(), around.parts.end(), stops) &&
                !std::binary_search(around.passed.begin(), around.passed.end(),
                                    std::pair(hit.mBodyID, hit.mSubShapeID2.GetValue())))
                ClosestHitCollisionCollector::AddHit(hit);
        }
        const Surroundings &around;
    } first(*this);
    world.system.GetNarrowPhaseQueryNoLock().CastRay(cast, settings, first, {}, MatchingLayers(world, move.body),
                                                     SolidBodies(move.body));
    if (!first.HadHit() || ferrojolt::OutOfWork()) return {};
    const RayCastResult &hit = first.mHit;
    const Body &body = world.body(hit.mBodyID.GetIndex());
    const Vec3 normal =
        unit_or(body.GetWorldSpaceSurfaceNormal(hit.mSubShapeID2, cast.GetPointOnRay(hit.mFraction)), -direction);
    return RayHit{hit.mFraction * length, normal.Dot(direction) > 0 ? -normal : normal, &body, hit.mSubShapeID2};
}

SubShapeID Surroundings::part_at(const Touch &touch) const {
    if (!touch.on_triangle) return touch.leaf;
    // Jolt lists triangles without their ids. A ball in front of the point finds the nearest.
    const float lift = 0.01f, rounding = 1e-6f * Vec3(origin).Length();
    const SphereShape ball(5 * lift + rounding);
    ball.SetEmbedded();
    CollideShapeSettings settings;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    const RVec3 center = origin + touch.point + touch.normal * lift;
    // Another part, which the character passes through, may be nearer.
    struct OnLeaf final : ClosestHitCollisionCollector<CollideShapeCollector> {
        explicit OnLeaf(const Touch &touch) : touch(touch) {}
        void AddHit(const CollideShapeResult &hit) override {
            const Shape &shape = *touch.body->GetShape();
            SubShapeID rest;
            if ((ferrojolt::MarksOf(shape) & ferrojolt::HAS_PARTS) == 0 ||
                shape.GetLeafShape(hit.mSubShapeID2, rest) == shape.GetLeafShape(touch.leaf, rest))
                ClosestHitCollisionCollector::AddHit(hit);
        }
        const Touch &touch;
    } nearest(touch);
    touch.body->GetTransformedShape().CollideShape(&ball, Vec3::sOne(), RMat44::sTranslation(center), settings, center,
                                                   nearest);
    return nearest.HadHit() ? nearest.mHit.mSubShapeID2 : touch.leaf;
}

} // namespace walking

// Queries. Each runs per shape, on the candidates of a world's broad phase or on one posed shape.
#include "flat_surfaces.h"
#include "world.h"

#include <Jolt/Geometry/RayAABox.h>
#include <Jolt/Physics/Collision/AABoxCast.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollidePointResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

#include <cstring>
#include <tuple>

namespace {

// Turns a function into one of Jolt's collectors.
template <class Base, class Function> class Collector final : public Base {
public:
    explicit Collector(Function on_hit) : on_hit(on_hit) {}
    void AddHit(const typename Base::ResultType &hit) override { on_hit(hit, static_cast<Base &>(*this)); }

private:
    Function on_hit;
};

template <class Base, class Function> Collector<Base, Function> collector(Function on_hit) {
    return Collector<Base, Function>(on_hit);
}

// A body's posed shape, without a reference of its own: threads would contend for the shape's count.
class BorrowedShape final : public TransformedShape, NonCopyable {
public:
    explicit BorrowedShape(const Body &body) : TransformedShape(body.GetCenterOfMassPosition(), body.GetRotation(), nullptr, body.GetID()) {
        point_at(body.GetShape());
    }
    ~BorrowedShape() { point_at(nullptr); }

private:
    void point_at(const Shape *shape) { std::memcpy(mShape.InternalGetPointer(), &shape, sizeof(shape)); }
};

BodyID id_of(const BodyID &id) { return id; }
BodyID id_of(const BroadPhaseCastResult &hit) { return hit.mBodyID; }

bool in_layers(const FjTarget &target, uint32_t layer) { return layer == 0 ? target.layerless : (layer & target.layers) != 0; }

JPH_INLINE bool passes(const FjTarget &target, BodyID id) {
    const BodyExtra &extra = target.world->extras[id.GetIndex()];
    return extra.soft == target.soft && (in_layers(target, extra.layer) || (extra.varied && target.layerless)) &&
           (target.sensors || (extra.flags & FJ_BODY_SENSOR) == 0) &&
           (target.accept == nullptr || target.accept(target.accept_context, id.GetIndex()));
}

// Whether some parts of a body that passes may be left out.
bool sifts_parts(const FjTarget &target, const TransformedShape &shape) {
    return target.world != nullptr && (target.accept_part != nullptr || (ferrojolt::MarksOf(*shape.mShape) & ferrojolt::HAS_PARTS) != 0);
}

bool part_passes(const FjTarget &target, const TransformedShape &shape, SubShapeID id) {
    if (!sifts_parts(target, shape)) return true;
    const uint32_t slot = shape.mBodyID.GetIndex();
    const ferrojolt::Part part(target.world->body(slot), id);
    return in_layers(target, part.layer) && (target.sensors || !part.is_sensor_part) &&
           (target.accept_part == nullptr || target.accept_part(target.accept_context, slot, id.GetValue()));
}

EBackFaceMode back_faces(const FjTarget &target) {
    return target.fronts_only ? EBackFaceMode::IgnoreBackFaces : EBackFaceMode::CollideWithBackFaces;
}

RayCastSettings ray_settings(const FjTarget &target) {
    RayCastSettings settings;
    settings.mBackFaceModeTriangles = back_faces(target);
    return settings;
}

constexpr float WHOLE_CAST = 1 + FLT_EPSILON;

void give_one_of_all(FjSink sink, const FjHit &hit) {
    ferrojolt::Spend(ferrojolt::cost::HIT);
    give(sink, &hit, 1);
}

// Gathers the hits of one query. The best does not depend on the order in which the bodies come: each is
// searched without regard to the others, and ties go to the lowest ids.
class Hits {
public:
    Hits(uint32_t mode, FjSink sink) : mode(mode), sink(sink) { best.body = FJ_NO_BODY; }

    // Call before the hits of a body whose bounds a cast enters at this share of its path.
    //
    // Rounding and Jolt's tolerance can put a hit before that. Whether the tree then leaves the body out would
    // depend on how wide its box is, so a hit never ranks more than `slack` before the true bounds.
    void enter(float entry) { earliest = entry > slack ? entry - slack : -FLT_MAX; }
    // No body whose bounds are entered from here on has a better hit. A negative rank is a depth.
    float last_entry() const { return best.body == FJ_NO_BODY ? FLT_MAX : max(0.0f, std::get<0>(best_order)) + 2 * slack; }

    // Lower ranks are closer.
    void add(const FjHit &hit, float rank) {
        if (mode == FJ_ALL) return give_one_of_all(sink, hit);
        const Order order{max(rank, earliest), rank, hit.body, hit.sub_shape, hit.probe_sub_shape};
        if (best.body != FJ_NO_BODY && order >= best_order) return;
        best = hit;
        best_order = order;
    }

    // Also narrows the search of the body that has the hit.
    template <class Search> void add(const FjHit &hit, float rank, Search &search) {
        add(hit, rank);
        if (done()) search.ForceEarlyOut();
        else if (mode != FJ_ALL) search.UpdateEarlyOutFraction(min(search.GetEarlyOutFraction(), std::nextafter(rank, FLT_MAX)));
    }

    bool done() const { return mode == FJ_ANY && best.body != FJ_NO_BODY; }
    // Returns whether the search was whole.
    bool finish() const {
        give(sink, &best, best.body != FJ_NO_BODY);
        return !ferrojolt::OutOfWork();
    }

    FjHit best{};
    // A share of the path, far above a float's rounding.
    float slack = 1.0e-5f;
    ferrojolt::QueryLimit work;

private:
    using Order = std::tuple<float, float, uint32_t, uint32_t, uint32_t>;

    uint32_t mode;
    FjSink sink;
    Order best_order{};
    float earliest = -FLT_MAX;
};

// Whether a box that moves along `path` meets `bounds`. Tells `hits` where.
bool sweep_meets(const AABox &box, Vec3Arg path, AABox bounds, Hits &hits) {
    bounds.ExpandBy(box.GetExtent());
    const float entry = RayAABox(box.GetCenter(), RayInvDirection(path), bounds.mMin, bounds.mMax);
    hits.enter(entry);
    return entry < WHOLE_CAST;
}

// Calls `test` on each shape of the target that `search` finds in the broad phase, and whose bounds the
// query `meets`. The tree's boxes still span where a body was, and a plane answers beyond its bounds.
template <class BroadCollector, class Search, class Meets, class Test>
void for_each_candidate(const FjTarget &target, Hits &hits, Search search, Meets meets, Test test) {
    if (target.world == nullptr) {
        const Shape &shape = *to_jolt(target.shape);
        hits.work.Allow(shape);
        return test(TransformedShape(center_of_mass(shape, target.pose), to_quat(target.pose.rotation), &shape, BodyID(0)));
    }
    auto candidates = collector<BroadCollector>([&](const auto &candidate, BroadCollector &self) {
        const BodyID id = id_of(candidate);
        const Body &body = target.world->body(id.GetIndex());
        if (!meets(body.GetWorldSpaceBounds()) || !passes(target, id)) return;
        hits.work.Allow(*body.GetShape());
        test(BorrowedShape(body));
        if (hits.done() || ferrojolt::OutOfWork()) self.ForceEarlyOut();
        else if constexpr (!std::is_same_v<BroadCollector, CollideShapeBodyCollector>)
            self.UpdateEarlyOutFraction(min(self.GetEarlyOutFraction(), hits.last_entry()));
    });
    search(target.world->system.GetBroadPhaseQuery(), candidates);
}

FjHit ray_hit(const TransformedShape &shape, const RayCastResult &result) {
    FjHit hit{};
    hit.body = shape.mBodyID.GetIndex();
    hit.sub_shape = result.mSubShapeID2.GetValue();
    hit.fraction = Clamp(result.mFraction, 0.0f, 1.0f);
    return hit;
}

// Adds the point, and a normal that faces the ray.
void complete_ray_hit(const TransformedShape &shape, const RRayCast &ray, FjHit &hit) {
    SubShapeID sub_shape;
    sub_shape.SetValue(hit.sub_shape);
    const RVec3 point = ray.GetPointOnRay(hit.fraction);
    const Vec3 normal = unit_or(shape.GetWorldSpaceSurfaceNormal(sub_shape, point), unit_or(-ray.mDirection, Vec3::sAxisY()));
    store(normal.Dot(ray.mDirection) > 0 ? -normal : normal, hit.normal);
    store(point, hit.point);
}

template <class Test> void for_each_on_ray(const FjTarget &target, const RRayCast &ray, Hits &hits, Test test) {
    // The broad phase has floats. Where those move the ray's start by much, it is searched with a box around that.
    const Vec3 start(ray.mOrigin);
    const float moved = Vec3(ray.mOrigin - RVec3(start)).Abs().ReduceMax();
    const bool is_moved = moved > 1.0e-4f;
    const AABox box(start, is_moved ? FLT_EPSILON * start.Abs().ReduceMax() : 0.0f);
    const auto meets = [&](const AABox &bounds) { return sweep_meets(box, ray.mDirection, bounds, hits); };
    const auto with_box = [&](const BroadPhaseQuery &broad_phase, auto &candidates) { broad_phase.CastAABox({box, ray.mDirection}, candidates); };
    const auto with_ray = [&](const BroadPhaseQuery &broad_phase, auto &candidates) { broad_phase.CastRay(RayCast(ray), candidates); };
    if (is_moved) for_each_candidate<CastShapeBodyCollector>(target, hits, with_box, meets, test);
    else for_each_candidate<RayCastBodyCollector>(target, hits, with_ray, meets, test);
}

void cast_ray_sifting(const FjTarget &target, const TransformedShape &shape, const RRayCast &ray, Hits &hits) {
    auto found = collector<CastRayCollector>([&](const RayCastResult &result, auto &self) {
        if (part_passes(target, shape, result.mSubShapeID2)) hits.add(ray_hit(shape, result), max(0.0f, result.mFraction), self);
    });
    shape.CastRay(ray, ray_settings(target), found);
}

bool cast_ray_once(const FjTarget &target, const FjRay &query, uint32_t mode, FjSink sink) {
    const RRayCast ray(to_rvec3(query.origin), to_vec3(query.direction));
    Hits hits(mode, sink);
    for_each_on_ray(target, ray, hits, [&](const TransformedShape &shape) {
        if (target.fronts_only || sifts_parts(target, shape)) return cast_ray_sifting(target, shape, ray, hits);
        RayCastResult result;
        if (shape.CastRay(ray, result)) hits.add(ray_hit(shape, result), max(0.0f, result.mFraction));
    });
    FjHit &hit = hits.best;
    if (hit.body == FJ_NO_BODY) return hits.finish();
    if (target.world != nullptr) complete_ray_hit(BorrowedShape(target.world->body(hit.body)), ray, hit);
    else for_each_on_ray(target, ray, hits, [&](const TransformedShape &shape) { complete_ray_hit(shape, ray, hit); });
    return hits.finish();
}

// Results are relative to `origin`, where floats are precise.
FjHit contact_hit(const TransformedShape &shape, const CollideShapeResult &result, RVec3Arg origin) {
    FjHit hit{};
    hit.body = shape.mBodyID.GetIndex();
    hit.sub_shape = result.mSubShapeID2.GetValue();
    hit.probe_sub_shape = result.mSubShapeID1.GetValue();
    hit.depth = result.mPenetrationDepth;
    store(unit_or(-result.mPenetrationAxis, Vec3::sAxisY()), hit.normal);
    store(origin + result.mContactPointOn2, hit.point);
    store(origin + result.mContactPointOn1, hit.probe_point);
    return hit;
}

bool is_finite(const CollideShapeResult &result) {
    return std::isfinite(result.mPenetrationDepth + result.mContactPointOn1.LengthSq() + result.mContactPointOn2.LengthSq());
}

} // namespace

bool fj_cast_ray(const FjTarget *target, const FjRay *query, uint32_t mode, FjSink sink) noexcept {
    if (mode != FJ_ALL) return cast_ray_once(*target, *query, mode, sink);
    const RRayCast ray(to_rvec3(query->origin), to_vec3(query->direction));
    const RayCastSettings settings = ray_settings(*target);
    Hits hits(mode, sink);
    for_each_on_ray(*target, ray, hits, [&](const TransformedShape &shape) {
        auto found = collector<CastRayCollector>([&](const RayCastResult &result, auto &) {
            if (!part_passes(*target, shape, result.mSubShapeID2)) return;
            FjHit hit = ray_hit(shape, result);
            complete_ray_hit(shape, ray, hit);
            give_one_of_all(sink, hit);
        });
        shape.CastRay(ray, settings, found);
    });
    return hits.finish();
}

bool fj_cast_shape(const FjTarget *target, const FjProbe *probe, uint32_t mode, FjSink sink) noexcept {
    SphereShape ball(max(probe->margin, FLT_EPSILON));
    ball.SetEmbedded();
    const Shape &moving = probe->shape != nullptr ? *to_jolt(probe->shape) : ball;
    const RVec3 origin = center_of_mass(moving, probe->pose);
    const Quat rotation = to_quat(probe->pose.rotation);
    const RShapeCast cast(&moving, Vec3::sOne(), RMat44::sRotationTranslation(rotation, origin), to_vec3(probe->direction));
    ShapeCastSettings settings;
    settings.mExtraConvexRadius = probe->shape != nullptr ? probe->margin : 0;
    AABox reach = cast.mShapeWorldBounds;
    reach.ExpandBy(Vec3::sReplicate(settings.mExtraConvexRadius));
    settings.mBackFaceModeTriangles = back_faces(*target);
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    settings.mUseShrunkenShapeAndConvexRadius = true;
    settings.mReturnDeepestPoint = true;

    Hits hits(mode, sink);
    hits.work.Allow(moving);
    hits.slack += 10 * settings.mCollisionTolerance / max(cast.mDirection.Length(), settings.mCollisionTolerance);
    // A round shape that stops short by the default tolerance has a normal that is degrees off.
    settings.mCollisionTolerance = 1.0e-5f;
    const auto search = [&](const BroadPhaseQuery &broad_phase, auto &candidates) {
        broad_phase.CastAABox({reach, cast.mDirection}, candidates);
    };
    const auto meets = [&](const AABox &bounds) { return sweep_meets(reach, cast.mDirection, bounds, hits); };
    for_each_candidate<CastShapeBodyCollector>(*target, hits, search, meets, [&](const TransformedShape &shape) {
        auto found = collector<CastShapeCollector>([&](ShapeCastResult result, auto &self) {
            if (!is_finite(result) || std::isnan(result.mFraction) || !part_passes(*target, shape, result.mSubShapeID2)) return;
            if (result.mFraction > 0)
                FlatSurfaces(shape, moving, rotation, origin).mend(result, result.mFraction * cast.mDirection, false);
            FjHit hit = contact_hit(shape, result, origin);
            hit.fraction = Clamp(result.mFraction, 0.0f, 1.0f);
            hits.add(hit, result.GetEarlyOutFraction(), self);
        });
        shape.CastShape(cast, settings, origin, found);
    });
    return hits.finish();
}

bool fj_overlap(const FjTarget *target, const FjProbe *probe, uint32_t mode, FjSink sink) noexcept {
    SphereShape point(FLT_EPSILON);
    point.SetEmbedded();
    const Shape &query = probe->shape != nullptr ? *to_jolt(probe->shape) : point;
    const RVec3 origin = center_of_mass(query, probe->pose);
    const RMat44 transform = RMat44::sRotationTranslation(to_quat(probe->pose.rotation), origin);
    CollideShapeSettings settings;
    settings.mBackFaceMode = back_faces(*target);
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    settings.mMaxSeparationDistance = probe->margin;

    Hits hits(mode, sink);
    hits.work.Allow(query);
    AABox reach = query.GetWorldSpaceBounds(transform, Vec3::sOne());
    reach.ExpandBy(Vec3::sReplicate(probe->margin));
    const auto search = [&](const BroadPhaseQuery &broad_phase, auto &candidates) { broad_phase.CollideAABox(reach, candidates); };
    const auto meets = [&](const AABox &bounds) { return bounds.Overlaps(reach); };
    for_each_candidate<CollideShapeBodyCollector>(*target, hits, search, meets, [&](const TransformedShape &shape) {
        auto found = collector<CollideShapeCollector>([&](CollideShapeResult result, auto &self) {
            if (!is_finite(result) || !part_passes(*target, shape, result.mSubShapeID2)) return;
            if (probe->shape != nullptr && result.mPenetrationDepth > 0)
                FlatSurfaces(shape, query, to_quat(probe->pose.rotation), origin).mend(result, Vec3::sZero(), true);
            hits.add(contact_hit(shape, result, origin), result.GetEarlyOutFraction(), self);
        });
        shape.CollideShape(&query, Vec3::sOne(), transform, settings, origin, found);
    });
    return hits.finish();
}

bool fj_collide_point(const FjTarget *target, const double *position, FjSink sink) noexcept {
    const RVec3 point = to_rvec3(position);
    const auto search = [&](const BroadPhaseQuery &broad_phase, auto &candidates) { broad_phase.CollidePoint(Vec3(point), candidates); };
    const auto meets = [&](const AABox &bounds) { return bounds.Contains(Vec3(point)); };
    Hits hits(FJ_ALL, sink);
    for_each_candidate<CollideShapeBodyCollector>(*target, hits, search, meets, [&](const TransformedShape &shape) {
        auto found = collector<CollidePointCollector>([&](const CollidePointResult &result, auto &) {
            if (!part_passes(*target, shape, result.mSubShapeID2)) return;
            FjHit hit{};
            hit.body = shape.mBodyID.GetIndex();
            hit.sub_shape = result.mSubShapeID2.GetValue();
            store(point, hit.point);
            give_one_of_all(sink, hit);
        });
        shape.CollidePoint(point, found);
    });
    return hits.finish();
}

void fj_overlap_bounds(const FjTarget *target, const double *min, const double *max, float radius, FjSink sink) noexcept {
    const AABox box(to_rvec3(min), to_rvec3(max));
    AABox reach = box;
    reach.ExpandBy(Vec3::sReplicate(radius));
    auto found = collector<CollideShapeBodyCollector>([&](const BodyID &id, auto &) {
        const uint32_t slot = id.GetIndex();
        const AABox &bounds = target->world->body(slot).GetWorldSpaceBounds();
        const Vec3 gap = Vec3::sMax(Vec3::sZero(), Vec3::sMax(bounds.mMin - box.mMax, box.mMin - bounds.mMax));
        // The two tests round differently, and the tree's boxes are wider than the bounds.
        if (bounds.Overlaps(reach) && gap.LengthSq() <= Square(radius) && passes(*target, id)) give(sink, &slot, 1);
    });
    target->world->system.GetBroadPhaseQuery().CollideAABox(reach, found);
}

void fj_shape_bounds(const FjShape *handle, const FjPose *pose, double *out_bounds) noexcept {
    const Shape &shape = *to_jolt(handle);
    const RVec3 origin = center_of_mass(shape, *pose);
    const AABox bounds = shape.GetWorldSpaceBounds(Mat44::sRotation(to_quat(pose->rotation)), Vec3::sOne());
    store(origin + bounds.mMin, out_bounds);
    store(origin + bounds.mMax, out_bounds + 3);
}

// The broad phase as characters and wheels see it.
#pragma once

#include "convert.h"

#include <Jolt/Core/STLLocalAllocator.h>
#include <Jolt/Geometry/RayAABox.h>
#include <Jolt/Physics/Collision/AABoxCast.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <algorithm>

// Offers the bodies whose true bounds a query meets, nearest first and then by id. The tree's own order
// and its wider boxes depend on its history, which a replay does not share.
class OrderedBroadPhase final : public BroadPhaseQuery {
public:
    using Trees = const BroadPhaseLayerFilter &;
    using Masks = const ObjectLayerFilter &;

    // Rust allows one writer or many readers, so neither of the system's queries needs locks.
    explicit OrderedBroadPhase(PhysicsSystem &system) : system(system) {
        auto &bodies = const_cast<BodyLockInterfaceNoLock &>(system.GetBodyLockInterfaceNoLock());
        for (const NarrowPhaseQuery *query : {&system.GetNarrowPhaseQuery(), &system.GetNarrowPhaseQueryNoLock()})
            const_cast<NarrowPhaseQuery *>(query)->Init(bodies, *this);
    }

    void CastRay(const RayCast &ray, RayCastBodyCollector &collector, Trees trees, Masks masks) const override {
        Gather<RayCastBodyCollector> found;
        found.ResetEarlyOutFraction(collector.GetEarlyOutFraction());
        tree().CastRay(ray, found, trees, masks);
        for (const BroadPhaseCastResult &hit : by_entry(found.hits, {AABox(ray.mOrigin, 0.0f), ray.mDirection}))
            if (hit.mFraction < collector.GetEarlyOutFraction() && !collector.ShouldEarlyOut()) collector.AddHit(hit);
    }

    void CastAABox(const AABoxCast &cast, CastShapeBodyCollector &collector, Trees trees, Masks masks) const override {
        Gather<CastShapeBodyCollector> found;
        found.ResetEarlyOutFraction(collector.GetPositiveEarlyOutFraction());
        tree().CastAABox(cast, found, trees, masks);
        for (const BroadPhaseCastResult &hit : by_entry(found.hits, cast))
            if (hit.mFraction < collector.GetPositiveEarlyOutFraction() && !collector.ShouldEarlyOut()) collector.AddHit(hit);
    }

    void CollideAABox(const AABox &box, CollideShapeBodyCollector &collector, Trees trees, Masks masks) const override {
        Gather<CollideShapeBodyCollector> found;
        tree().CollideAABox(box, found, trees, masks);
        std::sort(found.hits.begin(), found.hits.end());
        for (const BodyID &id : found.hits)
            if (bounds_of(id).Overlaps(box) && !collector.ShouldEarlyOut()) collector.AddHit(id);
    }

    // Characters and wheels use none of these.
    void CollideSphere(Vec3Arg center, float radius, CollideShapeBodyCollector &collector, Trees trees, Masks masks) const override {
        tree().CollideSphere(center, radius, collector, trees, masks);
    }
    void CollidePoint(Vec3Arg point, CollideShapeBodyCollector &collector, Trees trees, Masks masks) const override {
        tree().CollidePoint(point, collector, trees, masks);
    }
    void CollideOrientedBox(const OrientedBox &box, CollideShapeBodyCollector &collector, Trees trees, Masks masks) const override {
        tree().CollideOrientedBox(box, collector, trees, masks);
    }
    AABox GetBounds() const override { return tree().GetBounds(); }

private:
    template <class Hit> using Hits = Array<Hit, STLLocalAllocator<Hit, 32>>;

    template <class Base> struct Gather final : Base {
        void AddHit(const typename Base::ResultType &hit) override { hits.push_back(hit); }
        Hits<typename Base::ResultType> hits;
    };

    const BroadPhaseQuery &tree() const { return system.GetBroadPhaseQuery(); }
    const AABox &bounds_of(BodyID id) const { return system.GetBodyLockInterfaceNoLock().TryGetBody(id)->GetWorldSpaceBounds(); }

    const Hits<BroadPhaseCastResult> &by_entry(Hits<BroadPhaseCastResult> &hits, const AABoxCast &cast) const {
        const RayInvDirection inverse(cast.mDirection);
        for (BroadPhaseCastResult &hit : hits) {
            AABox bounds = bounds_of(hit.mBodyID);
            bounds.ExpandBy(cast.mBox.GetExtent());
            hit.mFraction = RayAABox(cast.mBox.GetCenter(), inverse, bounds.mMin, bounds.mMax);
        }
        std::sort(hits.begin(), hits.end(),
                  [](const auto &a, const auto &b) { return a.mFraction != b.mFraction ? a.mFraction < b.mFraction : a.mBodyID < b.mBodyID; });
        return hits;
    }

    PhysicsSystem &system;
};

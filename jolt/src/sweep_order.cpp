#include "sweep_order.h"

#include <Jolt/Core/STLLocalAllocator.h>
#include <Jolt/Geometry/RayAABox.h>
#include <Jolt/Physics/Collision/CastResult.h>

#include <algorithm>

using namespace JPH;

void ferrojolt::SweepInOrder(const BroadPhase &broad_phase, const BodyManager &bodies, const AABoxCast &sweep,
                             CastShapeBodyCollector &collector, const BroadPhaseLayerFilter &trees,
                             const ObjectLayerFilter &layers) {
    struct Gather final : CastShapeBodyCollector {
        void AddHit(const BroadPhaseCastResult &hit) override { hits.push_back(hit); }
        Array<BroadPhaseCastResult, STLLocalAllocator<BroadPhaseCastResult, 32>> hits;
    } found;
    broad_phase.CastAABoxNoLock(sweep, found, trees, layers);

    const RayInvDirection inverse(sweep.mDirection);
    for (BroadPhaseCastResult &hit : found.hits) {
        AABox bounds = bodies.GetBody(hit.mBodyID).GetWorldSpaceBounds();
        bounds.ExpandBy(sweep.mBox.GetExtent());
        hit.mFraction = RayAABox(sweep.mBox.GetCenter(), inverse, bounds.mMin, bounds.mMax);
    }
    std::sort(found.hits.begin(), found.hits.end(), [](const auto &a, const auto &b) {
        return a.mFraction != b.mFraction ? a.mFraction < b.mFraction : a.mBodyID < b.mBodyID;
    });
    for (const BroadPhaseCastResult &hit : found.hits)
        if (hit.mFraction < collector.GetPositiveEarlyOutFraction()) collector.AddHit({hit.mBodyID, 0});
}

// The bodies that every fast body is swept against: all but the loose rigid ones.
#pragma once

#include "calling.h"

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Collision/AABoxCast.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhase.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <set>

namespace ferrojolt {

class Level {
public:
    // Call when a body comes, goes or changes. Kinematic bodies, soft ones and moving sensors are mobile.
    void Note(JPH::BodyID body, bool is_mobile) {
        if (is_mobile) mobile.insert(body);
        else mobile.erase(body);
    }

    const std::set<JPH::BodyID> &Mobile() const { return mobile; }

    // Finds all of the level that the box may meet, and perhaps other bodies too.
    void Cast(const JPH::PhysicsSystem &system, const JPH::AABoxCast &cast,
              JPH::CastShapeBodyCollector &collector) const {
        const auto &broad_phase = static_cast<const JPH::BroadPhase &>(system.GetBroadPhaseQuery());
        if (mobile.size() > FEW) return broad_phase.CastAABoxNoLock(cast, collector, {}, {});
        broad_phase.CastAABoxNoLock(cast, collector, JPH::SpecifiedBroadPhaseLayerFilter(STATIC_TREE), {});
        for (const JPH::BodyID id : mobile)
            if (system.GetBodyLockInterfaceNoLock().TryGetBody(id)->IsInBroadPhase() && !collector.ShouldEarlyOut())
                collector.AddHit({id, 0});
    }

    // In no fixed order.
    template <class Visit>
    static void ForEachStatic(const JPH::PhysicsSystem &system, const JPH::AABox &box, const Visit &visit) {
        auto collector = Call<JPH::CastShapeBodyCollector>([&](const JPH::BroadPhaseCastResult &hit) {
            visit(*system.GetBodyLockInterfaceNoLock().TryGetBody(hit.mBodyID));
        });
        static_cast<const JPH::BroadPhase &>(system.GetBroadPhaseQuery())
            .CastAABoxNoLock({box, JPH::Vec3::sZero()}, collector, JPH::SpecifiedBroadPhaseLayerFilter(STATIC_TREE),
                             {});
    }

private:
    // So many are quicker to try in turn than to find in the tree of all that moves.
    static constexpr size_t FEW = 8;
    static constexpr JPH::BroadPhaseLayer STATIC_TREE{0};

    std::set<JPH::BodyID> mobile;
};

} // namespace ferrojolt

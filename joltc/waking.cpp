// What a change to a body means for those that sleep around it.
#include "access.h"
#include "world.h"

#include <Jolt/Core/STLLocalAllocator.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>

#include <optional>

namespace {

// The bodies that are not static, whose masks meet those of `body` and whose bounds are within `reach` of its own.
class Neighbours final : public CollideShapeBodyCollector {
public:
    Neighbours(const FjWorld &world, const Body &body, float reach)
        : world(world), slot(body.GetID().GetIndex()), region(body.GetWorldSpaceBounds()) {
        region.ExpandBy(Vec3::sReplicate(reach));
        world.system.GetBroadPhaseQuery().CollideAABox(region, *this, SpecifiedBroadPhaseLayerFilter(MOVING_TREE));
        // Where the work runs out must not depend on the tree's history.
        std::sort(slots.begin(), slots.end());
    }

    void AddHit(const BodyID &id) override {
        const uint32_t other = id.GetIndex();
        // The tree's boxes may be wider than the bodies, by an amount that depends on its history.
        if (other != slot && Layers::masks_match(world.extras[slot], world.extras[other]) &&
            world.body(other).GetWorldSpaceBounds().Overlaps(region))
            slots.push_back(other);
    }

    Array<uint32_t, STLLocalAllocator<uint32_t, 256>> slots;

private:
    const FjWorld &world;
    uint32_t slot;
    AABox region;
};

// The hit is relative to the first body's centre of mass.
std::optional<CollideShapeResult> find_touch(const Body &a, const Body &b, const CollideShapeSettings &settings,
                                             ferrojolt::QueryLimit &limit) {
    limit.Allow(*a.GetShape());
    limit.Allow(*b.GetShape());
    const Mat44 second = b.GetCenterOfMassTransform().PostTranslated(-a.GetCenterOfMassPosition()).ToMat44();
    if (ferrojolt::OutOfWork()) return std::nullopt;
    AnyHitCollisionCollector<CollideShapeCollector> found;
    CollisionDispatch::sCollideShapeVsShape(a.GetShape(), b.GetShape(), Vec3::sOne(), Vec3::sOne(),
                                            Mat44::sRotation(a.GetRotation()), second, {}, {}, settings, found);
    return found.HadHit() ? std::optional(found.mHit) : std::nullopt;
}

// Whether waking it would change nothing.
bool is_wide_awake(const Body &body) {
    return body.IsActive() && ShimAccess::mSleepTestTimer(*body.GetMotionProperties()) == 0;
}

} // namespace

void fj_bodies_wake_around(FjWorld *world, const uint32_t *slots, size_t count) noexcept {
    CollideShapeSettings settings;
    settings.mMaxSeparationDistance = world->system.GetPhysicsSettings().mSpeculativeContactDistance + 0.01f;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    ferrojolt::QueryLimit limit;
    for (const uint32_t *slot = slots; slot < slots + count; ++slot) {
        const Body &body = world->body(*slot);
        if (!body.IsInBroadPhase()) continue;
        if (!body.IsStatic()) world->bodies().ActivateBody(body.GetID());
        if (body.IsSensor()) continue;
        const Neighbours neighbours(*world, body, settings.mMaxSeparationDistance);
        for (const uint32_t neighbour : neighbours.slots) {
            const Body &other = world->body(neighbour);
            if (!other.IsDynamic() || other.IsSensor() || is_wide_awake(other)) continue;
            // A soft body's vertices have a thickness that its shape lacks.
            if (other.IsSoftBody() || find_touch(other, body, settings, limit) || ferrojolt::OutOfWork())
                world->bodies().ActivateBody(other.GetID());
        }
    }
}

void FjWorld::sense_sleepers(const FjStep &step) {
    Array<uint32_t, STLLocalAllocator<uint32_t, 256>> sensors;
    for (const uint32_t *slot = step.changed_bodies; slot < step.changed_bodies + step.changed_count; ++slot) {
        if (*slot >= extras.size() || (extras[*slot].flags & FJ_BODY_SENSOR) == 0) continue;
        if (body(*slot).IsInBroadPhase() && !body(*slot).IsActive()) sensors.push_back(*slot);
    }
    std::sort(sensors.begin(), sensors.end());

    ferrojolt::QueryLimit limit;
    for (const uint32_t slot : sensors) {
        const Neighbours neighbours(*this, body(slot), 0);
        for (const uint32_t neighbour : neighbours.slots) {
            const Body &sleeper = body(neighbour), &sensor = body(slot);
            if (sleeper.IsActive() || sleeper.IsSoftBody()) continue;
            const std::optional<CollideShapeResult> found = find_touch(sleeper, sensor, {}, limit);
            // The step then looks, within its own limits.
            if (ferrojolt::OutOfWork()) bodies().ActivateBody(sleeper.GetID());
            if (ferrojolt::OutOfWork() || !found) continue;

            const CollideShapeResult &hit = *found;
            ContactManifold manifold;
            manifold.mBaseOffset = sleeper.GetCenterOfMassPosition();
            manifold.mWorldSpaceNormal = unit_or(hit.mPenetrationAxis, Vec3::sAxisY());
            manifold.mPenetrationDepth = hit.mPenetrationDepth;
            manifold.mSubShapeID1 = hit.mSubShapeID1;
            manifold.mSubShapeID2 = hit.mSubShapeID2;
            manifold.mRelativeContactPointsOn1.push_back(hit.mContactPointOn1);
            manifold.mRelativeContactPointsOn2.push_back(hit.mContactPointOn2);
            ContactSettings overlap{};
            overlap.mIsSensor = true;
            if (neighbour < slot) contacts.OnContactAdded(sleeper, sensor, manifold, overlap);
            else contacts.OnContactAdded(sensor, sleeper, manifold.SwapShapes(), overlap);
        }
    }
}

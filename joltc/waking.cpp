// What a change to a body means for those that sleep around it.
#include "access.h"
#include "world.h"

#include "jolt/src/ground_hits.h"

#include <Jolt/Core/STLLocalAllocator.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>

#include <optional>

namespace {

// The bodies whose masks meet those of `body` and whose bounds are within `reach` of its own.
class Neighbours final : public CollideShapeBodyCollector {
public:
    Neighbours(const FjWorld &world, const Body &body, float reach, bool static_too = false)
        : world(world), slot(body.GetID().GetIndex()), region(body.GetWorldSpaceBounds()) {
        region.ExpandBy(Vec3::sReplicate(reach));
        if (static_too) world.system.GetBroadPhaseQuery().CollideAABox(region, *this);
        else world.system.GetBroadPhaseQuery().CollideAABox(region, *this, SpecifiedBroadPhaseLayerFilter(MOVING_TREE));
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

bool senses(const Body &body) { return body.IsSensor() || (ferrojolt::MarksOf(body) & ferrojolt::HAS_SENSORS) != 0; }

// Shows the listener where two bodies touch, as a step would. Solid contacts count only if `reach` is above 0.
void show_touches(Contacts &listener, const Body &a, const Body &b, float reach, ferrojolt::QueryLimit &limit) {
    const auto show = [&](const ContactManifold &manifold) {
        ContactSettings settings{};
        settings.mIsSensor = a.IsSensor() || b.IsSensor();
        if (a.GetID() < b.GetID()) listener.OnContactAdded(a, b, manifold, settings);
        else listener.OnContactAdded(b, a, manifold.SwapShapes(), settings);
    };
    if ((a.IsSensor() || b.IsSensor()) && (ferrojolt::MarksOf(a, b) & ferrojolt::HAS_PARTS) == 0) {
        const std::optional<CollideShapeResult> hit = find_touch(a, b, {}, limit);
        if (!hit || ferrojolt::OutOfWork()) return;
        return show({a.GetCenterOfMassPosition(), unit_or(hit->mPenetrationAxis, Vec3::sAxisY()),
                     hit->mPenetrationDepth, hit->mSubShapeID1, hit->mSubShapeID2, ContactPoints{hit->mContactPointOn1},
                     ContactPoints{hit->mContactPointOn2}});
    }
    limit.Allow(*a.GetShape());
    limit.Allow(*b.GetShape());
    ferrojolt::GroundHits found(a, a.GetCenterOfMassPosition(), a.GetRotation(), reach);
    if (!ferrojolt::OutOfWork()) found.Collide(b, b.GetCenterOfMassPosition(), b.GetRotation());
    if (reach > 0) found.Resolve(1);
    if (ferrojolt::OutOfWork()) return;
    ContactManifold manifold;
    for (uint32 ground; (reach > 0 && found.NextManifold(ground, manifold)) || found.NextOverlap(manifold);)
        show(manifold);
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
    Array<uint32_t, STLLocalAllocator<uint32_t, 256>> changed;
    for (const uint32_t *slot = step.changed_bodies; slot < step.changed_bodies + step.changed_count; ++slot) {
        if (*slot >= extras.size() || (extras[*slot].flags & FJ_BODY_ENABLED) == 0) continue;
        if (detectors == 0 && !extras[*slot].has_sensor_parts && (extras[*slot].flags & FJ_BODY_SENSOR) == 0) continue;
        if (!body(*slot).IsActive() && (detectors > 0 || senses(body(*slot)))) changed.push_back(*slot);
    }
    std::sort(changed.begin(), changed.end());

    const auto detects = [&](const Body &a, const Body &b) {
        return extras[a.GetID().GetIndex()].detects || extras[b.GetID().GetIndex()].detects;
    };
    const auto looks_for = [&](const Body &own, const Body &other) {
        return detects(own, other) || (senses(own) && !other.IsStatic());
    };
    const float reach = max(system.GetPhysicsSettings().mSpeculativeContactDistance, 1.0e-3f);
    ferrojolt::QueryLimit limit;
    for (const uint32_t slot : changed) {
        const Neighbours neighbours(*this, body(slot), detectors > 0 ? reach : 0, detectors > 0);
        for (const uint32_t neighbour : neighbours.slots) {
            const Body &own = body(slot), &other = body(neighbour);
            if (other.IsActive() || other.IsSoftBody() || !looks_for(own, other) || !layers.may_meet(slot, neighbour))
                continue;
            const bool has_looked = neighbour < slot && looks_for(other, own) &&
                                    std::binary_search(changed.begin(), changed.end(), neighbour);
            if (has_looked || own.IsActive()) continue;
            const Body &mover = other.IsStatic() ? own : other;
            // The solid contacts of a dynamic body are the step's to find.
            const bool solids = detects(own, other) && !own.IsDynamic() && !other.IsDynamic();
            show_touches(contacts, mover, other.IsStatic() ? other : own, solids ? reach : 0, limit);
            // The step then looks, within its own limits.
            if (ferrojolt::OutOfWork() && !mover.IsStatic()) bodies().ActivateBody(mover.GetID());
        }
    }
}

#include "soft_scene.h"

#include "soft_contacts.h"
#include "soft_step.h"

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

SoftContacts &ContactsOf(const SoftBodyUpdateContext &context) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return *reinterpret_cast<SoftContacts *>(uintptr_t(context.mBody->GetUserData()));
}

// All that a body may pass if nothing stops it.
AABox BoundsAhead(const Body &body, Vec3Arg gravity, float step) {
    AABox bounds = body.GetWorldSpaceBounds(), ahead = bounds;
    ahead.Translate((body.GetLinearVelocity() + gravity * step) * step);
    const float turn = min(body.GetAngularVelocity().Length() * step, 1.0f) * bounds.GetExtent().Length();
    bounds.Encapsulate(ahead);
    bounds.ExpandBy(Vec3::sReplicate(turn));
    return bounds;
}

} // namespace

SoftScene::SoftScene(PhysicsSystem &system) : system(system) {}

SoftScene::~SoftScene() = default;

void SoftScene::Add(Body &soft_body) {
    const auto &own = contacts[soft_body.GetID()] = std::make_unique<SoftContacts>(*this, soft_body);
    soft_body.SetUserData(reinterpret_cast<uintptr_t>(own.get()));
    system.SetSoftBodyContactListener(this);
}

void SoftScene::Remove(BodyID soft_body) { contacts.erase(soft_body); }

void SoftScene::BeginStep(float step) {
    departures.clear();
    const uint32 awake = system.GetNumActiveBodies(EBodyType::RigidBody);
    if (contacts.empty() || awake == 0) return;
    AABox all;
    for (const auto &[id, own] : contacts) all.Encapsulate(own->WorldBoundsAhead(step));

    const BodyID *ids = system.GetActiveBodiesUnsafe(EBodyType::RigidBody);
    for (const BodyID *id = ids; id < ids + awake; ++id) {
        const Body &body = *system.GetBodyLockInterfaceNoLock().TryGetBody(*id);
        const AABox bounds = BoundsAhead(body, system.GetGravity(), step);
        if (bounds.Overlaps(all) && !body.IsSensor())
            departures.push_back(
                {body.GetCenterOfMassPosition(), body.GetRotation(), body.GetLinearVelocity(), bounds, *id});
    }
    std::sort(departures.begin(), departures.end(),
              [](const Departure &a, const Departure &b) { return a.body < b.body; });

    for (const auto &[id, own] : contacts) {
        const Body &soft = own->body;
        const auto reaches = [&](const Departure &from) {
            return from.bounds.Overlaps(soft.GetWorldSpaceBounds()) &&
                   system.GetObjectLayerPairFilter().ShouldCollide(
                       soft.GetObjectLayer(), system.GetBodyInterfaceNoLock().GetObjectLayer(from.body));
        };
        if (!soft.IsActive() && std::any_of(departures.begin(), departures.end(), reaches)) {
#ifdef JPH_ENABLE_ASSERTS
            const BodyManager::GrantActiveBodiesAccess grant(true, false);
#endif
            system.GetBodyInterfaceNoLock().ActivateBody(id);
        }
    }
}

void BeginSoftStep(const PhysicsSystem &system, float step) {
    if (auto *scene = static_cast<SoftScene *>(system.GetSoftBodyContactListener())) scene->BeginStep(step);
}

void FindSoftColliders(SoftBodyUpdateContext &context) { ContactsOf(context).FindColliders(context); }

void FindSoftPlanes(const SoftBodyUpdateContext &context, uint first, uint count) {
    ContactsOf(context).FindPlanes(first, count);
}

uint SoftSubsteps(const SoftBodyUpdateContext &context) { return ContactsOf(context).Substeps(); }

void SolveSoftContacts(const SoftBodyUpdateContext &context) { ContactsOf(context).Solve(); }

void PushSoftColliders(SoftBodyUpdateContext &context) { ContactsOf(context).PushColliders(context); }

} // namespace ferrojolt

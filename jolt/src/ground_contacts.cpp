#include "ground_contacts.h"

#include "ground_hits.h"
#include "level.h"
#include "parts.h"
#include "work_budget.h"

#include <Jolt/Physics/Collision/AABoxCast.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// A body glides over a gap of this width between flush pieces, if it is long enough to bridge it.
constexpr float WIDEST_GAP = 0.25f;
// More bodies than this around one contact are no floor, and would cost the square of their number.
constexpr size_t CROWD = 256;
// A crate or a leg lies on a piece beside the contact, and a ball on the one nearest to its centre.
constexpr size_t NEAR_CONTACT = 4, NEAR_CENTER = 2;
// Bounds tell no more than that it is one of these, as those of height fields overlap.
constexpr size_t MOST_UNDER_CENTER = 4;

// The other bodies of the level in which the surface that a body touches may go on.
class Neighbours final : CastShapeBodyCollector {
public:
    Neighbours(const PhysicsSystem &system, const Body &own, const Body &ground, const GroundHits &found)
        : system(system), own(own), ground(ground), found(found) {
        for (const GroundHits::Hit &hit : found.Hits())
            if (MayBeOnSeam(hit)) region.Encapsulate(hit.on_piece);
        if (!region.IsValid()) return;
        region.ExpandBy(Vec3::sReplicate(WIDEST_GAP));
        region.Translate(own.GetCenterOfMassPosition());
        AABox bounds = own.GetWorldSpaceBounds();
        bounds.ExpandBy(Vec3::sReplicate(found.reach));
        region = region.Intersect(bounds);
        if (!region.IsValid()) return;
        system.mLevel->Cast(system, {region, Vec3::sZero()}, *this);

        if (met > CROWD) nearest.clear();
        SortFrom(0, &Neighbour::from_contact);
        SortFrom(NEAR_CONTACT, &Neighbour::from_center);
        size_t kept = min(nearest.size(), NEAR_CONTACT + NEAR_CENTER);
        while (kept < min(nearest.size(), NEAR_CONTACT + MOST_UNDER_CENTER) &&
               nearest[kept].from_center <= 1.001f * nearest[NEAR_CONTACT].from_center)
            ++kept;
        nearest.resize(kept);
    }

    struct Neighbour {
        const Body *body;
        // Squared distances.
        float from_contact, from_center;
    };
    LocalArray<Neighbour, 16> nearest;

private:
    void SortFrom(size_t first, float Neighbour::*distance) {
        if (first >= nearest.size()) return;
        std::sort(nearest.begin() + first, nearest.end(), [=](const Neighbour &a, const Neighbour &b) {
            return a.*distance != b.*distance ? a.*distance < b.*distance : a.body->GetID() < b.body->GetID();
        });
    }

    static bool MayBeOnSeam(const GroundHits::Hit &hit) {
        return hit.corner_counts[1] >= 2 && (hit.corner_counts[0] >= 2 || !hit.IsSquare());
    }

    // The tree's boxes depend on its history, so this goes by true bounds.
    void AddHit(const BroadPhaseCastResult &result) override {
        const Body &body = *system.GetBodyLockInterfaceNoLock().TryGetBody(result.mBodyID);
        if (&body == &ground || body.IsDynamic() || body.IsSensor()) return;
        AABox shared = region.Intersect(body.GetWorldSpaceBounds());
        if (!shared.IsValid()) return;
        if (++met > CROWD) return ForceEarlyOut();
        if (!system.GetObjectLayerPairFilter().ShouldCollide(own.GetObjectLayer(), body.GetObjectLayer())) return;

        shared.Translate(-own.GetCenterOfMassPosition());
        const AABox bounds = body.GetShape()->GetLocalBounds();
        const Vec3 apart(own.GetCenterOfMassPosition() - body.GetCenterOfMassPosition());
        const auto from = [&](Vec3Arg point) {
            return bounds.GetSqDistanceTo(body.GetRotation().InverseRotate(apart + point));
        };
        float distance_sq = FLT_MAX;
        for (const GroundHits::Hit &hit : found.Hits()) {
            // Only what lies in front of a face can hide it.
            const bool is_face = hit.is_inner || hit.IsSquare();
            const float ahead = (shared.GetSupport(hit.face_normal) - hit.on_piece).Dot(hit.face_normal);
            if (MayBeOnSeam(hit) && (!is_face || ahead > found.tolerance))
                distance_sq = min(distance_sq, from(hit.on_body));
        }
        if (distance_sq < FLT_MAX) nearest.push_back({&body, distance_sq, from(Vec3::sZero())});
    }

    const PhysicsSystem &system;
    const Body &own, &ground;
    const GroundHits &found;
    AABox region;
    size_t met = 0;
};

void FindContacts(const PhysicsSystem &system, Body &own, Body &ground, ManifoldSink &sink) {
    StepBudget &budget = *system.mStepBudget;
    // A kinematic body moves this far without a sweep.
    const float ahead = system.GetPhysicsSettings().mSpeculativeContactDistance;
    const bool is_driven = ground.IsKinematic() && ground.IsActive();
    GroundHits found(own, own.GetCenterOfMassPosition(), own.GetRotation(), is_driven ? ahead : ReachOf(own, ahead));
    const auto collide = [&](const Body &other) {
        found.Collide(other, other.GetCenterOfMassPosition(), other.GetRotation());
    };
    bool withhold = false;
    const bool is_costly = budget.RunPair(*own.GetShape(), *ground.GetShape(), [&] {
        collide(ground);
        const size_t on_ground = found.Hits().size();
        if (!ground.IsDynamic()) {
            const Neighbours neighbours(system, own, ground, found);
            for (const Neighbours::Neighbour &next : neighbours.nearest)
                withhold |= budget.RunPair(*own.GetShape(), *next.body->GetShape(), [&] { collide(*next.body); });
        }
        // The cache would not notice that the neighbour has gone, or that it no longer carries the body.
        if (found.Resolve(1) && found.Hits().size() > on_ground) sink.DoNotReuse();
    });

    ContactManifold manifold;
    for (uint32 number; found.NextManifold(number, manifold) || found.NextOverlap(manifold);)
        sink.Add(own, ground, manifold, withhold || is_costly);
}

struct JoltSink final : ManifoldSink {
    JoltSink(StepBudget &budget, ContactConstraintManager &contacts,
             ContactConstraintManager::ContactAllocator &allocator, ContactConstraintManager::BodyPairHandle pair)
        : budget(budget), contacts(contacts), allocator(allocator), pair(pair) {}

    void Add(Body &first, Body &second, const ContactManifold &manifold, bool is_costly) override {
        if (is_costly) budget.Withhold(pair, first, second, manifold);
        else contacts.AddContactConstraint(allocator, link_and_wake, pair, first, second, manifold);
    }
    void DoNotReuse() override { ContactConstraintManager::sDoNotReuse(pair); }

    StepBudget &budget;
    ContactConstraintManager &contacts;
    ContactConstraintManager::ContactAllocator &allocator;
    ContactConstraintManager::BodyPairHandle pair;
    bool link_and_wake = true;
};

} // namespace

bool FindGroundContacts(const PhysicsSystem &system, Body &first, Body &second, ManifoldSink &sink) {
    // A plain overlap would not tell the parts apart.
    if ((first.IsSensor() || second.IsSensor()) && (MarksOf(first, second) & HAS_PARTS) == 0) return false;
    if (IsGroundFor(first, second)) FindContacts(system, first, second, sink);
    else if (IsGroundFor(second, first)) FindContacts(system, second, first, sink);
    else return false;
    return true;
}

bool AddGroundContacts(const PhysicsSystem &system, ContactConstraintManager &contacts,
                       ContactConstraintManager::ContactAllocator &allocator,
                       ContactConstraintManager::BodyPairHandle pair, Body &first, Body &second) {
    JoltSink sink(*system.mStepBudget, contacts, allocator, pair);
    return FindGroundContacts(system, first, second, sink);
}

} // namespace ferrojolt

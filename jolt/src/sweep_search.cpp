#include "sweep_search.h"

#include "work_budget.h"

#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/Collision/SimShapeFilterWrapper.h>

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// Rounding tilts the normal of a floor, which must not stop what slides over it, even without slop.
constexpr float LEAST_SINKING = 1.0e-3f;

} // namespace

// Casts against one body, in a frame that moves with it and starts at our own centre of mass.
class SweepSearch::Caster final : public CastShapeCollector {
public:
    // Skipping the time before the bounds meet keeps the numbers small.
    Caster(SweepSearch &search, const Candidate &candidate)
        : search(search), own(search.own), other(candidate.course), start(candidate.entry),
          closing(own.travel - other.travel), path((1 - start) * closing) {}

    void Run() {
        const Shape &shape = *own.body->GetShape();
        Cast(shape);
        if (!buried) return;
        // Turning is not swept, and can leave a body astride a thin wall, where the nearest way out may
        // lead through. Its centre must stay on this side.
        const AABox bounds = shape.GetLocalBounds();
        const float inside = min(shape.GetInnerRadius(), Vec3::sMin(-bounds.mMin, bounds.mMax).ReduceMin());
        SphereShape core(max(inside, LEAST_SINKING));
        core.SetEmbedded();
        casts_core = true;
        Cast(core);
    }

private:
    void Cast(const Shape &shape) {
        ShapeCastSettings settings;
        settings.mBackFaceModeConvex = EBackFaceMode::CollideWithBackFaces;
        settings.mActiveEdgeMovementDirection = closing;
        settings.mCollectFacesMode = ECollectFacesMode::CollectFaces;
        settings.mUseShrunkenShapeAndConvexRadius = settings.mReturnDeepestPoint = true;
        SimShapeFilterWrapper filter(search.system.GetSimShapeFilter(), own.body);
        filter.SetBody2(other.body);

        const Vec3 apart = Vec3(other.body->GetCenterOfMassPosition() - own.body->GetCenterOfMassPosition()) +
                           (other.OffsetAt(start) - own.OffsetAt(start));
        ResetEarlyOutFraction(FractionOfHit());
        CollisionDispatch::sCastShapeVsShapeWorldSpace(
            ShapeCast(&shape, Vec3::sOne(), Mat44::sRotation(own.body->GetRotation()), path), settings,
            other.body->GetShape(), Vec3::sOne(), filter.GetFilter(),
            Mat44::sRotationTranslation(other.body->GetRotation(), apart), {}, {}, *this);
    }

    float FractionOfHit() const { return max(FLT_MIN, (search.hit.time - start) / (1 - start)); }

    void AddHit(const ShapeCastResult &result) override {
        const float sinking = search.sinking;
        if (!buried && result.mPenetrationDepth > 2 * sinking) buried = true, buried_part = result.mSubShapeID1;
        const Vec3 normal = result.mPenetrationAxis.NormalizedOr(Vec3::sZero());
        const float approach = normal.Dot(closing);
        if (!(approach > sinking)) return;

        // Sinking in a little gives the next step a contact. The core must not creep on from step to step.
        const float room = casts_core ? max(0.0f, sinking - result.mPenetrationDepth) : sinking;
        const float touch_time = start + result.mFraction * (1 - start);
        Hit found;
        found.time = touch_time + room / approach;
        if (!(found.time < search.hit.time)) return;
        found.other = other.body;
        found.tentative = other.open;
        found.touch = TouchAt(touch_time, result, normal);
        found.other_is_first = other.body->IsRigidBody() && other.body->GetID() < own.body->GetID();
        if (found.other_is_first) found.touch.SwapSides();
        search.Offer(found);
        UpdateEarlyOutFraction(min(GetEarlyOutFraction(), FractionOfHit()));
    }

    // It lies on the other body as that will stand after the step.
    Touch TouchAt(float time, const ShapeCastResult &result, Vec3Arg normal) const {
        const Vec3 other_offset = other.OffsetAt(other.open ? time : 1);
        ContactManifold manifold;
        manifold.mBaseOffset =
            own.body->GetCenterOfMassPosition() + (own.OffsetAt(start) + other_offset - other.OffsetAt(start));
        manifold.mWorldSpaceNormal = normal;
        manifold.mPenetrationDepth = result.mPenetrationDepth;
        manifold.mSubShapeID1 = casts_core ? buried_part : result.mSubShapeID1;
        manifold.mSubShapeID2 = result.mSubShapeID2;
        ContactPoints &ours = manifold.mRelativeContactPointsOn1, &theirs = manifold.mRelativeContactPointsOn2;
        ManifoldBetweenTwoFaces(result.mContactPointOn1, result.mContactPointOn2, normal,
                                search.system.GetPhysicsSettings().mManifoldTolerance, result.mShape1Face,
                                result.mShape2Face, ours, theirs);

        // The blow falls in the middle of all points, which pruning would move.
        Vec3 sum = Vec3::sZero();
        for (uint i = 0; i < ours.size(); ++i) sum += ours[i] + theirs[i];
        const Vec3 middle = sum / float(2 * ours.size());
        if (ours.size() > 4) PruneContactPoints(normal, ours, theirs);
        Touch touch(manifold.mBaseOffset + result.mFraction * path,
                    other.body->GetCenterOfMassPosition() + other_offset, manifold);
        touch.middle = manifold.mBaseOffset + middle;
        return touch;
    }

    SweepSearch &search;
    const Course &own, &other;
    const float start;
    const Vec3 closing, path;
    bool buried = false, casts_core = false;
    SubShapeID buried_part;
};

SweepSearch::SweepSearch(const PhysicsSystem &system, const Course &own, Hit &hit)
    : system(system), own(own), box(own.Box().Padded()), hit(hit) {
    const PhysicsSettings &settings = system.GetPhysicsSettings();
    const float radius = max(own.body->GetShape()->GetInnerRadius(), 1.0e-4f);
    safe_travel = settings.mLinearCastThreshold * radius;
    sinking =
        max(min(max(settings.mPenetrationSlop, LEAST_SINKING), settings.mLinearCastMaxPenetration * radius), 1.0e-4f);
}

void SweepSearch::Add(const Course &other) {
    if (other.body == own.body || other.body->IsSensor()) return;
    // The next step's contacts catch what moves less.
    if ((own.travel - other.travel).LengthSq() <= Square(safe_travel)) return;
    const float entry = max(box.Meets(other.Box()), other.since);
    if (!(entry < hit.time)) return;
    if (system.GetObjectLayerPairFilter().ShouldCollide(own.body->GetObjectLayer(), other.body->GetObjectLayer()))
        candidates.push_back({other, entry});
}

void SweepSearch::Run(int64_t &units) {
    std::sort(candidates.begin(), candidates.end(), [](const Candidate &a, const Candidate &b) {
        return a.entry != b.entry ? a.entry < b.entry : a.course.body->GetID() < b.course.body->GetID();
    });
    for (const Candidate &candidate : candidates) {
        AskUntil(candidate.entry);
        if (candidate.entry >= hit.time) break;
        if (AreConvex(*own.body->GetShape(), *candidate.course.body->GetShape())) {
            Caster(*this, candidate).Run();
        } else if (units >= 0) {
            const StepBudget::Share share(*system.mStepBudget, units);
            Caster(*this, candidate).Run();
            units = work_left;
        }
    }
    AskUntil(1);
}

void SweepSearch::Offer(Hit &found) {
    const TouchListener *listener = ListenerFor(system, *found.other);
    if (listener != nullptr && listener->MayReject(*own.body, *found.other)) {
        pending.push_back({found, offers++});
        std::push_heap(pending.begin(), pending.end());
    } else {
        Decide(found);
    }
}

void SweepSearch::AskUntil(float time) {
    while (!pending.empty() && pending.front().hit.time <= time && pending.front().hit.time < hit.time) {
        std::pop_heap(pending.begin(), pending.end());
        Decide(pending.back().hit);
        pending.pop_back();
    }
}

void SweepSearch::Decide(Hit &found) {
    const Body &a = found.other_is_first ? *found.other : *own.body;
    const Body &b = found.other_is_first ? *own.body : *found.other;
    const SubShapeID *parts = found.touch.parts;
    found.settings.mCombinedFriction = b.IsSoftBody() ? 0 : system.GetCombineFriction()(a, parts[0], b, parts[1]);
    found.settings.mCombinedRestitution = system.GetCombineRestitution()(a, parts[0], b, parts[1]);
    found.settings.mIsSensor = false;
    if (const TouchListener *listener = ListenerFor(system, b)) listener->Decide(a, b, found.touch, found.settings);
    if (!found.settings.mIsSensor) hit = found;
}

} // namespace ferrojolt

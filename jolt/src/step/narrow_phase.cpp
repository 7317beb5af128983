#include "narrow_phase.h"

#include "closing.h"
#include "effort.h"
#include "footholds.h"
#include "jolt/src/ground_contacts.h"
#include "jolt/src/ground_hits.h"
#include "jolt/src/manifold_points.h"
#include "jolt/src/rolling.h"
#include "jolt/src/small_bodies.h"
#include "jolt/src/thickness.h"
#include "jolt/src/touch.h"
#include "jolt/src/work_budget.h"

#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// Slow bodies that do not touch look this far for each other, in metres, so as not to look again for a while.
constexpr float LOOKOUT = 0.1f;
// More than a distance or a stored pose can be off, in metres and as a share of the bodies' size.
constexpr float DOUBT = 4.0e-3f, DOUBT_SHARE = 2.0e-3f;
constexpr int64_t UNITS_FOR_LOOKOUT = 1 << 11;
// How far two loose bodies may slip and keep their manifold: in metres, and as a share of the thinner one's thickness.
constexpr float MOST_SLIP = 0.01f, SLIP_SHARE = 0.025f;

float RadiusSquaredOf(const Body &body) {
    const AABox &bounds = body.GetWorldSpaceBounds();
    const Vec3 center(body.GetCenterOfMassPosition());
    return Vec3::sMax(bounds.mMax - center, center - bounds.mMin).LengthSq();
}

Mat44 PlaceOf(const Body &body, const Body &origin) {
    return Mat44::sRotationTranslation(body.GetRotation(),
                                       Vec3(body.GetCenterOfMassPosition() - origin.GetCenterOfMassPosition()));
}

uint64 KeyOf(const Manifold &manifold) { return uint64(manifold.parts[0]) << 32 | manifold.parts[1]; }

SubShapeID PartOf(const Manifold &manifold, int side) {
    SubShapeID id;
    id.SetValue(manifold.parts[side]);
    return id;
}

bool IsPlain(const ContactSettings &settings) {
    return settings.mRelativeLinearSurfaceVelocity == Vec3::sZero() &&
           settings.mRelativeAngularSurfaceVelocity == Vec3::sZero() && settings.mInvMassScale1 == 1 &&
           settings.mInvMassScale2 == 1 && settings.mInvInertiaScale1 == 1 && settings.mInvInertiaScale2 == 1;
}

// Each point takes the impulse of the first old one that is near.
void InheritImpulses(Manifold &manifold, const Manifold &old, float near_sq) {
    manifold.rub = old.rub;
    for (Manifold::Point *point = manifold.points; point < manifold.points + manifold.point_count; ++point) {
        const auto is_near = [&](const Manifold::Point &other) {
            return Vec3::sLoadFloat3Unsafe(other.on_first).IsClose(Vec3::sLoadFloat3Unsafe(point->on_first), near_sq) &&
                   Vec3::sLoadFloat3Unsafe(other.on_second).IsClose(Vec3::sLoadFloat3Unsafe(point->on_second), near_sq);
        };
        const Manifold::Point *end = old.points + old.point_count, *same = std::find_if(old.points, end, is_near);
        if (same != end) point->impulse = same->impulse;
    }
}

} // namespace

class NarrowPhase::Collector final : public ManifoldSink {
public:
    explicit Collector(const NarrowPhase &narrow) : narrow(narrow) {}

    void Add(Body &a, Body &b, const ContactManifold &found, bool costs_much) override {
        is_costly = costs_much;
        const Mat44 frames[] = {Mat44::sRotation(a.GetRotation().Conjugated()),
                                Mat44::sRotation(b.GetRotation().Conjugated())};
        Add(found, frames[0].PreTranslated(Vec3(found.mBaseOffset - a.GetCenterOfMassPosition())),
            frames[1].PreTranslated(Vec3(found.mBaseOffset - b.GetCenterOfMassPosition())), &a != &narrow.first);
    }

    // The transforms take its points into the frames of its own first and second body.
    void Add(const ContactManifold &found, Mat44Arg into_a, Mat44Arg into_b, bool is_swapped) {
        Manifold &manifold = manifolds.emplace_back(Manifold{});
        manifold.point_count = uint16(found.mRelativeContactPointsOn1.size());
        manifold.parts[is_swapped] = found.mSubShapeID1.GetValue();
        manifold.parts[!is_swapped] = found.mSubShapeID2.GetValue();
        const Vec3 normal =
            is_swapped ? -into_a.Multiply3x3(found.mWorldSpaceNormal) : into_b.Multiply3x3(found.mWorldSpaceNormal);
        normal.StoreFloat3(&manifold.normal);
        for (uint at = 0; at < manifold.point_count; ++at) {
            Manifold::Point &point = manifold.points[at];
            (into_a * found.mRelativeContactPointsOn1[at]).StoreFloat3(is_swapped ? &point.on_second : &point.on_first);
            (into_b * found.mRelativeContactPointsOn2[at]).StoreFloat3(is_swapped ? &point.on_first : &point.on_second);
        }

        const Manifold *old = narrow.pair.manifolds, *const end = old + narrow.pair.manifold_count;
        old = std::partition_point(old, end, [&](const Manifold &other) { return KeyOf(other) < KeyOf(manifold); });
        if (old != end && KeyOf(*old) == KeyOf(manifold))
            InheritImpulses(manifold, *old,
                            SamePointSq(found, narrow.scene.Settings().mContactPointPreserveLambdaMaxDistSq));
    }
    void DoNotReuse() override { may_be_reused = false; }

    LocalArray<Manifold, 48> manifolds;
    bool is_costly = false, may_be_reused = true;

private:
    const NarrowPhase &narrow;
};

bool NarrowPhase::MayRoll() const {
    const bool is_round = IsRoundOnLevel(first, second);
    bool rolls = false;
    for (const Manifold *manifold = pair.manifolds; manifold < pair.manifolds + pair.manifold_count; ++manifold) {
        // Points that only come near keep no can from rolling.
        StaticArray<Float3, Manifold::MOST_POINTS> props;
        std::for_each_n(manifold->points, manifold->point_count, [&](const Manifold::Point &point) {
            if (!is_round || point.impulse > 0) props.push_back(point.on_first);
        });
        if (IsFace(int(props.size()), [&](int at) { return props[uint(at)]; })) return false;
        rolls |= RollsOn(Vec3(manifold->normal), first, second, scene.system.GetGravity());
    }
    return rolls;
}

bool NarrowPhase::StillHolds(Vec3Arg offset, QuatArg rotation) const {
    const PhysicsSettings &settings = scene.Settings();
    const float moved_sq = (offset - Vec3::sLoadFloat3Unsafe(pair.offset)).LengthSq();
    if (moved_sq > settings.mBodyPairCacheMaxDeltaPositionSq) {
        // A heap never lies quite still. But a ball's normal turns with every move.
        const auto is_ball = [](const Body &body) {
            return Undecorated(*body.GetShape()).GetSubType() == EShapeSubType::Sphere;
        };
        const float most = min(MOST_SLIP, 0.5f * settings.mSpeculativeContactDistance);
        if (moved_sq > Square(most) || !other.IsDynamic() || is_ball(first) || is_ball(second) || first.IsSensor() ||
            second.IsSensor() || moved_sq > Square(SLIP_SHARE * min(Thickness(first), Thickness(second))))
            return false;
    }
    const Quat old = Quat::sLoadFloat3Unsafe(pair.rotation);
    if (std::abs(rotation.Dot(old)) < settings.mBodyPairCacheCosMaxDeltaRotationDiv2) return false;
    return rotation.IsClose(old, Square(0.5e-4f)) || !MayRoll();
}

// How far a point of the smaller body may have moved against the other since they were collided.
float NarrowPhase::Travel(Vec3Arg offset, QuatArg rotation) const {
    const Vec3 old_offset = Vec3::sLoadFloat3Unsafe(pair.offset);
    const Quat old = Quat::sLoadFloat3Unsafe(pair.rotation);
    const float radii_sq[] = {RadiusSquaredOf(first), RadiusSquaredOf(second)};
    // The frame of either will do, unless the second is far larger.
    const bool turns_round = radii_sq[1] > 4 * radii_sq[0];
    const Vec3 slip =
        turns_round ? rotation.InverseRotate(offset) - old.InverseRotate(old_offset) : offset - old_offset;
    const Vec4 lengths = Vec4(min((rotation - old).LengthSq(), (rotation + old).LengthSq()), radii_sq[!turns_round],
                              slip.LengthSq(), offset.LengthSq())
                             .Sqrt();
    return lengths.GetZ() + (2 * lengths.GetX() + DOUBT_SHARE) * lengths.GetY() + DOUBT_SHARE * lengths.GetW();
}

ConvexPair::Outcome NarrowPhase::CollideConvex(Collector &found, Vec3Arg offset, QuatArg rotation) {
    if (!other.IsDynamic() || first.IsSensor() || second.IsSensor()) return ConvexPair::Outcome::Unfit;
    ConvexPair shapes{*first.GetShape(),
                      *second.GetShape(),
                      Mat44::sRotationTranslation(rotation, offset),
                      {},
                      scene.Settings().mSpeculativeContactDistance};
    if (pair.manifold_count == 1) shapes.last_normal = shapes.placing.Multiply3x3(Vec3(pair.manifolds->normal));
    ContactManifold manifold;
    const ConvexPair::Outcome outcome = shapes.Collide(manifold, pair.clearance);
    if (outcome == ConvexPair::Outcome::Touches)
        found.Add(manifold, Mat44::sIdentity(), shapes.placing.InversedRotationTranslation(), false);
    return outcome;
}

// For a sensor, or two convex bodies.
void NarrowPhase::CollideAny(Collector &found) {
    const PhysicsSettings &physics = scene.Settings();
    const bool senses = first.IsSensor() || second.IsSensor();
    Body &a = owner.GetMotionType() == other.GetMotionType() ? first : owner, &b = &a == &owner ? other : owner;
    CollideShapeSettings settings;
    settings.mCollectFacesMode = senses ? ECollectFacesMode::NoFaces : ECollectFacesMode::CollectFaces;
    settings.mMaxSeparationDistance = senses ? 0 : physics.mSpeculativeContactDistance;
    AnyHitCollisionCollector<CollideShapeCollector> collector;
    const bool is_costly = scene.system.mStepBudget->RunPair(*a.GetShape(), *b.GetShape(), [&] {
        CollisionDispatch::sCollideShapeVsShape(a.GetShape(), b.GetShape(), Vec3::sOne(), Vec3::sOne(), PlaceOf(a, a),
                                                PlaceOf(b, a), {}, {}, settings, collector);
    });
    if (!collector.HadHit()) return;
    const CollideShapeResult &hit = collector.mHit;
    ContactManifold manifold;
    manifold.mBaseOffset = a.GetCenterOfMassPosition();
    manifold.mWorldSpaceNormal = hit.mPenetrationAxis.NormalizedOr(Vec3::sAxisY());
    manifold.mSubShapeID1 = hit.mSubShapeID1;
    manifold.mSubShapeID2 = hit.mSubShapeID2;
    ContactPoints &on_a = manifold.mRelativeContactPointsOn1, &on_b = manifold.mRelativeContactPointsOn2;
    ManifoldBetweenTwoFaces(hit.mContactPointOn1, hit.mContactPointOn2, hit.mPenetrationAxis,
                            physics.mSpeculativeContactDistance + physics.mManifoldTolerance, hit.mShape1Face,
                            hit.mShape2Face, on_a, on_b);
    KeepInReach(on_a, on_b, manifold.mWorldSpaceNormal, hit.mPenetrationDepth, physics.mSpeculativeContactDistance);
    KeepFour(manifold);
    found.Add(a, b, manifold, is_costly);
}

// It must round the shapes just as the test that it will stand in for.
float NarrowPhase::ClearanceOfParts(bool is_on_ground) const {
    const Body &a = IsGroundFor(owner, other) ? owner : other, &b = &a == &owner ? other : owner;
    // Jolt's distances do not hold for smaller things.
    if (a.GetShape()->GetLocalBounds().GetExtent().ReduceMax() < LOOKOUT) return 0;
    CollideShapeSettings settings;
    settings.mMaxSeparationDistance = scene.Settings().mSpeculativeContactDistance + LOOKOUT;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    settings.mSharpShape2 = is_on_ground;
    struct Nearest final : CollideShapeCollector {
        void AddHit(const CollideShapeResult &hit) override { distance = min(distance, -hit.mPenetrationDepth); }
        float distance = 0;
    } nearest;
    nearest.distance = settings.mMaxSeparationDistance;
    // So little that the pair would not have drawn on the step's budget either.
    const WorkLimit limit(UNITS_FOR_LOOKOUT);
    CollisionDispatch::sCollideShapeVsShape(a.GetShape(), b.GetShape(), Vec3::sOne(), Vec3::sOne(), PlaceOf(a, a),
                                            PlaceOf(b, a), {}, {}, settings, nearest);
    return OutOfWork() ? 0 : nearest.distance - DOUBT;
}

void NarrowPhase::Update() {
    const Quat inverse = first.GetRotation().Conjugated(),
               rotation = (inverse * second.GetRotation()).EnsureWPositive();
    const Vec3 offset = inverse * Vec3(second.GetCenterOfMassPosition() - first.GetCenterOfMassPosition());
    const auto keep = [&](const Manifold *manifolds, size_t count) {
        pair.manifold_count = uint16(count);
        pair.manifolds = arena.Take<Manifold>(member, count);
        for (size_t at = 0; at < count; ++at) pair.manifolds[at] = manifolds[at];
    };
    const bool was_apart = pair.manifold_count == 0;
    if (!was_apart && StillHolds(offset, rotation)) return keep(pair.manifolds, pair.manifold_count);
    const float travel = was_apart ? Travel(offset, rotation) : 0;
    const bool was_clear = pair.clearance > scene.Settings().mSpeculativeContactDistance;
    if (was_apart && pair.clearance - travel > scene.Settings().mSpeculativeContactDistance) return;

    Collector found(*this);
    pair.clearance = 0;
    const ConvexPair::Outcome outcome = CollideConvex(found, offset, rotation);
    const bool is_unfit = outcome == ConvexPair::Outcome::Unfit;
    if (is_unfit || outcome == ConvexPair::Outcome::Unknown) {
        const bool is_on_ground = FindGroundContacts(scene.system, owner, other, found);
        if (!is_on_ground) CollideAny(found);
        if (is_unfit && found.manifolds.empty() && was_apart && !was_clear && travel < 0.25f * LOOKOUT)
            pair.clearance = ClearanceOfParts(is_on_ground);
    }
    if (found.manifolds.size() > 1)
        std::sort(found.manifolds.begin(), found.manifolds.end(),
                  [](const Manifold &a, const Manifold &b) { return KeyOf(a) < KeyOf(b); });
    KeepFootholds(pair, first, second, offset, rotation, found.manifolds.data(), found.manifolds.size());
    keep(found.manifolds.data(), found.manifolds.size());
    pair.is_costly = found.is_costly;
    // A snapshot has no other way to say so.
    (found.may_be_reused ? offset : offset + Vec3::sAxisX()).StoreFloat3(&pair.offset);
    rotation.StoreFloat3(&pair.rotation);
}

ContactManifold NarrowPhase::InWorld(const Manifold &manifold) const {
    const Mat44 places[] = {PlaceOf(first, owner), PlaceOf(second, owner)};
    ContactManifold seen;
    seen.mBaseOffset = owner.GetCenterOfMassPosition();
    seen.mWorldSpaceNormal = places[1].Multiply3x3(Vec3(manifold.normal)).Normalized();
    seen.mPenetrationDepth = -FLT_MAX;
    seen.mSubShapeID1 = PartOf(manifold, 0);
    seen.mSubShapeID2 = PartOf(manifold, 1);
    for (uint at = 0; at < manifold.point_count; ++at) {
        const Vec3 on_first = places[0] * Vec3(manifold.points[at].on_first),
                   on_second = places[1] * Vec3(manifold.points[at].on_second);
        seen.mRelativeContactPointsOn1.push_back(on_first);
        seen.mRelativeContactPointsOn2.push_back(on_second);
        seen.mPenetrationDepth = max(seen.mPenetrationDepth, (on_first - on_second).Dot(seen.mWorldSpaceNormal));
    }
    return seen;
}

void NarrowPhase::Decide(Manifold &manifold, TouchListener *listener) {
    const PhysicsSystem &system = scene.system;
    const SubShapeID parts[] = {PartOf(manifold, 0), PartOf(manifold, 1)};
    manifold.friction = system.GetCombineFriction()(first, parts[0], second, parts[1]);
    manifold.restitution = system.GetCombineRestitution()(first, parts[0], second, parts[1]);
    manifold.is_solid = !first.IsSensor() && !second.IsSensor() && owner.IsDynamic();
    manifold.exchanged = 0;
    manifold.peculiarities = nullptr;
    if (listener == nullptr) return;

    ContactSettings settings;
    settings.mCombinedFriction = manifold.friction;
    settings.mCombinedRestitution = manifold.restitution;
    settings.mIsSensor = first.IsSensor() || second.IsSensor();
    listener->OnContactAdded(first, second, InWorld(manifold), settings);
    manifold.friction = settings.mCombinedFriction;
    manifold.restitution = settings.mCombinedRestitution;
    manifold.is_solid = !settings.mIsSensor && ((first.IsDynamic() && settings.mInvMassScale1 != 0) ||
                                                (second.IsDynamic() && settings.mInvMassScale2 != 0));
    const float rolling_resistance = listener->RollingResistance(first, second);
    if (rolling_resistance == 0 && IsPlain(settings)) return;
    Peculiarities *own = arena.Take<Peculiarities>(member, 1);
    *own = {{},
            {},
            {settings.mInvMassScale1, settings.mInvMassScale2},
            {settings.mInvInertiaScale1, settings.mInvInertiaScale2},
            rolling_resistance};
    settings.mRelativeLinearSurfaceVelocity.StoreFloat3(&own->surface_velocity);
    settings.mRelativeAngularSurfaceVelocity.StoreFloat3(&own->surface_spin);
    manifold.peculiarities = own;
}

void NarrowPhase::AddStrain(const Manifold &manifold, ContactLoad &load) const {
    const float inverse_masses[] = {first.GetMotionProperties()->GetInverseMass(),
                                    second.GetMotionProperties()->GetInverseMass()};
    float impulse = 0;
    for (const Manifold::Point &point : manifold.points) impulse += point.impulse;
    impulse *= scene.warm_start;
    if (impulse == 0) {
        // A new contact may have to carry the upper body.
        const float pull = scene.system.GetGravity().Dot(second.GetRotation() * Vec3(manifold.normal));
        const float upper = inverse_masses[pull > 0 ? 0 : 1];
        impulse = upper > 0 ? std::abs(pull) * scene.delta_time / upper : 0;
    }
    const auto [heavier, lighter] = std::minmax(inverse_masses[0], inverse_masses[1]);
    const float thickness = min(Thickness(first), Thickness(second));
    ++load.shared;
    load.is_uneven |= lighter > UNEVEN * heavier;
    load.strain_squared += StrainSquared(Square(impulse), lighter, thickness, scene.delta_time);
    load.burden += impulse * heavier;
    load.thickness += thickness;
}

bool NarrowPhase::Decide(ContactLoad &load) {
    auto *listener = static_cast<TouchListener *>(scene.system.GetContactListener());
    if (listener != nullptr && !listener->Listens(first, second)) listener = nullptr;
    const uint32 before = load.manifolds;
    for (Manifold *manifold = pair.manifolds; manifold < pair.manifolds + pair.manifold_count; ++manifold) {
        Decide(*manifold, listener);
        if (!manifold->is_solid) {
            manifold->rub = {0, 0, 0};
            for (Manifold::Point &point : manifold->points) point.impulse = 0;
            continue;
        }
        ++load.manifolds;
        load.carried += uint32(IsMovingKinematic(other));
        load.is_fast |= (first.GetLinearVelocity() - second.GetLinearVelocity()).LengthSq() > Square(LEAST_BLOW);
        if (other.IsDynamic()) AddStrain(*manifold, load);
        if (manifold->restitution > 0 && !load.bounces)
            load.bounces = ClosingSpeed(*manifold, first, VelocityOf(first), second, VelocityOf(second)) >
                           scene.Settings().mMinVelocityForRestitution;
    }
    return load.manifolds > before;
}

} // namespace ferrojolt

#include "backstop.h"

#include "hearts.h"
#include "level.h"
#include "parts.h"
#include "sweep_search.h"
#include "thickness.h"
#include "work.h"

#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

#include <algorithm>
#include <tuple>

using namespace JPH;

namespace ferrojolt {

namespace {

constexpr int MOST_WALLS = 3;
constexpr int64_t UNITS_PER_GROUND = 1 << 14;

// The first surface that a ball would end up in, whatever the order of the hits.
struct FirstWall final : CastShapeCollector {
    void AddHit(const ShapeCastResult &hit) override {
        if (!Stops(hit.mSubShapeID2)) return;
        Offer(hit.mFraction, hit.mPenetrationAxis.NormalizedOr(Vec3::sZero()),
              Clamp(hit.mPenetrationDepth, 0.0f, radius));
    }
    bool Stops(SubShapeID piece) const { return PartsCollide(*own, part, *other, piece); }
    void Offer(float fraction, Vec3Arg normal, float sunk) {
        const float beyond = normal.Dot(way) * (1 - fraction) + sunk;
        const decltype(first) order{fraction, -beyond, ground};
        if (beyond > 0.01f * radius && order < first) first = order, inwards = normal, depth = beyond;
    }

    std::tuple<float, float, BodyID> first{FLT_MAX, 0, BodyID()};
    Vec3 inwards = Vec3::sZero();
    float depth = 0;
    const Body *own = nullptr;
    SubShapeID part;
    // Of the cast in hand.
    const Body *other = nullptr;
    Vec3 way;
    float radius = 0;
    BodyID ground;
};

} // namespace

// Other threads may be putting a kinematic body to sleep, so its velocities cannot be read.
Vec3 Backstop::TravelOf(const Body &ground, RVec3Arg point) const {
    if (ground.IsStatic()) return Vec3::sZero();
    const Trail &trail = trails[ground.GetID().GetIndex()];
    return trail.step == step ? Vec3(trail.travel) + Vec3(trail.turn).Cross(Vec3(point - trail.center)) : Vec3::sZero();
}

bool Backstop::Retrace(const PhysicsSystem &system, Body &body, const Heart &own, BodyID pressed_into,
                       const Carriers &carriers, float delta_time) const {
    const Trail &trail = trails[body.GetID().GetIndex()];
    FirstWall wall;
    wall.own = &body, wall.part = own.part;
    const Vec3 heart = own.point;
    const RVec3 end = body.GetCenterOfMassTransform() * heart;
    const Vec3 way =
        Vec3(trail.travel) + Vec3(end - trail.center) - Turned(-Vec3(trail.turn)) * (trail.rotation * heart);
    const auto find = [&](BodyID id) -> const Body & { return *system.GetBodyLockInterfaceNoLock().TryGetBody(id); };
    const auto *listener = static_cast<const TouchListener *>(system.GetContactListener());

    wall.radius = Clamp(0.3f * Thickness(body), 1.0e-4f, 0.02f);
    SphereShape core(wall.radius);
    core.SetEmbedded();
    ShapeCastSettings settings;
    settings.mUseShrunkenShapeAndConvexRadius = settings.mReturnDeepestPoint = settings.mSharpShape2 = true;
    settings.mBackFaceModeConvex = EBackFaceMode::CollideWithBackFaces;
    const auto cast_at = [&](const Body &ground) {
        const WorkLimit limit(UNITS_PER_GROUND);
        wall.way = way - TravelOf(ground, end);
        wall.ground = ground.GetID();
        wall.other = &ground;
        const Mat44 pose = ground.GetCenterOfMassTransform().PostTranslated(-end).ToMat44();
        const ShapeCast cast(&core, Vec3::sOne(), Mat44::sTranslation(-wall.way), wall.way);
        CollisionDispatch::sCastShapeVsShapeWorldSpace(cast, settings, ground.GetShape(), Vec3::sOne(), {}, pose, {},
                                                       {}, wall);
        // The cast can lose a ball that is tiny, or that only just touches.
        const Mat44 inverse = pose.InversedRotationTranslation();
        const RayCast ray(inverse * -wall.way, inverse.Multiply3x3(wall.way));
        RayCastResult hit;
        if (!ground.GetShape()->CastRay(ray, {}, hit) || !wall.Stops(hit.mSubShapeID2)) return;
        const Vec3 outwards = ground.GetShape()->GetSurfaceNormal(hit.mSubShapeID2, ray.GetPointOnRay(hit.mFraction));
        if (outwards.Dot(ray.mDirection) < 0) wall.Offer(hit.mFraction, -pose.Multiply3x3(outwards), wall.radius);
    };

    AABox region = AABox::sFromTwoPoints(-way, Vec3::sZero());
    region.ExpandBy(Vec3::sReplicate(wall.radius));
    region.Translate(end);
    Level::ForEachStatic(system, region, [&](const Body &ground) {
        // The tree's boxes depend on its history.
        if (!region.Overlaps(ground.GetWorldSpaceBounds()) || ground.IsSensor() || ground.GetID() == pressed_into)
            return;
        if (MayMeet(system, body, ground) && (listener == nullptr || !listener->MayReject(body, ground)))
            cast_at(ground);
    });
    if (!pressed_into.IsInvalid()) cast_at(find(pressed_into));
    for (const BodyID &carrier : carriers)
        if (carrier != pressed_into) cast_at(find(carrier));
    if (wall.depth == 0) return false;

    body.AddPositionStep(-wall.depth * wall.inwards);
    const Vec3 velocity = body.GetLinearVelocity(),
               its = TravelOf(find(std::get<BodyID>(wall.first)), end) / delta_time;
    body.SetLinearVelocityClamped(velocity - max((velocity - its).Dot(wall.inwards), 0.0f) * wall.inwards);
    return true;
}

void Backstop::Check(const PhysicsSystem &system, const BodyID *begin, const BodyID *end, float delta_time,
                     const Carriers &carriers) const {
    // The job's grant takes this back when it ends.
    JPH_IF_ENABLE_ASSERTS(BodyAccess::sVelocityAccess() = BodyAccess::EAccess::ReadWrite;)
    for (const BodyID *id = begin; id < end; ++id) {
        Body &body = *system.GetBodyLockInterfaceNoLock().TryGetBody(*id);
        if (!body.IsDynamic() || body.IsSensor()) continue;
        const uint32 mark = std::exchange(body.GetMotionProperties()->mPressedInto, BodyID::cInvalidBodyID);
        const float pushed_sq = Vec3(body.GetCenterOfMassPosition() - trails[id->GetIndex()].center).LengthSq();
        if (mark == BodyID::cInvalidBodyID && !(pushed_sq > 0 && pushed_sq > Square(0.25f * Thickness(body)))) continue;
        const BodyID pressed_into = mark == DOUBTED ? BodyID() : BodyID(mark);
        for (const Heart &heart : HeartsOf(*body.GetShape()))
            for (int walls = 0; walls < MOST_WALLS; ++walls)
                if (!Retrace(system, body, heart, pressed_into, carriers, delta_time)) break;
    }
}

} // namespace ferrojolt

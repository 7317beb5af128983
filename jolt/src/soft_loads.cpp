// The rigid bodies around a soft body: which they are, what they ask of it, and what it has done to them.
#include "soft_contacts.h"

#include "calling.h"
#include "parts.h"
#include "thickness.h"
#include "work_budget.h"

#include <Jolt/Physics/Collision/ShapeCast.h>

#include <algorithm>
#include <tuple>

using namespace JPH;

namespace ferrojolt {

namespace {

// A vertex must be clearly on one side of a surface.
constexpr float LEAST_RADIUS = 5.0e-4f;
// For what the constraints add to the vertices' velocities within a step.
constexpr float MARGIN = 0.05f;
// How far a body may be pushed into the level.
constexpr float SHALLOW = 0.005f;
// A part that is thinner than this many edges may get between the vertices.
constexpr float THIN = 3;
// An edge is about as stiff as a vertex's mass over the square of the sub-step. This is the stiffness that a
// kilogram of load asks for, in N/m.
constexpr float STIFFNESS_PER_LOAD = 600;
// With shorter sub-steps, gravity is lost in the rounding of positions.
constexpr float SHORTEST_SUBSTEP = 1.0f / 3840;
constexpr uint MOST_SUBSTEPS = 255, MOST_VERTEX_SUBSTEPS = 1 << 18;

// What stops a body, whatever a hook may say.
class LevelBodies final : public BodyFilter {
public:
    explicit LevelBodies(const SoftScene &scene) : scene(scene) {}
    bool ShouldCollideLocked(const Body &body) const override {
        return !body.IsDynamic() && !body.IsSensor() && !scene.HasHook(body);
    }

private:
    const SoftScene &scene;
};

} // namespace

SoftContacts::SoftContacts(SoftScene &scene, Body &body)
    : body(body), scene(scene), motion(static_cast<SoftBodyMotionProperties &>(*body.GetMotionProperties())),
      vertices(motion.GetVertices()), free_velocities(vertices.size()) {
    longest_rest_edge = LongestEdge();
}

SoftContacts::Outlook SoftContacts::LookAhead(float duration) const {
    AABox velocities(Vec3::sZero(), Vec3::sZero());
    Vec3 pin_velocity = Vec3::sZero();
    float pins = 0, inverse_mass = 0;
    for (const SoftBodyVertex &vertex : vertices) {
        velocities.Encapsulate(vertex.mVelocity);
        // The mass is spread evenly.
        if (vertex.mInvMass > 0) inverse_mass = vertex.mInvMass;
        else pins += 1, pin_velocity += vertex.mVelocity;
    }
    const Vec3 pull = scene.system.GetGravity() * motion.GetGravityFactor();
    const Vec3 gain = (pull + motion.GetAccumulatedForce() * (inverse_mass / float(vertices.size()))) * duration;
    const float speed = Vec3::sMax(-velocities.mMin, velocities.mMax).Length();
    AABox bounds = motion.GetLocalBounds();
    bounds.mMin += Vec3::sMin(velocities.mMin + gain, Vec3::sZero()) * duration;
    bounds.mMax += Vec3::sMax(velocities.mMax + gain, Vec3::sZero()) * duration;
    // What lands on one surface may slide on to the next.
    bounds.ExpandBy(Vec3::sReplicate(motion.GetVertexRadius() + MARGIN + speed * duration / 2));
    return {bounds, pin_velocity / max(pins, 1.0f), speed, inverse_mass, pins > 0};
}

AABox SoftContacts::WorldBoundsAhead(float duration) const {
    AABox bounds = body.IsActive() ? LookAhead(duration).bounds : motion.GetLocalBounds();
    bounds.Translate(body.GetPosition());
    bounds.ExpandBy(Vec3::sReplicate(motion.GetVertexRadius() + MARGIN));
    return bounds;
}

void SoftContacts::FindColliders(SoftBodyUpdateContext &context) {
    const PhysicsSystem &system = scene.system;
    const float duration = context.mDeltaTime;
    outlook = LookAhead(duration);
    AABox in_world = outlook.bounds;
    in_world.Translate(body.GetPosition());

    candidates.clear();
    const auto find = [&](BodyID id) -> const Body & { return *system.GetBodyLockInterfaceNoLock().TryGetBody(id); };
    const auto filter = system.GetDefaultLayerFilter(body.GetObjectLayer());
    auto found = Call<CollideShapeBodyCollector>([&](BodyID id) {
        // The tree's boxes depend on its history.
        const Body &other = find(id);
        if (other.IsRigidBody() && !other.IsSensor() && other.GetWorldSpaceBounds().Overlaps(in_world))
            candidates.push_back(id);
    });
    system.GetBroadPhaseQuery().CollideAABox(in_world, found, {}, filter);
    for (const Departure &from : scene.Departures())
        if (from.bounds.Overlaps(in_world) && filter.ShouldCollide(find(from.body).GetObjectLayer()))
            candidates.push_back(from.body);
    std::sort(candidates.begin(), candidates.end());
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());

    colliders.clear();
    for (Array<Part> &list : parts) list.clear();
    for (BodyID id : candidates) AddCollider(find(id), duration);
    radius = max(motion.GetVertexRadius(), LEAST_RADIUS);
    least_bounce_speed = system.GetPhysicsSettings().mMinVelocityForRestitution;
    SortParts(duration);
    if (OutOfWork()) {
        colliders.clear();
        for (Array<Part> &list : parts) list.clear();
    }

    substeps = ChooseSubsteps(duration);
    context.mSubStepDeltaTime = substep = duration / float(substeps);
    substeps_done = 0;
    triangle_room = -1;
    vertex_travel = 0;
    barriers.clear();
    const bool has_hooks =
        std::any_of(colliders.begin(), colliders.end(), [](const SoftCollider &other) { return other.has_hook; });
    for (const Layer layer : {DYNAMIC, LEVEL}) {
        travel[layer] = 0;
        triangle_contacts[layer].clear();
        if (!parts[layer].empty()) nearest[layer].resize(vertices.size());
        if (has_hooks) finishes[layer].resize(vertices.size());
    }
}

void SoftContacts::AddCollider(const Body &other, float duration) {
    const PhysicsSystem &system = scene.system;
    const Array<Departure> &all = scene.Departures();
    const Departure *from = std::lower_bound(all.begin(), all.end(), other.GetID(),
                                             [](const Departure &each, BodyID id) { return each.body < id; });
    if (from == all.end() || from->body != other.GetID()) from = nullptr;
    // A soft body that lies still lets a sleeper lie.
    const bool yields =
        other.IsDynamic() &&
        (other.IsActive() || outlook.speed > 2 * system.GetPhysicsSettings().mPointVelocitySleepThreshold);
    SoftCollider collider(other, from, body.GetPosition(), system.GetGravity(), duration, yields);
    const Twist surface = scene.SurfaceOf(other.GetID());
    collider.finish = {surface.linear, system.GetCombineFriction()(body, SubShapeID(), other, SubShapeID()),
                       system.GetCombineRestitution()(body, SubShapeID(), other, SubShapeID())};
    collider.belt_spin = surface.angular;
    collider.has_hook = scene.HasHook(other) || scene.HasOwnGrip(other);
    collider.is_still = surface.IsZero() && collider.velocity.IsZero() && !collider.has_hook;

    Array<Part> &list = parts[other.IsDynamic() ? DYNAMIC : LEVEL];
    const size_t before = list.size();
    auto found = Call<TransformedShapeCollector>([&](const TransformedShape &leaf) {
        Spend(cost::SOFT_COLLIDER);
        if (!PartsCollide(body, {}, other, leaf.mSubShapeIDCreator.GetID())) return;
        const Mat44 pose = Mat44::sRotationTranslation(leaf.mShapeRotation, Vec3(leaf.mShapePositionCOM));
        const Vec3 scale = leaf.GetShapeScale();
        list.push_back({pose, scale, leaf.mShape->GetWorldSpaceBounds(pose, scale), leaf.mShape,
                        leaf.mSubShapeIDCreator, uint(colliders.size())});
    });
    AABox swept = outlook.bounds;
    swept.ExpandBy(Vec3::sReplicate(collider.Reach(duration)));
    const Vec3 end(other.GetCenterOfMassPosition() - body.GetPosition());
    other.GetShape()->CollectTransformedShapes(swept, end, other.GetRotation(), Vec3::sOne(), SubShapeIDCreator(),
                                               found, {});
    if (list.size() > before) colliders.push_back(collider);
}

float SoftContacts::LongestEdge() const {
    float edge_sq = 0;
    for (const SoftBodyMotionProperties::Face &face : motion.GetFaces()) {
        const Vec3 a = vertices[face.mVertex[0]].mPosition, b = vertices[face.mVertex[1]].mPosition,
                   c = vertices[face.mVertex[2]].mPosition;
        edge_sq = max(max(edge_sq, (b - a).LengthSq()), max((c - b).LengthSq(), (a - c).LengthSq()));
    }
    return Sqrt(edge_sq);
}

// Decides what each part meets, and which dynamic bodies are loads.
void SoftContacts::SortParts(float duration) {
    if (colliders.empty()) return;
    const auto &edges = motion.GetSettings()->mEdgeConstraints;
    const bool stretches = motion.GetPressure() > 0 || (!edges.empty() && edges[0].mCompliance > 0);
    const float edge = stretches ? LongestEdge() : longest_rest_edge,
                reach = radius + MARGIN + outlook.speed * duration;

    // A floor or a wall, whose edges are all far away.
    const auto is_one_face = [&](const Part &part, Vec3Arg size) {
        if (part.shape->GetSubType() != EShapeSubType::Box) return false;
        AABox near = outlook.bounds;
        near.ExpandBy(Vec3::sReplicate(colliders[part.collider].Reach(duration)));
        near = near.Transformed(part.pose.InversedRotationTranslation());
        return CountBits(Vec3::sLess(Vec3::sMax(-near.mMin, near.mMax), size / 2).GetTrues() & 0b111) >= 2;
    };
    for (const Layer layer : {DYNAMIC, LEVEL})
        for (Part &part : parts[layer]) {
            if (part.IsConvex()) {
                const Vec3 size = part.shape->GetLocalBounds().GetSize() * part.scale.Abs();
                part.meets_triangles = size.ReduceMin() < THIN * edge && !is_one_face(part, size);
                part.meets_vertices = layer == LEVEL || size.ReduceMax() > edge;
            }
            SoftCollider &other = colliders[part.collider];
            if (layer == LEVEL || other.is_load || OutOfWork()) continue;
            Spend(int64_t(vertices.size()) / 8);
            const float most_sq = Square(edge + reach + other.PathAt(part.bounds.GetCenter()).Length() * other.Step());
            const auto is_near = [&](const SoftBodyVertex &vertex) {
                return part.bounds.GetSqDistanceTo(vertex.mPosition) < most_sq;
            };
            // A sleeper does not show what it rests on.
            other.is_load =
                (other.falling > 0.1f || !other.yields) && std::any_of(vertices.begin(), vertices.end(), is_near);
        }
}

uint SoftContacts::ChooseSubsteps(float duration) const {
    const SoftBodySharedSettings &fabric = *motion.GetSettings();
    const uint asked = motion.GetNumIterations();
    const bool can_carry = outlook.is_pinned || motion.GetPressure() > 0 || !fabric.mVolumeConstraints.empty();
    float load = 0, haste = 0;
    for (const SoftCollider &other : colliders) {
        if (!other.is_load) continue;
        load += 1 / max(other.body->GetMotionProperties()->GetInverseMass(), 1.0e-12f);
        // A marble may not go much further in a sub-step than it is thick.
        haste = max(haste, (other.PathAt(other.center) - outlook.pin_velocity).Length() / (2 * Thickness(*other.body)));
    }
    if (!can_carry || load == 0 || fabric.mEdgeConstraints.empty()) return asked;

    // Edges that are meant to give need not be solved much more stiffly than that.
    const float stiffness = min(STIFFNESS_PER_LOAD * load, 4 / max(fabric.mEdgeConstraints[0].mCompliance, 1.0e-12f));
    const float wanted = duration * min(max(haste, Sqrt(stiffness * outlook.inverse_mass)), 1 / SHORTEST_SUBSTEP);
    const uint most = min(MOST_SUBSTEPS, MOST_VERTEX_SUBSTEPS / uint(vertices.size()));
    return max(asked, uint(min(wanted, float(most))));
}

// What is left of `way` if the body slides along static and kinematic ones.
Vec3 SoftContacts::StopAtLevel(const Body &other, Vec3Arg way) const {
    // The next rigid step undoes so little.
    if (way.Length() < min(SHALLOW, 0.25f * other.GetShape()->GetInnerRadius())) return way;
    const PhysicsSystem &system = scene.system;
    const auto share =
        system.mStepBudget->ForSoftColliders(colliders.size() * system.GetNumActiveBodies(EBodyType::SoftBody));
    Vec3 left = way;
    for (int walls = 0; walls < 2; ++walls) {
        if (left.IsNearZero()) return left;
        std::tuple<float, BodyID, uint32, uint32> first{FLT_MAX, BodyID(), 0, 0};
        Vec3 inwards = Vec3::sZero();
        auto found = Call<CastShapeCollector>([&](const ShapeCastResult &hit) {
            const Body &ground = *system.GetBodyLockInterfaceNoLock().TryGetBody(hit.mBodyID2);
            if (!PartsCollide(other, hit.mSubShapeID1, ground, hit.mSubShapeID2)) return;
            const decltype(first) order{hit.mFraction, hit.mBodyID2, hit.mSubShapeID2.GetValue(),
                                        hit.mSubShapeID1.GetValue()};
            const Vec3 normal = hit.mPenetrationAxis.NormalizedOr(Vec3::sZero());
            if (order < first && normal.Dot(left) * (1 - hit.mFraction) > 1.0e-5f) first = order, inwards = normal;
        });
        ShapeCastSettings settings;
        settings.mUseShrunkenShapeAndConvexRadius = settings.mReturnDeepestPoint = true;
        const RShapeCast cast(other.GetShape(), Vec3::sOne(), other.GetCenterOfMassTransform(), left);
        system.GetNarrowPhaseQueryNoLock().CastShape(cast, settings, other.GetCenterOfMassPosition(), found, {},
                                                     system.GetDefaultLayerFilter(other.GetObjectLayer()),
                                                     LevelBodies(scene));
        if (OutOfWork()) break;
        if (inwards == Vec3::sZero()) return left;
        left -= inwards * (inwards.Dot(left) * (1 - std::get<0>(first)));
    }
    return OutOfWork() ? Vec3::sZero() : left;
}

void SoftContacts::PushColliders(SoftBodyUpdateContext &context) {
    PhysicsSystem &system = scene.system;
    if (scene.Reports(body)) ReportTouches();
    // The system hands out its broad phase only as the query half of the interface.
    auto &broad_phase = const_cast<BroadPhase &>(static_cast<const BroadPhase &>(system.GetBroadPhaseQuery()));
    for (const SoftCollider &collider : colliders) {
        if (collider.drags || (collider.touched && collider.belt_spin != Vec3::sZero())) {
            motion.ResetSleepTestTimer();
            context.mCanSleep = ECanSleep::CannotSleep;
        }
        BodyID id = collider.body->GetID();
        Body &other = *system.GetBodyLockInterfaceNoLock().TryGetBody(id);
        if (!collider.yields || !(collider.touched || collider.is_close)) continue;
        if (!other.IsActive()) system.GetBodyInterfaceNoLock().ActivateBody(id);
        if (!collider.touched) continue;

        const Twist kick = collider.Kick(), displacement = collider.Displacement();
        system.GetBodyInterfaceNoLock().AddLinearAndAngularVelocity(id, kick.linear, kick.angular);
        other.AddPositionStep(StopAtLevel(other, displacement.linear));
        other.AddRotationStep(displacement.angular);
        other.CalculateWorldSpaceBoundsInternal();
        broad_phase.NotifyBodiesAABBChanged(&id, 1, false);
    }
    SleepTogether(context);
}

// The rigid step would put a body to sleep where it has fallen to, before it is caught. So what the soft body
// carries stays awake, and falls asleep with it.
void SoftContacts::SleepTogether(SoftBodyUpdateContext &context) {
    const auto is_carried = [](const SoftCollider &other) { return other.touched && other.falling > 0.5f; };
    if (std::none_of(colliders.begin(), colliders.end(), is_carried)) return;
    BodyInterface &bodies = scene.system.GetBodyInterfaceNoLock();
    const PhysicsSettings &settings = scene.system.GetPhysicsSettings();
    const auto may_sleep = [&](const SoftCollider &other) {
        const float reach = other.body->GetShape()->GetLocalBounds().GetExtent().ReduceMax();
        const float speed =
            other.body->GetLinearVelocity().Length() + other.body->GetAngularVelocity().Length() * reach;
        return !other.yields || (other.body->GetAllowSleeping() && speed <= settings.mPointVelocitySleepThreshold);
    };
    if (!settings.mAllowSleeping || !std::all_of(colliders.begin(), colliders.end(), may_sleep))
        context.mCanSleep = ECanSleep::CannotSleep;
    for (const SoftCollider &other : colliders)
        if (context.mCanSleep == ECanSleep::CanSleep && other.falling > 0.5f)
            bodies.DeactivateBody(other.body->GetID());
        else if (is_carried(other)) bodies.ResetSleepTimer(other.body->GetID());
}

} // namespace ferrojolt

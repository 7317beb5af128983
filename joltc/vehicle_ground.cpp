#include "vehicle_ground.h"

#include "world.h"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

namespace vehicles {

namespace {

// Cosines: a wheel does not roll on what is steeper than 80° as the vehicle sees it, and it runs into debris
// rather than onto it from 45°. Within 8° debris is level, and within 2° a cast has met a face.
constexpr float WALL_COSINE = 0.17f, STEEP_COSINE = 0.7f, LEVEL_COSINE = 0.99f, FACE_COSINE = 0.9994f;
// Within this sine of the ground, about a degree, a tyre's tread lies flat on it.
constexpr float FLAT_TREAD = 0.02f;
// Debris has at most this share of the chassis' mass, if it is small and if it is not.
constexpr float SMALL_DEBRIS_MASS = 1.0f / 4, LARGE_DEBRIS_MASS = 1.0f / 8;
// In radii of the wheel: the tallest debris that it climbs, the gap under debris that still counts as lying on the
// ground, and the longest debris that cannot be a bridge or a lever.
constexpr float CLIMB = 0.4f, GAP = 0.12f, SMALL = 3;
// Debris is on the move above this speed in m/s, plus this share of the wheel's.
constexpr float MOVING_SPEED = 0.1f, MOVING_SHARE = 0.25f;
// How many loose pieces a wheel looks past.
constexpr uint MAX_LOOSE = 4;

template <class Test> class BodiesThat final : public BodyFilter {
public:
    explicit BodiesThat(Test test) : test(test) {}
    bool ShouldCollideLocked(const Body &body) const override {
        return body.IsRigidBody() && !body.IsSensor() && test(body);
    }

private:
    Test test;
};

template <class Base, class Visit> class EachHit final : public Base {
public:
    explicit EachHit(Visit visit) : visit(visit) {}
    void AddHit(const typename Base::ResultType &hit) override {
        const float order = hit.GetEarlyOutFraction();
        if (order < this->GetEarlyOutFraction() && visit(hit)) this->UpdateEarlyOutFraction(order);
    }

private:
    Visit visit;
};

class GroundSearch {
public:
    GroundSearch(FjWorld &world, const Probe &probe)
        : world(world), probe(probe), masks(world.layers, probe.chassis.GetObjectLayer()) {}

    Footing run() {
        Footing footing;
        for (;;) {
            cast_wheel();
            footing.ground = nearest;
            footing.bearer = nearest.body;
            footing.bearer_normal = nearest.normal;
            if (nearest.body == nullptr || !is_debris(*nearest.body)) break;
            const Hit under = find_support();
            const Role role = role_on(under);
            if (role == Role::Bearer) break;
            if (role == Role::Clamped || loose.size() == MAX_LOOSE) {
                if (under.body != nullptr) clamp(footing, under);
                break;
            }
            if (loose.empty()) push_aside(footing, nearest, under);
            loose.push_back(nearest.body);
        }
        if (wall.body != nullptr && (nearest.body == nullptr || wall.length < nearest.length)) {
            footing.obstacle = wall;
            footing.obstacle_is_debris = is_debris(*wall.body);
        }
        return footing;
    }

private:
    enum class Role { Bearer, Clamped, Loose };

    const BodyExtra &extra_of(const Body &body) const { return world.extras[body.GetID().GetIndex()]; }

    bool is_small(const Body &body) const {
        return body.GetShape()->GetLocalBounds().GetSize().ReduceMax() < SMALL * probe.wheel.radius;
    }

    bool is_debris(const Body &body) const {
        if (!body.IsDynamic() || extra_of(body).vehicle || extra_of(body).first_joint_end != NO_JOINT_END) return false;
        const float share = is_small(body) ? SMALL_DEBRIS_MASS : LARGE_DEBRIS_MASS;
        return share * body.GetMotionProperties()->GetInverseMass() >
               probe.chassis.GetMotionProperties()->GetInverseMass();
    }

    // A wheel has the layers of its chassis, and of none of that one's parts.
    bool is_solid(const Hit &hit) const {
        using namespace ferrojolt;
        if (!extra_of(*hit.body).varied && !extra_of(probe.chassis).varied) return true;
        return FitOf(Part(probe.chassis), {*hit.body, hit.part}) == Fit::Collides;
    }

    // Fills in what the surface does. Returns false if the hook rejects it.
    bool meet_surface(Hit &hit) const {
        const BodyExtra &extra = extra_of(*hit.body);
        hit.friction = extra.varied ? ferrojolt::Part(*hit.body, hit.part).grip.friction : hit.body->GetFriction();
        hit.surface_spin = Vec3(extra.surface_angular_velocity);
        hit.surface_velocity = extra.surface_velocity_at(Vec3(hit.point - hit.body->GetCenterOfMassPosition()));
        if (!world.contacts.MayReject(probe.chassis, *hit.body)) return true;

        ferrojolt::Touch touch;
        touch.centers[0] = probe.chassis.GetCenterOfMassPosition();
        touch.centers[1] = hit.body->GetCenterOfMassPosition();
        touch.middle = touch.base = hit.point;
        touch.points[0] = Vec3::sZero();
        touch.point_count = 1;
        touch.normal = -hit.normal;
        touch.parts[1] = hit.part;
        touch.depth = 0;
        ContactSettings offered{};
        offered.mCombinedFriction = std::sqrt(probe.friction * hit.friction);
        offered.mRelativeLinearSurfaceVelocity = hit.surface_velocity;
        ContactSettings settings = offered;
        const FjContactResponse response =
            world.contacts.ask_hook(probe.chassis, *hit.body, touch, settings, probe.index + 1);
        std::copy_n(response.wheel_grips, 2, hit.grips);
        if (settings.mCombinedFriction != offered.mCombinedFriction && probe.friction > 0)
            hit.friction = min(Square(settings.mCombinedFriction) / probe.friction, 1.0e12f);
        if (settings.mRelativeLinearSurfaceVelocity != hit.surface_velocity) {
            hit.surface_velocity = settings.mRelativeLinearSurfaceVelocity;
            hit.surface_spin = Vec3::sZero();
        }
        return !settings.mIsSensor;
    }

    template <class Test, class Visit> void cast_ray(const RRayCast &ray, Test test, Visit visit) const {
        const auto on_hit = [&](const RayCastResult &result) {
            Hit hit{&world.body(result.mBodyID.GetIndex()), result.mSubShapeID2, ray.GetPointOnRay(result.mFraction)};
            if (!is_solid(hit)) return false;
            hit.normal = unit_or(hit.body->GetWorldSpaceSurfaceNormal(hit.part, hit.point), probe.up);
            // The back of a two-sided mesh.
            if (result.mFraction > 0 && hit.normal.Dot(ray.mDirection) > 0) hit.normal = -hit.normal;
            return visit(hit, result.mFraction);
        };
        EachHit<CastRayCollector, decltype(on_hit)> collector(on_hit);
        world.system.GetNarrowPhaseQueryNoLock().CastRay(ray, {}, collector, {}, masks, BodiesThat(test));
    }

    // The shape has its lowest point `short_by` above that of the wheel.
    template <class Test> void cast_shape(ConvexShape &shape, Mat44Arg rotation, float short_by, Test test) {
        shape.SetEmbedded();
        const float travel = probe.wheel.max_length + short_by;
        const RShapeCast cast(&shape, Vec3::sOne(), RMat44(rotation).PostTranslated(probe.origin),
                              travel * probe.direction);
        ShapeCastSettings settings;
        settings.mUseShrunkenShapeAndConvexRadius = settings.mReturnDeepestPoint = true;
        const auto on_hit = [&](const ShapeCastResult &result) {
            Hit hit{&world.body(result.mBodyID2.GetIndex()), result.mSubShapeID2,
                    probe.origin + result.mContactPointOn2, unit_or(-result.mPenetrationAxis, probe.up)};
            if (!is_solid(hit)) return false;
            // A cast's normal is rough, the more so on a large shape.
            const Vec3 face = unit_or(hit.body->GetWorldSpaceSurfaceNormal(hit.part, hit.point), hit.normal);
            if (face.Dot(hit.normal) > FACE_COSINE) hit.normal = face;
            return offer(hit, travel * result.mFraction - short_by);
        };
        EachHit<CastShapeCollector, decltype(on_hit)> collector(on_hit);
        world.system.GetNarrowPhaseQueryNoLock().CastShape(cast, settings, probe.origin, collector, {}, masks,
                                                           BodiesThat(test));
    }

    // Returns whether it is ground.
    bool offer(Hit hit, float length) {
        hit.length = max(0.0f, length);
        if (hit.normal.Dot(probe.up) > WALL_COSINE) {
            if (!meet_surface(hit)) return false;
            nearest = hit;
            return true;
        }
        const bool is_nearer = wall.body == nullptr || hit.length < wall.length;
        if (probe.tester == FJ_TEST_CYLINDER && is_nearer && meet_surface(hit)) wall = hit;
        return false;
    }

    void cast_wheel() {
        nearest = wall = {};
        const FjWheelDesc &wheel = probe.wheel;
        const auto counts = [this](const Body &body) {
            return &body != &probe.chassis && std::find(loose.begin(), loose.end(), &body) == loose.end();
        };
        if (probe.tester == FJ_TEST_RAY) {
            const float reach = wheel.max_length + wheel.radius;
            cast_ray({probe.origin, reach * probe.direction}, counts,
                     [&](const Hit &hit, float fraction) { return offer(hit, reach * fraction - wheel.radius); });
        } else if (probe.tester == FJ_TEST_SPHERE) {
            SphereShape sphere(probe.rounding);
            cast_shape(sphere, Mat44::sIdentity(), wheel.radius - probe.rounding, counts);
        } else {
            CylinderShape cylinder(wheel.width / 2, wheel.radius, probe.rounding);
            const Vec3 ahead = unit_or(probe.up.Cross(probe.axle), probe.axle.GetNormalizedPerpendicular());
            const Mat44 rotation(Vec4(probe.axle.Cross(ahead), 0), Vec4(probe.axle, 0), Vec4(ahead, 0), Vec3::sZero());
            cast_shape(cylinder, rotation, 0, counts);
            if (nearest.body != nullptr) center_under_hub();
        }
    }

    // A cylinder touches along a line, and rounding picks a point near it. Pushing there turns the vehicle.
    void center_under_hub() {
        const Vec3 arm = Vec3(nearest.point - probe.origin) - nearest.length * probe.direction;
        const Vec3 ahead = unit_or(nearest.normal.Cross(probe.axle), Vec3::sZero());
        const float flatness = max(0.0f, 1 - std::abs(probe.axle.Dot(nearest.normal)) / FLAT_TREAD);
        const Vec3 error = arm.Dot(ahead) * ahead + flatness * arm.Dot(probe.axle) * probe.axle;
        nearest.point -= error;
        nearest.surface_velocity -= nearest.surface_spin.Cross(error);
    }

    // A little inside the debris from where the wheel touches it, so that a ray does not graze its edge.
    RVec3 column() const {
        const Vec3 inwards = Vec3(nearest.body->GetCenterOfMassPosition() - nearest.point);
        return nearest.point + min(GAP * probe.wheel.radius, inwards.Length()) * unit_or(inwards, Vec3::sZero());
    }

    // The firm ground under the nearest hit.
    Hit find_support() const {
        Hit under;
        const float above = 2 * GAP * probe.wheel.radius,
                    reach = above + probe.wheel.max_length + 2 * probe.wheel.radius;
        const auto is_firm = [this](const Body &body) { return &body != &probe.chassis && !is_debris(body); };
        cast_ray({column() + above * probe.up, -reach * probe.up}, is_firm, [&](Hit hit, float) {
            if (hit.normal.Dot(probe.up) <= WALL_COSINE || !meet_surface(hit)) return false;
            under = hit;
            return true;
        });
        return under;
    }

    bool has_debris_on(const Hit &under) const {
        bool found = false;
        cast_ray(
            {under.point, GAP * probe.wheel.radius * probe.up}, [this](const Body &body) { return is_debris(body); },
            [&found](const Hit &, float) { return found = true; });
        return found;
    }

    // Of a body, over the firm ground.
    Vec3 velocity_on(const Hit &under, const Body &body) const {
        const Vec3 own = body.GetPointVelocity(nearest.point);
        return under.body == nullptr ? own : own - under.body->GetPointVelocity(nearest.point) - under.surface_velocity;
    }

    Role role_on(const Hit &under) const {
        const Body &debris = *nearest.body;
        const float radius = probe.wheel.radius;
        if (under.body == nullptr) return is_small(debris) ? Role::Loose : Role::Bearer;

        const bool is_low = Vec3(nearest.point - under.point).Dot(under.normal) < CLIMB * radius;
        const bool lies = (is_small(debris) && is_low) || has_debris_on(under);
        if (!lies && is_small(debris)) return Role::Loose;
        if (probe.before.ground != debris.GetID().GetIndex()) {
            const float cosine = nearest.normal.Dot(under.normal);
            const float rise = probe.before.ground == FJ_NO_BODY ? 0 : probe.before.suspension_length - nearest.length;
            if (!is_low && (cosine < STEEP_COSINE || (lies && rise > CLIMB / 2 * radius))) return Role::Loose;
            const float slow = MOVING_SPEED + MOVING_SHARE * velocity_on(under, probe.chassis).Length();
            if (lies && cosine < LEVEL_COSINE && velocity_on(under, debris).Length() > slow) return Role::Loose;
        }
        return lies ? Role::Clamped : Role::Bearer;
    }

    void clamp(Footing &footing, const Hit &under) const {
        // A tyre wraps round a stone under its edge, and is not steered by it.
        const Vec3 side = unit_or(probe.axle - probe.axle.Dot(under.normal) * under.normal, Vec3::sZero());
        footing.ground.normal = unit_or(nearest.normal - nearest.normal.Dot(side) * side, under.normal);
        footing.bearer = under.body;
        footing.bearer_normal = under.normal;
        footing.ground.friction = min(footing.ground.friction, under.friction);
        footing.ground.surface_velocity += under.surface_velocity;
        footing.ground.surface_spin += under.surface_spin;
    }

    // Along the ground, since a push into it would squeeze the debris out.
    void push_aside(Footing &footing, Hit debris, const Hit &under) const {
        if (under.body != nullptr) {
            const bool is_level = debris.normal.Dot(under.normal) > LEVEL_COSINE;
            const Vec3 normal = is_level ? -velocity_on(under, probe.chassis) : debris.normal;
            debris.normal = unit_or(normal - normal.Dot(under.normal) * under.normal, debris.normal);
        }
        footing.obstacle = debris;
        footing.obstacle_is_debris = true;
    }

    FjWorld &world;
    const Probe &probe;
    const DefaultObjectLayerFilter masks;
    StaticArray<const Body *, MAX_LOOSE> loose;
    Hit nearest, wall;
};

} // namespace

Footing find_footing(FjWorld &world, const Probe &probe) { return GroundSearch(world, probe).run(); }

} // namespace vehicles

// The contact listener. It runs on the step's threads, and only reads bodies.
#include "world.h"

namespace {

Vec3 surface_velocity(const Body &body, const BodyExtra &extra, RVec3Arg point) {
    const Vec3 arm(point - body.GetCenterOfMassPosition());
    return Vec3(extra.surface_linear_velocity) + Vec3(extra.surface_angular_velocity).Cross(arm);
}

// The change in the point's speed along the normal that a unit impulse causes.
float inverse_effective_mass(const Body &body, RVec3Arg point, Vec3Arg normal) {
    if (!body.IsDynamic()) return 0;
    const MotionProperties &motion = *body.GetMotionProperties();
    const Vec3 lever = Vec3(point - body.GetCenterOfMassPosition()).Cross(normal);
    return motion.GetInverseMass() + lever.Dot(motion.MultiplyWorldSpaceInverseInertiaByVector(body.GetRotation(), lever));
}

// The impulse that would stop the approach at one point and bounce back. The solver has not run yet.
float estimate_impulse(const Body &a, const Body &b, RVec3Arg point, const FjContact &contact, float restitution) {
    const Vec3 normal = to_vec3(contact.normal);
    const float approach = -to_vec3(contact.relative_velocity).Dot(normal);
    const float inverse_mass = inverse_effective_mass(a, point, normal) + inverse_effective_mass(b, point, normal);
    return approach > 0 && !ferrojolt::IsImmovable(inverse_mass) ? (1 + restitution) * approach / inverse_mass : 0;
}

} // namespace

void Contacts::OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold, ContactSettings &settings) {
    const BodyExtra &extra_a = extras[a.GetID().GetIndex()], &extra_b = extras[b.GetID().GetIndex()];
    if (extra_a.has_surface_velocity || extra_b.has_surface_velocity) {
        // Jolt takes the turning part about the first body's centre of mass.
        const RVec3 pivot = a.GetCenterOfMassPosition();
        settings.mRelativeLinearSurfaceVelocity = surface_velocity(b, extra_b, pivot) - surface_velocity(a, extra_a, pivot);
        settings.mRelativeAngularSurfaceVelocity = Vec3(extra_b.surface_angular_velocity) - Vec3(extra_a.surface_angular_velocity);
    }
    const uint32_t flags = extra_a.flags | extra_b.flags;
    const bool hooked = (flags & FJ_BODY_HOOK) != 0 && step->hook != nullptr && !settings.mIsSensor;
    const bool recorded_here = (flags & FJ_BODY_RECORD_CONTACTS) != 0;
    if (!hooked && !recorded_here) return;

    FjContact contact{};
    contact.bodies[0] = a.GetID().GetIndex();
    contact.bodies[1] = b.GetID().GetIndex();
    contact.sub_shapes[0] = manifold.mSubShapeID1.GetValue();
    contact.sub_shapes[1] = manifold.mSubShapeID2.GetValue();
    contact.depth = manifold.mPenetrationDepth;
    contact.sensor = settings.mIsSensor;
    contact.point_count = min<uint32_t>(4, manifold.mRelativeContactPointsOn1.size());
    store(manifold.mWorldSpaceNormal, contact.normal);
    Vec3 sum = Vec3::sZero();
    for (uint32_t i = 0; i < contact.point_count; ++i) {
        const Vec3 point = 0.5f * (manifold.mRelativeContactPointsOn1[i] + manifold.mRelativeContactPointsOn2[i]);
        store(manifold.mBaseOffset + point, contact.points[i]);
        sum += point;
    }
    const RVec3 center = manifold.mBaseOffset + sum / float(max(1u, contact.point_count));
    store(b.GetPointVelocity(center) - a.GetPointVelocity(center), contact.relative_velocity);
    if (!contact.sensor) contact.impulse = estimate_impulse(a, b, center, contact, settings.mCombinedRestitution);

    if (hooked) {
        FjContactResponse response{settings.mCombinedFriction, settings.mCombinedRestitution, {}, true};
        store(settings.mRelativeLinearSurfaceVelocity, response.surface_velocity);
        step->hook(step->hook_context, &contact, &response);
        settings.mCombinedFriction = response.friction;
        settings.mCombinedRestitution = response.restitution;
        settings.mRelativeLinearSurfaceVelocity = to_vec3(response.surface_velocity);
        settings.mIsSensor = !response.enabled;
        if (!response.enabled) return;
        contact.impulse = estimate_impulse(a, b, center, contact, response.restitution);
    }
    if (recorded_here) {
        const std::lock_guard<std::mutex> lock(recording);
        recorded.push_back(contact);
    }
}

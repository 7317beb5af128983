// The contact listener. It runs on the step's threads, and only reads bodies.
#include "world.h"

#include "jolt/src/finite.h"

using ferrojolt::Touch;

namespace {

// The change in the point's speed along the normal that a unit impulse causes.
float inverse_effective_mass(const Body &body, Vec3Arg arm, Vec3Arg normal) {
    if (!body.IsDynamic()) return 0;
    const MotionProperties &motion = *body.GetMotionProperties();
    const Vec3 lever = arm.Cross(normal);
    return motion.GetInverseMass() +
           lever.Dot(motion.MultiplyWorldSpaceInverseInertiaByVector(body.GetRotation(), lever));
}

FjContact describe(const Body &a, const Body &b, const Touch &touch, const ContactSettings &settings) {
    FjContact contact{};
    contact.bodies[0] = a.GetID().GetIndex();
    contact.bodies[1] = b.GetID().GetIndex();
    contact.sub_shapes[0] = touch.parts[0].GetValue();
    contact.sub_shapes[1] = touch.parts[1].GetValue();
    contact.depth = touch.depth;
    contact.sensor = settings.mIsSensor;
    contact.point_count = touch.point_count;
    store(touch.normal, contact.normal);
    for (uint32_t i = 0; i < touch.point_count; ++i) store(touch.base + touch.points[i], contact.points[i]);
    const Vec3 relative_velocity = b.GetPointVelocityCOM(touch.Arm(1)) - a.GetPointVelocityCOM(touch.Arm(0));
    store(relative_velocity, contact.relative_velocity);

    // The impulse that would stop the approach at one point and bounce back. The solver has not run yet.
    const float approach = -relative_velocity.Dot(touch.normal);
    if (contact.sensor || !(approach > 0)) return contact;
    const float inverse_mass =
        inverse_effective_mass(a, touch.Arm(0), touch.normal) + inverse_effective_mass(b, touch.Arm(1), touch.normal);
    if (!ferrojolt::IsImmovable(inverse_mass))
        contact.impulse = (1 + settings.mCombinedRestitution) * approach / inverse_mass;
    return contact;
}

} // namespace

void Contacts::OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold,
                              ContactSettings &settings) {
    if (!extras[a.GetID().GetIndex()].needs_listener() && !extras[b.GetID().GetIndex()].needs_listener()) return;
    const Touch touch(a.GetCenterOfMassPosition(), b.GetCenterOfMassPosition(), manifold);
    const bool is_overlap = settings.mIsSensor;
    Decide(a, b, touch, settings);
    if (is_overlap || !settings.mIsSensor) Record(a, b, touch, settings);
}

bool Contacts::MayReject(const Body &a, const Body &b) const {
    const uint32_t flags = extras[a.GetID().GetIndex()].flags | extras[b.GetID().GetIndex()].flags;
    return (flags & FJ_BODY_HOOK) != 0 && step->hook != nullptr;
}

void Contacts::Decide(const Body &a, const Body &b, const Touch &touch, ContactSettings &settings) const {
    const BodyExtra &extra_a = extras[a.GetID().GetIndex()], &extra_b = extras[b.GetID().GetIndex()];
    if (extra_a.has_surface_velocity || extra_b.has_surface_velocity) {
        // Jolt takes the turning part about the first body's centre of mass.
        settings.mRelativeLinearSurfaceVelocity = extra_b.surface_velocity_at(Vec3(touch.centers[0] - touch.centers[1])) -
                                                  Vec3(extra_a.surface_linear_velocity);
        settings.mRelativeAngularSurfaceVelocity =
            Vec3(extra_b.surface_angular_velocity) - Vec3(extra_a.surface_angular_velocity);
    }
    if (!settings.mIsSensor && MayReject(a, b)) ask_hook(a, b, touch, settings);
}

void Contacts::ask_hook(const Body &a, const Body &b, const Touch &touch, ContactSettings &settings) const {
    const FjContact contact = describe(a, b, touch, settings);
    FjContactResponse response{settings.mCombinedFriction, settings.mCombinedRestitution, {}, true};
    store(settings.mRelativeLinearSurfaceVelocity, response.surface_velocity);
    step->hook(step->hook_context, &contact, &response);
    settings.mCombinedFriction = response.friction;
    settings.mCombinedRestitution = response.restitution;
    settings.mRelativeLinearSurfaceVelocity = to_vec3(response.surface_velocity);
    settings.mIsSensor = !response.enabled;
}

void Contacts::Record(const Body &a, const Body &b, const Touch &touch, const ContactSettings &settings) {
    const uint32_t flags = extras[a.GetID().GetIndex()].flags | extras[b.GetID().GetIndex()].flags;
    if ((flags & FJ_BODY_RECORD_CONTACTS) == 0) return;
    const FjContact contact = describe(a, b, touch, settings);
    const std::lock_guard<std::mutex> lock(recording);
    recorded.push_back(contact);
}

// The contact listener. It runs on the step's threads, and only reads bodies.
#include "world.h"

#include "jolt/src/finite.h"

using ferrojolt::Fit, ferrojolt::Part, ferrojolt::Touch;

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

    // The impulse that would stop the approach at one point and bounce back. A hook runs before the solver.
    const float approach = -relative_velocity.Dot(touch.normal);
    if (contact.sensor || !(approach > 0)) return contact;
    const float inverse_mass = settings.mInvMassScale1 * inverse_effective_mass(a, touch.Arm(0), touch.normal) +
                               settings.mInvMassScale2 * inverse_effective_mass(b, touch.Arm(1), touch.normal);
    if (!ferrojolt::IsImmovable(inverse_mass))
        contact.impulse = (1 + settings.mCombinedRestitution) * approach / inverse_mass;
    return contact;
}

} // namespace

void Contacts::OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold,
                              ContactSettings &settings) {
    if (!Listens(a, b)) return;
    const Touch touch(a.GetCenterOfMassPosition(), b.GetCenterOfMassPosition(), manifold);
    decide(a, b, touch, &manifold, settings);
    Record(a, b, touch, settings);
}

// Without a dynamic body, a sensor part goes by the rules of a sensor.
Fit Contacts::fit_of(const Body &a, const Body &b, const Part (&parts)[2]) const {
    const Fit fit = FitOf(parts[0], parts[1]);
    const uint32_t first = a.GetID().GetIndex(), second = b.GetID().GetIndex();
    if (fit == Fit::Collides && (extras[first].ground == second || extras[second].ground == first)) return Fit::Passes;
    if (a.IsDynamic() || b.IsDynamic()) return fit;
    const auto notices = [&](const Body &own, const Part &part, const Body &other) {
        const bool detects_all = (extras[own.GetID().GetIndex()].flags & FJ_BODY_DETECTS_ALL) != 0;
        return part.IsSensor() ? detects_all || other.IsKinematic() : detects_all && own.IsKinematic();
    };
    return notices(a, parts[0], b) || notices(b, parts[1], a) ? fit : Fit::Passes;
}

bool Contacts::MayReject(const Body &a, const Body &b) const {
    const uint32_t flags = extras[a.GetID().GetIndex()].flags | extras[b.GetID().GetIndex()].flags;
    return (flags & FJ_BODY_HOOK) != 0 && step->hook != nullptr;
}

void Contacts::Decide(const Body &a, const Body &b, const Touch &touch, ContactSettings &settings) const {
    decide(a, b, touch, nullptr, settings);
}

void Contacts::decide(const Body &a, const Body &b, const Touch &touch, const ContactManifold *manifold, ContactSettings &settings) const {
    const BodyExtra &extra_a = extras[a.GetID().GetIndex()], &extra_b = extras[b.GetID().GetIndex()];
    if (extra_a.varied || extra_b.varied) {
        const Part parts[] = {{a, touch.parts[0]}, {b, touch.parts[1]}};
        settings.mIsSensor = fit_of(a, b, parts) != Fit::Collides;
        if (settings.mIsSensor) return;
        const bool may_blend = manifold != nullptr && (a.IsDynamic() || b.IsDynamic());
        const CombineRules rules = extra_a.rules.with(extra_b.rules);
        const Grip grip = (may_blend ? blend_over_patch(step_number, a, b, *manifold, rules) : std::nullopt).value_or(combine(parts[0].grip, parts[1].grip, rules));
        settings.mCombinedFriction = grip.friction;
        settings.mCombinedRestitution = grip.restitution;
    }
    if (extra_a.has_surface_velocity || extra_b.has_surface_velocity) {
        // Jolt takes the turning part about the first body's centre of mass.
        settings.mRelativeLinearSurfaceVelocity = extra_b.surface_velocity_at(Vec3(touch.centers[0] - touch.centers[1])) -
                                                  Vec3(extra_a.surface_linear_velocity);
        settings.mRelativeAngularSurfaceVelocity =
            Vec3(extra_b.surface_angular_velocity) - Vec3(extra_a.surface_angular_velocity);
    }
    if (!settings.mIsSensor && MayReject(a, b)) ask_hook(a, b, touch, settings);
}

FjContactResponse Contacts::ask_hook(const Body &a, const Body &b, const Touch &touch, ContactSettings &settings, uint32_t wheel) const {
    FjContact contact = describe(a, b, touch, settings);
    contact.wheel = wheel;
    FjContactResponse response{settings.mCombinedFriction, settings.mCombinedRestitution, {}, {1, 1}, {1, 1}, true};
    store(settings.mRelativeLinearSurfaceVelocity, response.surface_velocity);
    step->hook(step->hook_context, &contact, &response);
    settings.mCombinedFriction = response.friction;
    settings.mCombinedRestitution = response.restitution;
    settings.mRelativeLinearSurfaceVelocity = to_vec3(response.surface_velocity);
    settings.mIsSensor = !response.enabled;
    if (!response.enabled) return response;
    settings.mInvMassScale1 = settings.mInvInertiaScale1 = response.inverse_mass_scales[0];
    settings.mInvMassScale2 = settings.mInvInertiaScale2 = response.inverse_mass_scales[1];
    settings.mIsSensor = ferrojolt::IsOnlyReported(settings);
    return response;
}

void Contacts::Record(const Body &a, const Body &b, const Touch &touch, const ContactSettings &settings) {
    const BodyExtra &extra_a = extras[a.GetID().GetIndex()], &extra_b = extras[b.GetID().GetIndex()];
    bool for_bodies = ((extra_a.flags | extra_b.flags) & FJ_BODY_RECORD_CONTACTS) != 0, for_parts = false;
    bool is_overlap = a.IsSensor() || b.IsSensor();
    if (extra_a.varied || extra_b.varied) {
        const Part parts[] = {{a, touch.parts[0]}, {b, touch.parts[1]}};
        const Fit fit = fit_of(a, b, parts);
        // Only sensor bodies are spared the contacts that look ahead.
        if (fit == Fit::Passes || (fit == Fit::Overlaps && !is_overlap && touch.depth < -ferrojolt::OVERLAP_GAP)) return;
        for_bodies &= is_overlap || fit == Fit::Collides;
        for_parts = parts[0].reports || parts[1].reports || parts[0].is_sensor_part || parts[1].is_sensor_part;
        is_overlap = fit == Fit::Overlaps;
    }
    const bool is_rejected = settings.mIsSensor && !is_overlap && !ferrojolt::IsOnlyReported(settings);
    if (is_rejected || !(for_bodies || for_parts)) return;
    FjContact contact = describe(a, b, touch, settings);
    contact.impulse = settings.mIsSensor ? 0 : touch.impulse;
    contact.sensor = is_overlap;
    contact.for_bodies = for_bodies;
    contact.for_parts = for_parts;
    record(contact);
}

void Contacts::record(const FjContact &contact) {
    const std::lock_guard<std::mutex> lock(recording);
    recorded.push_back(contact);
}

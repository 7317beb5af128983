// Adding, changing, reading and removing bodies.
#include "world.h"

#include "jolt/src/step/envelope.h"

#include <Jolt/Core/Prefetch.h>
#include <Jolt/Core/STLLocalAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>

#include <algorithm>
#include <tuple>

namespace {

using BodyIDs = Array<BodyID, STLLocalAllocator<BodyID, 16>>;

// Jolt derives inertia badly for small bodies, so it gets this stand-in and then the caller's values.
MassProperties unit_mass() {
    MassProperties unit;
    unit.mMass = 1;
    unit.mInertia = Mat44::sIdentity();
    return unit;
}

EMotionType to_motion_type(uint32_t type) {
    return type == FJ_DYNAMIC     ? EMotionType::Dynamic
           : type == FJ_KINEMATIC ? EMotionType::Kinematic
                                  : EMotionType::Static;
}

EMotionQuality to_motion_quality(const FjBodyProperties &properties) {
    const bool continuous = (properties.flags & (FJ_BODY_CONTINUOUS | FJ_BODY_SENSOR)) == FJ_BODY_CONTINUOUS;
    return continuous ? EMotionQuality::LinearCast : EMotionQuality::Discrete;
}

void set_velocities(const FjWorld &world, Body &body, Vec3Arg linear, Vec3Arg angular) {
    MotionProperties &motion = *body.GetMotionPropertiesUnchecked();
    motion.SetLinearVelocityClamped(body.IsStatic() ? Vec3::sZero() : linear);
    motion.SetAngularVelocityClamped(body.IsStatic() ? Vec3::sZero() : angular);
    const BodyExtra &extra = world.extras[body.GetID().GetIndex()];
    const bool allowed = may_sleep(body, extra, motion.GetLinearVelocity(), motion.GetAngularVelocity());
    if (allowed != body.GetAllowSleeping()) body.SetAllowSleeping(allowed);
}

// Applies the properties that the broad phase and the active list do not depend on.
void set_plain_properties(FjWorld &world, Body &body, const FjBodyProperties &properties) {
    BodyExtra &extra = world.extras[body.GetID().GetIndex()];
    world.listening_bodies -= extra.needs_listener();
    extra.layer = properties.layer | properties.layers_of_parts;
    extra.collides_with = properties.collides_with | properties.collides_with_of_parts;
    ferrojolt::SetOwnMasks(body, properties.layer, properties.collides_with);
    const uint64 marks = ferrojolt::MarksOf(body);
    extra.rules = {uint8_t(properties.friction_rule), uint8_t(properties.restitution_rule)};
    extra.varied =
        marks != 0 || properties.friction_rule != FJ_COMBINE_USUAL || properties.restitution_rule != FJ_COMBINE_USUAL;
    extra.has_sensor_parts = (marks & ferrojolt::HAS_SENSORS) != 0;
    world.detectors -= extra.detects;
    extra.detects = body.IsDynamic() ? extra.has_sensor_parts : (properties.flags & FJ_BODY_DETECTS_ALL) != 0;
    world.detectors += extra.detects;
    // A kinematic body must meet sensor parts. The listener drops what else that brings.
    body.SetCollideKinematicVsNonDynamic((properties.flags & FJ_BODY_DETECTS_ALL) != 0 || extra.has_sensor_parts);
    extra.group = properties.group;
    extra.flags = properties.flags;
    const Vec3 linear = to_vec3(properties.surface_linear_velocity),
               angular = to_vec3(properties.surface_angular_velocity);
    linear.StoreFloat3(&extra.surface_linear_velocity);
    angular.StoreFloat3(&extra.surface_angular_velocity);
    extra.has_surface_velocity = linear != Vec3::sZero() || angular != Vec3::sZero();
    extra.rolling_resistance = properties.rolling_resistance;
    world.listening_bodies += extra.needs_listener();

    body.SetFriction(properties.friction);
    body.SetRestitution(properties.restitution);
    body.SetIsSensor((properties.flags & FJ_BODY_SENSOR) != 0);
    if (!body.IsStatic()) world.backstop.MakeRoom(body.GetID());
    world.level.Note(body.GetID(), body.IsKinematic() || (body.IsDynamic() && body.IsSensor()));

    MotionProperties &motion = *body.GetMotionPropertiesUnchecked();
    motion.SetLinearDamping(properties.linear_damping);
    motion.SetAngularDamping(properties.angular_damping);
    // Jolt's bounce would take a kinematic floor to be falling.
    motion.SetGravityFactor(properties.motion_type == FJ_DYNAMIC ? properties.gravity_scale : 0);
    motion.SetMaxLinearVelocity(properties.max_linear_speed);
    motion.SetMaxAngularVelocity(properties.max_angular_speed);
    const EAllowedDOFs free_axes = EAllowedDOFs(properties.free_axes);
    if (free_axes != motion.GetAllowedDOFs()) motion.SetMassProperties(free_axes, unit_mass());
    motion.SetInverseMass(properties.inverse_mass);
    motion.SetInverseInertia(to_vec3(properties.inverse_inertia), to_quat(properties.inertia_rotation));
}

// It has no use for one, and zeros let a snapshot keep its pose alone.
void clear_sleep_test_if_static(Body &body) {
    if (!body.IsStatic()) return;
    const RVec3 zeros[] = {RVec3::sZero(), RVec3::sZero(), RVec3::sZero()};
    body.GetMotionPropertiesUnchecked()->ResetSleepTestSpheres(zeros);
}

bool can_be_pushed(const Body &body) { return body.IsDynamic() && body.IsInBroadPhase(); }

FjPose pose_of(const Body &body) {
    FjPose pose;
    store(body.GetPosition(), pose.position);
    store(body.GetRotation(), pose.rotation);
    return pose;
}

} // namespace

void fj_bodies_add(FjWorld *world, const FjBodyDesc *descs, size_t count) noexcept {
    BodyInterface &bodies = world->bodies();
    BodyCreationSettings settings;
    settings.mAllowDynamicOrKinematic = true;
    settings.mOverrideMassProperties = EOverrideMassProperties::MassAndInertiaProvided;
    settings.mMassPropertiesOverride = unit_mass();
    for (const FjBodyDesc *desc = descs; desc < descs + count; ++desc) {
        const FjBodyProperties &properties = desc->properties;
        settings.SetShape(to_jolt(properties.shape));
        settings.mPosition = to_rvec3(desc->pose.position);
        settings.mRotation = to_quat(desc->pose.rotation);
        settings.mMotionType = to_motion_type(properties.motion_type);
        settings.mMotionQuality = to_motion_quality(properties);
        settings.mObjectLayer = object_layer(desc->body, properties.motion_type != FJ_STATIC);
        settings.mUserData = reinterpret_cast<uintptr_t>(world->body_memory.lend(desc->body));
        Body &body = *bodies.CreateBodyWithID(BodyID(desc->body), settings);
        ferrojolt::SetEnvelope(body, nullptr);

        while (world->extras.size() <= desc->body) world->extras.emplace_back();
        set_plain_properties(*world, body, properties);
        const bool is_enabled = (properties.flags & FJ_BODY_ENABLED) != 0;
        // A sleeping body is at rest. The solver would take it for moving, without moving it.
        if (is_enabled && !desc->active) set_velocities(*world, body, Vec3::sZero(), Vec3::sZero());
        else set_velocities(*world, body, to_vec3(desc->linear_velocity), to_vec3(desc->angular_velocity));
        clear_sleep_test_if_static(body);
        if (!is_enabled) continue;
        world->waiting.push_back(body.GetID());
        if (desc->active && !body.IsStatic()) world->waiting_awake.push_back(body.GetID());
    }
}

void fj_bodies_remove(FjWorld *world, const uint32_t *slots, size_t count) noexcept {
    BodyIDs all, enabled;
    for (const uint32_t *slot = slots; slot < slots + count; ++slot) {
        all.push_back(BodyID(*slot));
        if (world->body(*slot).IsInBroadPhase()) enabled.push_back(BodyID(*slot));
        BodyExtra &extra = world->extras[*slot];
        world->listening_bodies -= extra.needs_listener();
        world->level.Note(BodyID(*slot), false);
        world->detectors -= std::exchange(extra.detects, false);
        extra.flags = 0;
        extra.has_surface_velocity = extra.varied = extra.has_sensor_parts = false;
        extra.rolling_resistance = 0;
    }
    if (!enabled.empty()) world->bodies().RemoveBodies(enabled.data(), int(enabled.size()));
    world->bodies().DestroyBodies(all.data(), int(all.size()));
    for (const BodyID &id : all)
        if (id.GetIndex() < world->first_soft_slot) world->body_memory.take_back(id.GetIndex());
}

void fj_bodies_part(FjWorld *world, uint32_t first, uint32_t second, bool apart) noexcept {
    const auto pair = std::minmax({first, second});
    const int change = apart ? 1 : -1;
    world->extras[first].partings += change;
    world->extras[second].partings += change;
    world->pipeline.pairs.Stir(second);
    if ((world->layers.parted[pair] += change) == 0) world->layers.parted.erase(pair);
}

void fj_bodies_active(const FjWorld *world, FjSink sink) noexcept {
    // With no sequence number, an id is its slot.
    static_assert(sizeof(BodyID) == sizeof(uint32_t));
    give(sink, world->system.GetActiveBodiesUnsafe(EBodyType::RigidBody),
         world->system.GetNumActiveBodies(EBodyType::RigidBody));
}

// Calls `take` with runs of the active bodies and `extra`, by slot.
template <class Take> static void for_moved(const FjWorld *world, const uint32_t *extra, size_t count, Take take) {
    // A bit per slot sorts the active list, whose own order depends on thread timing. The largest world takes eight
    // passes.
    constexpr uint32_t WORDS_PER_PASS = 8192;
    uint32_t chosen[WORDS_PER_PASS];
    const uint32_t slots = min(uint32_t(world->extras.size()), world->first_soft_slot);
    const BodyID *active = world->system.GetActiveBodiesUnsafe(EBodyType::RigidBody);
    for (uint32_t first = 0; first < slots; first += 32 * WORDS_PER_PASS) {
        const uint32_t words = min(WORDS_PER_PASS, (slots - first + 31) / 32);
        std::fill_n(chosen, words, 0);
        const auto choose = [&](uint32_t slot) {
            if (slot - first < 32 * words) chosen[(slot - first) / 32] |= 1u << slot % 32;
        };
        std::for_each_n(active, world->system.GetNumActiveBodies(EBodyType::RigidBody),
                        [&](BodyID id) { choose(id.GetIndex()); });
        std::for_each_n(extra, count, choose);

        uint32_t found[256 + 32], *end = found;
        for (uint32_t word = 0; word < words; ++word) {
            for (uint32_t bits = chosen[word]; bits != 0; bits &= bits - 1)
                *end++ = first + word * 32 + CountTrailingZeros(bits);
            if (end - found >= 256 || word + 1 == words) take(found, size_t(std::exchange(end, found) - found));
        }
    }
}

void fj_bodies_moved(const FjWorld *world, const uint32_t *extra, size_t count, FjSink sink) noexcept {
    for_moved(world, extra, count, [&](const uint32_t *slots, size_t found) { give(sink, slots, found); });
}

void fj_bodies_motions(const FjWorld *world, const uint32_t *extra, size_t count, FjSink sink) noexcept {
    for_moved(world, extra, count, [&](const uint32_t *slots, size_t found) {
        FjMovedBody items[256 + 32];
        // A virtual call for each body would stall the loop. Most have the shape of the last.
        const Shape *shape = nullptr;
        bool is_centered = false;
        for (size_t at = 0; at < found; ++at) {
            // The step has left the bodies in memory or in another core's cache. Their velocities lie right after them.
            const Body &next = world->body_memory[slots[min(at + 16, found - 1)]],
                       &body = world->body_memory[slots[at]];
            PrefetchL1(&next);
            PrefetchL1(reinterpret_cast<const char *>(&next) + JPH_CACHE_LINE_SIZE);
            PrefetchL1(&next + 1);
            if (std::exchange(shape, body.GetShape()) != body.GetShape())
                is_centered = shape->GetCenterOfMass() == Vec3::sZero();
            items[at] = {{}, {}, {}, slots[at]};
            store(is_centered ? body.GetCenterOfMassPosition() : body.GetPosition(), items[at].pose.position);
            store(body.GetRotation(), items[at].pose.rotation);
            store(body.GetLinearVelocity(), items[at].linear_velocity);
            store(body.GetAngularVelocity(), items[at].angular_velocity);
        }
        give(sink, items, found);
    });
}

const void *fj_body_head(const FjWorld *world, uint32_t slot) noexcept {
    const Body &body = world->body_memory[slot];
    return body.GetShape()->GetCenterOfMass() == Vec3::sZero() ? &body : nullptr;
}

void fj_body_configure(FjWorld *world, uint32_t slot, const FjBodyProperties *properties) noexcept {
    BodyInterface &bodies = world->bodies();
    Body &body = world->body(slot);
    BodyID id = body.GetID();
    const Vec3 linear = body.GetLinearVelocity(), angular = body.GetAngularVelocity();
    const bool enabled = (properties->flags & FJ_BODY_ENABLED) != 0;
    const bool was_static = body.IsStatic();
    const ObjectLayer layer = object_layer(slot, properties->motion_type != FJ_STATIC);

    if (body.IsInBroadPhase() && (!enabled || layer != body.GetObjectLayer())) bodies.RemoveBody(id);
    bodies.SetObjectLayer(id, layer);
    bodies.SetMotionType(id, to_motion_type(properties->motion_type), EActivation::DontActivate);
    bodies.SetMotionQuality(id, to_motion_quality(*properties));
    if (body.GetShape() != to_jolt(properties->shape)) {
        // BodyInterface::SetShape would mark the contact cache, which is left to the next step.
        body.SetShapeInternal(to_jolt(properties->shape), false);
        if (body.IsInBroadPhase()) notify_moved(*world, &id, 1);
    }
    const BodyExtra &extra = world->extras[slot];
    const auto grip = [&] {
        return std::tuple(body.GetFriction(), extra.surface_linear_velocity, extra.surface_angular_velocity);
    };
    const auto grip_before = grip();
    set_plain_properties(*world, body, *properties);
    world->pipeline.pairs.Stir(slot);
    world->constraints.review_joints_on(slot);
    if (grip() != grip_before) world->constraints.wake_parked_on(slot);
    set_velocities(*world, body, linear, angular);
    if (was_static) body.ResetSleepTimer();
    clear_sleep_test_if_static(body);
    if (enabled && !body.IsInBroadPhase()) {
        bodies.AddBody(id, EActivation::DontActivate);
        world->note_inserts(1);
    }
}

FjPose fj_body_pose(const FjWorld *world, uint32_t slot) noexcept {
    world->body_memory.look_ahead(slot);
    return pose_of(world->body_memory[slot]);
}

void fj_body_state(const FjWorld *world, uint32_t slot, FjBodyState *state) noexcept {
    const Body &body = world->body(slot);
    state->pose = pose_of(body);
    store(body.GetCenterOfMassPosition(), state->center_of_mass);
    store(body.GetLinearVelocity(), state->linear_velocity);
    store(body.GetAngularVelocity(), state->angular_velocity);
    store(body.GetWorldSpaceBounds().mMin, state->bounds[0]);
    store(body.GetWorldSpaceBounds().mMax, state->bounds[1]);
    state->active = body.IsActive();
}

bool fj_body_is_active(const FjWorld *world, uint32_t slot) noexcept { return world->body(slot).IsActive(); }

void fj_body_set_pose(FjWorld *world, uint32_t slot, const FjPose *pose) noexcept {
    world->bodies().SetPositionAndRotation(BodyID(slot), to_rvec3(pose->position), to_quat(pose->rotation),
                                           EActivation::DontActivate);
    clear_sleep_test_if_static(world->body(slot));
    world->pipeline.pairs.Stir(slot);
}

void fj_body_set_velocities(FjWorld *world, uint32_t slot, const float *linear, const float *angular) noexcept {
    set_velocities(*world, world->body(slot), to_vec3(linear), to_vec3(angular));
}

void fj_body_set_active(FjWorld *world, uint32_t slot, bool active) noexcept {
    Body &body = world->body(slot);
    if (!body.IsInBroadPhase() || body.IsStatic()) return;
    if (active) return world->bodies().ActivateBody(body.GetID());
    world->bodies().DeactivateBody(body.GetID());
    set_velocities(*world, body, Vec3::sZero(), Vec3::sZero());
}

void fj_body_push(FjWorld *world, uint32_t slot, const FjPush *push) noexcept {
    Body &body = world->body(slot);
    if (!can_be_pushed(body)) return;
    const Vec3 linear = to_vec3(push->linear);
    Vec3 angular = to_vec3(push->angular);
    if (push->at_point) angular += Vec3(to_rvec3(push->point) - body.GetCenterOfMassPosition()).Cross(linear);
    if (push->impulse) {
        body.AddImpulse(linear);
        body.AddAngularImpulse(angular);
    } else {
        body.AddForce(linear);
        body.AddTorque(angular);
    }
    if (linear != Vec3::sZero() || angular != Vec3::sZero()) world->bodies().ActivateBody(body.GetID());
}

float fj_body_apply_buoyancy(FjWorld *world, uint32_t slot, const FjBuoyancy *buoyancy) noexcept {
    Body &body = world->body(slot);
    if (!can_be_pushed(body)) return 0;
    float total = 0, submerged = 0;
    Vec3 center = Vec3::sZero();
    body.GetSubmergedVolume(to_rvec3(buoyancy->surface_point), to_vec3(buoyancy->surface_normal), total, submerged,
                            center);
    if (!(total > 0 && submerged > 0 && center.LengthSq() < 1.0e9f)) return 0;
    const float share = min(1.0f, submerged / total);
    // A body that has come to rest in the fluid stays asleep, as gravity is not applied to it either.
    if (body.IsActive() && body.GetMotionProperties()->GetInverseMass() > 0) {
        // Jolt divides by the volume, which overflows for a speck. So it gets a volume of 1, and the drag
        // carries the division. The caps keep its products finite, far above what stops a body in one step.
        const float ratio = min(buoyancy->density_ratio, 1.0e9f);
        const float most_drag =
            1.0e12f / (max(ratio, 1.0f) * max(body.GetShape()->GetLocalBounds().GetSize().LengthSq(), 1.0f));
        // Jolt limits the drag to the body's speed, so no flow could move one at rest. It works in the fluid's frame
        // instead.
        body.GetMotionProperties()->SubLinearVelocityStep(to_vec3(buoyancy->flow));
        body.ApplyBuoyancyImpulse(1, share, center, ratio, min(buoyancy->linear_drag / total, most_drag),
                                  buoyancy->angular_drag, Vec3::sZero(), world->system.GetGravity(),
                                  buoyancy->delta_time);
        set_velocities(*world, body, body.GetLinearVelocity() + to_vec3(buoyancy->flow), body.GetAngularVelocity());
        // What a current carries is driven, however slowly.
        if (body.GetLinearVelocity().Dot(to_vec3(buoyancy->flow)) > 0.1f * to_vec3(buoyancy->flow).LengthSq())
            body.ResetSleepTimer();
    }
    return share;
}

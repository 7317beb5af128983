// Soft bodies. Each is one of Jolt's bodies, in a slot after those of the rigid ones, and is never turned.
#include "access.h"
#include "world.h"

#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>

namespace {

using Shared = SoftBodySharedSettings;

template <class World> auto &soft_body(World &world, uint32_t slot) { return world.body(world.first_soft_slot + slot); }

SoftBodyMotionProperties &motion_of(Body &body) { return static_cast<SoftBodyMotionProperties &>(*body.GetMotionProperties()); }
const SoftBodyMotionProperties &motion_of(const Body &body) {
    return static_cast<const SoftBodyMotionProperties &>(*body.GetMotionProperties());
}

void add_skin(Shared &shared, const FjSoftBodyDesc &desc) {
    for (uint32_t joint = 0; joint < desc.joint_count; ++joint) shared.mInvBindMatrices.emplace_back(joint, Mat44::sIdentity());
    for (const FjSkinnedVertex *each = desc.skinned; each < desc.skinned + desc.skinned_count; ++each) {
        Shared::Skinned &skinned = shared.mSkinnedConstraints.emplace_back();
        skinned.mVertex = each->vertex;
        skinned.mMaxDistance = each->max_distance;
        skinned.mBackStopDistance = each->back_stop;
        for (int i = 0; i < 4; ++i) skinned.mWeights[i] = Shared::SkinWeight(each->joints[i], each->weights[i]);
    }
    shared.CalculateSkinnedConstraintNormals();
}

Ref<Shared> make_shared(const FjSoftBodyDesc &desc) {
    Ref<Shared> shared = new Shared;
    for (size_t i = 0; i < desc.vertex_count; ++i) {
        const float *v = desc.vertices + 3 * i;
        shared->mVertices.emplace_back(Float3(v[0], v[1], v[2]), Float3(0, 0, 0), desc.inverse_masses[i]);
    }
    for (const uint32_t *v = desc.triangles; v < desc.triangles + 3 * desc.triangle_count; v += 3) shared->AddFace({v[0], v[1], v[2]});
    const Shared::ELRAType tether = desc.tethered ? Shared::ELRAType::GeodesicDistance : Shared::ELRAType::None;
    const Shared::VertexAttributes attributes(desc.stretch_compliance, desc.stretch_compliance, desc.bend_compliance, tether);
    // With no tolerance, Jolt finds no quads and adds no diagonals of its own.
    shared->CreateConstraints(&attributes, 1, Shared::EBendType::Dihedral, 0);
    for (const uint32_t *v = desc.inner_edges; v < desc.inner_edges + 2 * desc.inner_edge_count; v += 2)
        shared->mEdgeConstraints.emplace_back(v[0], v[1], desc.stretch_compliance);
    for (const uint32_t *v = desc.tetrahedra; v < desc.tetrahedra + 4 * desc.tetrahedron_count; v += 4)
        shared->mVolumeConstraints.emplace_back(v[0], v[1], v[2], v[3], desc.volume_compliance);
    shared->CalculateEdgeLengths();
    shared->CalculateVolumeConstraintVolumes();
    add_skin(*shared, desc);
    shared->Optimize();
    return shared;
}

// After its vertices were put somewhere from outside.
void update_bounds(FjWorld &world, Body &body, RVec3Arg position) {
    SoftBodyMotionProperties &motion = motion_of(body);
    ShimAccess::mLocalBounds(motion) = AABox();
    for (const SoftBodyVertex &vertex : motion.GetVertices()) ShimAccess::mLocalBounds(motion).Encapsulate(vertex.mPosition);
    body.SetPositionAndRotationInternal(position, Quat::sIdentity(), false);
    BodyID id = body.GetID();
    notify_moved(world, &id, 1);
}

FjSoftBodyState state_of(const Body &body) {
    const SoftBodyMotionProperties &motion = motion_of(body);
    FjSoftBodyState state{};
    store(body.GetPosition(), state.position);
    store(ShimAccess::mLocalPredictedBounds(motion).mMin, state.predicted_bounds[0]);
    store(ShimAccess::mLocalPredictedBounds(motion).mMax, state.predicted_bounds[1]);
    store(motion.GetAccumulatedForce(), state.force);
    state.sleep_timer = ShimAccess::mSleepTestTimer(motion);
    state.active = body.IsActive();
    state.skin_moved = ShimAccess::mSkinStatePreviousPositionValid(motion);
    return state;
}

FjSoftVertex to_vertex(const SoftBodyVertex &vertex) {
    FjSoftVertex result;
    store(vertex.mPosition, result.position);
    store(vertex.mVelocity, result.velocity);
    return result;
}

FjContact describe(const Body &rigid, const Body &soft, const ferrojolt::SoftTouch &touch) {
    FjContact contact{};
    contact.bodies[0] = rigid.GetID().GetIndex();
    contact.bodies[1] = soft.GetID().GetIndex();
    contact.sub_shapes[0] = contact.sub_shapes[1] = touch.part.GetValue();
    contact.point_count = 1;
    contact.depth = touch.depth;
    contact.impulse = touch.impulse;
    store(touch.point, contact.points[0]);
    store(touch.normal, contact.normal);
    store(touch.relative_velocity, contact.relative_velocity);
    return contact;
}

} // namespace

ferrojolt::Twist SoftBodies::SurfaceOf(BodyID body) const {
    const BodyExtra &extra = extras[body.GetIndex()];
    return {Vec3(extra.surface_linear_velocity), Vec3(extra.surface_angular_velocity)};
}

void SoftBodies::Report(const Body &rigid, const Body &soft, const ferrojolt::SoftTouch &touch) const {
    listener.record(describe(rigid, soft, touch));
}

bool SoftBodies::AskHook(const Body &rigid, const Body &soft, const ferrojolt::SoftTouch &touch, ferrojolt::Finish &finish) const {
    const Grip grip = combine(ferrojolt::Part(rigid, touch.part).grip, ferrojolt::Part(soft).grip, extras[rigid.GetID().GetIndex()].rules);
    finish = {finish.belt, grip.friction, grip.restitution};
    if (!HasHook(rigid)) return true;
    const FjContact contact = describe(rigid, soft, touch);
    FjContactResponse response{finish.friction, finish.restitution, {}, {1, 1}, {1, 1}, true};
    store(-finish.belt, response.surface_velocity);
    listener.step->hook(listener.step->hook_context, &contact, &response);
    finish = {-to_vec3(response.surface_velocity), response.friction, response.restitution};
    return response.enabled && response.inverse_mass_scales[0] + response.inverse_mass_scales[1] > 0;
}

void fj_soft_body_add(FjWorld *world, uint32_t slot, const FjSoftBodyDesc *desc) noexcept {
    const Ref<Shared> shared = make_shared(*desc);
    const uint32_t body_slot = world->first_soft_slot + slot;
    while (world->extras.size() <= body_slot) world->extras.emplace_back();
    world->extras[body_slot].soft = true;

    // With one vertex pinned, Jolt skips a rigid inertia that it never uses and can fail to find.
    shared->mVertices[0].mInvMass = 0;
    const SoftBodyCreationSettings settings(shared, RVec3::sZero(), Quat::sIdentity(), object_layer(body_slot, true));
    Body &body = *world->bodies().CreateSoftBodyWithID(BodyID(body_slot), settings);
    motion_of(body).GetVertex(0).mInvMass = shared->mVertices[0].mInvMass = desc->inverse_masses[0];
    world->soft_bodies.Add(body);
    world->level.Note(body.GetID(), true);
    world->bodies().AddBody(body.GetID(), EActivation::DontActivate);
    world->note_inserts(1);
}

void fj_soft_body_remove(FjWorld *world, uint32_t slot) noexcept {
    const uint32_t body_slot = world->first_soft_slot + slot;
    world->soft_bodies.Remove(BodyID(body_slot));
    fj_bodies_remove(world, &body_slot, 1);
}

void fj_soft_body_configure(FjWorld *world, uint32_t slot, const FjSoftBodyProperties *properties) noexcept {
    Body &body = soft_body(*world, slot);
    BodyExtra &extra = world->extras[body.GetID().GetIndex()];
    extra.layer = properties->layer;
    extra.collides_with = properties->collides_with;
    extra.group = properties->group;
    ferrojolt::SetOwnMasks(body, extra.layer, extra.collides_with);
    world->listening_bodies -= extra.needs_listener();
    extra.flags = properties->record_contacts ? FJ_BODY_RECORD_CONTACTS : 0;
    world->listening_bodies += extra.needs_listener();
    body.SetFriction(properties->friction);
    body.SetRestitution(properties->restitution);
    SoftBodyMotionProperties &motion = motion_of(body);
    motion.SetNumIterations(properties->iterations);
    motion.SetLinearDamping(properties->damping);
    motion.SetGravityFactor(properties->gravity_scale);
    motion.SetVertexRadius(properties->vertex_radius);
    motion.SetPressure(properties->pressure_times_volume);
    motion.SetFacesDoubleSided(true);
    ShimAccess::mAllowSleeping(motion) = properties->may_sleep;
}

void fj_soft_body_save(const FjWorld *world, uint32_t slot, FjSoftBodyState *state, FjSoftVertex *vertices, FjSkinTarget *targets) noexcept {
    const Body &body = soft_body(*world, slot);
    const SoftBodyMotionProperties &motion = motion_of(body);
    *state = state_of(body);
    std::transform(motion.GetVertices().begin(), motion.GetVertices().end(), vertices, to_vertex);
    for (const auto &skin : ShimAccess::mSkinState(motion)) {
        store(skin.mPreviousPosition, targets->previous);
        store(skin.mPosition, targets->position);
        store(skin.mNormal, targets++->normal);
    }
}

void fj_soft_body_restore(FjWorld *world, uint32_t slot, const FjSoftBodyState *state, const FjSoftVertex *vertices, const FjSkinTarget *targets) noexcept {
    Body &body = soft_body(*world, slot);
    SoftBodyMotionProperties &motion = motion_of(body);
    if (state->active) world->bodies().ActivateBody(body.GetID());
    else world->bodies().DeactivateBody(body.GetID());
    for (SoftBodyVertex &vertex : motion.GetVertices()) {
        vertex.mPreviousPosition = vertex.mPosition = to_vec3(vertices->position);
        vertex.mVelocity = to_vec3(vertices++->velocity);
        vertex.ResetCollision();
    }
    for (auto &skin : ShimAccess::mSkinState(motion)) {
        skin = {to_vec3(targets->previous), to_vec3(targets->position), to_vec3(targets->normal)};
        ++targets;
    }
    ShimAccess::mLocalPredictedBounds(motion) = AABox(to_vec3(state->predicted_bounds[0]), to_vec3(state->predicted_bounds[1]));
    to_vec3(state->force).StoreFloat3(&ShimAccess::mForce(motion));
    ShimAccess::mSleepTestTimer(motion) = state->sleep_timer;
    ShimAccess::mSkinStatePreviousPositionValid(motion) = state->skin_moved;
    update_bounds(*world, body, to_rvec3(state->position));
}

void fj_soft_body_read(const FjWorld *world, uint32_t slot, FjSoftBodyState *state, FjSink sink) noexcept {
    const Body &body = soft_body(*world, slot);
    *state = state_of(body);
    if (sink.take == nullptr) return;
    const Array<SoftBodyVertex> &vertices = motion_of(body).GetVertices();
    FjSoftVertex run[256];
    for (size_t start = 0; start < vertices.size(); start += std::size(run)) {
        const size_t count = min(std::size(run), vertices.size() - start);
        std::transform(&vertices[start], &vertices[start] + count, run, to_vertex);
        give(sink, run, count);
    }
}

void fj_soft_body_skin(FjWorld *world, uint32_t slot, const FjPose *poses, bool teleport) noexcept {
    Body &body = soft_body(*world, slot);
    SoftBodyMotionProperties &motion = motion_of(body);
    Array<Mat44> matrices(motion.GetSettings()->mInvBindMatrices.size());
    for (Mat44 &matrix : matrices) {
        matrix = Mat44::sRotationTranslation(to_quat(poses->rotation), Vec3(to_rvec3(poses->position) - body.GetPosition()));
        ++poses;
    }
    motion.SkinVertices(body.GetCenterOfMassTransform(), matrices.data(), uint(matrices.size()), teleport, world->temp_allocator);
    update_bounds(*world, body, body.GetPosition());
    world->bodies().ActivateBody(body.GetID());
}

void fj_soft_body_push(FjWorld *world, uint32_t slot, const float *force) noexcept {
    Body &body = soft_body(*world, slot);
    body.AddForce(to_vec3(force));
    const uint32_t body_slot = body.GetID().GetIndex();
    fj_bodies_wake_around(world, &body_slot, 1);
}

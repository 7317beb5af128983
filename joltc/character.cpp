// Moves a character. Jolt's CharacterVirtual lives for one move, so it has no state to go stale.
#include "world.h"

#include "motion_undo.h"

#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>

namespace {

// A crouch may end this deep in something, in metres. The character is pushed out on its next move.
constexpr float FIT_TOLERANCE = 0.005f;
// The rounded edges of two tiles leave a groove between them. One up to this deep, in metres, is bridged.
constexpr float GROOVE_DEPTH = 0.01f;
// A contact this close to the normal of the ground, about a degree, is on its face and not on an edge.
constexpr float COS_ON_FACE = 0.9998f;
// In metres. A move that falls short by the first tries a step up, which goes forward by at least the second
// and looks for level ground at least the third ahead.
constexpr float MIN_DENIED = 1e-4f, MIN_STEP_FORWARD = 0.02f, MIN_TREAD = 0.15f;
// Within 75° of the way that the character goes, a step is in front of it.
constexpr float COS_IN_FRONT = 0.26f;
// In m/s. A body that is slower towards the character only leans on it, and can be pushed.
constexpr float MIN_APPROACH = 0.1f;

class MatchingLayers final : public ObjectLayerFilter {
public:
    MatchingLayers(const FjWorld &world, uint32_t body) : extras(world.extras), body(body) {}
    bool ShouldCollide(ObjectLayer layer) const override { return Layers::masks_match(extras[body], extras[slot_of(layer)]); }

private:
    const Array<BodyExtra> &extras;
    uint32_t body;
};

class Encounters final : public CharacterContactListener {
public:
    Encounters(FjWorld &world, const FjCharacterMove &move) : pushes(world), ground(move.ground), ground_velocity(to_vec3(move.carry) / move.delta_time) {}

    // The ground has already carried the character by its true motion, so its velocity must not count again.
    void OnAdjustBodyVelocity(const CharacterVirtual *, const Body &body, Vec3 &linear, Vec3 &angular) override {
        pushes.note(body);
        if (body.GetID().GetIndex() == ground) linear = angular = Vec3::sZero();
    }
    // A dynamic body that comes at the character is left to the step, which bounces it off and reports the hit.
    void OnContactAdded(const CharacterVirtual *character, const CharacterContact &contact, CharacterContactSettings &settings) override {
        const bool comes = contact.mBodyB.GetIndex() != ground && (contact.mLinearVelocity - ground_velocity).Dot(contact.mContactNormal) > MIN_APPROACH;
        if (comes && contact.mMotionTypeB == EMotionType::Dynamic) settings.mCanPushCharacter = settings.mCanReceiveImpulses = false;
        if (!on_trial) note(*character, contact);
    }
    void OnContactPersisted(const CharacterVirtual *character, const CharacterContact &contact, CharacterContactSettings &settings) override {
        OnContactAdded(character, contact, settings);
    }
    void note(const CharacterVirtual &character, const CharacterContact &contact) {
        FjCharacterContact &noted = touched.emplace_back();
        noted.body = contact.mBodyB.GetIndex();
        noted.sub_shape = contact.mSubShapeIDB.GetValue();
        store(contact.mPosition, noted.point);
        store(unit_or(contact.mSurfaceNormal, character.GetUp()), noted.normal);
    }

    MotionUndo pushes;
    Array<FjCharacterContact> touched;
    // While it tries a step up, which it may take back.
    bool on_trial = false;

private:
    uint32_t ground;
    Vec3 ground_velocity;
};

CharacterVirtualSettings character_settings(const Body &body, const FjCharacterMove &move) {
    CharacterVirtualSettings settings;
    settings.mID = CharacterID(0);
    settings.mShape = body.GetShape();
    settings.mUp = to_vec3(move.up);
    settings.mMaxSlopeAngle = move.max_slope;
    settings.mMass = move.mass;
    settings.mMaxStrength = move.strength;
    settings.mCharacterPadding = move.padding;
    settings.mEnhancedInternalEdgeRemoval = true;
    // Jolt lifts the shape by the padding. This puts it back where the body is.
    const Vec3 up = to_quat(move.rotation).InverseRotate(settings.mUp).Normalized();
    settings.mShapeOffset = -move.padding * up;
    // Only what touches its lower half can hold it up.
    settings.mSupportingVolume = Plane::sFromPointAndNormal(settings.mShape->GetCenterOfMass() - move.padding * up, up);
    return settings;
}

void describe_ground(const CharacterVirtual &character, FjCharacterResult &result) {
    using State = CharacterBase::EGroundState;
    const bool supported = character.IsSupported() && !character.GetGroundBodyID().IsInvalid();
    result.ground_state = !supported ? FJ_IN_AIR : character.GetGroundState() == State::OnGround ? FJ_ON_GROUND : FJ_ON_STEEP_GROUND;
    result.ground = character.GetGroundBodyID().GetIndex();
    result.ground_sub_shape = character.GetGroundSubShapeID().GetValue();
    store(character.GetGroundPosition(), result.ground_point);
    store(unit_or(character.GetGroundNormal(), character.GetUp()), result.ground_normal);
    for (const CharacterContact &contact : character.GetActiveContacts())
        result.hit_ceiling |= contact.mHadCollision && contact.mContactNormal.Dot(character.GetUp()) < -0.5f;
}

// How far to lift a character that has sunk into a groove, to put it back on the plane it started on.
float lift_out_of_groove(const CharacterVirtual &character, RVec3Arg start) {
    if (character.GetGroundState() != CharacterBase::EGroundState::OnGround) return 0;
    const Vec3 normal = character.GetGroundNormal();
    for (const CharacterContact &contact : character.GetActiveContacts())
        if (contact.mHadCollision && contact.mContactNormal.Dot(normal) > COS_ON_FACE) return 0;
    const float sunk = Vec3(start - character.GetPosition()).Dot(normal), rise = normal.Dot(character.GetUp());
    return sunk > 0 && sunk < GROOVE_DEPTH * rise ? sunk / rise : 0;
}

// The shortest way over the edge that stops the character, which it may meet at a slant.
Vec3 across_edge(const CharacterVirtual &character, Vec3Arg ahead) {
    const Vec3 up = character.GetUp();
    Vec3 best = Vec3::sZero();
    for (const CharacterContact &contact : character.GetActiveContacts()) {
        const Vec3 normal = contact.mSurfaceNormal, across = (normal.Dot(up) * up - normal).NormalizedOr(Vec3::sZero());
        if (contact.mHadCollision && character.IsSlopeTooSteep(normal) && across.Dot(ahead) > best.Dot(ahead)) best = across;
    }
    return best.Dot(ahead) > COS_IN_FRONT ? best : ahead;
}

} // namespace

bool fj_character_move(FjWorld *world, const FjCharacterMove *move, FjCharacterResult *result, FjSink touched) noexcept {
    const ferrojolt::QueryLimit work;
    const Body &body = world->body(move->body);
    const CharacterVirtualSettings settings = character_settings(body, *move);
    CharacterVirtual character(&settings, body.GetPosition(), to_quat(move->rotation), &world->system);
    character.SetEmbedded();
    Encounters encounters(*world, *move);
    character.SetListener(&encounters);
    const MatchingLayers layers(*world, move->body);
    const SolidBodies others(move->body);
    TempAllocator &memory = world->temp_allocator;

    const Vec3 carry = to_vec3(move->carry), velocity = to_vec3(move->velocity), up = settings.mUp;
    if (carry != Vec3::sZero()) {
        character.SetLinearVelocity(carry / move->delta_time);
        character.Update(move->delta_time, Vec3::sZero(), {}, layers, SolidBodies(move->body, move->ground), {}, memory);
    }
    character.SetLinearVelocity(velocity);
    character.RefreshContacts({}, layers, others, {}, memory);
    character.SetLinearVelocity(character.CancelVelocityTowardsSteepSlopes(velocity));
    const RVec3 start = character.GetPosition();
    character.Update(move->delta_time, to_vec3(move->gravity), {}, layers, others, {}, memory);

    // Jolt would let go at the top of a ramp, and let the edge of the next floor tile lift the character.
    const bool snapped = move->snap_distance > 0 && character.StickToFloor(-up * move->snap_distance, {}, layers, others, {}, memory);
    const Vec3 ahead = (velocity - velocity.Dot(up) * up).NormalizedOr(Vec3::sZero());
    const float denied = velocity.Dot(ahead) * move->delta_time - max(0.0f, Vec3(character.GetPosition() - start).Dot(ahead));
    bool stepped = false;
    if (denied > MIN_DENIED && move->step_height > 0 && character.CanWalkStairs(velocity)) {
        // Far enough to find the tread behind a bevelled edge.
        const float tread = max(MIN_TREAD, min(settings.mShape->GetInnerRadius(), move->step_height));
        const Vec3 across = across_edge(character, ahead), forward = across * max(denied * across.Dot(ahead), MIN_STEP_FORWARD);
        encounters.on_trial = true;
        stepped = character.WalkStairs(move->delta_time, up * move->step_height, forward, across * tread, Vec3::sZero(), {}, layers, others, {}, memory);
    }
    const float lift = snapped && !stepped ? lift_out_of_groove(character, start) : 0;

    if (ferrojolt::OutOfWork()) return encounters.pushes.undo(), false;
    *result = {};
    store(character.GetPosition() + up * lift, result->position);
    describe_ground(character, *result);
    for (const CharacterContact &contact : character.GetActiveContacts())
        if (contact.mHadCollision) encounters.note(character, contact);
    give(touched, encounters.touched.data(), encounters.touched.size());
    return true;
}

bool fj_character_fits(const FjWorld *world, uint32_t slot, const FjShape *handle, bool *out_fits) noexcept {
    const ferrojolt::QueryLimit work;
    const Body &body = world->body(slot);
    const Shape &shape = *to_jolt(handle);
    const RMat44 transform = body.GetWorldTransform().PreTranslated(shape.GetCenterOfMass());
    CollideShapeSettings settings;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    ClosestHitCollisionCollector<CollideShapeCollector> deepest;
    world->system.GetNarrowPhaseQueryNoLock().CollideShape(&shape, Vec3::sOne(), transform, settings, body.GetPosition(), deepest, {},
                                                          MatchingLayers(*world, slot), SolidBodies(slot));
    *out_fits = !deepest.HadHit() || deepest.mHit.mPenetrationDepth <= FIT_TOLERANCE;
    return !ferrojolt::OutOfWork();
}

void fj_character_set_ground(FjWorld *world, uint32_t slot, uint32_t ground) noexcept { world->extras[slot].ground = ground; }

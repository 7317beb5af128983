// Moves a character. Jolt's CharacterVirtual lives for one move, so it has no state to go stale.
#include "world.h"

#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>

namespace {

// A crouch may end this deep in something, in metres. The character is pushed out on its next move.
constexpr float FIT_TOLERANCE = 0.005f;

class MatchingLayers final : public ObjectLayerFilter {
public:
    MatchingLayers(const FjWorld &world, uint32_t body) : extras(world.extras), body(body) {}
    bool ShouldCollide(ObjectLayer layer) const override { return Layers::masks_match(extras[body], extras[slot_of(layer)]); }

private:
    const Array<BodyExtra> &extras;
    uint32_t body;
};

// The ground has already carried the character by its true motion, so its velocity must not count again.
class StillGround final : public CharacterContactListener {
public:
    explicit StillGround(uint32_t ground) : ground(ground) {}
    void OnAdjustBodyVelocity(const CharacterVirtual *, const Body &body, Vec3 &linear, Vec3 &angular) override {
        if (body.GetID().GetIndex() == ground) linear = angular = Vec3::sZero();
    }

private:
    uint32_t ground;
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
    settings.mEnhancedInternalEdgeRemoval = body.GetEnhancedInternalEdgeRemoval();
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

} // namespace

void fj_character_move(FjWorld *world, const FjCharacterMove *move, FjCharacterResult *result) {
    const Body &body = world->body(move->body);
    const CharacterVirtualSettings settings = character_settings(body, *move);
    CharacterVirtual character(&settings, body.GetPosition(), to_quat(move->rotation), &world->system);
    character.SetEmbedded();
    StillGround still_ground(move->ground);
    character.SetListener(&still_ground);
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

    CharacterVirtual::ExtendedUpdateSettings stairs;
    stairs.mWalkStairsStepUp = up * move->step_height;
    stairs.mStickToFloorStepDown = Vec3::sZero();
    character.ExtendedUpdate(move->delta_time, to_vec3(move->gravity), stairs, {}, layers, others, {}, memory);
    // Jolt would let go at the top of a ramp, where the character has just moved up.
    if (!character.IsSupported() && move->snap_distance > 0) character.StickToFloor(-up * move->snap_distance, {}, layers, others, {}, memory);

    *result = {};
    store(character.GetPosition(), result->position);
    describe_ground(character, *result);
}

bool fj_character_fits(const FjWorld *world, uint32_t slot, const FjShape *handle) {
    const Body &body = world->body(slot);
    const Shape &shape = *to_jolt(handle);
    const RMat44 transform = body.GetWorldTransform().PreTranslated(shape.GetCenterOfMass());
    CollideShapeSettings settings;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    ClosestHitCollisionCollector<CollideShapeCollector> deepest;
    world->system.GetNarrowPhaseQueryNoLock().CollideShape(&shape, Vec3::sOne(), transform, settings, body.GetPosition(), deepest, {},
                                                          MatchingLayers(*world, slot), SolidBodies(slot));
    return !deepest.HadHit() || deepest.mHit.mPenetrationDepth <= FIT_TOLERANCE;
}

void fj_character_set_ground(FjWorld *world, uint32_t slot, uint32_t ground) { world->extras[slot].ground = ground; }

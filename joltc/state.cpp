// The state that the simulation changes, copied out and back exactly.
#include "world.h"

namespace {

static_assert(FJ_MOST_EFFORT == ferrojolt::Islands::TOP_LEVEL);

// The layout of Body::SaveState for a rigid body with motion properties.
#pragma pack(push, 1)
struct BodyRecord {
    Real center_of_mass[3];
    float rotation[4];
    float linear_velocity[3], angular_velocity[3], force[3], torque[3];
#ifdef JPH_DOUBLE_PRECISION
    double sleep_origin[3];
#endif
    float sleep_spheres[3][4];
    float sleep_timer;
    bool may_sleep;
};
#pragma pack(pop)

// The fields from `rotation` to `torque` lie alike in both structs.
constexpr size_t MOTION_BYTES = 16 * sizeof(float);

struct BodyStream final : StateRecorder {
    void ReadBytes(void *out, size_t size) override { copy_bytes(out, advance(size), size); }
    void WriteBytes(const void *data, size_t size) override { copy_bytes(advance(size), data, size); }
    bool IsEOF() const override { return false; }
    bool IsFailed() const override { return false; }
    uint8_t *advance(size_t size) {
        JPH_ASSERT(offset + size <= sizeof record);
        return reinterpret_cast<uint8_t *>(&record) + std::exchange(offset, offset + size);
    }

    BodyRecord record;
    size_t offset = 0;
};

FjBodyMotion save_motion(const FjWorld &world, const Body &body) {
    BodyStream stream;
    body.SaveState(stream);
    const BodyRecord &record = stream.record;
    FjBodyMotion motion{};
    for (int axis = 0; axis < 3; ++axis) {
        motion.center_of_mass[axis] = record.center_of_mass[axis];
        JPH_IF_DOUBLE_PRECISION(motion.sleep_origin[axis] = record.sleep_origin[axis];)
    }
    memcpy(reinterpret_cast<uint8_t *>(&motion) + offsetof(FjBodyMotion, rotation),
           reinterpret_cast<const uint8_t *>(&record) + offsetof(BodyRecord, rotation), MOTION_BYTES);
    memcpy(motion.sleep_spheres, record.sleep_spheres, sizeof motion.sleep_spheres);
    motion.sleep_timer = record.sleep_timer;
    motion.effort = body.IsActive() ? world.pipeline.islands.LevelOf(body.GetID().GetIndex()) : 0;
    motion.active = body.IsActive();
    return motion;
}

// Leaves the active list and the broad phase to the caller.
void restore_motion(const FjWorld &world, Body &body, const FjBodyMotion &motion) {
    BodyStream stream;
    BodyRecord &record = stream.record;
    memcpy(reinterpret_cast<uint8_t *>(&record) + offsetof(BodyRecord, rotation),
           reinterpret_cast<const uint8_t *>(&motion) + offsetof(FjBodyMotion, rotation), MOTION_BYTES);
    memcpy(record.sleep_spheres, motion.sleep_spheres, sizeof motion.sleep_spheres);
    for (int axis = 0; axis < 3; ++axis) {
        record.center_of_mass[axis] = Real(motion.center_of_mass[axis]);
#ifdef JPH_DOUBLE_PRECISION
        record.sleep_origin[axis] = motion.sleep_origin[axis];
#else
        if (motion.sleep_origin[axis] != 0)
            for (int sphere = 0; sphere < 3; ++sphere) record.sleep_spheres[sphere][axis] += float(motion.sleep_origin[axis]);
#endif
    }
    record.sleep_timer = motion.sleep_timer;
    const BodyExtra &extra = world.extras[body.GetID().GetIndex()];
    record.may_sleep = may_sleep(body, extra, to_vec3(motion.linear_velocity), to_vec3(motion.angular_velocity));
    body.RestoreState(stream);
}

} // namespace

void fj_bodies_save(const FjWorld *world, const uint32_t *slots, size_t count, FjBodyMotion *out_motions) noexcept {
    for (size_t i = 0; i < count; ++i) out_motions[i] = save_motion(*world, world->body(slots[i]));
}

void fj_bodies_restore(FjWorld *world, const uint32_t *slots, size_t count, const FjBodyMotion *motions) noexcept {
    Array<BodyID> moved;
    moved.reserve(count);
    for (size_t i = 0; i < count; ++i) {
        Body &body = world->body(slots[i]);
        // First, as this resets the sleep timer or the velocities.
        if (motions[i].active != body.IsActive()) fj_body_set_active(world, slots[i], motions[i].active);
        const AABox bounds = body.GetWorldSpaceBounds();
        restore_motion(*world, body, motions[i]);
        world->pipeline.islands.SetLevel(slots[i], motions[i].effort);
        if (body.IsInBroadPhase() && bounds != body.GetWorldSpaceBounds()) moved.push_back(body.GetID());
    }
    for (const BodyID &id : moved) world->pipeline.pairs.Stir(id.GetIndex());
    notify_moved(*world, moved.data(), moved.size());
    world->constraints.forget_parked();
}

void fj_world_shift(FjWorld *world, const uint32_t *slots, size_t count, const double *offset) noexcept {
    Array<FjBodyMotion> motions(count);
    fj_bodies_save(world, slots, count, motions.data());
    for (size_t i = 0; i < count; ++i)
        for (int axis = 0; axis < 3; ++axis) {
            motions[i].center_of_mass[axis] += offset[axis];
            if (!world->body(slots[i]).IsStatic()) motions[i].sleep_origin[axis] += offset[axis];
        }
    fj_bodies_restore(world, slots, count, motions.data());
    world->optimize();
}

// The world behind an FjWorld pointer.
#pragma once

#include "body_memory.h"
#include "constraints.h"
#include "contact_cache.h"
#include "convert.h"
#include "filters.h"
#include "grip.h"
#include "jolt/src/backstop.h"
#include "jolt/src/touch.h"
#include "jolt/src/job_pool.h"
#include "jolt/src/level.h"
#include "jolt/src/soft_scene.h"
#include "jolt/src/step/pipeline.h"
#include "jolt/src/work_budget.h"
#include "sleep.h"
#include "temp_memory.h"

#include <Jolt/Physics/Body/BodyActivationListener.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <algorithm>
#include <atomic>
#include <mutex>

// Applies parts, materials, surface velocities and the hook, and records contacts. Installed only while a body needs it.
class Contacts final : public ferrojolt::TouchListener {
public:
    explicit Contacts(const Array<BodyExtra> &extras) : extras(extras) {}

    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold, ContactSettings &settings) override;
    void OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold, ContactSettings &settings) override {
        OnContactAdded(a, b, manifold, settings);
    }
    bool Listens(const Body &a, const Body &b) const override {
        return extras[a.GetID().GetIndex()].needs_listener() || extras[b.GetID().GetIndex()].needs_listener();
    }
    float RollingResistance(const Body &a, const Body &b) const override {
        return max(extras[a.GetID().GetIndex()].rolling_resistance, extras[b.GetID().GetIndex()].rolling_resistance);
    }
    bool MayReject(const Body &a, const Body &b) const override;
    void Decide(const Body &a, const Body &b, const ferrojolt::Touch &touch, ContactSettings &settings) const override;
    void Record(const Body &a, const Body &b, const ferrojolt::Touch &touch, const ContactSettings &settings) override;

    // The bodies may come in either order. `wheel` is that of an FjContact.
    FjContactResponse ask_hook(const Body &a, const Body &b, const ferrojolt::Touch &touch, ContactSettings &settings, uint32_t wheel = 0) const;
    void record(const FjContact &contact);

    const FjStep *step = nullptr;
    uint64 step_number = 0;
    Array<FjContact> recorded;

private:
    ferrojolt::Fit fit_of(const Body &a, const Body &b, const ferrojolt::Part (&parts)[2]) const;
    // `manifold` is null in a sweep.
    void decide(const Body &a, const Body &b, const ferrojolt::Touch &touch, const ContactManifold *manifold, ContactSettings &settings) const;

    const Array<BodyExtra> &extras;
    std::mutex recording;
};

// Lists each body that wakes or falls asleep, once. Jolt holds its lock on the active list around each call.
class Toggles final : public BodyActivationListener {
public:
    Toggles(Array<BodyExtra> &extras, WorldConstraints &constraints, ferrojolt::Islands &islands)
        : extras(extras), constraints(constraints), islands(islands) {}

    void OnBodyActivated(const BodyID &id, uint64) override { log(id.GetIndex()); }
    void OnBodyDeactivated(const BodyID &id, uint64) override {
        log(id.GetIndex());
        if (extras[id.GetIndex()].vehicle) constraints.forget_parked();
    }

    void log(uint32_t body) {
        constraints.review_joints_on(body);
        islands.SetLevel(body, 0);
        if (!std::exchange(extras[body].toggle_logged, true)) bodies.push_back(body);
    }
    void drain(FjSink sink) {
        give(sink, bodies.data(), bodies.size());
        for (uint32_t body : bodies) extras[body].toggle_logged = false;
        bodies.clear();
    }

private:
    Array<BodyExtra> &extras;
    WorldConstraints &constraints;
    ferrojolt::Islands &islands;
    Array<uint32_t> bodies;
};

class SoftBodies final : public ferrojolt::SoftScene {
public:
    SoftBodies(PhysicsSystem &system, const Array<BodyExtra> &extras, Contacts &listener)
        : SoftScene(system), extras(extras), listener(listener) {}

    ferrojolt::Twist SurfaceOf(BodyID body) const override;
    bool HasOwnGrip(const Body &rigid) const override { return extras[rigid.GetID().GetIndex()].varied; }
    bool HasHook(const Body &rigid) const override { return listener.MayReject(rigid, rigid); }
    bool AskHook(const Body &rigid, const Body &soft, const ferrojolt::SoftTouch &touch, ferrojolt::Finish &finish) const override;
    bool Reports(const Body &soft) const override { return (extras[soft.GetID().GetIndex()].flags & FJ_BODY_RECORD_CONTACTS) != 0; }
    void Report(const Body &rigid, const Body &soft, const ferrojolt::SoftTouch &touch) const override;

private:
    const Array<BodyExtra> &extras;
    Contacts &listener;
};

// Jolt's own step asks it once in each collision step, before it looks for contacts.
class JoltSource final : public ferrojolt::ConstraintSource {
public:
    explicit JoltSource(FjWorld &world) : world(world) {}

    uint32 ExpectedCount() const override;
    Array<Constraint *> &ListActive() override;

private:
    FjWorld &world;
};

struct FjWorld {
    JPH_OVERRIDE_NEW_DELETE

    explicit FjWorld(const FjWorldDesc &desc);
    ~FjWorld();

    // Rust allows one writer or many readers, so Jolt's body locks are never needed.
    BodyInterface &bodies() { return system.GetBodyInterfaceNoLock(); }
    Body &body(uint32_t slot) { return *system.GetBodyLockInterfaceNoLock().TryGetBody(BodyID(slot)); }
    const Body &body(uint32_t slot) const { return *system.GetBodyLockInterfaceNoLock().TryGetBody(BodyID(slot)); }

    // Call after each insertion into the broad phase.
    void note_inserts(size_t count);
    void optimize();
    // Rebuilds the changed part of one tree.
    void tidy() { system.Update(0, 1, &temp_allocator, &jobs); }
    // Returns whether that left the trees as good as rebuilt.
    bool admit();
    // Records what sensors and detectors find where neither body is awake and one has changed. Jolt would not look.
    void sense_sleepers(const FjStep &step);

    BodyMemory body_memory;
    // New bodies that have yet to enter the broad phase, and those of them that start awake.
    Array<BodyID> waiting, waiting_awake;
    Array<BodyExtra> extras;
    size_t listening_bodies = 0, detectors = 0;
    float previous_delta_time = 0;
    const FjWorldDesc sizes;
    bool uses_jolt_solver = false;
    decltype(FjStats::phase_seconds) phase_seconds = {};
    // Until our own step takes them over.
    FlatContacts restored_contacts;
    // The slots of soft bodies follow those of all rigid ones.
    const uint32_t first_soft_slot;

    Layers layers{extras};
    ObjectVsBroadPhaseLayerFilter every_tree;
    Contacts contacts{extras};
    TempMemory temp_allocator;
    ferrojolt::StepBudget budget;
    ferrojolt::Level level;
    ferrojolt::Backstop backstop;
    PhysicsSystem system;
    SoftBodies soft_bodies{system, extras, contacts};
    WorldConstraints constraints{system, extras};
    JoltSource jolt_source{*this};
    SleepRules sleep{system, extras};
    // The pool has locks of its own, and serves one batch of queries at a time.
    mutable ferrojolt::JobPool jobs;
    mutable std::atomic<bool> jobs_taken{false};
    ferrojolt::Pipeline pipeline;
    Toggles toggles{extras, constraints, pipeline.islands};

private:
    size_t inserts_since_tidy = 0, inserts_since_rebuild = 0, bodies_at_rebuild = 0;
};

// Jolt would put a slow kinematic body to sleep, which stops it.
inline bool may_sleep(const Body &body, const BodyExtra &extra, Vec3Arg linear_velocity, Vec3Arg angular_velocity) {
    const bool driven = body.IsKinematic() && (linear_velocity != Vec3::sZero() || angular_velocity != Vec3::sZero());
    return (extra.flags & FJ_BODY_MAY_SLEEP) != 0 && !driven;
}

// Tells the broad phase about bodies whose bounds we changed directly. Jolt reorders the ids.
inline void notify_moved(FjWorld &world, BodyID *ids, size_t count) {
    // The system hands out its broad phase only as the query half of the interface.
    const BroadPhase &broad_phase = static_cast<const BroadPhase &>(world.system.GetBroadPhaseQuery());
    const_cast<BroadPhase &>(broad_phase).NotifyBodiesAABBChanged(ids, int(count));
}

// A world's life, its step and the upkeep of its broad phase.
#include "world.h"

#include "access.h"
#include "ordered_broad_phase.h"
#include "step_host.h"

namespace {

// Each insertion can add a level to a tree, so after this many the top of the tree is built again.
constexpr size_t INSERTS_PER_TIDY = 64;
constexpr size_t MIN_INSERTS_PER_REBUILD = 1024;

// Cached impulses are scaled by the ratio of this step to the last. The part that corrected a velocity
// does not grow with time, so a large ratio would kick.
constexpr float MAX_WARM_START_RATIO = 4;

Grip combine_bodies(const Body &a, const Body &b) {
    return combine({a.GetFriction(), a.GetRestitution()}, {b.GetFriction(), b.GetRestitution()}, {});
}

// The ordered broad phase can be put in only once the system has been set up.
struct OrderedWorld final : FjWorld {
    using FjWorld::FjWorld;

    OrderedBroadPhase ordered{system};
};

PhysicsSystem &set_up(PhysicsSystem &system, const FjWorld &world) {
    // Jolt sizes the node pool of the broad phase at 4/3 of the body count, and aborts when it runs dry.
    // Two trees of L bodies, old and new, take 2L nodes, and the inserts between rebuilds fewer than 2L/3.
    const uint32_t capacity = 2 * (world.sizes.max_bodies + FJ_MAX_SOFT_BODIES) + 2 * MIN_INSERTS_PER_REBUILD;
    system.Init(capacity, 1, 0, 0, world.layers, world.every_tree, world.layers);
    return system;
}

uint32_t step_by_jolt(FjWorld &world, const FjStep &step, float warm_start, bool has_work) {
    PhysicsSystem &system = world.system;
    if (has_work) {
        for (size_t i = 0; i < step.stale_count; ++i) world.bodies().InvalidateContactCache(BodyID(step.changed_bodies[i]));
        PhysicsSettings settings = system.GetPhysicsSettings();
        settings.mConstraintWarmStart = warm_start > 0;
        system.SetPhysicsSettings(settings);
    }
    world.soft_bodies.BeginStep(step.delta_time / float(step.collision_steps));
    static_assert(uint32_t(EPhysicsUpdateError::ManifoldCacheFull) == FJ_OVERFLOW_MANIFOLDS);
    static_assert(uint32_t(EPhysicsUpdateError::BodyPairCacheFull) == FJ_OVERFLOW_BODY_PAIRS);
    static_assert(uint32_t(EPhysicsUpdateError::ContactConstraintsFull) == FJ_OVERFLOW_CONSTRAINTS);
    const EPhysicsUpdateError errors = system.Update(step.delta_time, int(step.collision_steps), &world.temp_allocator, &world.jobs);
    report_jolt_impulses(world);
    return uint32_t(errors);
}

uint32_t step_by_pipeline(FjWorld &world, const FjStep &step, float warm_start, bool has_work) {
    ferrojolt::Pipeline &pipeline = world.pipeline;
    if (!has_work) {
        pipeline.Idle();
        world.restored_contacts.clear();
        world.tidy();
        return 0;
    }
    pipeline.Cover(min(uint32_t(world.extras.size()), world.first_soft_slot));
    world.restored_contacts.move_into(pipeline.pairs);
    for (size_t i = 0; i < step.changed_count; ++i)
        i < step.stale_count ? pipeline.pairs.Renew(step.changed_bodies[i]) : pipeline.pairs.Stir(step.changed_bodies[i]);
    WorldHost host(world, step.phases);
    uint32_t overflow = 0;
    for (uint32_t left = step.collision_steps; left > 0; --left, warm_start = 1) {
        world.soft_bodies.BeginStep(world.previous_delta_time);
        pipeline.Step(host, world.previous_delta_time, warm_start, left == 1 ? step.delta_time : 0);
        overflow |= (pipeline.pairs.HadTooManyPairs() ? FJ_OVERFLOW_BODY_PAIRS : 0) |
                    (pipeline.pairs.HadTooManyManifolds() ? FJ_OVERFLOW_CONSTRAINTS : 0);
    }
    return overflow;
}

} // namespace

uint32 JoltSource::ExpectedCount() const { return world.constraints.expected_count(); }

Array<Constraint *> &JoltSource::ListActive() {
    report_jolt_impulses(world);
    return world.constraints.list_active();
}

FjWorld::FjWorld(const FjWorldDesc &desc)
    : body_memory(desc.max_bodies), sizes(desc), first_soft_slot(desc.max_bodies), temp_allocator(desc.temp_allocator_size),
      jobs(desc.worker_threads, {desc.call_helpers, desc.helpers_context}),
      pipeline(set_up(system, *this), ShimAccess::mBodyManager(system), temp_allocator, jobs,
               {desc.max_bodies, desc.pair_limit, desc.manifold_limit}) {
    // The listener puts in those of parts and materials.
    system.SetCombineFriction([](const Body &a, const SubShapeID &, const Body &b, const SubShapeID &) { return combine_bodies(a, b).friction; });
    system.SetCombineRestitution([](const Body &a, const SubShapeID &, const Body &b, const SubShapeID &) { return combine_bodies(a, b).restitution; });
    system.SetBodyActivationListener(&toggles);
    system.SetConstraintSource(&jolt_source);
    system.mStepBudget = &budget;
    system.mLevel = &level;
    system.mBackstop = &backstop;
    system.mSleepTest = &sleep;
}

FjWorld::~FjWorld() {
    for (const Joint &joint : constraints.joints)
        if (joint.anchor != nullptr) bodies().DestroyBodyWithoutID(joint.anchor);
}

void FjWorld::note_inserts(size_t count) {
    inserts_since_tidy += 1;
    inserts_since_rebuild += count;
    // Only a full rebuild frees the nodes of an emptied tree. Waiting for the size to double keeps it cheap.
    if (inserts_since_rebuild >= max(MIN_INSERTS_PER_REBUILD, bodies_at_rebuild)) {
        optimize();
    } else if (inserts_since_tidy >= INSERTS_PER_TIDY) {
        for (uint tree = 0; tree < layers.GetNumBroadPhaseLayers(); ++tree) tidy();
        inserts_since_tidy = 0;
    }
}

void FjWorld::optimize() {
    system.OptimizeBroadPhase();
    inserts_since_tidy = inserts_since_rebuild = 0;
    bodies_at_rebuild = system.GetNumBodies();
}

bool FjWorld::admit() {
    if (waiting.empty()) return false;
    const size_t count = waiting.size();
    bodies().AddBodiesFinalize(waiting.data(), int(count), bodies().AddBodiesPrepare(waiting.data(), int(count)), EActivation::DontActivate);
    bodies().ActivateBodies(waiting_awake.data(), int(waiting_awake.size()));
    waiting.clear();
    waiting_awake.clear();

    // Bodies that enter together get a whole tree, so next to a few others they need no rebuild.
    const bool as_rebuilt = count >= MIN_INSERTS_PER_REBUILD && bodies_at_rebuild + inserts_since_rebuild <= INSERTS_PER_TIDY;
    if (as_rebuilt) bodies_at_rebuild += count;
    else note_inserts(count);
    return as_rebuilt || inserts_since_rebuild == 0;
}

FjWorld *fj_world_new(const FjWorldDesc *desc) noexcept { return new OrderedWorld(*desc); }

void fj_world_help(const FjWorld *world) noexcept { world->jobs.Help(); }

void fj_world_excuse(const FjWorld *world) noexcept { world->jobs.Excuse(); }

void fj_world_free(FjWorld *world) noexcept { delete static_cast<OrderedWorld *>(world); }

void fj_world_configure(FjWorld *world, const FjSimulation *simulation) noexcept {
    PhysicsSettings settings;
    settings.mNumVelocitySteps = simulation->velocity_iterations;
    settings.mNumPositionSteps = simulation->position_iterations;
    settings.mBaumgarte = simulation->baumgarte;
    settings.mSpeculativeContactDistance = simulation->speculative_distance;
    settings.mPenetrationSlop = simulation->penetration_slop;
    settings.mMinVelocityForRestitution = simulation->min_bounce_speed;
    settings.mTimeBeforeSleep = simulation->time_before_sleep;
    settings.mPointVelocitySleepThreshold = simulation->sleep_speed;
    settings.mAllowSleeping = simulation->allow_sleeping;
    // With a short queue, a thread mostly collides the pairs that it finds, while their bodies are in its cache.
    settings.mMaxInFlightBodyPairs = 64 * world->jobs.GetMaxConcurrency();
    settings.mStepListenersBatchSize = 1;
    world->system.SetPhysicsSettings(settings);
    world->system.SetGravity(to_vec3(simulation->gravity));
    choose_solver(*world, simulation->uses_jolt_solver);
}

uint32_t fj_world_step(FjWorld *world, const FjStep *step) noexcept {
    PhysicsSystem &system = world->system;
    Contacts &contacts = world->contacts;
    contacts.step = step;
    contacts.step_number = new_step_number();
    world->sense_sleepers(*step);

    // A step with nothing awake only empties the contact cache. It would leave the marks on the bodies,
    // where a snapshot cannot see them.
    const uint32_t awake = system.GetNumActiveBodies(EBodyType::RigidBody) + system.GetNumActiveBodies(EBodyType::SoftBody);
    const bool steps_vehicles = world->constraints.begin_step(*step), has_work = awake > 0 || steps_vehicles;
    if (steps_vehicles && world->uses_jolt_solver) world->constraints.add_listeners(world->jobs.GetMaxConcurrency());
    const float delta_time = step->delta_time / float(step->collision_steps), before = world->previous_delta_time;
    const float warm_start = delta_time <= MAX_WARM_START_RATIO * before ? delta_time / before : 0;
    if (has_work) world->previous_delta_time = delta_time;

    system.SetContactListener(world->listening_bodies > 0 ? &contacts : nullptr);
    world->budget.Begin(system.GetNumBodies(), world->constraints.vehicles.size());
    world->backstop.BeginStep();
    std::fill_n(world->phase_seconds, std::size(world->phase_seconds), 0.0);
    world->pipeline.team.shared_seconds = 0;
    world->sleep.islands_seen = 0;
    const uint32_t overflow = (world->uses_jolt_solver ? step_by_jolt : step_by_pipeline)(*world, *step, warm_start, has_work);
    world->constraints.end_step(*step);
    give(step->contacts, contacts.recorded.data(), contacts.recorded.size());
    contacts.recorded.clear();
    contacts.step = nullptr;
    world->toggles.drain(step->toggled);
    return overflow | (world->budget.RanOut() ? FJ_OVERFLOW_WORK : 0);
}

void fj_world_admit(FjWorld *world) noexcept { world->admit(); }

void fj_world_optimize(FjWorld *world) noexcept {
    if (!world->admit()) world->optimize();
}

void fj_world_share(const FjWorld *world, void (*work)(const void *context), const void *context) noexcept {
    if (world->jobs_taken.exchange(true)) return work(context);
    for (int i = 0; i < world->jobs.GetMaxConcurrency(); ++i) world->jobs.CreateJob("Shared", Color::sWhite, [=] { work(context); });
    world->jobs.WaitForJobs(nullptr);
    world->jobs_taken = false;
}

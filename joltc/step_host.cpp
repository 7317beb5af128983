#include "step_host.h"

#include "access.h"
#include "world.h"

using ferrojolt::Island;
using ferrojolt::Manifold;
using ferrojolt::Pair;

namespace {

Company company_of(const Island &island) {
    return SleepRules::company_of(island.bodies, island.manifolds, island.ties);
}

} // namespace

void WorldHost::end_phase() { world.phase_seconds[phase] += watch.Lap(); }

void WorldHost::Enter(ferrojolt::Phase next) {
    end_phase();
    phase = uint32_t(next);
    if (phases.take != nullptr) give(phases, &phase, 1);
}

void WorldHost::BeginVehicles(ferrojolt::Team &team, float delta_time) {
    world.constraints.step_vehicles(team, delta_time);
    first_contact = world.contacts.recorded.size();
}

void WorldHost::WakeTied(uint32 first_awake) { world.constraints.wake_tied(first_awake); }

const ferrojolt::Ties &WorldHost::ListTies() { return world.constraints.list_ties(); }

bool WorldHost::IsOnAxle(const Body &body) const {
    bool is_on_axle = false;
    world.constraints.for_each_joint_on(body, [&](const Joint &joint, int end) {
        is_on_axle |= joint.kind == FJ_JOINT_HINGE && joint.constraint->GetEnabled() &&
                      !joint.constraint->bodies[1 - end]->IsDynamic();
    });
    return is_on_axle;
}

void WorldHost::ReportImpulses(const ferrojolt::Pairs &pairs) {
    FjContact *contacts = world.contacts.recorded.data() + first_contact;
    const auto count = uint32(world.contacts.recorded.size() - first_contact);
    world.pipeline.team.For(count, 128, [&](uint32 begin, uint32 end, uint) {
        for (FjContact *contact = contacts + begin; contact < contacts + end; ++contact) {
            if (contact->impulse != ferrojolt::Touch::UNSOLVED) continue;
            const auto [first, second] = contact->bodies;
            const Pair *pair = pairs.Find(second, first);
            if (pair == nullptr) pair = pairs.Find(first, second);
            contact->impulse = 0;
            for (uint at = 0; pair != nullptr && at < pair->manifold_count; ++at)
                if (const Manifold &own = pair->manifolds[at];
                    std::equal(own.parts, own.parts + 2, contact->sub_shapes))
                    contact->impulse = own.exchanged;
        }
    });
}

bool WorldHost::Rests(Body &body, const Island &island, float delta_time) const {
    return world.sleep.rests(body, company_of(island), delta_time);
}

bool WorldHost::FallsAsleep(const Island &island, const ferrojolt::Islands &islands,
                            const ferrojolt::Pairs &pairs) const {
    const uint32 *slots = &islands.bodies[island.first_body];
    const auto *ids = reinterpret_cast<const BodyID *>(slots);
    SleepRules::Verdict verdict(world.sleep, ids, ids + island.bodies, company_of(island));
    for (uint32 at = 0; at < island.ties && verdict.sleeps; ++at)
        verdict.consider(*islands.ties[island.first_tie + at].constraint);
    for (uint32 at = 0; at < island.bodies && verdict.sleeps; ++at)
        for (const Pair &pair : pairs.Of(slots[at]))
            if (std::any_of(pair.manifolds, pair.manifolds + pair.manifold_count, std::mem_fn(&Manifold::is_solid)))
                verdict.consider(world.body(slots[at]), world.body(pair.other));
    return verdict.sleeps;
}

// By Jolt's own jobs.
void WorldHost::StepSoftBodies(float delta_time) {
    if (world.system.GetNumActiveBodies(EBodyType::SoftBody) == 0) return;
    PhysicsUpdateContext context(world.temp_allocator);
    context.mPhysicsSystem = &world.system;
    context.mJobSystem = &world.jobs;
    context.mBarrier = world.jobs.CreateBarrier();
    context.mStepDeltaTime = delta_time;
    context.mSteps.resize(1);
    context.mSteps[0].mContext = &context;
    ShimAccess::StartSoftBodyJobs(world.system, context);
    world.jobs.WaitForJobs(context.mBarrier);
}

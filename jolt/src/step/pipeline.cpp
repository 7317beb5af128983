#include "pipeline.h"

#include "gyroscope.h"
#include "jolt/src/backstop.h"
#include "jolt/src/sweeps.h"
#include "jolt/src/work_budget.h"

using namespace JPH;

namespace ferrojolt {

namespace {

// Only for one that has been pressed into the level.
Backstop::Carriers CarriersOf(const Body &body, const Scene &scene, const Pairs &pairs) {
    Backstop::Carriers carriers;
    if (!body.IsDynamic() || body.GetMotionProperties()->mPressedInto == BodyID::cInvalidBodyID) return carriers;
    for (const Pair &pair : pairs.Of(SlotOf(body))) {
        const Body &other = scene.BodyAt(pair.other);
        const auto is_solid = [](const Manifold &manifold) { return manifold.is_solid; };
        if (other.IsKinematic() && carriers.size() < carriers.capacity() &&
            std::any_of(pair.manifolds, pair.manifolds + pair.manifold_count, is_solid))
            carriers.push_back(other.GetID());
    }
    return carriers;
}

} // namespace

Pipeline::Pipeline(PhysicsSystem &system, BodyManager &bodies, TempAllocator &allocator, JobSystem &jobs,
                   const Pairs::Limits &limits)
    // The system hands out its broad phase only as the query half of the interface.
    : team(jobs), scene{system, bodies,
                        static_cast<BroadPhase &>(const_cast<BroadPhaseQuery &>(system.GetBroadPhaseQuery())),
                        allocator, team},
      pairs(scene, limits), islands(scene, limits.bodies), solver(scene, limits.bodies), flight(scene, limits.bodies) {
    rests.reserve(limits.bodies);
    falls_asleep.reserve(limits.bodies);
}

void Pipeline::Cover(uint32 slots) {
    pairs.Cover(slots);
    islands.Cover(slots);
    solver.Cover(slots);
}

void Pipeline::Idle() {
    pairs.Clear();
    islands.islands.clear();
    flight.fast_count.Set(0);
}

template <class Visit> void Pipeline::ForAwake(const Visit &visit) {
    const BodyID *awake = scene.Awake();
    team.For(scene.AwakeCount(), 64, [&](uint32 begin, uint32 end, uint) {
        for (uint32 index = begin; index < end; ++index) visit(scene.BodyAt(awake[index].GetIndex()));
    });
}

void Pipeline::FindContacts(StepHost &host) {
    pairs.BeginStep();
    flight.BeginForces();
    ForAwake([&](Body &body) {
        flight.ApplyForces(body, Precesses(body, scene.delta_time) && !host.IsOnAxle(body));
        pairs.Enclose(body);
    });
    uint32 done = 0;
    do {
        do {
            host.WakeTied(done);
            done = scene.AwakeCount();
            pairs.Collide(islands);
        } while (done < scene.AwakeCount());
        pairs.AddCostly(islands);
    } while (done < scene.AwakeCount());
    scene.system.mStepBudget->RefillPool();
    pairs.EndStep();
}

void Pipeline::Sweep() {
    if (flight.fast_count.Get() == 0) return;
    const auto moved = uint32(flight.fast_numbers.size());
    Sweeps *sweeps = BeginSweeps({scene.system, scene.bodies, scene.broad_phase, scene.allocator, scene.delta_time,
                                  flight.fast_numbers.data(), moved, flight.fast_count.Get(), moved, &team});
    team.For(CountOf(*sweeps), 8, [=](uint32 begin, uint32 end, uint) { FindHits(*sweeps, begin, end); });
    EndSweeps(sweeps);
}

void Pipeline::Settle(const StepHost &host, float whole_time) {
    // A body that a sweep has woken is in no island, and has its bounds already.
    const uint32 *slots = islands.bodies.data();
    const auto count = uint32(islands.bodies.size());
    rests.resize(count);
    team.For(count, 64, [&](uint32 begin, uint32 end, uint) {
        for (uint32 at = begin; at < end; ++at) {
            Body &body = scene.BodyAt(slots[at]);
            scene.system.mBackstop->Check(scene.system, &body.GetID(), &body.GetID() + 1, scene.delta_time,
                                          CarriersOf(body, scene, pairs));
            body.CalculateWorldSpaceBoundsInternal();
            pairs.Enclose(body);
            if (whole_time == 0) continue;
            body.GetMotionProperties()->ResetForce();
            body.GetMotionProperties()->ResetTorque();
            rests[at] = host.Rests(body, islands.Of(slots[at]), whole_time);
        }
    });
    if (whole_time == 0 || std::find(rests.begin(), rests.end(), true) == rests.end()) return;

    falls_asleep.resize(islands.islands.size());
    team.For(uint32(falls_asleep.size()), 256, [&](uint32 begin, uint32 end, uint) {
        for (uint32 number = begin; number < end; ++number) {
            const Island &island = islands.islands[number];
            const uint8 *first = &rests[island.first_body], *last = first + island.bodies;
            falls_asleep[number] = std::find(first, last, false) == last && host.FallsAsleep(island, islands, pairs);
        }
    });
    // With no sequence number, an id is its slot.
    const auto *ids = reinterpret_cast<const BodyID *>(slots);
    for (size_t number = 0; number < falls_asleep.size(); ++number)
        if (const Island &island = islands.islands[number]; falls_asleep[number])
            scene.bodies.DeactivateBodies(ids + island.first_body, int(island.bodies));
}

void Pipeline::Step(StepHost &host, float delta_time, float warm_start, float whole_time) {
    scene.delta_time = delta_time, scene.warm_start = warm_start;
    host.Enter(Phase::Vehicles);
    host.BeginVehicles(team, delta_time);

    host.Enter(Phase::Contacts);
    scene.broad_phase.FrameSync();
    scene.broad_phase.LockModifications();
    FindContacts(host);

    host.Enter(Phase::Islands);
    islands.Build(pairs, flight, host.ListTies());

    host.Enter(Phase::Solver);
    // The solver needs kinematic bodies where they were.
    flight.BeginTravel();
    solver.Solve(pairs, islands, flight);
    team.For(uint32(islands.islands.size()), 128, [this](uint32 begin, uint32 end, uint) {
        for (const Island *island = &islands.islands[begin]; island != islands.islands.data() + end; ++island)
            if (island->manifolds + island->ties == 0) flight.Fly(scene.BodyAt(islands.bodies[island->first_body]));
    });
    host.ReportImpulses(pairs);

    host.Enter(Phase::Sweeps);
    Sweep();

    host.Enter(Phase::Sleep);
    Settle(host, whole_time);
    team.Dismiss();

    host.Enter(Phase::SoftBodies);
    host.StepSoftBodies(delta_time);
    scene.broad_phase.UnlockModifications();
}

} // namespace ferrojolt

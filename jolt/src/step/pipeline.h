// Our own step, in place of `PhysicsSystem::Update`. It keeps Jolt's bodies, shapes and broad phase.
#pragma once

#include "solver.h"

namespace ferrojolt {

enum class Phase : JPH::uint8 { Vehicles, Contacts, Islands, Solver, Sweeps, Sleep, SoftBodies };

// What the step needs of the world beside its rigid bodies.
class StepHost {
public:
    // The last one is over.
    virtual void Enter(Phase phase) = 0;
    // Has the wheels look for the ground.
    virtual void BeginVehicles(Team &team, float delta_time) = 0;
    // Wakes what joints and wheels tie to the awake bodies, from that place in the active list on.
    virtual void WakeTied(JPH::uint32 first_awake) = 0;
    // Once no more wake.
    virtual const Ties &ListTies() = 0;
    // Whether the body's bearing would take all of its gyroscopic torque.
    virtual bool IsOnAxle(const JPH::Body &body) const = 0;
    // Once the manifolds have their impulses, and before the sweeps.
    virtual void ReportImpulses(const Pairs &pairs) = 0;
    // Brings the body's wait for sleep up to date, and returns whether that is over.
    virtual bool Rests(JPH::Body &body, const Island &island, float delta_time) const = 0;
    // For an island whose bodies all rest.
    virtual bool FallsAsleep(const Island &island, const Islands &islands, const Pairs &pairs) const = 0;
    // The team has been dismissed.
    virtual void StepSoftBodies(float delta_time) = 0;

protected:
    ~StepHost() = default;
};

class Pipeline {
public:
    Pipeline(JPH::PhysicsSystem &system, JPH::BodyManager &bodies, JPH::TempAllocator &allocator, JPH::JobSystem &jobs,
             const Pairs::Limits &limits);

    // Makes room for the slots below that.
    void Cover(JPH::uint32 slots);
    // In place of a step in which nothing is awake.
    void Idle();
    // One collision step. For the last of a step, `whole_time` is that step's, and else 0.
    void Step(StepHost &host, float delta_time, float warm_start, float whole_time);

    // In the last collision step.
    JPH::uint32 SweptCount() const { return flight.fast_count.Get(); }

    Team team;
    Scene scene;
    Pairs pairs;
    Islands islands;
    Solver solver;

private:
    template <class Visit> void ForAwake(const Visit &visit);
    void FindContacts(StepHost &host);
    void Sweep();
    void Settle(const StepHost &host, float whole_time);

    Flight flight;
    // By the place in the active list.
    JPH::Array<JPH::uint8> rests;
    JPH::Array<JPH::uint8> falls_asleep;
};

} // namespace ferrojolt

// Continuous collision: follows each fast body of a collision step along its way.
//
// The step has moved all bodies and marked the fast ones. Jobs find the first hit of each of those, on the
// assumption that nothing else is deflected. The last job then plays the hits in the order of their times,
// and looks again wherever one has changed the picture. A body goes on after a hit on the level. After one
// on a dynamic body it loses the rest of the step, so that the next step's solver sees all that touches both.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>
#include <Jolt/Physics/PhysicsSettings.h>
#include <Jolt/Physics/PhysicsUpdateContext.h>

namespace ferrojolt {

class Sweeps;
class Team;

// A collision step in which all bodies have moved.
struct SweptStep {
    const JPH::PhysicsSystem &system;
    JPH::BodyManager &bodies;
    JPH::BroadPhase &broad_phase;
    JPH::TempAllocator &allocator;
    float delta_time;
    // By the place in the active list, which had `moved` bodies: counts those that are `fast`, and is -1 for the rest.
    int *numbers;
    JPH::uint32 moved, fast;
    // So many of the first in that list have yet to get their new bounds.
    JPH::uint32 in_islands;
    // Null in Jolt's own step.
    Team *team;
};

// Whether the body has moved so far for its thickness that the next step's contacts could come too late.
bool IsFast(const JPH::Body &body, JPH::Vec3Arg travel, JPH::Vec3Arg turn, const JPH::PhysicsSettings &settings);
Sweeps *BeginSweeps(const SweptStep &step);
JPH::uint32 CountOf(const Sweeps &sweeps);
// Threads may share them out.
void FindHits(Sweeps &sweeps, JPH::uint32 begin, JPH::uint32 end);
// Plays the hits, and frees the sweeps.
void EndSweeps(Sweeps *sweeps);

// The same for Jolt's own step.
inline bool IsFast(const JPH::Body &body, float delta_time, const JPH::PhysicsSettings &settings) {
    return IsFast(body, body.GetLinearVelocity() * delta_time, body.GetAngularVelocity() * delta_time, settings);
}
// Takes the marks out of the step, so that Jolt's own pass finds nothing to do.
Sweeps *BeginSweeps(JPH::PhysicsUpdateContext::Step &step, JPH::BroadPhase &broad_phase, int jobs);
// Each of the jobs calls this once. The last one ends the sweeps.
void WorkOnSweeps(Sweeps *sweeps);

} // namespace ferrojolt

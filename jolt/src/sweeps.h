// Continuous collision: follows each fast body of a collision step along its way.
//
// Jolt has moved all bodies and marked the fast ones. Jobs find the first hit of each of those, on the
// assumption that nothing else is deflected. The last job then plays the hits in the order of their times,
// and looks again wherever one has changed the picture. A body goes on after a hit on the level. After one
// on a dynamic body it loses the rest of the step, so that the next step's solver sees all that touches both.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/PhysicsSettings.h>
#include <Jolt/Physics/PhysicsUpdateContext.h>

namespace ferrojolt {

class Sweeps;

// Whether the body moves so far for its thickness that the next step's contacts could come too late.
bool IsFast(const JPH::Body &body, float delta_time, const JPH::PhysicsSettings &settings);
// Takes the marks out of the step, so that Jolt's own pass finds nothing to do.
Sweeps *BeginSweeps(JPH::PhysicsUpdateContext::Step &step, JPH::BroadPhase &broad_phase, int jobs);
// Each of the jobs calls this once. The last one frees the sweeps.
void WorkOnSweeps(Sweeps *sweeps);

} // namespace ferrojolt

// Continuous collision: moves each fast body of a collision step as far as it gets.
//
// Jolt has turned all bodies, moved the slow ones and listed the others. Jobs find the first hit of each
// of those, on the assumption that nothing else is stopped. The last job then plays the hits in the order
// of their times, and looks again wherever a stop has changed the picture. A body that is stopped loses
// the rest of the step.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/PhysicsUpdateContext.h>

namespace ferrojolt {

class Sweeps;

// Takes the list out of the step, so that Jolt's own pass finds nothing to do.
Sweeps *BeginSweeps(JPH::PhysicsUpdateContext::Step &step, const JPH::BroadPhase &broad_phase, int jobs);
// Each of the jobs calls this once. The last one frees the sweeps.
void WorkOnSweeps(Sweeps *sweeps);

} // namespace ferrojolt

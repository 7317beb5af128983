// The candidates of a continuous body's sweep, in an order that a replay shares.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/BodyManager.h>
#include <Jolt/Physics/Collision/AABoxCast.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhase.h>

namespace ferrojolt {

// Offers `collector` the bodies whose true bounds a sweep meets, nearest first and then by id. The tree's
// own boxes are wider, by an amount that depends on its history.
void SweepInOrder(const JPH::BroadPhase &broad_phase, const JPH::BodyManager &bodies, const JPH::AABoxCast &sweep,
                  JPH::CastShapeBodyCollector &collector, const JPH::BroadPhaseLayerFilter &trees,
                  const JPH::ObjectLayerFilter &layers);

} // namespace ferrojolt

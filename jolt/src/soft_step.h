// What Jolt's step calls in place of its own contacts of soft bodies, in this order. See `soft_contacts.h`.
#pragma once

#include <Jolt/Jolt.h>

namespace JPH {
class PhysicsSystem;
class SoftBodyUpdateContext;
} // namespace JPH

namespace ferrojolt {

// Before each collision step but the first.
void BeginSoftStep(const JPH::PhysicsSystem &system, float step);
// Also chooses the sub-steps.
void FindSoftColliders(JPH::SoftBodyUpdateContext &context);
// Several threads share out the vertices.
void FindSoftPlanes(const JPH::SoftBodyUpdateContext &context, JPH::uint first, JPH::uint count);
JPH::uint SoftSubsteps(const JPH::SoftBodyUpdateContext &context);
// Ends a sub-step, and updates the velocities.
void SolveSoftContacts(const JPH::SoftBodyUpdateContext &context);
// On one thread, in the order of the soft bodies.
void PushSoftColliders(JPH::SoftBodyUpdateContext &context);

} // namespace ferrojolt

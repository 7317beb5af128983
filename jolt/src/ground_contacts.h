// The step's contacts with anything that can have seams: the level, and compounds.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Constraints/ContactConstraintManager.h>

namespace JPH {
class PhysicsSystem;
}

namespace ferrojolt {

// Returns false for a pair that it leaves to Jolt. The first body has the higher motion type.
bool AddGroundContacts(const JPH::PhysicsSystem &system, JPH::ContactConstraintManager &contacts,
                       JPH::ContactConstraintManager::ContactAllocator &allocator,
                       JPH::ContactConstraintManager::BodyPairHandle pair, JPH::Body &first, JPH::Body &second);

} // namespace ferrojolt

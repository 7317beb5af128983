// The step's contacts with anything that can have seams: the level, and compounds.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Constraints/ContactConstraintManager.h>

namespace JPH {
class PhysicsSystem;
}

namespace ferrojolt {

class ManifoldSink {
public:
    // A costly one counts only if the step's budget lasts.
    virtual void Add(JPH::Body &first, JPH::Body &second, const JPH::ContactManifold &manifold, bool is_costly) = 0;
    // The manifolds depend on more than the two bodies.
    virtual void DoNotReuse() = 0;

protected:
    ~ManifoldSink() = default;
};

// Returns false for a pair that has no ground. The first body has the higher motion type.
bool FindGroundContacts(const JPH::PhysicsSystem &system, JPH::Body &first, JPH::Body &second, ManifoldSink &sink);

// The same, for Jolt's own step.
bool AddGroundContacts(const JPH::PhysicsSystem &system, JPH::ContactConstraintManager &contacts,
                       JPH::ContactConstraintManager::ContactAllocator &allocator,
                       JPH::ContactConstraintManager::BodyPairHandle pair, JPH::Body &first, JPH::Body &second);

} // namespace ferrojolt

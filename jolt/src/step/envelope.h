// The box that stands for a body in the broad phase. That of an awake body has room to move in, so that most steps
// need neither change the tree nor search it.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>

namespace ferrojolt {

// Once a rigid body is made, its user data is zero or the address of its envelope.
inline const JPH::AABox *EnvelopeOf(const JPH::Body &body) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return body.IsRigidBody() ? reinterpret_cast<const JPH::AABox *>(uintptr_t(body.GetUserData())) : nullptr;
}

inline void SetEnvelope(JPH::Body &body, const JPH::AABox *envelope) {
    body.SetUserData(reinterpret_cast<uintptr_t>(envelope));
}

inline const JPH::AABox &BroadBounds(const JPH::Body &body) {
    const JPH::AABox *envelope = EnvelopeOf(body);
    return envelope != nullptr && envelope->Contains(body.GetWorldSpaceBounds()) ? *envelope
                                                                                 : body.GetWorldSpaceBounds();
}

} // namespace ferrojolt

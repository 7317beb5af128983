// The soft bodies of a world. Patches reach this as the system's soft contact listener.
#pragma once

#include "soft_collider.h"

#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/SoftBody/SoftBodyContactListener.h>
#include <Jolt/Physics/SoftBody/SoftBodyUpdateContext.h>

#include <map>
#include <memory>

namespace ferrojolt {

class SoftContacts;

// Where a point of a soft body is about to touch a rigid one. The normal and the velocity are as that sees them.
struct SoftTouch {
    JPH::RVec3 point;
    JPH::Vec3 normal, relative_velocity;
    JPH::SubShapeID part;
    float depth, impulse;
};

class SoftScene : public JPH::SoftBodyContactListener {
public:
    explicit SoftScene(JPH::PhysicsSystem &system);
    ~SoftScene() override;

    void Add(JPH::Body &soft_body);
    void Remove(JPH::BodyID soft_body);

    // Call before each collision step. It notes where the bodies start that may reach a soft body, and wakes that.
    void BeginStep(float step);
    // Sorted by id.
    const JPH::Array<Departure> &Departures() const { return departures; }

    // The velocity of a body's surface, as on a belt.
    virtual Twist SurfaceOf(JPH::BodyID body) const = 0;
    // Whether only `AskHook` gives its friction and restitution.
    virtual bool HasOwnGrip(const JPH::Body &rigid) const = 0;
    virtual bool HasHook(const JPH::Body &rigid) const = 0;
    // Applies the part's grip and any hook, and returns whether they collide. Any thread may ask.
    virtual bool AskHook(const JPH::Body &rigid, const JPH::Body &soft, const SoftTouch &touch,
                         Finish &finish) const = 0;
    virtual bool Reports(const JPH::Body &soft) const = 0;
    virtual void Report(const JPH::Body &rigid, const JPH::Body &soft, const SoftTouch &touch) const = 0;

    JPH::PhysicsSystem &system;

private:
    std::map<JPH::BodyID, std::unique_ptr<SoftContacts>> contacts;
    JPH::Array<Departure> departures;
};

} // namespace ferrojolt

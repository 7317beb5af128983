// The first thing that a body meets on its way through a collision step.
#pragma once

#include "impact.h"
#include "motion_tree.h"

#include <Jolt/Core/STLLocalAllocator.h>
#include <Jolt/Physics/PhysicsSystem.h>

namespace ferrojolt {

// A body's way through the step. It has turned already, and keeps that rotation.
struct Course {
    // From where the body stands in Jolt.
    JPH::Vec3 OffsetAt(float time) const { return offset + time * travel; }
    MovingBox Box() const { return MovingBox::Along(bounds, offset, travel); }

    JPH::Body *body;
    // Of the body as it stands.
    JPH::AABox bounds;
    JPH::Vec3 offset = JPH::Vec3::sZero(), travel = JPH::Vec3::sZero();
    // The course says nothing of earlier times.
    float since = 0;
    // Whether the body has yet to move, so that a hit can cut the course short.
    bool open = false;
};

struct Hit {
    // None if the way is free.
    JPH::Body *other = nullptr;
    // When the bodies have sunk into each other as far as they may, which is just after they touch.
    float time = 1;
    // Whether it holds only if the other body keeps to an open course.
    bool tentative = false;
    // The order of the bodies in `touch` and `settings`, which is the listener's.
    bool other_is_first = false;
    Touch touch;
    JPH::ContactSettings settings;
};

// Looks for a hit that comes before `hit`, and that the listener accepts. It shows the listener the hits
// in the order of their times, and so none behind the one that it accepts.
class SweepSearch {
public:
    SweepSearch(const JPH::PhysicsSystem &system, const Course &own, Hit &hit);

    const MovingBox &Box() const { return box; }
    // Notes a body that may be in the way.
    void Add(const Course &other);
    // Casts against those. The order in which they were added changes nothing. Takes its work from `units`.
    void Run(int64_t &units);

private:
    struct Candidate {
        Course course;
        float entry;
    };
    struct Pending {
        Hit hit;
        size_t number;

        // For a heap with the earliest on top.
        bool operator<(const Pending &other) const {
            return hit.time != other.hit.time ? hit.time > other.hit.time : number > other.number;
        }
    };
    class Caster;

    void Offer(Hit &found);
    void AskUntil(float time);
    // Makes it the hit, unless the listener rejects it.
    void Decide(Hit &found);

    const JPH::PhysicsSystem &system;
    const Course own;
    const MovingBox box;
    Hit &hit;
    // Lengths that follow the thickness of our body.
    float safe_travel, sinking;
    JPH::Array<Candidate, JPH::STLLocalAllocator<Candidate, 16>> candidates;
    JPH::Array<Pending, JPH::STLLocalAllocator<Pending, 4>> pending;
    size_t offers = 0;
};

// The listener, if there is one and it is told of this body.
inline TouchListener *ListenerFor(const JPH::PhysicsSystem &system, const JPH::Body &other) {
    return other.IsRigidBody() ? static_cast<TouchListener *>(system.GetContactListener()) : nullptr;
}

} // namespace ferrojolt

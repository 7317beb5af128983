// Keeps the hearts of every body on their side of the level.
//
// The solver cannot hold a can under a car, or a hand on an arm that is torn along, and pushes them through the
// floor. Sweeps do not see that. So the way of a body that was pushed far, or is deep in the level, is retraced.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>

namespace JPH {
class PhysicsSystem;
}

namespace ferrojolt {

struct Heart;

class Backstop {
public:
    // The kinematic bodies that a body lies on. Unlike static ones, they cannot be searched for meanwhile.
    using Carriers = JPH::StaticArray<JPH::BodyID, 16>;

    // Call for each body that can move, outside a step.
    void MakeRoom(JPH::BodyID body) { slots = JPH::max(slots, body.GetIndex() + 1); }
    void BeginStep() {
        ++step;
        if (trails.capacity() < slots) trails.reserve(slots + slots / 2);
        trails.resize(slots);
    }

    // Call once the body has been moved that far, or by its velocities.
    void Record(const JPH::Body &body, JPH::Vec3Arg travel, JPH::Vec3Arg turn) {
        Trail &trail = trails[body.GetID().GetIndex()];
        trail = {body.GetCenterOfMassPosition(), body.GetRotation(), {}, {}, step};
        travel.StoreFloat3(&trail.travel);
        turn.StoreFloat3(&trail.turn);
    }
    void Record(const JPH::Body &body, float delta_time) {
        Record(body, body.GetLinearVelocity() * delta_time, body.GetAngularVelocity() * delta_time);
    }
    // What was last recorded.
    JPH::Vec3 TravelOf(const JPH::Body &body) const { return JPH::Vec3(trails[body.GetID().GetIndex()].travel); }
    JPH::Vec3 TurnOf(const JPH::Body &body) const { return JPH::Vec3(trails[body.GetID().GetIndex()].turn); }
    // Call when a sweep has put it elsewhere.
    void Amend(const JPH::Body &body) {
        Trail &trail = trails[body.GetID().GetIndex()];
        const JPH::RVec3 center = body.GetCenterOfMassPosition();
        (JPH::Vec3(trail.travel) + JPH::Vec3(center - std::exchange(trail.center, center))).StoreFloat3(&trail.travel);
    }
    // Has it retraced in any case.
    static void Doubt(JPH::Body &body) {
        if (!body.IsDynamic() || body.IsSensor()) return;
        JPH::uint32 &mark = body.GetMotionProperties()->mPressedInto;
        if (mark == JPH::BodyID::cInvalidBodyID) mark = DOUBTED;
    }
    // Call once the solver has done with these bodies.
    void Check(const JPH::PhysicsSystem &system, const JPH::BodyID *begin, const JPH::BodyID *end, float delta_time,
               const Carriers &carriers = {}) const;

private:
    // In place of the id of what a body is pressed into.
    static constexpr JPH::uint32 DOUBTED = JPH::BodyID::cInvalidBodyID - 1;

    struct Trail {
        JPH::RVec3 center = JPH::RVec3::sZero();
        JPH::Quat rotation = JPH::Quat::sIdentity();
        JPH::Float3 travel{0, 0, 0}, turn{0, 0, 0};
        JPH::uint64 step = 0;
    };

    JPH::Vec3 TravelOf(const JPH::Body &ground, JPH::RVec3Arg point) const;
    // Returns whether it had to move the body.
    bool Retrace(const JPH::PhysicsSystem &system, JPH::Body &body, const Heart &own, JPH::BodyID pressed_into,
                 const Carriers &carriers, float delta_time) const;

    JPH::Array<Trail> trails;
    JPH::uint32 slots = 0;
    JPH::uint64 step = 0;
};

} // namespace ferrojolt

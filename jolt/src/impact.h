// What a blow does to the velocities of the bodies that touch, within a step.
#pragma once

#include "course.h"
#include "local_array.h"
#include "touch.h"

namespace JPH {
class SoftBodyVertex;
}

namespace ferrojolt {

class Impact {
public:
    Impact(const JPH::PhysicsSystem &system, const Course &own, float time, float delta_time);

    // The meeting is of our body and that one, and has been decided.
    void Add(const Course &other, const Meeting &meeting);
    // For bodies that will stop here. They count as touching where they are nearest.
    void CloseGap(const JPH::Body &other);
    // Whether a point would sink in by more than that, in the rest of the step.
    bool Sinks(float depth) const;
    // Stops the approach at each point, bounces and rubs.
    void Solve();
    // Tells the listener, and gives the bodies their velocities. Those that are dynamic must be awake.
    void Apply();

private:
    // A rigid body, or the middle of a soft body's triangle, whose corners each take a third of a push.
    struct Party {
        JPH::Vec3 Velocity(JPH::Vec3Arg arm) const { return linear + angular.Cross(arm); }
        // The speed that a unit impulse gives along its direction.
        float InverseMass(JPH::Vec3Arg arm, JPH::Vec3Arg direction) const;
        void Push(JPH::Vec3Arg arm, JPH::Vec3Arg impulse);

        JPH::Body *body;
        JPH::Vec3 linear, angular, inverse_mass, pushed;
        JPH::Mat44 inverse_inertia;
        JPH::SoftBodyVertex *corners[3];
    };
    struct Patch {
        Meeting meeting;
        size_t parties[2];
        // What the other body has yet to travel.
        JPH::Vec3 onward;
        // For each point: the approach that may remain, and the impulses so far.
        float targets[4], impulses[4];
        JPH::Vec3 rubs[4];
    };

    size_t PartyOf(const Course &course, JPH::SubShapeID part);
    JPH::Vec3 Arm(const Patch &patch, int side, JPH::uint32 point) const;
    JPH::Vec3 Closing(const Patch &patch, JPH::uint32 point) const;
    void Aim(Patch &patch) const;
    // Returns the largest change of a speed.
    float Relax(Patch &patch, bool rubs);
    void Settle(bool rubs);
    bool LimitSpeeds();

    const JPH::PhysicsSystem &system;
    const Course &own;
    const float time, delta_time, seconds_left;
    LocalArray<Party, 4> parties;
    LocalArray<Patch, 8> patches;
};

} // namespace ferrojolt

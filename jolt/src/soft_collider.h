// A rigid body as a soft body meets it. The rigid step has moved the body already, so this retraces its way
// in the soft body's sub-steps, and gathers what the soft body does to it on the way.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>

namespace ferrojolt {

// Where an awake body was when the collision step began.
struct Departure {
    JPH::RVec3 center;
    JPH::Quat rotation;
    JPH::Vec3 velocity;
    JPH::AABox bounds;
    JPH::BodyID body;
};

// A velocity or a small displacement, about a centre of mass.
struct Twist {
    JPH::Vec3 linear = JPH::Vec3::sZero(), angular = JPH::Vec3::sZero();

    JPH::Vec3 At(JPH::Vec3Arg arm) const { return linear + angular.Cross(arm); }
    bool IsZero() const { return linear == JPH::Vec3::sZero() && angular == JPH::Vec3::sZero(); }
    void Add(const Twist &other, float factor = 1) {
        linear += factor * other.linear;
        angular += factor * other.angular;
    }
};

// What a surface does to a point that touches it.
struct Finish {
    JPH::Vec3 belt;
    float friction, restitution;
};

// Positions are relative to the soft body, which is never turned.
class SoftCollider {
public:
    // `from` is null for a body that slept or was far away. One that does not `yield` cannot be pushed.
    SoftCollider(const JPH::Body &body, const Departure *from, JPH::RVec3Arg origin, JPH::Vec3Arg gravity, float step,
                 bool yield);

    // Moves on by a sub-step, to `time` as a share of the step.
    void Advance(float time, float substep);
    // The most that any of its points will move in a sub-step.
    float Reach(float substep) const;

    // Between where things are now, and where they would be if they moved with the body to its end pose.
    JPH::Vec3 ToEnd(JPH::Vec3Arg point) const {
        return moves ? from_end.Multiply3x3Transposed(point - from_end.GetTranslation()) : point;
    }
    JPH::Plane FromEnd(const JPH::Plane &plane) const { return moves ? plane.GetTransformed(from_end) : plane; }

    // Where the contacts of this sub-step have taken a point of it.
    JPH::Vec3 Nudged(JPH::Vec3Arg point) const { return point + nudge.At(point - center); }

    // The change of its motion that an impulse makes.
    Twist Response(JPH::Vec3Arg impulse, JPH::Vec3Arg arm) const {
        return {inverse_mass * impulse, inverse_inertia.Multiply3x3(arm.Cross(impulse))};
    }
    // Brakes its spin by a share of this sub-step's kick, as the dent that it rolls in would.
    void ResistRolling(float share);
    JPH::Vec3 SurfaceVelocity(JPH::Vec3Arg arm, const Finish &there) const {
        return velocity.linear + there.belt + (velocity.angular + belt_spin).Cross(arm);
    }
    // Of its path, apart from what it bounced off.
    JPH::Vec3 PathAt(JPH::Vec3Arg point) const { return path.At(point - center) / step; }

    float Step() const { return step; }

    // What the soft body has changed in the step so far.
    Twist Kick() const;
    Twist Displacement() const;

    const JPH::Body *body;
    JPH::Vec3 center;
    JPH::Mat44 from_end = JPH::Mat44::sIdentity();
    Twist velocity;
    Finish finish{};
    // How its surface turns, as on a turntable.
    JPH::Vec3 belt_spin;
    // What contacts have done to it in this sub-step.
    Twist kick, nudge;
    // The share of its weight that no rigid body has carried in this step.
    float falling = 0;
    bool yields, moves = false;
    // Whether each point must ask for its finish, because of a hook or of grips in the shape.
    bool has_hook = false;
    // Neither it nor its surface can move.
    bool is_still = false;
    // A load is near the soft body, and has nothing else to carry it.
    bool is_load = false, is_close = false, touched = false;
    // It has touched the soft body as a belt.
    bool drags = false;

private:
    void Place(float time);

    JPH::Vec3 end, inverse_mass = JPH::Vec3::sZero(), fall = JPH::Vec3::sZero();
    JPH::Mat44 inverse_inertia = JPH::Mat44::sZero();
    Twist path, end_velocity, offset;
    float step, radius;
};

} // namespace ferrojolt

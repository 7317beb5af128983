// A body's way through a collision step. Times are shares of that step.
#pragma once

#include "motion_tree.h"

#include <Jolt/Physics/Body/Body.h>
#include <Jolt/Physics/PhysicsSettings.h>

namespace ferrojolt {

// What turning about its centre of mass does to the surface of a shape.
struct Outline {
    // Of a shape that does not turn.
    Outline() = default;
    explicit Outline(const JPH::Shape &shape);

    // Without the part that changes nothing, as when a wheel turns on its axle.
    JPH::Vec3 Shown(JPH::Vec3Arg turn, JPH::QuatArg rotation) const;
    // How far the surface moves out, at most, in a turn that shows.
    float Swing(JPH::Vec3Arg shown) const { return JPH::min(arm * shown.Length(), most); }

    // Zero unless the shape is round about one.
    JPH::Vec3 axis = JPH::Vec3::sZero();
    float arm = 0, most = 0;
};

JPH::Quat Turned(JPH::Vec3Arg turn);
JPH::Vec3 TurnBetween(JPH::QuatArg from, JPH::QuatArg to);

inline bool IsContinuous(const JPH::Body &body) {
    return body.IsDynamic() && body.GetMotionProperties()->GetMotionQuality() == JPH::EMotionQuality::LinearCast;
}

// How far a body may move against another, and still be caught by the next step's contacts.
float SafeTravel(const JPH::Body &body, bool against_level, const JPH::PhysicsSettings &settings);
// How far it may be left to sink into what it meets.
float SafeDepth(const JPH::Body &body, const JPH::PhysicsSettings &settings);

struct Course {
    // For a body that stays where it is.
    explicit Course(JPH::Body &body);
    // For one that has been moved that far.
    Course(JPH::Body &body, JPH::Vec3Arg travel, JPH::Vec3Arg turn);

    JPH::Vec3 OffsetAt(float time) const { return (time - at) * travel; }
    JPH::RVec3 CenterAt(float time) const { return center + OffsetAt(time); }
    JPH::Quat RotationAt(float time) const;
    // From the other's centre of mass, without the rounding of a place far out.
    JPH::Vec3 From(const Course &other, float time) const {
        return JPH::Vec3(center - other.center) + (OffsetAt(time) - other.OffsetAt(time));
    }
    // In a whole step.
    float Swing() const { return outline.Swing(outline.Shown(turn, rotation)); }
    // Goes on from where it is at that time, with the body's velocities for a step of `delta_time`.
    void Deflect(float time, float delta_time);
    void Stop(float time) { Deflect(time, 0), open = false; }
    void FitBox();

    JPH::Body *body;
    // At the time `at`.
    JPH::RVec3 center;
    JPH::Quat rotation;
    // In a whole step.
    JPH::Vec3 travel = JPH::Vec3::sZero(), turn = JPH::Vec3::sZero();
    Outline outline;
    MovingBox box;
    float at = 1;
    // The course says nothing of earlier times.
    float since = 0;
    // How often it has been deflected, and by what the last time.
    JPH::uint32 legs = 0;
    const JPH::Body *met = nullptr;
    // Of its shape, if it is swept. See compound_facts.h.
    int64_t stored_bytes = 0;
    // Whether a hit can still change it.
    bool open = false;
};

} // namespace ferrojolt

// Solves all that one joint asks of its two bodies as a whole.
//
// Each row is made independent of the locked rows before it, by Gram-Schmidt in the bodies' inverse masses. So one
// pass satisfies all locks, and a motor or limit moves a door about its pin, with the inertia that it has there.
#pragma once

#include "joint_pin.h"

#include <Jolt/Core/StaticArray.h>
#include <Jolt/Physics/Body/Body.h>

// The values of a joint's state, and a spare one for impulses that its kind does not keep.
constexpr uint8_t UNKEPT = sizeof(FjJointState::values) / sizeof(float);
using JointValues = float[UNKEPT + 1];

// Something that a joint measures between its frames: a distance along `axis`, or an angle about it.
struct Coordinate {
    Vec3 axis;
    bool angular;
    // Where the impulses of its lock or limit, and of its motor or friction, are kept.
    uint8_t slot, motor_slot = UNKEPT;
    // For a locked one, how far it is off.
    float value;
    float min = -FLT_MAX, max = FLT_MAX;
    // Its spring, friction and motor, if it has any.
    const FjJointAxis *drive = nullptr;
    float past_target = 0, target_velocity = 0;
};

// A joint as its bodies stand now.
struct JointPose {
    // From each centre of mass to where the joint's forces act.
    Vec3 arms[2];
    // Whether all translation is locked, and how far it is off. Every coordinate is then an angle.
    bool pinned = false;
    Vec3 pin_error;
    // Where the first of the pin's three impulses is kept.
    uint8_t pin_slot = 0;
    StaticArray<Coordinate, 6> locked;
    StaticArray<Coordinate, 7> free;
};

// By how much a step can have put a joint off, in going straight where the joint curves.
struct JointDrift {
    float linear, locked_angle, limited_angle;
};

// What a joint's motors and springs achieve. One that strains has strength to spare, and may yet break its load free.
enum class JointEffort : uint8_t { None, Straining, Moving };

struct JointRow {
    // The row's speed is `linear`·(v₂ - v₁) + `angular[1]`·ω₂ - `angular[0]`·ω₁. A unit impulse adds `turn` to ω.
    Vec3 linear, angular[2], turn[2];
    // The impulse of the pin that was taken out of it.
    Vec3 pin_share;
    float inverse_mass, mass;
    // Of the lock or the limit.
    float impulse;
    uint8_t slot, motor_slot;
    // Whether the motor runs at its speed, rather than being held back by the limit.
    bool runs;
    // Whether it has a motor, spring or friction.
    bool driven;
    // How much of each locked row was taken out of it.
    float shares[6];

    // The speeds that keep it within its limits for this step.
    float slowest, fastest;
    // A motor, spring or friction aims for `speed + softness * motor_impulse == target`.
    float target, softness, least, most, motor_impulse, motor_mass;
    // How far a spring is stretched.
    float stretch;
};

class JointBlock {
public:
    void reserve(size_t count) { rows.reserve(count); }
    void clear() { rows.clear(), locks = 0, pinned = false; }

    void set_up(Body *const bodies[2], JointPose &pose, const JointValues &impulses, float delta_time);
    void warm_start(Body *const bodies[2], float ratio);
    // With `yielding`, a motor pushes harder than it does already only so as not to be driven back.
    bool solve(Body *const bodies[2], bool yielding);

    // Writes the impulses of its rows.
    void store(JointValues &impulses) const;
    JointEffort effort(const Body *const bodies[2]) const;

    // Moves the bodies to undo each error in full up to the drift, and `baumgarte` of the rest. Returns the
    // largest error, or 0 if it moved nothing.
    static float correct(Body *const bodies[2], JointPose &pose, float baumgarte, const JointDrift &drift);

private:
    Vec3 inverse_masses[2];
    // The pin comes before all rows.
    JointPin pin;
    Vec3 pin_impulse;
    bool pinned = false;
    uint8_t pin_slot = 0;
    // The locked ones come first.
    Array<JointRow> rows;
    size_t locks = 0;
};

// How much work an island gets.
//
// An iteration passes a load on only as fast as the lighter of two bodies can move. So between two steps a contact or
// joint gives way like a spring, by its *strain* over the number of iterations, and over the square of the number of
// sub-steps. The strain is how far its impulse would move that body in a step, in units of what would be noticed.
#pragma once

#include <Jolt/Jolt.h>

namespace ferrojolt {

struct Effort {
    bool operator==(const Effort &other) const {
        return substeps == other.substeps && velocity_iterations == other.velocity_iterations &&
               position_iterations == other.position_iterations && last_iterations == other.last_iterations &&
               bounce_iterations == other.bounce_iterations && blow_iterations == other.blow_iterations &&
               is_blow == other.is_blow && colours_joints == other.colours_joints;
    }

    // The iterations are those of each sub-step.
    JPH::uint32 substeps, velocity_iterations, position_iterations;
    // After the last travel, they stop what has just closed its gap. So an impact is over within its step.
    JPH::uint32 last_iterations;
    // Where something bounces, the first of several sub-steps has so many, and the second does not start from its
    // impulses. A crate that lands on a ball would get the same blow in each, faster than iterations can take it back.
    JPH::uint32 bounce_iterations;
    // A small island that takes a blow has a single sub-step, and the next step does not start from its impulses. It
    // needs some seven iterations for each time that one body is heavier than the next, and gets up to so many more.
    JPH::uint32 blow_iterations;
    bool is_blow;
    // Whether joints are solved by colours, so that threads can share them. In their own order a chain converges
    // sooner.
    bool colours_joints;
};

// For the square of an impulse between two dynamic bodies.
inline float StrainSquared(float impulse_squared, float inverse_mass, float thickness, float delta_time) {
    const float noticed = JPH::Clamp(0.02f * thickness, 1.0e-4f, 1.0e-3f);
    const float squared = impulse_squared * JPH::Square(inverse_mass * delta_time / noticed);
    return squared < 1.0e12f ? squared : 1.0e12f;
}

} // namespace ferrojolt

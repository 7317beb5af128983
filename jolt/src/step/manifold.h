// What is kept of two bodies from one step to the next.
#pragma once

#include <Jolt/Jolt.h>

namespace ferrojolt {

// What few contacts have. It holds for one step.
struct alignas(8) Peculiarities {
    // Of the second body's surface as the first sees it, about the first's centre of mass.
    JPH::Float3 surface_velocity, surface_spin;
    float inverse_mass_scales[2], inverse_inertia_scales[2];
    float rolling_resistance;
};

// A patch of contact. Its first body is the one with the lower slot.
struct Manifold {
    static constexpr JPH::uint MOST_POINTS = 4;

    struct Point {
        // From each body's centre of mass, in its frame.
        JPH::Float3 on_first, on_second;
        float impulse;
    };

    // Those that it does not have are zero.
    Point points[MOST_POINTS];
    // From the first body to the second, in the frame of the second.
    JPH::Float3 normal;
    float friction;
    // The impulses of friction: along two tangents, and about the normal.
    JPH::Float3 rub;
    float restitution;
    JPH::uint32 parts[2];
    JPH::uint16 point_count;
    // Whether the solver has it in this step.
    bool is_solid;
    // The momentum that has passed along the normal in this step.
    float exchanged;
    const Peculiarities *peculiarities;
};

// One of the bodies that are near to another, which owns the pair.
struct Pair {
    JPH::uint32 other;
    JPH::uint16 manifold_count;
    // Whether it took so much work that it counts only if the step's budget lasts.
    bool is_costly;
    // In the order of their parts.
    Manifold *manifolds;
    // Of the second body in the frame of the first, when they were last collided. The rotation lacks its w.
    JPH::Float3 offset, rotation;
    // Without manifolds: how far apart they were then, at least. It saves time, and changes nothing.
    float clearance;
};

} // namespace ferrojolt

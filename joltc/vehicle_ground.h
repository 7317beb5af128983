// What a wheel stands on, and what is in its way.
#pragma once

#include "convert.h"

#include <Jolt/Physics/Body/Body.h>

#include <array>

namespace vehicles {

// A wheel where its suspension is fixed, in the world.
struct Probe {
    const Body &chassis;
    const FjWheelDesc &wheel;
    // As the last step left it.
    const FjWheelState &before;
    RVec3 origin;
    Vec3 direction, axle, up;
    uint32_t tester;
    // Of the sphere, or of the cylinder's edges.
    float rounding;
    // The tyre's peak, as a hook sees it.
    float friction;
    // Among the vehicle's wheels.
    uint32_t index;
};

struct Hit {
    Body *body = nullptr;
    SubShapeID part;
    RVec3 point = RVec3::sZero();
    Vec3 normal = Vec3::sZero();
    // Of the suspension.
    float length = 0;
    float friction = 0;
    // A hook's factors on the tyre's grip, along and across.
    float grips[2] = {1, 1};
    // What the surface has and the body has not.
    Vec3 surface_velocity = Vec3::sZero(), surface_spin = Vec3::sZero();
};

// The solver cannot pass a vehicle's weight through something far lighter. So debris that lies on firm ground only
// lends that ground its shape, and is clamped to it. Debris that is too tall to climb, or loose, is pushed aside.
struct Footing {
    std::array<const Body *, 3> bodies() const { return {ground.body, bearer, obstacle.body}; }

    Hit ground;
    // What takes the wheel's forces: the ground's body, or the one that it lies on.
    Body *bearer = nullptr;
    Vec3 bearer_normal = Vec3::sZero();
    // A wall, or debris to push along the reverse of its normal.
    Hit obstacle;
    bool obstacle_is_debris = false;
};

Footing find_footing(FjWorld &world, const Probe &probe);

} // namespace vehicles

// The friction and restitution of a contact, from those of its two surfaces.
#pragma once

#include "convert.h"
#include "jolt/src/parts.h"

#include <Jolt/Physics/Collision/ContactListener.h>

using ferrojolt::Grip;

// The one rule, for bodies, parts, materials and soft bodies.
inline Grip combine(const Grip &a, const Grip &b) {
    return {std::sqrt(a.friction * b.friction), max(a.restitution, b.restitution)};
}

// One that no other step of any world has.
uint64 new_step_number();

// For a manifold of the step, where its patch may go on over other surfaces. The solver would put a body's weight on
// the outer corners, however little of it lies on the surface there. So each surface counts by its area.
std::optional<Grip> blend_over_patch(uint64 step, const Body &a, const Body &b, const ContactManifold &manifold);

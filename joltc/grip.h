// The friction and restitution of a contact, from those of its two surfaces.
#pragma once

#include "convert.h"
#include "jolt/src/parts.h"

#include <Jolt/Physics/Collision/ContactListener.h>

using ferrojolt::Grip;

// FJ_COMBINE_ values.
struct CombineRules {
    uint8_t friction, restitution;

    CombineRules with(const CombineRules &other) const {
        return {max(friction, other.friction), max(restitution, other.restitution)};
    }
};

inline float combine(float a, float b, uint8_t rule, uint8_t usual) {
    switch (rule == FJ_COMBINE_USUAL ? usual : rule) {
    case FJ_COMBINE_GEOMETRIC_MEAN: return std::sqrt(a * b);
    case FJ_COMBINE_AVERAGE: return (a + b) / 2;
    case FJ_COMBINE_MINIMUM: return min(a, b);
    case FJ_COMBINE_PRODUCT: return a * b;
    default: return max(a, b);
    }
}

// For bodies, parts, materials and soft bodies.
inline Grip combine(const Grip &a, const Grip &b, CombineRules rules) {
    return {combine(a.friction, b.friction, rules.friction, FJ_COMBINE_GEOMETRIC_MEAN),
            combine(a.restitution, b.restitution, rules.restitution, FJ_COMBINE_MAXIMUM)};
}

// One that no other step of any world has.
uint64 new_step_number();

// For a manifold of the step, where its patch may go on over other surfaces. The solver would put a body's weight on
// the outer corners, however little of it lies on the surface there. So each surface counts by its area.
std::optional<Grip> blend_over_patch(uint64 step, const Body &a, const Body &b, const ContactManifold &manifold,
                                     CombineRules rules);

// The solver's copy of a body, and how a batch of them is read and written.
#pragma once

#include "wide.h"

#include <Jolt/Physics/Body/Body.h>

namespace ferrojolt {

// Velocities, or what they come to over a time.
struct Screw {
    JPH::Vec3 linear, angular;
};

JPH_INLINE Screw VelocityOf(const JPH::Body &body) { return {body.GetLinearVelocity(), body.GetAngularVelocity()}; }

struct alignas(JPH_CACHE_LINE_SIZE) Motion {
    Screw velocity;
    // Since the step began.
    Screw travel;
};

// Zero for a body that is not dynamic, but for its axes.
struct alignas(32) Inertia {
    // The principal ones, in the world.
    JPH::Quat axes;
    JPH::Float3 inverse_moments;
    float inverse_mass;
};

struct SolverBodies {
    Motion *motions;
    Inertia *inertias;
    // What forces add to the velocities in a sub-step.
    Screw *gains;
    JPH::Body **bodies;
    // With pins: the turn that the axes have made, and then the square of the spin.
    JPH::Vec4 *turns;
};

using LaneBodies = JPH::uint32[LANES];

struct WideScrew {
    JPH_INLINE static WideScrew Gather(const Motion *motions, const LaneBodies &lanes, Screw Motion::*part) {
        return {ferrojolt::Gather([&](JPH::uint lane) { return &(motions[lanes[lane]].*part).linear; }).xyz,
                ferrojolt::Gather([&](JPH::uint lane) { return &(motions[lanes[lane]].*part).angular; }).xyz};
    }
    JPH_INLINE WideScrew operator+(const WideScrew &other) const {
        return {linear + other.linear, angular + other.angular};
    }
    JPH_INLINE WideScrew operator-(const WideScrew &other) const {
        return {linear - other.linear, angular - other.angular};
    }

    Wide3 linear, angular;
};

// A batch with fewer constraints than lanes fills up with copies of its first, which do all that it does.
//
// Mostly no two lanes share a body, and all count at once.
struct AllLanes {
    JPH_INLINE void Scatter(const WideScrew &value, Motion *motions, const LaneBodies &lanes,
                            Screw Motion::*part) const {
        ferrojolt::Scatter(value.linear, [&](JPH::uint lane) { return &(motions[lanes[lane]].*part).linear; });
        ferrojolt::Scatter(value.angular, [&](JPH::uint lane) { return &(motions[lanes[lane]].*part).angular; });
    }
    JPH_INLINE void Set(Wide &kept, const Wide &value) const { kept = value; }
    JPH_INLINE JPH::uint Bits() const { return (1 << LANES) - 1; }
};

// Where a body has more constraints than there are colours, the batch is solved once for each lane.
struct OneLane {
    void Scatter(const WideScrew &value, Motion *motions, const LaneBodies &lanes, Screw Motion::*part) const {
        motions[lanes[lane]].*part = {Lane(value.linear, lane), Lane(value.angular, lane)};
    }
    void Set(Wide &kept, const Wide &value) const { SetLane(kept, lane, Lane(value, lane)); }
    JPH::uint Bits() const { return 1 << lane; }

    JPH::uint lane;
};

// What a sub-step is given.
struct Pace {
    JPH::uint32 substeps;
    float time, inverse_time;
    // The share of the last step's impulses that it starts from.
    float warm_start;
    // The share of an error that a position iteration corrects.
    float baumgarte;
    // Against gravity, or zero.
    JPH::Float3 up;
};

// A snapshot's reader has the same limit. The sign of a zero would depend on the other lanes.
JPH_INLINE Wide UnlessDiverged(const Wide &impulse) { return (Abs(impulse) < 1.0e20f) & (impulse + 0.0f); }
JPH_INLINE float UnlessDiverged(float impulse) { return std::abs(impulse) < 1.0e20f ? impulse + 0.0f : 0; }

} // namespace ferrojolt

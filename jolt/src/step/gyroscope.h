// A body that turns about any but a principal axis keeps its angular momentum, and not its angular velocity.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>

namespace ferrojolt {

inline bool Precesses(const JPH::Body &body, float delta_time) {
    if (!body.IsDynamic()) return false;
    const JPH::MotionProperties &motion = *body.GetMotionProperties();
    // Below that, the change is lost in rounding or far from being seen.
    if (motion.GetAngularVelocity().LengthSq() * JPH::Square(delta_time) < 1.0e-7f) return false;
    const JPH::Vec3 inverses = motion.GetInverseInertiaDiagonal();
    return inverses.ReduceMax() > 1.0001f * inverses.ReduceMin() && inverses.ReduceMin() > 0 &&
           motion.LockAngular(JPH::Vec3::sOne()) == JPH::Vec3::sOne();
}

// Follows Euler's equations for a step, by the midpoint rule. That keeps the momentum's size and the energy.
inline void Precess(JPH::Body &body, float delta_time) {
    using namespace JPH;
    // In radians. The rule's iteration converges quickly for no more.
    constexpr float MOST_TURN = 0.25f, MOST_PARTS = 16;

    MotionProperties &motion = *body.GetMotionProperties();
    const Vec3 inverses = motion.GetInverseInertiaDiagonal();
    const float turn_squared = motion.GetAngularVelocity().LengthSq() * Square(delta_time);
    const Quat axes = body.GetRotation() * motion.GetInertiaRotation();
    const Vec3 scales = inverses / inverses.ReduceMin(), before = axes.InverseRotate(motion.GetAngularVelocity());
    const float parts = min(std::ceil(Sqrt(turn_squared) / MOST_TURN), MOST_PARTS);
    const Vec3 half_turn_by_momentum = 0.5f * delta_time / parts * scales;
    Vec3 momentum = before / scales;
    const float energy = momentum.Dot(before);
    for (int part = 0; part < int(parts); ++part) {
        Vec3 middle = momentum;
        for (int iteration = 0; iteration < 3; ++iteration) {
            // Solves middle + half × middle = momentum.
            const Vec3 half = half_turn_by_momentum * middle;
            middle = (momentum - half.Cross(momentum) + half.Dot(momentum) * half) / (1 + half.LengthSq());
        }
        momentum = 2 * middle - momentum;
    }
    Vec3 after = scales * momentum;
    const float new_energy = momentum.Dot(after);
    if (!(new_energy > 0 && new_energy <= FLT_MAX)) return;
    // What the iteration leaves, and a little for rounding.
    after *= Sqrt(0.9999998f * energy / new_energy);
    motion.SetAngularVelocityClamped(motion.GetAngularVelocity() + axes * (after - before));
}

} // namespace ferrojolt

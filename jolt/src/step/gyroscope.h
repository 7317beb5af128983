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

// Follows Euler's equations for a step. They split into turns of the momentum about two of the axes, each of which is
// exact. So a thin rod is no harder than a brick.
inline void Precess(JPH::Body &body, float delta_time) {
    using namespace JPH;
    // In radians.
    constexpr float MOST_TURN = 0.25f, MOST_PARTS = 16;

    MotionProperties &motion = *body.GetMotionProperties();
    const Quat axes = body.GetRotation() * motion.GetInertiaRotation();
    const Vec3 inverses = motion.GetInverseInertiaDiagonal(), scales = inverses / inverses.ReduceMin();
    const Vec3 before = axes.InverseRotate(motion.GetAngularVelocity()), start = before / scales;
    const int lightest = scales.GetHighestComponentIndex(), heaviest = scales.GetLowestComponentIndex();
    const float parts = min(std::ceil(before.Length() * delta_time / MOST_TURN), MOST_PARTS), time = delta_time / parts;

    float momentum[] = {start[0], start[1], start[2]};
    const auto turn_about = [&](int axis, float share) {
        const float angle = share * time * (scales[axis] - scales[3 - lightest - heaviest]) * momentum[axis];
        const float tangent = angle * (0.5f + min(Square(angle), 1.0e4f) * (1.0f / 24));
        const float sine = 2 * tangent / (1 + Square(tangent)), cosine = 1 - tangent * sine;
        float &next = momentum[(axis + 1) % 3], &last = momentum[(axis + 2) % 3];
        next = cosine * next + sine * std::exchange(last, cosine * last - sine * next);
    };
    for (int part = 0; part < int(parts); ++part) {
        turn_about(lightest, part == 0 ? 0.5f : 1);
        turn_about(heaviest, 1);
    }
    turn_about(lightest, 0.5f);

    const Vec3 end(momentum[0], momentum[1], momentum[2]);
    const float energy = end.Dot(scales * end);
    if (!(energy > 0 && energy <= FLT_MAX)) return;
    // What the splitting leaves, and a little for rounding.
    const Vec3 after = Sqrt(0.9999998f * start.Dot(before) / energy) * scales * end;
    motion.SetAngularVelocityClamped(motion.GetAngularVelocity() + axes * (after - before));
}

} // namespace ferrojolt

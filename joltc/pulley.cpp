#include "pulley.h"

#include "jolt/src/finite.h"

Pulley::Pulley(const FjJointDesc &desc, const JointEnd &first, const JointEnd &second)
    : ShimJoint(desc.kind, first, second), wheels{to_rvec3(desc.pulleys[0]), to_rvec3(desc.pulleys[1])},
      shares{1, desc.ratio}, shortest(desc.axes[0].min), longest(desc.axes[0].max) {
    // After the impulse comes the direction of each side, which stays when a body is at its wheel.
    values[2] = values[5] = -1;
}

float Pulley::measure() {
    float length = inverse_mass = 0;
    for (int end = 0; end < 2; ++end) {
        const Body &body = *bodies[end];
        const Vec3 arm = RotationOf(end) * anchors[end];
        const Vec3 rope = Vec3(CenterOf(end) - wheels[end]) + arm;
        float *kept = values + 1 + 3 * end;
        const Vec3 direction = unit_or(rope, to_vec3(kept)), linear = shares[end] * direction;
        store(direction, kept);
        length += shares[end] * rope.Length();

        Side &side = sides[end] = {linear, arm.Cross(linear), Vec3::sZero(), Vec3::sZero()};
        if (!body.IsDynamic()) continue;
        const MotionProperties &motion = *body.GetMotionProperties();
        side.turn = motion.MultiplyWorldSpaceInverseInertiaByVector(body.GetRotation(), side.angular);
        inverse_mass += side.angular.Dot(side.turn);
        if (motion.LockTranslation(direction).LengthSq() < LEAST_FREEDOM_SQUARED) continue;
        side.move = motion.LockTranslation(motion.GetInverseMass() * linear);
        // As if no axis were locked, so that a rope all but across a body's track does not fling it along.
        inverse_mass += motion.GetInverseMass() * linear.LengthSq();
    }
    return length;
}

void Pulley::push(float impulse) {
    for (int end = 0; end < 2; ++end) {
        const Vec3 move = impulse * sides[end].move, turn = impulse * sides[end].turn;
        if (!bodies[end]->IsDynamic() || !((move + turn).LengthSq() <= FLT_MAX)) continue;
        bodies[end]->GetMotionProperties()->AddLinearVelocityStep(move);
        bodies[end]->GetMotionProperties()->AddAngularVelocityStep(turn);
    }
}

void Pulley::SetupVelocityConstraint(float delta_time) {
    const float length = measure();
    slowest = shortest > 0 ? min(shortest - length, 0.0f) / delta_time : -FLT_MAX;
    fastest = max(longest - length, 0.0f) / delta_time;
    if (shortest == longest) slowest = fastest = 0;
    if (ferrojolt::IsImmovable(inverse_mass)) values[0] = 0;
}

bool Pulley::SolveVelocityConstraint(float) {
    if (ferrojolt::IsImmovable(inverse_mass)) return false;
    float slack = -inverse_mass * values[0];
    for (int end = 0; end < 2; ++end)
        slack += sides[end].linear.Dot(bodies[end]->GetLinearVelocity()) +
                 sides[end].angular.Dot(bodies[end]->GetAngularVelocity());
    const float before = std::exchange(values[0], (Clamp(slack, slowest, fastest) - slack) / inverse_mass);
    push(values[0] - before);
    return values[0] != before;
}

bool Pulley::SolvePositionConstraint(float, float baumgarte) {
    const float length = measure(), error = length - Clamp(length, shortest, longest);
    if (error == 0 || ferrojolt::IsImmovable(inverse_mass)) return false;
    const float impulse = -baumgarte * error / inverse_mass;
    for (int end = 0; end < 2; ++end) {
        if (!bodies[end]->IsDynamic()) continue;
        bodies[end]->AddPositionStep(impulse * sides[end].move);
        bodies[end]->AddRotationStep(impulse * sides[end].turn);
    }
    return true;
}

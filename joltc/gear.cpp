#include "gear.h"

#include "jolt/src/finite.h"

Gear::Gear(const FjJointDesc &desc, const JointEnd &first, const JointEnd &second)
    : ShimJoint(desc.kind, first, second), has_rack(desc.kind == FJ_JOINT_RACK_AND_PINION), gearing(desc.ratio) {}

void Gear::SetupVelocityConstraint(float delta_time) {
    inverse_mass = 0;
    for (int end = 0; end < 2; ++end) {
        const Body &body = *bodies[end];
        const MotionProperties &motion = *body.GetMotionProperties();
        const Vec3 axis = (end == 0 ? 1 : gearing) * (body.GetRotation() * frames[end]).RotateAxisX();
        const bool slides = has_rack && end == 1;
        const Vec3 linear = slides ? -axis : Vec3::sZero(), angular = slides ? Vec3::sZero() : axis;
        sides[end] = {linear,
                      angular,
                      motion.LockTranslation(motion.GetInverseMass() * linear),
                      motion.MultiplyWorldSpaceInverseInertiaByVector(body.GetRotation(), angular),
                      body.GetCenterOfMassPosition(),
                      body.GetRotation()};
        inverse_mass += motion.GetInverseMass() * linear.LengthSq() + angular.Dot(sides[end].turn);
    }
    unseen_time = delta_time;
    is_following = iterations > 0;
    if (ferrojolt::IsImmovable(inverse_mass)) values[IMPULSE] = 0;
}

float Gear::speed() const {
    float sum = 0;
    for (int end = 0; end < 2; ++end)
        sum += sides[end].linear.Dot(bodies[end]->GetLinearVelocity()) +
               sides[end].angular.Dot(bodies[end]->GetAngularVelocity());
    return sum;
}

void Gear::push(float impulse) {
    for (int end = 0; end < 2; ++end) {
        const Vec3 move = impulse * sides[end].move, turn = impulse * sides[end].turn;
        if (!((move + turn).LengthSq() <= FLT_MAX)) continue;
        bodies[end]->GetMotionProperties()->AddLinearVelocityStep(move);
        bodies[end]->GetMotionProperties()->AddAngularVelocityStep(turn);
    }
}

bool Gear::SolveVelocityConstraint(float) {
    if (ferrojolt::IsImmovable(inverse_mass)) return false;
    const float impulse = -speed() / inverse_mass;
    values[IMPULSE] += impulse;
    push(impulse);
    return impulse != 0;
}

// Poses alone cannot tell whole turns, so they only give what the velocities do not.
void Gear::follow() {
    float lead = values[LEAD];
    for (int end = 0; end < 2; ++end) {
        const Body &body = *bodies[end];
        Side &side = sides[end];
        const Vec3 turn = unseen_time * body.GetAngularVelocity();
        const Quat expected = ferrojolt::Turned(turn) * std::exchange(side.rotation, body.GetRotation());
        lead += side.angular.Dot(turn + ferrojolt::TurnBetween(expected, side.rotation));
        lead += side.linear.Dot(Vec3(body.GetCenterOfMassPosition() - side.center));
        side.center = body.GetCenterOfMassPosition();
    }
    // Beyond that, teeth have jumped.
    values[LEAD] = lead == lead ? Clamp(lead, -FJ_MOST_GEAR_LEAD, FJ_MOST_GEAR_LEAD) : 0;
    unseen_time = 0;
}

bool Gear::SolvePositionConstraint(float, float baumgarte) {
    follow();
    if (ferrojolt::IsImmovable(inverse_mass) || values[LEAD] == 0) return false;
    const float impulse = -baumgarte * values[LEAD] / inverse_mass;
    for (int end = 0; end < 2; ++end) {
        bodies[end]->AddPositionStep(impulse * sides[end].move);
        bodies[end]->AddRotationStep(impulse * sides[end].turn);
    }
    follow();
    return true;
}

// Our own step calls this before anything but the solver can have moved the bodies.
void Gear::KeepImpulses() {
    if (std::exchange(is_following, false) && unseen_time == 0) follow();
}

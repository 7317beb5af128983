#include "soft_collider.h"

#include "finite.h"

using namespace JPH;

namespace ferrojolt {

namespace {

Quat RotationBy(Vec3Arg turn) {
    const float angle = turn.Length();
    return angle > 1.0e-7f ? Quat::sRotation(turn / angle, angle) : Quat::sIdentity();
}

Vec3 TurnOf(QuatArg rotation) {
    const Quat shortest = rotation.EnsureWPositive();
    const float sine = shortest.GetXYZ().Length();
    return sine > 1.0e-7f ? shortest.GetXYZ() * (2 * ATan2(sine, shortest.GetW()) / sine) : Vec3::sZero();
}

} // namespace

SoftCollider::SoftCollider(const Body &body, const Departure *from, RVec3Arg origin, Vec3Arg gravity, float step,
                           bool yield)
    : body(&body), center(body.GetCenterOfMassPosition() - origin), yields(yield), end(center), step(step) {
    const AABox bounds = body.GetShape()->GetLocalBounds();
    radius = Vec3::sMax(bounds.mMin.Abs(), bounds.mMax.Abs()).Length();
    if (body.IsStatic()) return;
    velocity = end_velocity = {body.GetLinearVelocity(), body.GetAngularVelocity()};
    if (from == nullptr) path.Add(velocity, step);
    else
        path = {Vec3(body.GetCenterOfMassPosition() - from->center),
                TurnOf(body.GetRotation() * from->rotation.Conjugated())};

    if (yields) {
        const MotionProperties &motion = *body.GetMotionProperties();
        inverse_mass = motion.LockTranslation(Vec3::sReplicate(motion.GetInverseMass()));
        inverse_inertia = motion.GetInverseInertiaForRotation(Mat44::sRotation(body.GetRotation()));
        // The rigid step adds gravity at once. Spread over the sub-steps, it leaves a body that is held at rest.
        const Vec3 whole_fall = motion.LockTranslation(gravity * (motion.GetGravityFactor() * step));
        if (from != nullptr && !whole_fall.IsNearZero())
            falling = Clamp((velocity.linear - from->velocity).Dot(whole_fall) / whole_fall.LengthSq(), 0.0f, 1.0f);
        fall = falling * whole_fall;
        velocity.linear -= fall;
    }
    moves = yields || !path.IsZero();
    Place(0);
}

void SoftCollider::Place(float time) {
    if (!moves) return;
    center = end + (time - 1) * path.linear + offset.linear;
    from_end = Mat44::sRotation(RotationBy(offset.angular) * RotationBy((time - 1) * path.angular));
    from_end.SetTranslation(center - from_end.Multiply3x3(end));
}

float SoftCollider::Reach(float substep) const {
    if (!moves) return 0;
    Twist next = nudge;
    next.Add(path, substep / step);
    next.Add(Kick(), substep);
    return next.linear.Length() + next.angular.Length() * radius;
}

void SoftCollider::Advance(float time, float substep) {
    if (yields) {
        const MotionProperties &motion = *body->GetMotionProperties();
        velocity.linear += fall * (substep / step);
        LimitSpeed(velocity.linear, motion.GetMaxLinearVelocity());
        LimitSpeed(velocity.angular, motion.GetMaxAngularVelocity());
        offset = Displacement();
        offset.Add(Kick(), substep);
        kick = nudge = {};
    }
    Place(time);
}

void SoftCollider::ResistRolling(float share) {
    const float most = share * kick.linear.Length() / inverse_mass.ReduceMax() * body->GetShape()->GetInnerRadius();
    const Vec3 axis = velocity.angular.NormalizedOr(Vec3::sZero()), turn = inverse_inertia.Multiply3x3(axis);
    if (most > 0 && turn.Dot(axis) > 0)
        velocity.angular -= turn * min(most, velocity.angular.Length() / turn.Dot(axis));
}

Twist SoftCollider::Kick() const {
    Twist change = velocity;
    change.Add(end_velocity, -1);
    return change;
}

Twist SoftCollider::Displacement() const {
    const MotionProperties &motion = *body->GetMotionProperties();
    Twist sum = offset;
    sum.Add(nudge);
    LimitSpeed(sum.linear, motion.GetMaxLinearVelocity() * step);
    LimitSpeed(sum.angular, JPH_PI);
    return sum;
}

} // namespace ferrojolt

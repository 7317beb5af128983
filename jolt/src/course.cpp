#include "course.h"

#include "ground_hits.h"
#include "parts.h"
#include "thickness.h"

#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>

using namespace JPH;

namespace ferrojolt {

namespace {

// A body that has sunk further into a kerb than that is high would leave it by the top.
constexpr float KERB = 0.04f;

} // namespace

Outline::Outline(const Shape &shape) {
    // These keep the centre of mass of what they hold.
    const Shape *leaf = &shape;
    Mat44 placing = Mat44::sIdentity();
    for (;; leaf = static_cast<const DecoratedShape *>(leaf)->GetInnerShape()) {
        if (leaf->GetSubType() == EShapeSubType::RotatedTranslated)
            placing = placing * Mat44::sRotation(static_cast<const RotatedTranslatedShape *>(leaf)->GetRotation());
        else if (leaf->GetSubType() == EShapeSubType::Scaled)
            placing = placing.PreScaled(static_cast<const ScaledShape *>(leaf)->GetScale());
        else if (leaf->GetSubType() != PartShape::TYPE) break;
    }
    const AABox bounds = shape.GetLocalBounds();
    const float outer = Vec3::sMax(-bounds.mMin, bounds.mMax).Length();
    switch (leaf->GetSubType()) {
    case EShapeSubType::Sphere: return;
    case EShapeSubType::Capsule:
    case EShapeSubType::TaperedCapsule:
    case EShapeSubType::Cylinder:
    case EShapeSubType::TaperedCylinder: axis = placing.GetAxisY().NormalizedOr(Vec3::sZero()); break;
    default: break;
    }
    const float inner = leaf->GetType() == EShapeType::Convex ? min(shape.GetInnerRadius(), outer) : 0;
    arm = Sqrt(Square(outer) - Square(inner));
    most = outer - inner;
}

Vec3 Outline::Shown(Vec3Arg turn, QuatArg rotation) const {
    if (most == 0) return Vec3::sZero();
    const Vec3 axle = rotation * axis;
    return turn - turn.Dot(axle) * axle;
}

Quat Turned(Vec3Arg turn) {
    const float angle = turn.Length();
    return angle > 1.0e-6f ? Quat::sRotation(turn / angle, angle) : Quat::sIdentity();
}

Vec3 TurnBetween(QuatArg from, QuatArg to) {
    const Quat change = (to * from.Conjugated()).EnsureWPositive();
    // The series of the arcsine.
    if (const float squared = change.GetXYZ().LengthSq(); squared < 0.01f)
        return (2 + squared * (1.0f / 3 + 0.15f * squared)) * change.GetXYZ();
    const float sine = change.GetXYZ().Length();
    return 2 * ATan2(sine, change.GetW()) / max(sine, FLT_MIN) * change.GetXYZ();
}

float SafeTravel(const Body &body, bool against_level, const PhysicsSettings &settings) {
    const float thickness = Thickness(body), ahead = settings.mSpeculativeContactDistance;
    const float travel = settings.mLinearCastThreshold * thickness;
    if (travel > ahead)
        return against_level && body.IsDynamic() && !body.IsSensor() ? min(travel, ahead + KERB) : travel;
    // What a kinematic body pushes has a thickness of its own.
    if (body.IsKinematic() && !body.IsSensor()) return ahead;
    // Contacts look ahead, but sensors do not.
    return max(travel, min(ReachOf(body, ahead), 2 * thickness));
}

float SafeDepth(const Body &body, const PhysicsSettings &settings) {
    const float thickness = Thickness(body);
    // Rounding tilts the normal of a floor, which must not stop what slides over it, even without slop.
    const float slop = max(settings.mPenetrationSlop, 1.0e-3f);
    return IsContinuous(body) ? min(slop, settings.mLinearCastMaxPenetration * thickness) : min(0.2f * thickness, KERB);
}

Course::Course(Body &body)
    : body(&body), center(body.GetCenterOfMassPosition()),
      rotation(body.GetRotation()), box{body.GetWorldSpaceBounds(), body.GetWorldSpaceBounds()} {}

Course::Course(Body &moved, Vec3Arg its_travel, Vec3Arg its_turn) : Course(moved) {
    travel = its_travel;
    turn = its_turn;
    outline = Outline(*body->GetShape());
    FitBox();
}

Quat Course::RotationAt(float time) const {
    return time == at || turn == Vec3::sZero() ? rotation : (Turned((time - at) * turn) * rotation).Normalized();
}

void Course::Deflect(float time, float delta_time) {
    center = CenterAt(time);
    rotation = RotationAt(time);
    at = since = time;
    travel = body->GetLinearVelocity() * delta_time;
    turn = body->GetAngularVelocity() * delta_time;
    ++legs;
    FitBox();
}

void Course::FitBox() {
    // The bounds that Jolt holds are from before the step.
    const Shape &shape = *body->GetShape();
    AABox bounds = shape.GetWorldSpaceBounds(Mat44::sRotation(rotation), Vec3::sOne());
    const float swing = Swing();
    if (swing > 0) {
        const AABox local = shape.GetLocalBounds();
        bounds.ExpandBy(Vec3::sReplicate(swing));
        bounds = bounds.Intersect(AABox(Vec3::sZero(), Vec3::sMax(-local.mMin, local.mMax).Length()));
    }
    bounds.Translate(center);
    box = MovingBox::Along(bounds, OffsetAt(0), travel);
}

} // namespace ferrojolt

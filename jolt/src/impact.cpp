#include "impact.h"

#include "finite.h"

#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>
#include <Jolt/Physics/SoftBody/SoftBodyShape.h>

using namespace JPH;

namespace ferrojolt {

namespace {

class RigidPoint {
public:
    RigidPoint(Body &body, Vec3Arg arm)
        : body(body), motion(body.IsDynamic() ? body.GetMotionProperties() : nullptr), arm(arm),
          inverse_inertia(motion != nullptr ? body.GetInverseInertia() : Mat44::sZero()) {}

    Vec3 Velocity() const { return body.GetPointVelocityCOM(arm); }

    // The speed that a unit impulse gives along its direction.
    float InverseMass(Vec3Arg direction) const {
        if (motion == nullptr) return 0;
        const Vec3 lever = arm.Cross(direction);
        return motion->GetInverseMass() * motion->LockTranslation(direction).Dot(direction) +
               inverse_inertia.Multiply3x3(lever).Dot(lever);
    }

    void Push(Vec3Arg impulse) {
        if (motion == nullptr) return;
        motion->AddLinearVelocityStep(motion->GetInverseMass() * impulse);
        motion->AddAngularVelocityStep(inverse_inertia.Multiply3x3(arm.Cross(impulse)));
    }

    // Holds the body to its top speeds. Later pushes do not turn it.
    void Limit() {
        if (motion == nullptr) return;
        motion->ClampLinearVelocity();
        motion->ClampAngularVelocity();
        inverse_inertia = Mat44::sZero();
    }

private:
    Body &body;
    MotionProperties *motion;
    Vec3 arm;
    Mat44 inverse_inertia;
};

// The middle of a soft body's triangle, whose corners each take a third of a push.
class SoftPoint {
public:
    SoftPoint(Body &body, const SubShapeID &part) : rotation(body.GetRotation()) {
        auto &motion = static_cast<SoftBodyMotionProperties &>(*body.GetMotionProperties());
        const auto &face = motion.GetFace(static_cast<const SoftBodyShape *>(body.GetShape())->GetFaceIndex(part));
        for (int i = 0; i < 3; ++i) corners[i] = &motion.GetVertex(face.mVertex[i]);
        top_speed = motion.GetMaxLinearVelocity();
    }

    Vec3 Velocity() const {
        return rotation * ((corners[0]->mVelocity + corners[1]->mVelocity + corners[2]->mVelocity) / 3);
    }
    float InverseMass(Vec3Arg) const {
        return (corners[0]->mInvMass + corners[1]->mInvMass + corners[2]->mInvMass) / 9;
    }
    void Push(Vec3Arg impulse) {
        const Vec3 third = rotation.InverseRotate(impulse) / 3;
        for (SoftBodyVertex *corner : corners) corner->mVelocity += corner->mInvMass * third;
    }
    void Limit() {
        for (SoftBodyVertex *corner : corners) LimitSpeed(corner->mVelocity, top_speed);
    }

private:
    Quat rotation;
    SoftBodyVertex *corners[3];
    float top_speed;
};

template <class Point>
void Collide(RigidPoint a, Point b, Vec3Arg normal, Vec3Arg surface_velocity, const ContactSettings &settings,
             float min_bounce_speed) {
    const auto closing = [&] { return a.Velocity() - b.Velocity(); };
    // Takes that much speed off the closing velocity, with no more than the largest impulse.
    const auto brake = [&](Vec3Arg direction, float speed, float largest) {
        const float inverse_mass = a.InverseMass(direction) + b.InverseMass(direction);
        if (!(speed > 0) || IsImmovable(inverse_mass)) return 0.0f;
        const float impulse = min(speed / inverse_mass, largest);
        a.Push(-impulse * direction);
        b.Push(impulse * direction);
        return impulse;
    };

    const float approach = closing().Dot(normal);
    const float bounce = approach > min_bounce_speed ? settings.mCombinedRestitution : 0;
    const float impulse = brake(normal, (1 + bounce) * approach, FLT_MAX);

    Vec3 slip = closing() - surface_velocity;
    slip -= slip.Dot(normal) * normal;
    if (!slip.IsNearZero()) brake(slip.Normalized(), slip.Length(), settings.mCombinedFriction * impulse);

    // A fast blow off the centre asks for far more spin than a body may have. Without that spin it
    // would still be driving into the other.
    a.Limit();
    b.Limit();
    brake(normal, closing().Dot(normal), FLT_MAX);
    a.Limit();
    b.Limit();
}

} // namespace

Touch::Touch(RVec3Arg first_center, RVec3Arg second_center, const ContactManifold &manifold)
    : centers{first_center, second_center}, base(manifold.mBaseOffset),
      normal(manifold.mWorldSpaceNormal), parts{manifold.mSubShapeID1, manifold.mSubShapeID2},
      point_count(min<uint32>(4, manifold.mRelativeContactPointsOn1.size())), depth(manifold.mPenetrationDepth) {
    Vec3 sum = Vec3::sZero();
    for (uint32 i = 0; i < point_count; ++i) {
        points[i] = 0.5f * (manifold.mRelativeContactPointsOn1[i] + manifold.mRelativeContactPointsOn2[i]);
        sum += points[i];
    }
    middle = base + sum / float(max(1u, point_count));
}

void Touch::SwapSides() {
    std::swap(centers[0], centers[1]);
    std::swap(parts[0], parts[1]);
    normal = -normal;
}

void ApplyImpact(Body &a, Body &b, const Touch &touch, const ContactSettings &settings, float min_bounce_speed) {
    const Vec3 arm = touch.Arm(0);
    const Vec3 surface = settings.mRelativeLinearSurfaceVelocity + settings.mRelativeAngularSurfaceVelocity.Cross(arm);
    if (b.IsSoftBody())
        Collide({a, arm}, SoftPoint(b, touch.parts[1]), touch.normal, surface, settings, min_bounce_speed);
    else Collide({a, arm}, RigidPoint(b, touch.Arm(1)), touch.normal, surface, settings, min_bounce_speed);
}

} // namespace ferrojolt

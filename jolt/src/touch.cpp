#include "touch.h"

#include <Jolt/Physics/PhysicsSystem.h>

using namespace JPH;

namespace ferrojolt {

namespace {

// The listener is not told of soft bodies.
TouchListener *ListenerFor(const PhysicsSystem &system, const Meeting &meeting) {
    return meeting.bodies[1]->IsRigidBody() ? static_cast<TouchListener *>(system.GetContactListener()) : nullptr;
}

} // namespace

Touch::Touch(RVec3Arg first_center, RVec3Arg second_center, const ContactManifold &manifold)
    : centers{first_center, second_center}, base(manifold.mBaseOffset),
      normal(manifold.mWorldSpaceNormal), parts{manifold.mSubShapeID1, manifold.mSubShapeID2},
      point_count(min<uint32>(4, manifold.mRelativeContactPointsOn1.size())), depth(manifold.mPenetrationDepth) {
    Vec3 sum = Vec3::sZero();
    for (uint32 i = 0; i < point_count; ++i) {
        const Vec3 first = manifold.mRelativeContactPointsOn1[i], second = manifold.mRelativeContactPointsOn2[i];
        points[i] = 0.5f * (first + second);
        gaps[i] = (second - first).Dot(normal);
        sum += points[i];
    }
    middle = base + sum / float(max(1u, point_count));
}

Touch Touch::Swapped() const {
    Touch swapped = *this;
    std::swap(swapped.centers[0], swapped.centers[1]);
    std::swap(swapped.parts[0], swapped.parts[1]);
    swapped.normal = -normal;
    return swapped;
}

Touch Touch::Moved(Vec3Arg offset) const {
    Touch moved = *this;
    for (RVec3 *place : {&moved.centers[0], &moved.centers[1], &moved.middle, &moved.base}) *place += offset;
    return moved;
}

Meeting::Meeting(Body &own, Body &other, const Touch &seen_from_own) : bodies{&own, &other}, touch(seen_from_own) {
    if (other.IsSoftBody() || own.GetID() < other.GetID()) return;
    std::swap(bodies[0], bodies[1]);
    touch = touch.Swapped();
}

bool Meeting::MayBeRejected(const PhysicsSystem &system) const {
    const TouchListener *listener = ListenerFor(system, *this);
    return listener != nullptr && listener->MayReject(*bodies[0], *bodies[1]);
}

bool Meeting::Decide(const PhysicsSystem &system) {
    const Body &a = *bodies[0], &b = *bodies[1];
    const SubShapeID *parts = touch.parts;
    settings.mCombinedFriction = b.IsSoftBody() ? 0 : system.GetCombineFriction()(a, parts[0], b, parts[1]);
    settings.mCombinedRestitution = system.GetCombineRestitution()(a, parts[0], b, parts[1]);
    settings.mIsSensor = a.IsSensor() || b.IsSensor();
    if (const TouchListener *listener = ListenerFor(system, *this)) listener->Decide(a, b, touch, settings);
    return !settings.mIsSensor;
}

void Meeting::Record(const PhysicsSystem &system, Vec3Arg offset) const {
    if (TouchListener *listener = ListenerFor(system, *this))
        listener->Record(*bodies[0], *bodies[1], touch.Moved(offset), settings);
}

} // namespace ferrojolt

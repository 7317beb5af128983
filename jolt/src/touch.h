// Where two bodies touch, and who is told of it.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>
#include <Jolt/Physics/Collision/ContactListener.h>

namespace JPH {
class PhysicsSystem;
}

namespace ferrojolt {

// A patch of contact. A sweep finds it away from where the bodies stand, so it holds their places too.
struct Touch {
    static constexpr float UNSOLVED = -1;

    // Takes the first four points of the manifold.
    Touch(JPH::RVec3Arg first_center, JPH::RVec3Arg second_center, const JPH::ContactManifold &manifold);
    Touch() = default;

    // The same, as the second body sees it.
    Touch Swapped() const;
    // With both bodies moved.
    Touch Moved(JPH::Vec3Arg offset) const;
    // From the centre of mass of one of the bodies to the middle.
    JPH::Vec3 Arm(int side) const { return JPH::Vec3(middle - centers[side]); }

    JPH::RVec3 centers[2];
    JPH::RVec3 middle, base;
    // From `base`, midway between the surfaces.
    JPH::Vec3 points[4];
    // From the first body to the second.
    JPH::Vec3 normal;
    float gaps[4];
    JPH::SubShapeID parts[2];
    JPH::uint32 point_count;
    float depth;
    // Along the normal. Only a sweep knows it when the touch is recorded.
    float impulse = UNSOLVED;
};

// Whether a contact that has no effect still counts as a touch.
inline bool IsOnlyReported(const JPH::ContactSettings &settings) {
    return settings.mInvMassScale1 == 0 && settings.mInvMassScale2 == 0;
}

// The only kind of listener that a system may have. A sweep must know whether a hit counts before it
// can end there, and whether it comes about only once all sweeps are done, so these are separate calls.
// The first body has the lower id, and both are rigid.
class TouchListener : public JPH::ContactListener {
public:
    // Whether it would do anything with a contact of theirs.
    virtual bool Listens(const JPH::Body &a, const JPH::Body &b) const = 0;
    virtual bool MayReject(const JPH::Body &a, const JPH::Body &b) const = 0;
    virtual float RollingResistance(const JPH::Body &a, const JPH::Body &b) const = 0;
    // Rejects by setting `mIsSensor`.
    virtual void Decide(const JPH::Body &a, const JPH::Body &b, const Touch &touch,
                        JPH::ContactSettings &settings) const = 0;
    // Passes over what `Decide` has rejected.
    virtual void Record(const JPH::Body &a, const JPH::Body &b, const Touch &touch,
                        const JPH::ContactSettings &settings) = 0;
};

// A touch of two bodies, in the listener's order.
struct Meeting {
    Meeting(JPH::Body &own, JPH::Body &other, const Touch &seen_from_own);
    Meeting() = default;

    bool MayBeRejected(const JPH::PhysicsSystem &system) const;
    // Fills in the settings, and returns whether the listener lets the bodies collide.
    bool Decide(const JPH::PhysicsSystem &system);
    void Record(const JPH::PhysicsSystem &system, JPH::Vec3Arg offset) const;

    JPH::Body *bodies[2];
    Touch touch;
    JPH::ContactSettings settings;
};

} // namespace ferrojolt

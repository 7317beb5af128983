#include "impact.h"

#include "finite.h"

#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>
#include <Jolt/Physics/SoftBody/SoftBodyShape.h>

#include <algorithm>
#include <numeric>

using namespace JPH;

namespace ferrojolt {

namespace {

constexpr int MOST_PASSES = 32;

} // namespace

float Impact::Party::InverseMass(Vec3Arg arm, Vec3Arg direction) const {
    const Vec3 lever = arm.Cross(direction);
    return (inverse_mass * direction).Dot(direction) + inverse_inertia.Multiply3x3(lever).Dot(lever);
}

void Impact::Party::Push(Vec3Arg arm, Vec3Arg impulse) {
    pushed += impulse;
    linear += inverse_mass * impulse;
    angular += inverse_inertia.Multiply3x3(arm.Cross(impulse));
}

Impact::Impact(const PhysicsSystem &system, const Course &own, float time, float delta_time)
    : system(system), own(own), time(time), delta_time(delta_time), seconds_left((1 - time) * delta_time) {
    PartyOf(own, {});
}

size_t Impact::PartyOf(const Course &course, SubShapeID part) {
    // The patches on one body come together.
    if (!parties.empty() && parties.back().body == course.body) return parties.size() - 1;
    Body &body = *course.body;
    const Vec3 zero = Vec3::sZero();
    Party party{&body, body.GetLinearVelocity(), body.GetAngularVelocity(), zero, zero, Mat44::sZero(), {}};
    if (body.IsSoftBody()) {
        auto &motion = static_cast<SoftBodyMotionProperties &>(*body.GetMotionProperties());
        const auto &face = motion.GetFace(static_cast<const SoftBodyShape *>(body.GetShape())->GetFaceIndex(part));
        party.linear = party.angular = zero;
        for (int i = 0; i < 3; ++i) {
            party.corners[i] = &motion.GetVertex(face.mVertex[i]);
            party.linear += body.GetRotation() * party.corners[i]->mVelocity / 3;
            party.inverse_mass += Vec3::sReplicate(party.corners[i]->mInvMass / 9);
        }
    } else if (body.IsDynamic()) {
        const MotionProperties &motion = *body.GetMotionProperties();
        party.inverse_mass = motion.LockTranslation(Vec3::sReplicate(motion.GetInverseMass()));
        party.inverse_inertia = motion.GetInverseInertiaForRotation(Mat44::sRotation(course.RotationAt(time)));
    }
    parties.push_back(party);
    return parties.size() - 1;
}

void Impact::Add(const Course &other, const Meeting &meeting) {
    const int side = meeting.bodies[1] == other.body;
    Patch patch{meeting, {0, 0}, (1 - time) * other.travel, {}, {}, {}};
    patch.parties[side] = PartyOf(other, meeting.touch.parts[side]);
    for (Vec3 &rub : patch.rubs) rub = Vec3::sZero();
    patches.push_back(patch);
}

void Impact::CloseGap(const Body &other) {
    const auto each_gap = [&](const auto &visit) {
        for (Patch &patch : patches)
            if (patch.meeting.bodies[0] == &other || patch.meeting.bodies[1] == &other)
                std::for_each_n(patch.meeting.touch.gaps, patch.meeting.touch.point_count, visit);
    };
    float least = FLT_MAX;
    each_gap([&](float gap) { least = min(least, gap); });
    each_gap([&](float &gap) { gap -= least; });
}

Vec3 Impact::Arm(const Patch &patch, int side, uint32 point) const {
    const Touch &touch = patch.meeting.touch;
    return Vec3(touch.base - touch.centers[side]) + touch.points[point];
}

Vec3 Impact::Closing(const Patch &patch, uint32 point) const {
    return parties[patch.parties[0]].Velocity(Arm(patch, 0, point)) -
           parties[patch.parties[1]].Velocity(Arm(patch, 1, point));
}

bool Impact::Sinks(float depth) const {
    for (const Patch &patch : patches) {
        const Touch &touch = patch.meeting.touch;
        for (uint32 i = 0; i < touch.point_count; ++i)
            if (Closing(patch, i).Dot(touch.normal) * seconds_left - max(touch.gaps[i], 0.0f) > depth) return true;
    }
    return false;
}

void Impact::Aim(Patch &patch) const {
    const Touch &touch = patch.meeting.touch;
    const float restitution = patch.meeting.settings.mCombinedRestitution;
    // The step gave our body the speed of its middle. Left in, that would add to some bounces and take from others.
    float early = 0;
    if (own.legs == 0 && own.travel != Vec3::sZero() &&
        !parties[patch.parties[0] + patch.parties[1]].body->IsDynamic()) {
        const Vec3 gravity = own.body->GetMotionProperties()->GetGravityFactor() * system.GetGravity();
        early = (patch.parties[0] == 0 ? 1.0f : -1.0f) * gravity.Dot(touch.normal) * (time - 0.5f) * delta_time;
    }
    for (uint32 i = 0; i < touch.point_count; ++i) {
        const float approach = Closing(patch, i).Dot(touch.normal), closes = max(touch.gaps[i], 0.0f) / seconds_left;
        const bool bounces =
            restitution > 0 && approach > max(closes, system.GetPhysicsSettings().mMinVelocityForRestitution);
        patch.targets[i] = bounces ? min(0.0f, -restitution * (approach + early) - early) : closes;
    }
}

float Impact::Relax(Patch &patch, bool rubs) {
    const Touch &touch = patch.meeting.touch;
    const ContactSettings &settings = patch.meeting.settings;
    Party &a = parties[patch.parties[0]], &b = parties[patch.parties[1]];
    float largest = 0;
    for (uint32 i = 0; i < touch.point_count; ++i) {
        const Vec3 arm_a = Arm(patch, 0, i), arm_b = Arm(patch, 1, i);
        const auto inverse_mass = [&](Vec3Arg way) {
            return settings.mInvMassScale1 * a.InverseMass(arm_a, way) +
                   settings.mInvMassScale2 * b.InverseMass(arm_b, way);
        };
        const auto push = [&](Vec3Arg impulse, float give) {
            a.Push(arm_a, -settings.mInvMassScale1 * impulse);
            b.Push(arm_b, settings.mInvMassScale2 * impulse);
            largest = max(largest, impulse.Length() * give);
        };
        const float give = inverse_mass(touch.normal);
        if (IsImmovable(give)) continue;
        const float total =
            max(0.0f, patch.impulses[i] + (Closing(patch, i).Dot(touch.normal) - patch.targets[i]) / give);
        push((total - std::exchange(patch.impulses[i], total)) * touch.normal, give);

        Vec3 slip = Closing(patch, i) - settings.mRelativeLinearSurfaceVelocity -
                    settings.mRelativeAngularSurfaceVelocity.Cross(arm_a);
        slip -= slip.Dot(touch.normal) * touch.normal;
        const float side_give = inverse_mass(slip.NormalizedOr(Vec3::sZero()));
        if (!rubs || IsImmovable(side_give)) continue;
        Vec3 rub = patch.rubs[i] + slip / side_give;
        LimitSpeed(rub, settings.mCombinedFriction * total);
        push(rub - std::exchange(patch.rubs[i], rub), side_give);
    }
    return largest;
}

void Impact::Settle(bool rubs) {
    float first = 0;
    for (int pass = 0; pass < MOST_PASSES; ++pass) {
        float largest = 0;
        for (Patch &patch : patches) largest = max(largest, Relax(patch, rubs));
        if (pass == 0) first = largest;
        if (!(largest > 1.0e-5f * first)) return;
    }
}

// Holds the bodies to their top speeds. Later pushes do not turn one that is at its limit.
bool Impact::LimitSpeeds() {
    bool is_limited = false;
    for (Party &party : parties) {
        if (!party.body->IsDynamic() || party.body->IsSoftBody()) continue;
        const MotionProperties &motion = *party.body->GetMotionProperties();
        const Vec3 wanted = party.angular;
        LimitSpeed(party.linear, motion.GetMaxLinearVelocity());
        LimitSpeed(party.angular, motion.GetMaxAngularVelocity());
        if (party.angular != wanted) party.inverse_inertia = Mat44::sZero(), is_limited = true;
    }
    return is_limited;
}

void Impact::Solve() {
    for (Patch &patch : patches) Aim(patch);
    Settle(true);
    // A blow off the centre can ask for more spin than a body may have. Without that spin it would still be
    // driving into the other.
    if (!LimitSpeeds()) return;
    Settle(false);
    LimitSpeeds();
}

void Impact::Apply() {
    for (Patch &patch : patches) {
        const Body &other = *parties[patch.parties[0] + patch.parties[1]].body;
        // The contact lies on the other body as that will stand after the step.
        const Vec3 offset = other.IsRigidBody() && IsContinuous(other) ? Vec3::sZero() : patch.onward;
        patch.meeting.touch.impulse = min(std::accumulate(patch.impulses, patch.impulses + 4, 0.0f), 1.0e20f);
        if (patch.meeting.touch.impulse > 0) patch.meeting.Record(system, offset);
    }
    for (const Party &party : parties) {
        if (!party.body->IsDynamic()) continue;
        MotionProperties &motion = *party.body->GetMotionProperties();
        if (party.body->IsRigidBody()) {
            motion.SetLinearVelocityClamped(party.linear);
            motion.SetAngularVelocityClamped(party.angular);
            continue;
        }
        for (SoftBodyVertex *corner : party.corners) {
            corner->mVelocity += corner->mInvMass * party.body->GetRotation().InverseRotate(party.pushed) / 3;
            LimitSpeed(corner->mVelocity, motion.GetMaxLinearVelocity());
        }
    }
}

} // namespace ferrojolt

// One degree of freedom between a chassis and what it stands on, for the solver.
#pragma once

#include "convert.h"
#include "jolt/src/finite.h"

#include <Jolt/Physics/Body/Body.h>

namespace vehicles {

// Far above any real impulse, and low enough that the velocities it causes stay finite.
constexpr double MAX_IMPULSE = 1.0e18;

// The second body may be absent. A positive impulse pushes the first along the axis.
class Row {
public:
    Row() = default;
    // Each arm is from that body's centre of mass.
    Row(Body &first, Vec3Arg first_arm, Body &second, Vec3Arg second_arm, Vec3Arg axis) : axis(axis) {
        attach(0, first, first_arm.Cross(axis));
        attach(1, second, second_arm.Cross(axis));
    }
    static Row turning(Body &body, Vec3Arg axis) {
        Row row;
        row.attach(0, body, axis);
        return row;
    }

    bool is_active() const { return !ferrojolt::IsImmovable(inverse_mass); }

    float speed() const { return speed_of(ends[0]) - speed_of(ends[1]) + offset; }

    // Applies the difference from the impulse so far, and returns whether there was any.
    bool set_impulse(double total) {
        if (!(std::abs(total) < MAX_IMPULSE) || !is_active()) return false;
        const float change = float(total) - std::exchange(impulse, float(total));
        if (change == 0) return false;
        push(ends[0], change);
        push(ends[1], -change);
        return true;
    }

    // Brings the speed to zero, as far as the bounds on the impulse allow.
    bool stop(float least, float most) {
        return is_active() && set_impulse(Clamp(impulse - speed() / inverse_mass, least, most));
    }

    // Moves the bodies along the row, and leaves their velocities.
    void displace(float distance) const {
        for (int side = 0; side < 2 && is_active(); ++side) {
            const End &end = ends[side];
            const float amount = (side == 0 ? distance : -distance) / inverse_mass;
            if (end.body == nullptr || !end.body->IsDynamic()) continue;
            end.body->AddPositionStep(amount * end.body->GetMotionProperties()->GetInverseMass() * axis);
            end.body->AddRotationStep(amount * end.turn);
        }
    }

    // The change of speed that a unit impulse causes.
    float inverse_mass = 0;
    float impulse = 0;
    // Added to the speed.
    float offset = 0;

private:
    struct End {
        Body *body = nullptr;
        Vec3 lever = Vec3::sZero(), turn = Vec3::sZero();
    };

    void attach(int side, Body &body, Vec3Arg lever) {
        if (body.IsStatic()) return;
        End &end = ends[side] = {&body, lever, Vec3::sZero()};
        if (!body.IsDynamic()) return;
        const MotionProperties &motion = *body.GetMotionProperties();
        end.turn = motion.MultiplyWorldSpaceInverseInertiaByVector(body.GetRotation(), lever);
        inverse_mass += motion.GetInverseMass() * axis.LengthSq() + end.turn.Dot(lever);
    }

    float speed_of(const End &end) const {
        if (end.body == nullptr) return 0;
        const MotionProperties &motion = *end.body->GetMotionPropertiesUnchecked();
        return axis.Dot(motion.GetLinearVelocity()) + end.lever.Dot(motion.GetAngularVelocity());
    }

    void push(const End &end, float amount) const {
        if (end.body == nullptr || !end.body->IsDynamic()) return;
        MotionProperties &motion = *end.body->GetMotionPropertiesUnchecked();
        motion.AddLinearVelocityStep(amount * motion.GetInverseMass() * axis);
        motion.AddAngularVelocityStep(amount * end.turn);
    }

    Vec3 axis = Vec3::sZero();
    End ends[2];
};

} // namespace vehicles

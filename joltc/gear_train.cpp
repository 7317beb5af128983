#include "gear_train.h"

#include "frame_joint.h"

namespace {

// A body of the train, and how it moves for each unit of the motor's speed.
struct GearedBody {
    const Body *body;
    Vec3 motion;
    bool turns;
};

using GearTrain = StaticArray<GearedBody, 8>;

Vec3 geared_axis(const TwoBodyConstraint &gear, int end) {
    return end == 0 ? gear.GetBody1()->GetRotation() * gear.GetConstraintToBody1Matrix().GetAxisX()
                    : gear.GetBody2()->GetRotation() * gear.GetConstraintToBody2Matrix().GetAxisX();
}

// Adds the body behind the gear of the lowest slot, so that the order of the bodies' lists does not matter.
bool extend(GearTrain &train, const WorldConstraints &constraints) {
    const Joint *lowest = nullptr;
    GearedBody next{};
    for (const GearedBody &from : train) {
        constraints.for_each_joint_on(*from.body, [&](const Joint &joint, int end) {
            const TwoBodyConstraint &gear = *joint.constraint;
            if (!joint.is_geared() || !gear.GetEnabled() || (lowest != nullptr && lowest < &joint)) return;
            const bool is_rack = joint.kind == FJ_JOINT_RACK_AND_PINION;
            const Body *other = end == 0 ? gear.GetBody2() : gear.GetBody1();
            const auto is_other = [=](const GearedBody &known) { return known.body == other; };
            if (from.turns == (is_rack && end == 1) || std::any_of(train.begin(), train.end(), is_other)) return;
            const float ratio = is_rack ? joint.ratio : -joint.ratio, speed = geared_axis(gear, end).Dot(from.motion);
            if (std::abs(speed) < 0.5f * from.motion.Length()) return;
            lowest = &joint;
            next = {other, geared_axis(gear, 1 - end) * (end == 0 ? speed / ratio : speed * ratio),
                    !is_rack || end == 1};
        });
    }
    if (lowest != nullptr) train.push_back(next);
    return lowest != nullptr;
}

} // namespace

float speed_within_geared_limits(const WorldConstraints &constraints, const TwoBodyConstraint &motor,
                                 const Coordinate &driven, float delta_time) {
    const float wanted = driven.target_velocity;
    GearTrain train;
    if (constraints.has_gears(*motor.GetBody2())) train.push_back({motor.GetBody2(), driven.axis, driven.angular});
    else if (constraints.has_gears(*motor.GetBody1()))
        train.push_back({motor.GetBody1(), -driven.axis, driven.angular});
    if (train.empty() || wanted == 0) return wanted;
    while (train.size() < train.capacity() && extend(train, constraints)) continue;

    float share = 1;
    std::for_each(train.begin() + 1, train.end(), [&](const GearedBody &geared) {
        constraints.for_each_joint_on(*geared.body, [&](const Joint &joint, int end) {
            const bool is_mount = joint.kind == (geared.turns ? FJ_JOINT_HINGE : FJ_JOINT_SLIDER);
            if (!is_mount || !joint.constraint->GetEnabled() || joint.constraint == &motor) return;
            const Vec3 way = geared.motion * (end == 1 ? wanted : -wanted) * delta_time;
            share = min(share, static_cast<const FrameJoint &>(*joint.constraint).share_within_limits(way));
        });
    });
    // Less is the rounding of a joint that has arrived.
    return share > 1.0e-2f ? share * wanted : 0;
}

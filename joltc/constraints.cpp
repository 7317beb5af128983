#include "constraints.h"

#include "frame_joint.h"

namespace {

// Fewer are not worth a job of their own.
constexpr size_t VEHICLES_PER_JOB = 8;
// Covers the rounding of a wheel's cast, in metres.
constexpr float REACH_MARGIN = 0.05f;

// All that a vehicle's wheels can touch from where it stands.
AABox reach_of(const Vehicle &vehicle) {
    AABox reach;
    for (const vehicles::Wheel &wheel : vehicle.wheels) {
        const FjWheelDesc &desc = wheel.desc;
        const float radius = desc.radius + 0.5f * desc.width + REACH_MARGIN;
        for (const float length : {0.0f, desc.max_length})
            reach.Encapsulate(AABox(to_vec3(desc.position) + length * to_vec3(desc.suspension_direction), radius));
    }
    return reach.Transformed(vehicle.chassis.GetWorldTransform());
}

bool has_other_ground(const Vehicle &vehicle) {
    const auto &wheels = vehicle.wheels;
    const auto is_on = [](const vehicles::Wheel &wheel, uint32_t ground) { return wheel.state.ground == ground; };
    return !std::equal(wheels.begin(), wheels.end(), vehicle.parked_on.begin(), vehicle.parked_on.end(), is_on);
}

const Body &body_at(const Joint &joint, int end) {
    return end == 0 ? *joint.constraint->GetBody1() : *joint.constraint->GetBody2();
}

int first_end_on_a_body(const Joint &joint) { return joint.anchor != nullptr ? 1 : 0; }

} // namespace

// What leads to a joint's end in its body's list.
uint32_t &WorldConstraints::link_to(uint32_t joint, int end) {
    const uint32_t before = joints[joint].previous[end];
    if (before != NO_JOINT_END) return joints[before / 2].next[before % 2];
    return extras[body_at(joints[joint], end).GetID().GetIndex()].first_joint_end;
}

void WorldConstraints::link(uint32_t slot) {
    Joint &joint = joints[slot];
    for (int end = first_end_on_a_body(joint); end < 2; ++end) {
        const uint32_t after = joint.next[end] = std::exchange(link_to(slot, end), 2 * slot + end);
        if (after != NO_JOINT_END) joints[after / 2].previous[after % 2] = 2 * slot + end;
        extras[body_at(joint, end).GetID().GetIndex()].gears += uint32_t(joint.is_geared());
    }
    ++joint_count;
    joints_are_stale = true;
}

void WorldConstraints::unlink(uint32_t slot) {
    const Joint &joint = joints[slot];
    for (int end = first_end_on_a_body(joint); end < 2; ++end) {
        const uint32_t after = link_to(slot, end) = joint.next[end];
        if (after != NO_JOINT_END) joints[after / 2].previous[after % 2] = joint.previous[end];
        extras[body_at(joint, end).GetID().GetIndex()].gears -= uint32_t(joint.is_geared());
    }
    --joint_count;
    joints_are_stale = true;
}

template <class Visit> void WorldConstraints::for_each_awake(Visit visit) const {
    const BodyID *awake = system.GetActiveBodiesUnsafe(EBodyType::RigidBody);
    std::for_each_n(awake, system.GetNumActiveBodies(EBodyType::RigidBody), [&](BodyID id) { visit(id.GetIndex()); });
}

// As if each had three rows, and four wheels.
size_t WorldConstraints::bytes_in_use() const {
    return joints.size() * sizeof(Joint) + joint_count * (sizeof(FrameJoint) + 3 * sizeof(JointRow)) +
           vehicles.size() * (sizeof(Vehicle) + 4 * sizeof(vehicles::Wheel));
}

void WorldConstraints::arrange_parked() {
    parked.clear();
    for (auto &[slot, vehicle] : vehicles) {
        vehicle.parked_on.clear();
        const Body &chassis = vehicle.chassis;
        if (chassis.IsActive() || !chassis.IsInBroadPhase()) continue;
        parked.add(slot, reach_of(vehicle));
        for (const auto &wheel : vehicle.wheels) {
            vehicle.parked_on.push_back(wheel.state.ground);
            if (wheel.has_contact()) parked.add_wheel(slot, wheel.state.ground);
        }
    }
    parked.arrange();
    parked_is_stale = false;
}

void WorldConstraints::wake_parked_on(uint32_t ground) {
    if (parked_is_stale) arrange_parked();
    parked.for_each_on(ground, [this](uint32_t slot) {
        // The list still has those that have woken or been disabled since.
        const Body &chassis = *find(slot);
        if (!chassis.IsActive() && chassis.IsInBroadPhase()) system.GetBodyInterfaceNoLock().ActivateBody(BodyID(slot));
    });
}

void WorldConstraints::choose(uint32_t slot) {
    Vehicle &vehicle = vehicles.at(slot);
    if (std::exchange(vehicle.in_step, true)) return;
    chosen.push_back(&vehicle);
    chosen_slots.push_back(slot);
}

// Wheels are no bodies, so a parked vehicle has them look at whatever moves, comes or goes under them.
void WorldConstraints::choose_around(uint32_t slot) {
    const Body *body = find(slot);
    if (body != nullptr && extras[slot].vehicle) choose(slot);
    if (parked.empty()) return;
    const auto look = [this](uint32_t vehicle) { choose(vehicle); };
    parked.for_each_on(slot, look);
    if (body != nullptr && !body->IsSensor()) parked.for_each_reaching(body->GetWorldSpaceBounds(), look);
}

void WorldConstraints::choose_vehicles() {
    for_each_awake([this](uint32_t slot) { choose_around(slot); });
    chosen_for_collision_step = true;
    next_to_step = 0;
}

bool WorldConstraints::begin_step(const FjStep &step) {
    if (joints_are_stale) active_joints.clear();
    if (vehicles.empty()) return false;
    const uint32_t *changed = step.changed_bodies;
    const auto is_parked = [this](uint32_t slot) {
        return find(slot) != nullptr && extras[slot].vehicle && !find(slot)->IsActive();
    };
    if (parked_is_stale || std::any_of(changed, changed + step.changed_count, is_parked)) arrange_parked();
    std::for_each_n(changed, step.changed_count, [this](uint32_t slot) { choose_around(slot); });
    choose_vehicles();

    // What is awake now, a soft body too, may wake a vehicle for a later collision step.
    const uint32_t awake =
        system.GetNumActiveBodies(EBodyType::RigidBody) + system.GetNumActiveBodies(EBodyType::SoftBody);
    return !chosen.empty() || (awake > 0 && step.collision_steps > 1);
}

void WorldConstraints::step_vehicles(ferrojolt::Team &team, float delta_time) {
    if (vehicles.empty()) return;
    if (!chosen_for_collision_step) choose_vehicles();
    chosen_for_collision_step = false;
    team.For(uint32(chosen.size()), VEHICLES_PER_JOB / 2, [&](uint32 begin, uint32 end, uint) {
        for (uint32 at = begin; at < end; ++at) chosen[at]->begin_step(delta_time);
    });
}

void WorldConstraints::wake_tied(uint32_t first_awake) {
    // Activating a body that is awake would reset its sleep timer.
    const auto wake = [this](const Body &body) {
        if (body.IsDynamic() && !body.IsActive()) system.GetBodyInterfaceNoLock().ActivateBody(body.GetID());
    };
    if (first_awake == 0) {
        ties.vehicles.clear();
        ties.footings.clear();
        for (Vehicle *vehicle : chosen) {
            if (!vehicle->IsActive()) continue;
            const uint32_t chassis = vehicle->chassis.GetID().GetIndex();
            wake(vehicle->chassis);
            ties.vehicles.push_back({vehicle, chassis});
            for (const vehicles::Wheel &wheel : vehicle->wheels)
                for (const Body *body : wheel.footing.bodies())
                    if (body != nullptr && body->IsDynamic())
                        wake(*body), ties.footings.push_back({chassis, body->GetID().GetIndex()});
        }
        std::sort(ties.vehicles.begin(), ties.vehicles.end(),
                  [](const auto &a, const auto &b) { return a.chassis < b.chassis; });
    }
    const BodyID *awake = system.GetActiveBodiesUnsafe(EBodyType::RigidBody);
    for (uint32_t at = first_awake; joints_are_stale && at < system.GetNumActiveBodies(EBodyType::RigidBody); ++at) {
        if (extras[awake[at].GetIndex()].first_joint_end == NO_JOINT_END) continue;
        for_each_joint_on(*find(awake[at].GetIndex()), [&](const Joint &joint, int end) {
            if (joint.constraint->GetEnabled()) wake(body_at(joint, 1 - end));
        });
    }
}

void WorldConstraints::list_joints() {
    active_joints.clear();
    if (joint_count == 0) return;
    for_each_awake([this](uint32_t body) {
        for (uint32_t end = extras[body].first_joint_end; end != NO_JOINT_END; end = joints[end / 2].next[end % 2]) {
            const ShimJoint *joint = joints[end / 2].constraint;
            // With both bodies awake, the second lists it.
            if ((end % 2 == 1 || !joint->GetBody2()->IsActive()) && joint->IsActive()) active_joints.push_back(end / 2);
        }
    });
}

const ferrojolt::Ties &WorldConstraints::list_ties() {
    if (!std::exchange(joints_are_stale, false)) return ties;
    list_joints();
    if (!std::is_sorted(active_joints.begin(), active_joints.end()))
        std::sort(active_joints.begin(), active_joints.end());
    ties.joints.clear();
    for (const uint32_t slot : active_joints) ties.joints.push_back(joints[slot].constraint);
    return ties;
}

void WorldConstraints::add_listeners(int threads) {
    listener_count = Clamp(int(chosen.size() / VEHICLES_PER_JOB), 1, min(threads, int(std::size(listeners))));
    std::for_each_n(listeners, listener_count, [this](Listener &listener) {
        listener.owner = this;
        system.AddStepListener(&listener);
    });
}

void WorldConstraints::step_vehicles(const PhysicsStepListenerContext &context) {
    {
        const std::lock_guard lock(choosing);
        if (!chosen_for_collision_step) choose_vehicles();
    }
    for (size_t next = next_to_step++; next < chosen.size(); next = next_to_step++)
        chosen[next]->begin_step(context.mDeltaTime);
}

uint32 WorldConstraints::expected_count() const {
    return min(joint_count, 4 * system.GetNumActiveBodies(EBodyType::RigidBody)) + uint32(chosen.size());
}

Array<Constraint *> &WorldConstraints::list_active() {
    active.clear();
    chosen_for_collision_step = false;
    for (Vehicle *vehicle : chosen)
        if (vehicle->IsActive()) active.push_back(vehicle);
    list_joints();
    joints_are_stale = true;
    for (const uint32_t slot : active_joints) active.push_back(joints[slot].constraint);
    return active;
}

void WorldConstraints::end_step(const FjStep &step) {
    std::for_each_n(listeners, std::exchange(listener_count, 0),
                    [this](Listener &listener) { system.RemoveStepListener(&listener); });
    for (Vehicle *vehicle : chosen) {
        vehicle->in_step = false;
        parked_is_stale |= !vehicle->chassis.IsActive() && has_other_ground(*vehicle);
    }
    for (size_t at = 0; at < active_joints.size() && !active.empty(); ++at)
        joints[active_joints[at]].constraint->KeepImpulses();
    active.clear();
    give(step.joints, active_joints.data(), active_joints.size());
    give(step.vehicles, chosen_slots.data(), chosen_slots.size());
    chosen.clear();
    chosen_slots.clear();
}

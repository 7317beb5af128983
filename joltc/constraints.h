// A world's joints and vehicles, and which of them take part in a step. One that sleeps costs the step nothing.
#pragma once

#include "filters.h"
#include "jolt/src/step/islands.h"
#include "parked.h"
#include "shim_joint.h"
#include "vehicle.h"

#include <Jolt/Physics/Constraints/TwoBodyConstraint.h>
#include <Jolt/Physics/PhysicsStepListener.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <atomic>
#include <map>
#include <mutex>

struct Joint {
    Ref<ShimJoint> constraint;
    // Stands in for the world, where the joint is. Jolt's own is at the origin, too far off for a float.
    Body *anchor = nullptr;
    uint32_t kind = 0;
    bool parts_bodies = false;
    float ratio = 1;
    // For each end, its neighbours in the list that starts at its body's `first_joint_end`.
    uint32_t next[2] = {NO_JOINT_END, NO_JOINT_END}, previous[2] = {NO_JOINT_END, NO_JOINT_END};

    bool is_geared() const { return kind == FJ_JOINT_GEAR || kind == FJ_JOINT_RACK_AND_PINION; }
};

using vehicles::Vehicle;

class WorldConstraints {
public:
    WorldConstraints(PhysicsSystem &system, Array<BodyExtra> &extras) : system(system), extras(extras) {}

    // Puts a joint in the lists of its bodies, or takes it out.
    void link(uint32_t joint);
    void unlink(uint32_t joint);
    // Visits each with the end that the body is at, in an order that a restore changes.
    template <class Visit> void for_each_joint_on(const Body &body, Visit visit) const {
        const uint32_t first = extras[body.GetID().GetIndex()].first_joint_end;
        for (uint32_t end = first; end != NO_JOINT_END; end = joints[end / 2].next[end % 2])
            visit(joints[end / 2], int(end % 2));
    }
    bool has_gears(const Body &body) const { return body.IsDynamic() && extras[body.GetID().GetIndex()].gears > 0; }
    size_t bytes_in_use() const;
    uint velocity_iterations() const { return system.GetPhysicsSettings().mNumVelocitySteps; }
    // Call when a vehicle has been made, removed or restored, or has fallen asleep.
    void forget_parked() { parked_is_stale = true; }
    // Call when the surface of a body has changed.
    void wake_parked_on(uint32_t ground);

    // Returns whether a vehicle takes part, which one may while no body is awake.
    bool begin_step(const FjStep &step);
    void end_step(const FjStep &step);

    // For our own step, in each collision step. See `StepHost`.
    void step_vehicles(ferrojolt::Team &team, float delta_time);
    void wake_tied(uint32_t first_awake);
    const ferrojolt::Ties &list_ties();
    // Call when a body has woken, fallen asleep or changed.
    void review_joints_on(uint32_t body) { joints_are_stale |= extras[body].first_joint_end != NO_JOINT_END; }

    // For Jolt's.
    void add_listeners(int threads);
    uint32 expected_count() const;
    Array<Constraint *> &list_active();

    Array<Joint> joints;
    std::map<uint32_t, Vehicle> vehicles;

private:
    // Jolt gives each listener a job, and they share the vehicles.
    struct Listener final : PhysicsStepListener {
        void OnStep(const PhysicsStepListenerContext &context) override { owner->step_vehicles(context); }
        WorldConstraints *owner = nullptr;
    };

    const Body *find(uint32_t slot) const { return system.GetBodyLockInterfaceNoLock().TryGetBody(BodyID(slot)); }
    template <class Visit> void for_each_awake(Visit visit) const;
    uint32_t &link_to(uint32_t joint, int end);
    void arrange_parked();
    void list_joints();
    void choose(uint32_t vehicle);
    void choose_around(uint32_t body);
    void choose_vehicles();
    void step_vehicles(const PhysicsStepListenerContext &context);

    PhysicsSystem &system;
    Array<BodyExtra> &extras;
    uint32_t joint_count = 0;
    Array<Constraint *> active;
    // The slots of the joints that are solved, in order.
    Array<uint32_t> active_joints;
    bool joints_are_stale = false;
    ferrojolt::Ties ties;

    ParkedVehicles parked;
    bool parked_is_stale = false;
    // A vehicle that has been chosen stays so for the rest of the step.
    Array<Vehicle *> chosen;
    Array<uint32_t> chosen_slots;
    bool chosen_for_collision_step = false;
    std::mutex choosing;
    std::atomic<size_t> next_to_step{0};
    Listener listeners[PhysicsUpdateContext::cMaxConcurrency];
    int listener_count = 0;
};

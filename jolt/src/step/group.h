// Solves some islands of equal effort together, so that small ones fill the lanes too.
//
// Each sub-step is a small step of Jolt's kind: forces, velocity iterations, travel, and position iterations that add
// no velocity. But all share one pass of collision detection, and a contact's gap follows from its bodies' travel.
#pragma once

#include "colours.h"
#include "contact_batch.h"
#include "flight.h"
#include "islands.h"
#include "limb_batch.h"

namespace ferrojolt {

class Group {
public:
    // The sums over its islands, whose numbers are a list through `next_islands`.
    struct Plan : Census {
        JPH::uint32 first_island, last_island;
        Effort effort;
    };
    struct Setting {
        const Scene &scene;
        const Pairs &pairs;
        const Islands &islands;
        Flight &flight;
        const JPH::uint32 *next_islands;
        // By slot: where a body is in its group.
        JPH::uint32 *places;
    };

    // Without a team, this thread does it all.
    Group(const Setting &setting, const Plan &plan, Scratch &scratch, Team *team);

    void Solve();

private:
    // The rest of what it has of a body.
    struct Member {
        // The velocity before this sub-step's constraints, and the travel that its pose has. Without a joint,
        // that is the part of its turn which is no correction.
        Screw free, applied;
        // A held body's pose before the ties corrected it.
        JPH::RVec3 center;
        JPH::Quat rotation;
        // As the step began: its rotation, or its axes if it is only pinned.
        JPH::Quat start;
        float top_speed, top_spin;
        JPH::uint8 hold;
    };
    // Where a body's contacts go.
    struct Start {
        JPH::uint32 slot, link, stand_in;
    };
    struct TieLink {
        const Tie *tie;
        // Of a joint's impulses: those that the step began with, and their sums over the sub-steps before this one.
        float first[SolverJoint::MOST_VALUES], sums[SolverJoint::MOST_VALUES];
    };

    template <class Work> void For(JPH::uint32 count, JPH::uint32 grain, const Work &work);
    template <class Work> void ForLanesOf(JPH::uint32 count, JPH::uint32 grain, const Work &work);
    template <class Sorted, class Work> void ForBatches(const Sorted &sorted, JPH::uint32 grain, const Work &work);
    // Calls `work(batch, links, colour, at)` for those of the pins, and then of the limbs.
    template <class Work> void ForJointBatches(const Work &work);
    template <class Work> void ForHeld(const Work &work);
    template <class Work> void ForTies(const Work &work);

    void ListBodies();
    void Enter(JPH::uint32 place);
    void StandIn(JPH::uint32 place, JPH::Body &body, JPH::uint8 hold);
    void LinkContacts(JPH::uint32 place);
    PinLink LinkPin(const Tie &tie);
    void LinkTies();
    void Colour();
    void Prepare();

    bool HasBatchedJoints() const { return plan.pins + plan.limbs > 0; }
    bool IsBounce(JPH::uint32 substep) const { return substep == 0 && plan.effort.bounce_iterations > 0; }
    void WarmStart(JPH::uint32 substep);
    void SolveVelocities(JPH::uint32 iterations);
    void Bounce();
    void Converge();
    void Advance(JPH::uint32 substep);
    void Travel(JPH::uint32 place, bool is_last, bool starts_warm);
    void CatchUp(JPH::uint32 place);
    void TurnPinned(JPH::uint32 begin, JPH::uint32 end);
    void SolvePositions(JPH::uint32 substep);
    void GiveVelocities();
    void TakeVelocities();
    void Leave(JPH::uint32 place);
    void Finish();

    const Setting setting;
    const Plan plan;
    Team *const team;
    const Pace pace;
    SolverBodies solver;
    Member *members;
    Start *starts;
    JPH::uint32 *held, held_count = 0;
    std::atomic<JPH::uint32> next_stand_in{0};
    JPH::uint64 *colours_taken;
    Colouring<ContactLink, LANES> contacts;
    Colouring<PinLink, LANES> pins, limbs;
    Colouring<TieLink, 1> ties;
    ContactBatch *contact_batches;
    PinBatch *pin_batches;
    LimbBatch *limb_batches;
};

} // namespace ferrojolt

#include "sweeps.h"

#include "compound_facts.h"
#include "sweep_search.h"
#include "work_budget.h"

#include <Jolt/Physics/Collision/AABoxCast.h>
#include <Jolt/Physics/Collision/CastResult.h>

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

class Sweeps {
public:
    Sweeps(PhysicsUpdateContext::Step &step, const BroadPhase &broad_phase, int jobs)
        : allocator(*step.mContext->mTempAllocator), jobs_left(jobs), system(*step.mContext->mPhysicsSystem),
          bodies(*step.mContext->mBodyManager), broad_phase(broad_phase), movers(allocator), boxes(allocator),
          sweeps(allocator), tree(ListMovers(step), step.mNumCCDBodies, allocator) {
        step.mNumCCDBodies = 0;
        ShareOutWork();
    }

    void FindHits() {
        JPH_IF_ENABLE_ASSERTS(BodyAccess::Grant grant(BodyAccess::EAccess::Read, BodyAccess::EAccess::Read);)
        for (uint32 next; (next = next_sweep++) < sweeps.size();) FindHit(sweeps[next]);
    }

    void PlayHits() {
        JPH_IF_ENABLE_ASSERTS(BodyAccess::Grant grant(BodyAccess::EAccess::ReadWrite, BodyAccess::EAccess::ReadWrite);)
        JPH_IF_ENABLE_ASSERTS(BodyManager::GrantActiveBodiesAccess may_wake(true, false);)
        for (Sweep &sweep : sweeps) Schedule(sweep);
        while (!schedule.empty()) {
            std::pop_heap(schedule.begin(), schedule.end());
            const Turn turn = schedule.back();
            schedule.pop_back();
            Sweep &sweep = *turn.sweep;
            if (!sweep.mover->course.open || sweep.hit.time != turn.time) continue;
            if (sweep.hit.tentative && !MoverOf(*sweep.hit.other)->course.open) {
                FindHit(sweep);
                Schedule(sweep);
            } else {
                Play(sweep);
            }
        }
        for (const Mover &mover : movers) {
            const Vec3 step = mover.course.OffsetAt(1) + mover.setback;
            if (step != Vec3::sZero()) mover.course.body->AddPositionStep(step);
        }
    }

    TempAllocator &allocator;
    std::atomic<int> jobs_left;

private:
    struct Sweep;
    // A body that was awake when the sweeps began.
    struct Mover {
        Course course;
        // For one that has moved already: what a hit takes back of that.
        Vec3 setback;
        Sweep *sweep;
    };
    struct Sweep {
        Mover *mover;
        Hit hit;
        int64_t work_left;
    };
    struct Turn {
        float time;
        BodyID id;
        Sweep *sweep;

        // For a heap with the earliest on top.
        bool operator<(const Turn &other) const { return time != other.time ? time > other.time : id > other.id; }
    };

    TempArray<MotionTree::Item> &ListMovers(const PhysicsUpdateContext::Step &step) {
        const uint32 count = step.mNumActiveBodyToCCDBody;
        movers.reserve(count);
        boxes.reserve(count);
        sweeps.resize(step.mNumCCDBodies);
        const BodyID *active = bodies.GetActiveBodiesUnsafe(EBodyType::RigidBody);
        for (uint32 i = 0; i < count; ++i) {
            Body &body = bodies.GetBody(active[i]);
            const int swept = step.mActiveBodyToCCDBody[i];
            // The bounds that Jolt holds are from before the body turned and moved.
            Course course{&body, body.GetShape()->GetWorldSpaceBounds(body.GetCenterOfMassTransform(), Vec3::sOne())};
            course.travel = body.GetLinearVelocity() * step.mContext->mStepDeltaTime;
            course.open = swept >= 0;
            if (!course.open) course.offset = -course.travel;
            movers.push_back({course, Vec3::sZero(), course.open ? &sweeps[swept] : nullptr});
            boxes.push_back({course.Box(), i});
            if (course.open) sweeps[swept].mover = &movers.back();
        }
        return boxes;
    }

    void ShareOutWork() {
        const auto bytes = [](const Sweep &sweep) { return StoredBytes(*sweep.mover->course.body->GetShape()); };
        int64_t all = 0;
        for (const Sweep &sweep : sweeps) all += bytes(sweep);
        for (Sweep &sweep : sweeps) sweep.work_left = StepBudget::UnitsForSweep(bytes(sweep), sweeps.size(), all);
    }

    // A body that a hit wakes joins the end of the active list, beyond the movers.
    Mover *MoverOf(const Body &body) {
        const uint32 index = body.GetIndexInActiveBodiesInternal();
        return body.IsRigidBody() && index < movers.size() ? &movers[index] : nullptr;
    }

    // The broad phase's boxes are wider than the bodies, by an amount that depends on its history. So it
    // gets a wider box than the search's own, and the search goes by true bounds.
    void AddResting(SweepSearch &search, const Course &own, const Body *except) {
        struct Collector final : CastShapeBodyCollector {
            Collector(Sweeps &sweeps, SweepSearch &search, const Body *except)
                : sweeps(sweeps), search(search), except(except) {}
            void AddHit(const BroadPhaseCastResult &hit) override {
                Body &body = sweeps.bodies.GetBody(hit.mBodyID);
                if (&body != except && sweeps.MoverOf(body) == nullptr) search.Add({&body, body.GetWorldSpaceBounds()});
            }
            Sweeps &sweeps;
            SweepSearch &search;
            const Body *except;
        } collector(*this, search, except);
        broad_phase.CastAABoxNoLock({search.Box().Padded().start, own.travel}, collector, {}, {});
    }

    void FindHit(Sweep &sweep) {
        sweep.hit = {};
        SweepSearch search(system, sweep.mover->course, sweep.hit);
        AddResting(search, sweep.mover->course, nullptr);
        tree.Query(search.Box(), [&](uint32 mover) { search.Add(movers[mover].course); });
        search.Run(sweep.work_left);
    }

    void Schedule(Sweep &sweep) {
        if (sweep.hit.other == nullptr) return;
        schedule.push_back({sweep.hit.time, sweep.mover->course.body->GetID(), &sweep});
        std::push_heap(schedule.begin(), schedule.end());
    }

    void Play(Sweep &sweep) {
        const Hit &hit = sweep.hit;
        Mover &own = *sweep.mover, *other = MoverOf(*hit.other);
        Body &a = hit.other_is_first ? *hit.other : *own.course.body;
        Body &b = hit.other_is_first ? *own.course.body : *hit.other;
        if (hit.other->IsDynamic() && !hit.other->IsActive()) bodies.ActivateBodies(&hit.other->GetID(), 1);
        if (TouchListener *listener = ListenerFor(system, b)) listener->Record(a, b, hit.touch, hit.settings);
        ApplyImpact(a, b, hit.touch, hit.settings, system.GetPhysicsSettings().mMinVelocityForRestitution);

        Stop(own.course, hit.time);
        if (hit.tentative) Stop(other->course, hit.time);
        else if (other != nullptr) CarryAlong(sweep, *other, hit.time);
        WarnOthers(own.course);
        if (hit.tentative) WarnOthers(other->course);
    }

    static void Stop(Course &course, float time) {
        course.offset = course.OffsetAt(time);
        course.travel = Vec3::sZero();
        course.since = time;
        course.open = false;
    }

    // The other body has gone on after the hit, perhaps through ours. They end the step together, nearer
    // to the place of the heavier.
    void CarryAlong(Sweep &sweep, Mover &other, float time) {
        Course &own = sweep.mover->course;
        const Body &carrier = *other.course.body;
        const float own_give = own.body->GetMotionProperties()->GetInverseMass();
        const float other_give = carrier.IsDynamic() ? carrier.GetMotionProperties()->GetInverseMass() : 0;
        const Vec3 rest = (1 - time) * other.course.travel;
        const Vec3 setback = other_give / (own_give + other_give) * -rest;
        if (setback.LengthSq() > other.setback.LengthSq()) other.setback = setback;

        Course ride = own;
        ride.travel = own.body->GetMotionProperties()->LockTranslation(rest + setback);
        if (ride.travel == Vec3::sZero()) return;
        Hit obstacle;
        SweepSearch search(system, ride, obstacle);
        AddResting(search, ride, &carrier);
        search.Run(sweep.work_left);
        own.offset = ride.OffsetAt(obstacle.time);
    }

    // A body that has stopped stands in the way of some that would have passed behind it.
    void WarnOthers(const Course &stopped) {
        tree.Query(stopped.Box().Padded(), [&](uint32 number) {
            const Mover &mover = movers[number];
            if (!mover.course.open) return;
            Hit &hit = mover.sweep->hit;
            const float before = hit.time;
            if (before <= stopped.since) return;
            SweepSearch search(system, mover.course, hit);
            search.Add(stopped);
            search.Run(mover.sweep->work_left);
            if (hit.time < before) Schedule(*mover.sweep);
        });
    }

    const PhysicsSystem &system;
    BodyManager &bodies;
    const BroadPhase &broad_phase;
    // By place in the active list, which depends on threads and history, and so must order nothing.
    TempArray<Mover> movers;
    TempArray<MotionTree::Item> boxes;
    TempArray<Sweep> sweeps;
    MotionTree tree;
    std::atomic<uint32> next_sweep{0};
    Array<Turn, STLLocalAllocator<Turn, 64>> schedule;
};

Sweeps *BeginSweeps(PhysicsUpdateContext::Step &step, const BroadPhase &broad_phase, int jobs) {
    return ::new (step.mContext->mTempAllocator->Allocate(sizeof(Sweeps))) Sweeps(step, broad_phase, jobs);
}

void WorkOnSweeps(Sweeps *sweeps) {
    sweeps->FindHits();
    if (--sweeps->jobs_left > 0) return;
    sweeps->PlayHits();
    TempAllocator &allocator = sweeps->allocator;
    sweeps->~Sweeps();
    allocator.Free(sweeps, sizeof(Sweeps));
}

} // namespace ferrojolt

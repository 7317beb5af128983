#include "sweeps.h"

#include "backstop.h"
#include "ground_hits.h"
#include "impact.h"
#include "movers.h"
#include "parts.h"
#include "sweep_search.h"
#include "thickness.h"
#include "work_budget.h"

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// After so many blows a body loses the rest of the step. A hit on a seam is no blow, but starts a leg too.
constexpr uint32 MOST_BLOWS = 8, MOST_LEGS = 64;

} // namespace

class Sweeps {
public:
    explicit Sweeps(const SweptStep &step)
        : allocator(step.allocator), system(step.system), bodies(step.bodies), broad_phase(step.broad_phase),
          delta_time(step.delta_time), in_islands(step.in_islands), movers(step), sweeps(allocator),
          setbacks(allocator) {
        sweeps.resize(movers.swept);
        setbacks.resize(movers.courses.size(), Vec3::sZero());
        for (uint32 i = 0; i < movers.swept; ++i) all_bytes += movers.courses[i].stored_bytes;
    }

    uint32 Count() const { return movers.swept; }

    void FindHits(uint32 begin, uint32 end) {
        JPH_IF_ENABLE_ASSERTS(BodyAccess::Grant grant(BodyAccess::EAccess::Read, BodyAccess::EAccess::Read);)
        for (uint32 number = begin; number < end; ++number) {
            Course &course = movers.courses[number];
            const int64_t units = StepBudget::UnitsForSweep(course.stored_bytes, movers.swept, all_bytes);
            FindHit(sweeps[number] = {&course, {}, units, units / 2, 0, false, false});
        }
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
            if (!sweep.course->open || sweep.hit.time != turn.time) continue;
            const Course other = movers.CourseOf(*sweep.hit.other);
            if (other.legs == sweep.hit.legs_of_other) Play(sweep, other);
            if (!sweep.course->open) continue;
            FindHit(sweep);
            Schedule(sweep);
        }
        for (Sweep &sweep : sweeps) RecordSensors(sweep, 1);
        for (const Sweep &sweep : sweeps)
            if (Body &body = *sweep.course->body;
                sweep.work_left < 0 && body.GetIndexInActiveBodiesInternal() < in_islands)
                Backstop::Doubt(body);
        for (size_t i = 0; i < setbacks.size(); ++i) Place(movers.courses[i], setbacks[i]);
    }

    TempAllocator &allocator;
    // For Jolt's own step.
    std::atomic<int> jobs_left{0};
    std::atomic<uint32> next_sweep{0};

private:
    struct Sweep {
        Course *course;
        Hit hit;
        // With less than the reserve it starts no new leg, which it might not be able to search.
        int64_t work_left, reserve;
        uint32 blows;
        // Whether a sensor is near the leg that it is on, and whether that passes a contact without a response.
        bool may_sense, passes_reported;
    };
    struct Turn {
        float time;
        BodyID id;
        Sweep *sweep;

        // For a heap with the earliest on top.
        bool operator<(const Turn &other) const { return time != other.time ? time > other.time : id > other.id; }
    };

    void FindHit(Sweep &sweep) {
        sweep.hit = {};
        SweepSearch search(system, *sweep.course, sweep.hit);
        movers.ForEach(search.Box(), !MeetsLooseBodies(*sweep.course->body),
                       [&](const Course &other) { search.Add(other); });
        search.FindHit(sweep.work_left);
        sweep.may_sense = search.MaySense();
        sweep.passes_reported = search.PassesReported();
    }

    // Only now is it known how far the leg goes.
    void RecordSensors(Sweep &sweep, float until) {
        if (!std::exchange(sweep.may_sense, false)) return;
        Hit end;
        end.time = until;
        SweepSearch search(system, *sweep.course, end);
        movers.ForEach(search.Box(), !MeetsLooseBodies(*sweep.course->body),
                       [&](const Course &other) { search.Add(other); });
        search.RecordSensors(sweep.work_left, sweep.passes_reported);
    }

    void Schedule(Sweep &sweep) {
        if (sweep.hit.other == nullptr) return;
        schedule.push_back({sweep.hit.time, sweep.course->body->GetID(), &sweep});
        std::push_heap(schedule.begin(), schedule.end());
    }

    // A cast tells of one triangle or part, and cannot tell a seam from an edge. This finds all that the
    // body touches at the hit, as a step would.
    void Gather(Sweep &sweep, const Course &other, Impact &impact) {
        const Course &own = *sweep.course;
        const Hit &hit = sweep.hit;
        if (other.body->IsSoftBody() || sweep.work_left < 0) return impact.Add(other, hit.meeting);

        const RVec3 center = own.CenterAt(hit.time);
        const Quat rotation = own.RotationAt(hit.time);
        AABox bounds =
            own.body->GetShape()->GetWorldSpaceBounds(RMat44::sRotationTranslation(rotation, center), Vec3::sOne());
        bounds.ExpandBy(Vec3::sReplicate(HIT_REACH));
        LocalArray<Course, 8> grounds;
        grounds.push_back(other);
        const MovingBox box{bounds, bounds};
        movers.ForEach(box, true, [&](const Course &next) {
            const Body &body = *next.body;
            if (&body == other.body || body.IsDynamic() || body.IsSensor() || box.Meets(next.box) == NEVER) return;
            if (MayMeet(system, *own.body, body)) grounds.push_back(next);
        });
        std::sort(grounds.begin() + 1, grounds.end(),
                  [](const Course &a, const Course &b) { return a.body->GetID() < b.body->GetID(); });

        const StepBudget::Share share(*system.mStepBudget, sweep.work_left);
        GroundHits found(*own.body, center, rotation, ReachOf(*own.body, HIT_REACH) + min(hit.slack, 4 * HIT_REACH));
        for (const Course &ground : grounds)
            found.Collide(*ground.body, ground.CenterAt(hit.time), ground.RotationAt(hit.time));
        float depth = -FLT_MAX;
        for (const GroundHits::Hit &piece : found.Hits())
            if (piece.ground == 0) depth = max(depth, piece.depth);
        // The contacts of a body that is astride a wall say nothing of the side that it came from.
        const bool is_solid = own.body->GetShape()->GetSubShapeIDBitsRecursive() == 0;
        const bool trusts_cast =
            hit.is_core ? is_solid || depth > Thickness(*own.body) : found.Hits().empty() && hit.slack == 0;
        if (trusts_cast || OutOfWork()) {
            impact.Add(other, hit.meeting);
        } else {
            found.Resolve(uint32(grounds.size()));
            ContactManifold manifold;
            for (uint32 number; found.NextManifold(number, manifold);) {
                const Course &ground = grounds[number];
                Meeting meeting(*own.body, *ground.body, Touch(center, ground.CenterAt(hit.time), manifold));
                // The hook is asked once about the hit itself.
                const bool is_decided = number == 0 && MarksOf(*own.body, *ground.body) == 0 &&
                                        meeting.touch.normal.Dot(hit.meeting.touch.normal) > 0.99f;
                if (is_decided) meeting.settings = hit.meeting.settings;
                if (is_decided || meeting.Decide(system)) impact.Add(ground, meeting);
            }
        }
        sweep.work_left = work_left;
    }

    void Play(Sweep &sweep, const Course &other) {
        Course &own = *sweep.course;
        const float time = sweep.hit.time, safe_depth = SafeDepth(*own.body, system.GetPhysicsSettings());
        RecordSensors(sweep, time);
        Impact impact(system, own, time, delta_time);
        Gather(sweep, other, impact);
        if (other.body->IsDynamic()) impact.CloseGap(*other.body);

        bool goes_on = own.legs < MOST_LEGS && sweep.work_left >= sweep.reserve;
        const bool is_blow = impact.Sinks(0.5f * safe_depth);
        if (is_blow) {
            impact.Solve();
            for (const Body *body : {own.body, other.body})
                if (body->IsDynamic() && !body->IsActive()) bodies.ActivateBodies(&body->GetID(), 1);
            impact.Apply();
            goes_on &= !other.body->IsDynamic() && ++sweep.blows < MOST_BLOWS && !impact.Sinks(safe_depth);
        }
        own.met = other.body;
        if (goes_on) return own.Deflect(time, delta_time);

        own.Stop(time);
        const int number = movers.NumberOf(*other.body);
        if (is_blow && other.open && IsContinuous(*other.body)) {
            RecordSensors(sweeps[number], time);
            movers.courses[number].Stop(time);
            WarnOthers(movers.courses[number]);
        } else if (number >= 0) {
            CarryAlong(sweep, other, setbacks[number], time);
        }
        WarnOthers(own);
    }

    // The other body goes on after the hit, perhaps through ours. They end the step together, nearer
    // to the place of the heavier.
    void CarryAlong(Sweep &sweep, const Course &other, Vec3 &setback_of_other, float time) {
        Course &own = *sweep.course;
        const Body &carrier = *other.body;
        const float own_give = own.body->GetMotionProperties()->GetInverseMass();
        const float other_give = carrier.IsDynamic() ? carrier.GetMotionProperties()->GetInverseMass() : 0;
        const Vec3 arm = own.From(other, time), turn = carrier.IsDynamic() ? Vec3::sZero() : other.turn;
        const Vec3 rest = (1 - time) * other.travel + (Turned((1 - time) * turn) * arm - arm);
        const Vec3 setback = other_give / (own_give + other_give) * -rest;
        if (setback.LengthSq() > setback_of_other.LengthSq()) setback_of_other = setback;

        Course ride = own;
        ride.travel = own.body->GetMotionProperties()->LockTranslation(rest + setback);
        if (ride.travel == Vec3::sZero()) return;
        ride.at = ride.since = 0;
        ride.legs = 0;
        ride.FitBox();
        Hit obstacle;
        SweepSearch search(system, ride, obstacle);
        movers.ForEachResting(search.Box(), !MeetsLooseBodies(*own.body),
                              [&](const Course &next) { search.Add(next); });
        search.FindHit(sweep.work_left);
        own.center = ride.CenterAt(obstacle.time);
        own.FitBox();
    }

    // A body that has stopped stands in the way of some that would have passed behind it.
    void WarnOthers(const Course &stopped) {
        if (!movers.meets_dynamic) return;
        movers.ForEachNumber(stopped.box.Padded(), [&](uint32 number) {
            if (!movers.courses[number].open) return;
            Sweep &sweep = sweeps[number];
            const float before = sweep.hit.time;
            if (before <= stopped.since) return;
            SweepSearch search(system, *sweep.course, sweep.hit);
            search.Add(stopped);
            search.FindHit(sweep.work_left);
            if (sweep.hit.time < before) Schedule(sweep);
        });
    }

    // Takes the body from where the solver has put it to the end of its course.
    void Place(const Course &course, Vec3Arg setback) {
        Body &body = *course.body;
        if (!body.IsActive() || (course.legs == 0 && setback == Vec3::sZero())) return;
        if (course.legs == 0) {
            body.AddPositionStep(setback);
        } else {
            body.AddPositionStep(Vec3(course.center - body.GetCenterOfMassPosition()) + course.OffsetAt(1));
            const Vec3 turn = TurnBetween(body.GetRotation(), course.RotationAt(1));
            body.AddRotationStep(body.GetMotionProperties()->LockAngular(turn));
            system.mBackstop->Amend(body);
        }
        // The islands will do this for the others.
        if (body.GetIndexInActiveBodiesInternal() < in_islands) return;
        BodyID id = body.GetID();
        body.CalculateWorldSpaceBoundsInternal();
        broad_phase.NotifyBodiesAABBChanged(&id, 1, false);
    }

    const PhysicsSystem &system;
    BodyManager &bodies;
    BroadPhase &broad_phase;
    const float delta_time;
    const uint32 in_islands;
    Movers movers;
    int64_t all_bytes = 0;
    // These two go by the numbers of the courses.
    TempArray<Sweep> sweeps;
    // What a hit takes back of the way of a body that it does not stop.
    TempArray<Vec3> setbacks;
    LocalArray<Turn, 256> schedule;
};

bool IsFast(const Body &body, Vec3Arg travel, Vec3Arg turn, const PhysicsSettings &settings) {
    const float room = SafeTravel(body, true, settings) - travel.Length();
    if (room < 0) return true;
    if (turn.LengthSq() * body.GetWorldSpaceBounds().GetSize().LengthSq() <= Square(room)) return false;
    const Outline outline(*body.GetShape());
    return outline.Swing(outline.Shown(turn, body.GetRotation())) > room;
}

Sweeps *BeginSweeps(const SweptStep &step) { return ::new (step.allocator.Allocate(sizeof(Sweeps))) Sweeps(step); }

uint32 CountOf(const Sweeps &sweeps) { return sweeps.Count(); }

void FindHits(Sweeps &sweeps, uint32 begin, uint32 end) { sweeps.FindHits(begin, end); }

void EndSweeps(Sweeps *sweeps) {
    sweeps->PlayHits();
    TempAllocator &allocator = sweeps->allocator;
    sweeps->~Sweeps();
    allocator.Free(sweeps, sizeof(Sweeps));
}

Sweeps *BeginSweeps(PhysicsUpdateContext::Step &step, BroadPhase &broad_phase, int jobs) {
    const PhysicsUpdateContext &context = *step.mContext;
    Sweeps *sweeps = BeginSweeps({*context.mPhysicsSystem, *context.mBodyManager, broad_phase, *context.mTempAllocator,
                                  context.mStepDeltaTime, step.mActiveBodyToCCDBody, step.mNumActiveBodyToCCDBody,
                                  step.mNumCCDBodies.exchange(0), step.mActiveBodyReadIdx, nullptr});
    sweeps->jobs_left = jobs;
    return sweeps;
}

void WorkOnSweeps(Sweeps *sweeps) {
    for (uint32 next; (next = sweeps->next_sweep++) < sweeps->Count();) sweeps->FindHits(next, next + 1);
    if (--sweeps->jobs_left == 0) EndSweeps(sweeps);
}

} // namespace ferrojolt

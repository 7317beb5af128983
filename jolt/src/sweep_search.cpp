#include "sweep_search.h"

#include "parts.h"
#include "work_budget.h"

#include <algorithm>
#include <tuple>

using namespace JPH;

namespace ferrojolt {

bool MayMeet(const PhysicsSystem &system, const Body &own, const Body &other) {
    if (&own == &other) return false;
    // Sensors go by Jolt's rule for pairs.
    const bool kinds_meet =
        own.IsSensor() || other.IsSensor()
            ? other.IsRigidBody() && (own.IsDynamic() || other.IsDynamic() || (own.IsKinematic() && other.IsSensor()) ||
                                      (other.IsKinematic() && own.IsSensor()) ||
                                      own.GetCollideKinematicVsNonDynamic() || other.GetCollideKinematicVsNonDynamic())
            : own.IsDynamic() && (!other.IsDynamic() || IsContinuous(own));
    return kinds_meet && system.GetObjectLayerPairFilter().ShouldCollide(own.GetObjectLayer(), other.GetObjectLayer());
}

void SweepSearch::Add(const Course &other) {
    const float entry = max(box.Meets(other.box), max(own.since, other.since));
    if (!(entry < hit.time)) return;
    const Body &a = *own.body, &b = *other.body;
    const bool is_sensor = a.IsSensor() || b.IsSensor();
    if (MayMeet(system, a, b)) AddCandidate(other, entry, is_sensor);
    if (!is_sensor && (MarksOf(a, b) & HAS_SENSORS) != 0 && &a != &b && b.IsRigidBody() &&
        system.GetObjectLayerPairFilter().ShouldCollide(a.GetObjectLayer(), b.GetObjectLayer()))
        AddCandidate(other, entry, true);
}

void SweepSearch::AddCandidate(const Course &other, float entry, bool senses) {
    if (!MoveFar(own, other, system.GetPhysicsSettings())) return;
    candidates.push_back({other, entry, senses});
    may_sense |= senses;
}

void SweepSearch::SortCandidates() {
    std::sort(candidates.begin(), candidates.end(), [](const Candidate &a, const Candidate &b) {
        return std::tie(a.entry, a.course.body->GetID(), a.senses) <
               std::tie(b.entry, b.course.body->GetID(), b.senses);
    });
}

void SweepSearch::Cast(const Candidate &candidate, HitFinder &finder, int64_t &units) const {
    const auto cast = [&] {
        CastCourse(own, candidate.course, candidate.entry, candidate.senses, system.GetPhysicsSettings(), finder);
    };
    if (AreConvex(*own.body->GetShape(), *candidate.course.body->GetShape())) return cast();
    if (units < 0) return;
    const StepBudget::Share share(*system.mStepBudget, units);
    cast();
    units = work_left;
}

void SweepSearch::FindHit(int64_t &units) {
    SortCandidates();
    for (const Candidate &candidate : candidates) {
        AskUntil(candidate.entry);
        if (candidate.entry >= hit.time) break;
        if (!candidate.senses) Cast(candidate, *this, units);
    }
    AskUntil(1);
}

void SweepSearch::RecordSensors(int64_t &units, bool has_reports) {
    struct AnyTouch final : HitFinder {
        AnyTouch(const PhysicsSystem &system, float before) : system(system), before(before) {}
        float Before() const override { return before; }
        void Offer(Hit &found) override {
            Meeting &meeting = found.meeting;
            if (meeting.Decide(system)) return;
            meeting.Record(system, Vec3::sZero());
            const bool is_sensor = meeting.bodies[0]->IsSensor() || meeting.bodies[1]->IsSensor();
            // Each part has events of its own.
            if ((MarksOf(*meeting.bodies[0], *meeting.bodies[1]) & HAS_PARTS) != 0) Spend(cost::DELAYED_HIT);
            else if (is_sensor || IsOnlyReported(meeting.settings)) before = 0;
        }
        const PhysicsSystem &system;
        float before;
    };
    const auto *listener = static_cast<const TouchListener *>(system.GetContactListener());
    SortCandidates();
    for (const Candidate &candidate : candidates) {
        const Body &other = *candidate.course.body;
        AnyTouch finder(system, hit.time);
        if (candidate.senses || (has_reports && other.IsRigidBody() && listener->MayReject(*own.body, other)))
            Cast(candidate, finder, units);
    }
}

void SweepSearch::Offer(Hit &found) {
    if (found.meeting.MayBeRejected(system)) {
        pending.push_back({found, offers++});
        std::push_heap(pending.begin(), pending.end());
    } else if (found.meeting.Decide(system)) {
        hit = found;
    }
}

void SweepSearch::AskUntil(float time) {
    while (!pending.empty() && pending.front().hit.time <= time && pending.front().hit.time < hit.time) {
        std::pop_heap(pending.begin(), pending.end());
        if (pending.back().hit.meeting.Decide(system)) hit = pending.back().hit;
        else passes_reported |= IsOnlyReported(pending.back().hit.meeting.settings);
        pending.pop_back();
    }
}

} // namespace ferrojolt

#include "sweep_search.h"

#include "work_budget.h"

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

bool MayMeet(const PhysicsSystem &system, const Body &own, const Body &other) {
    if (&own == &other) return false;
    // Sensors go by Jolt's rule for pairs.
    const bool kinds_meet =
        own.IsSensor() || other.IsSensor()
            ? other.IsRigidBody() && (own.IsDynamic() || other.IsDynamic() || (own.IsKinematic() && other.IsSensor()) ||
                                      (other.IsKinematic() && own.IsSensor()))
            : own.IsDynamic() && (!other.IsDynamic() || IsContinuous(own));
    return kinds_meet && system.GetObjectLayerPairFilter().ShouldCollide(own.GetObjectLayer(), other.GetObjectLayer());
}

void SweepSearch::Add(const Course &other) {
    const float entry = max(box.Meets(other.box), max(own.since, other.since));
    if (!(entry < hit.time) || !MayMeet(system, *own.body, *other.body)) return;
    if (!MoveFar(own, other, system.GetPhysicsSettings())) return;
    candidates.push_back({other, entry, own.body->IsSensor() || other.body->IsSensor()});
    may_sense |= candidates.back().senses;
}

void SweepSearch::SortCandidates() {
    std::sort(candidates.begin(), candidates.end(), [](const Candidate &a, const Candidate &b) {
        return a.entry != b.entry ? a.entry < b.entry : a.course.body->GetID() < b.course.body->GetID();
    });
}

void SweepSearch::Cast(const Candidate &candidate, HitFinder &finder, int64_t &units) const {
    const auto cast = [&] { CastCourse(own, candidate.course, candidate.entry, system.GetPhysicsSettings(), finder); };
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

void SweepSearch::RecordSensors(int64_t &units) {
    struct AnyTouch final : HitFinder {
        AnyTouch(const PhysicsSystem &system, float before) : system(system), before(before) {}
        float Before() const override { return before; }
        void Offer(Hit &found) override {
            found.meeting.Decide(system);
            found.meeting.Record(system, Vec3::sZero());
            before = 0;
        }
        const PhysicsSystem &system;
        float before;
    };
    SortCandidates();
    for (const Candidate &candidate : candidates) {
        AnyTouch finder(system, hit.time);
        if (candidate.senses) Cast(candidate, finder, units);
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
        pending.pop_back();
    }
}

} // namespace ferrojolt

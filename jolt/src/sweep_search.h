// The first thing that a body meets on its way through a collision step, and the sensors before that.
#pragma once

#include "local_array.h"
#include "sweep_cast.h"

#include <Jolt/Physics/PhysicsSystem.h>

namespace ferrojolt {

// Whether their kinds and masks let them meet, as sensors or as solids.
bool MayMeet(const JPH::PhysicsSystem &system, const JPH::Body &own, const JPH::Body &other);

// Looks for a hit that comes before `hit`, and that the listener accepts. It shows the listener the hits
// in the order of their times, and so none behind the one that it accepts.
class SweepSearch final : HitFinder {
public:
    SweepSearch(const JPH::PhysicsSystem &system, const Course &own, Hit &hit)
        : system(system), own(own), box(own.box.Padded()), hit(hit) {}

    const MovingBox &Box() const { return box; }
    // Notes a body that may be in the way. The order in which they are added changes nothing.
    void Add(const Course &other);
    // These take their work from `units`.
    void FindHit(int64_t &units);
    // With `has_reports`, it also records the hits that the hook lets pass and wants reported.
    void RecordSensors(int64_t &units, bool has_reports);
    bool MaySense() const { return may_sense || passes_reported; }
    bool PassesReported() const { return passes_reported; }

private:
    struct Candidate {
        Course course;
        float entry;
        bool senses;
    };
    struct Pending {
        Hit hit;
        size_t number;

        // For a heap with the earliest on top.
        bool operator<(const Pending &other) const {
            return hit.time != other.hit.time ? hit.time > other.hit.time : number > other.number;
        }
    };

    float Before() const override { return hit.time; }
    void Offer(Hit &found) override;
    void AskUntil(float time);
    void AddCandidate(const Course &other, float entry, bool senses);
    void SortCandidates();
    void Cast(const Candidate &candidate, HitFinder &finder, int64_t &units) const;

    const JPH::PhysicsSystem &system;
    const Course &own;
    const MovingBox box;
    Hit &hit;
    LocalArray<Candidate, 16> candidates;
    LocalArray<Pending, 4> pending;
    size_t offers = 0;
    bool may_sense = false, passes_reported = false;
};

} // namespace ferrojolt

// The bodies that move in a collision step, as far as its sweeps need them.
#pragma once

#include "course.h"
#include "level.h"
#include "local_array.h"
#include "sweeps.h"

#include <Jolt/Physics/Collision/AABoxCast.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/PhysicsSystem.h>

namespace ferrojolt {

inline bool MeetsLooseBodies(const JPH::Body &body) { return body.IsSensor() || IsContinuous(body); }

class Movers {
public:
    explicit Movers(const SweptStep &step);

    // The place of the body's course, or -1.
    int NumberOf(const JPH::Body &body) const;
    // As it is now.
    Course CourseOf(JPH::Body &body) const;

    // These call `visit` for each body that the box may meet, in no fixed order. The broad phase's boxes are
    // wider than the bodies, by an amount that depends on its history, so the caller goes by true bounds.
    // With `level_only` they may leave out loose bodies.
    template <class Visit> void ForEachResting(const MovingBox &box, bool level_only, const Visit &visit) const {
        ForEachInTrees(box, level_only, [&](JPH::Body &body) {
            if (!HasMoved(body) && NumberOf(body) < 0) visit(Course(body));
        });
    }
    template <class Visit> void ForEachNumber(const MovingBox &box, const Visit &visit) const {
        tree.Query(box, visit);
    }
    template <class Visit> void ForEach(const MovingBox &box, bool level_only, const Visit &visit) const {
        ForEachResting(box, level_only, visit);
        ForEachNumber(box, [&](JPH::uint32 number) { visit(courses[number]); });
    }

    // The first `swept` are fast, or in the way of a fast kinematic body. Their order depends on threads and
    // history, and so must order nothing.
    TempArray<Course> courses;
    JPH::uint32 swept;
    // Whether one of those can meet dynamic bodies. Only then do the slow ones of them have a course.
    bool meets_dynamic = false;

private:
    template <class Visit> void ForEachInTrees(const MovingBox &box, bool level_only, const Visit &visit) const {
        auto collector = Call<JPH::CastShapeBodyCollector>(
            [&](const JPH::BroadPhaseCastResult &hit) { visit(bodies.GetBody(hit.mBodyID)); });
        const JPH::AABoxCast cast{box.Padded().start, box.end.mMin - box.start.mMin};
        if (level_only) system.mLevel->Cast(system, cast, collector);
        else broad_phase.CastAABoxNoLock(cast, collector, {}, {});
    }

    // A body that a hit wakes joins the end of the active list, beyond those that have.
    bool HasMoved(const JPH::Body &body) const {
        return body.IsRigidBody() && body.GetIndexInActiveBodiesInternal() < active;
    }
    Course TakenBy(JPH::Body &body) const;
    void SweepWhatIsPushed(JPH::Body &pusher);
    TempArray<MotionTree::Item> &List(Team *team);

    const JPH::PhysicsSystem &system;
    JPH::BodyManager &bodies;
    const JPH::BroadPhase &broad_phase;
    // The number of each body that has moved, by its place in the active list.
    int *const numbers;
    const JPH::uint32 active;
    // Those that are swept in their sleep, by id. They follow the others that are swept.
    LocalArray<JPH::BodyID, 64> sleepers;
    TempArray<MotionTree::Item> boxes;
    MotionTree tree;
};

} // namespace ferrojolt

// How much work, in the units of work.h, a query and each part of a collision step may do.
// docs/limits.md gives the figures.
#pragma once

#include "work.h"

#include <Jolt/Physics/Constraints/ContactConstraintManager.h>

#include <atomic>
#include <mutex>

namespace ferrojolt {

// Then one test settles it, which needs no limit.
inline bool AreConvex(const JPH::Shape &a, const JPH::Shape &b) {
    return a.GetType() == JPH::EShapeType::Convex && b.GetType() == JPH::EShapeType::Convex;
}

// For a query, or a character's move.
class QueryLimit : WorkLimit {
public:
    QueryLimit();
    // Raises the limit for a shape that is about to be tested, unless it has been passed.
    void Allow(const JPH::Shape &shape);

private:
    int64_t allowed_for_bytes = 0;
};

// What is left out depends neither on threads nor on the order of bodies. Vehicles, soft bodies and
// sweeps are counted first, and get even shares. Pairs of bodies are not known in advance, so they draw
// on a pool: a pair that needs it withholds its contacts until all pairs are done, and if the pool
// then has run dry, all that were withheld are dropped.
class StepBudget {
public:
    void Begin(size_t bodies, size_t vehicles);
    // Whether anything was left out since Begin.
    bool RanOut() const { return ran_out.load(std::memory_order_relaxed); }

    // Limits the work on this thread, and notes if that was not enough.
    class Share : WorkLimit {
    public:
        Share(StepBudget &budget, int64_t units) : WorkLimit(units), budget(budget) {}
        ~Share() {
            if (OutOfWork()) budget.ran_out.store(true, std::memory_order_relaxed);
        }

    private:
        StepBudget &budget;
    };

    Share ForWheels();
    Share ForSoftColliders(size_t soft_bodies);
    // For one batch of the `vertices` of a body.
    Share ForSoftVertices(size_t soft_bodies, size_t vertices);

    // For all searches of one continuous body, given the StoredBytes of its shape and of all their shapes.
    static int64_t UnitsForSweep(int64_t bytes, size_t sweeps, int64_t bytes_of_all);

    // Calls `collide`, and returns whether its contacts must be withheld.
    template <class Collide> bool RunPair(const JPH::Shape &a, const JPH::Shape &b, const Collide &collide) {
        if (AreConvex(a, b)) return collide(), false;
        const int64_t units = UnitsForPair(a, b);
        const Share share(*this, units);
        collide();
        return DrawOnPool(units - work_left, units);
    }

    // Call once all pairs are done.
    bool MustDropWithheld();
    // Call after the last of a collision step's pairs.
    void RefillPool() { drawn.store(0, std::memory_order_relaxed); }

    // The rest is for Jolt's own step.
    using PairHandle = JPH::ContactConstraintManager::BodyPairHandle;
    void Withhold(PairHandle pair, JPH::Body &a, JPH::Body &b, const JPH::ContactManifold &manifold);
    // For the last thread that looks for pairs. Returns whether it added contacts, which can wake more bodies.
    bool Release(JPH::ContactConstraintManager &contacts, JPH::ContactConstraintManager::ContactAllocator &allocator);

private:
    // Jolt's manifold has room for 64 points.
    struct Withheld {
        PairHandle pair;
        JPH::Body *bodies[2];
        JPH::SubShapeID parts[2];
        JPH::RVec3 base;
        JPH::Vec3 normal;
        float depth;
        JPH::StaticArray<JPH::Vec3, JPH::ContactConstraintManager::MaxContactPoints> points[2];
    };

    int64_t UnitsForPair(const JPH::Shape &a, const JPH::Shape &b) const;
    bool DrawOnPool(int64_t spent, int64_t units);
    bool PoolIsDry() const { return drawn.load(std::memory_order_relaxed) > pool; }

    int64_t pool = 0;
    size_t vehicles = 0;
    std::atomic<int64_t> drawn{0};
    std::atomic<bool> ran_out{false};
    std::mutex withholding;
    JPH::Array<Withheld> withheld;
};

} // namespace ferrojolt

// Counts the work of collision tests, so that shapes whose parts lie on each other cannot hang a step or
// a query. A unit is about 10 ns, and the count depends on nothing but the shapes and their poses.
#pragma once

#include <Jolt/Jolt.h>

#include <cstdint>
#include <utility>

namespace ferrojolt {

namespace cost {
constexpr int64_t NODE = 1, TRIANGLE = 2, VERTEX = 2, CHILD = 6, DISPATCH = 6;
constexpr int64_t SPHERE = 10, GJK = 50, GJK_CAST = 80, EPA_POINT = 40, MANIFOLD = 60;
// These bound memory rather than time.
constexpr int64_t SOFT_COLLIDER = 32, HIT = 64, DELAYED_HIT = 400;
} // namespace cost

// Without a limit, this lasts for thousands of years.
inline thread_local int64_t work_left = INT64_MAX;

JPH_INLINE void Spend(int64_t units) { work_left -= units; }

// Once it is true, every walk through a compound, a mesh or a height field ends.
JPH_INLINE bool OutOfWork() { return work_left < 0; }

// Limits the work on this thread for as long as it lives.
class WorkLimit {
public:
    explicit WorkLimit(int64_t units) : outer(std::exchange(work_left, units)) {}
    WorkLimit(const WorkLimit &) = delete;
    ~WorkLimit() { work_left = outer; }

private:
    int64_t outer;
};

} // namespace ferrojolt

// Waiting without falling asleep.
#pragma once

#include <Jolt/Jolt.h>

#include <atomic>

namespace ferrojolt {

// Waits some tens of microseconds at most, which is about what sleeping and waking cost.
inline void SpinUntil(const std::atomic<int> &count, int wanted) {
    for (int turn = 0; turn < 1000 && count.load(std::memory_order_relaxed) < wanted; ++turn) {
#ifdef JPH_USE_SSE
        _mm_pause();
#endif
    }
}

} // namespace ferrojolt

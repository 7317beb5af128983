// For a thread that waits without sleeping.
#pragma once

#include <Jolt/Jolt.h>

namespace ferrojolt {

JPH_INLINE void PauseTurn() {
#ifdef JPH_USE_SSE
    _mm_pause();
#endif
}

} // namespace ferrojolt

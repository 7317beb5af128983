// Where a world's rigid bodies lie.
#pragma once

#include "convert.h"

#include <Jolt/Physics/Body/Body.h>

#if defined(__has_include) && !defined(_MSC_VER)
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#endif
#endif
#ifndef ASAN_POISON_MEMORY_REGION
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

// One block with a place for each slot, so that bodies lie in the order of their slots and cost no
// allocation. A patch makes Jolt build a body at the address in its user data.
class BodyMemory final : public NonCopyable {
public:
    explicit BodyMemory(uint32_t slots) : block(static_cast<char *>(AlignedAllocate(slots * PLACE, JPH_CACHE_LINE_SIZE))) {}
    ~BodyMemory() { AlignedFree(block); }

    void *lend(uint32_t slot) {
        ASAN_UNPOISON_MEMORY_REGION(block + slot * PLACE, PLACE);
        return block + slot * PLACE;
    }
    void take_back([[maybe_unused]] uint32_t slot) { ASAN_POISON_MEMORY_REGION(block + slot * PLACE, PLACE); }

private:
    // The patch asserts that Jolt's type takes no more.
    static constexpr size_t PLACE = ferrojolt::BodyBytes<Body, MotionProperties>;

    char *block;
};

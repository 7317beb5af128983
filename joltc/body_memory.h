// Where a world's rigid bodies lie.
#pragma once

#include "convert.h"
#include "jolt/src/body_bytes.h"

#include <Jolt/Core/Prefetch.h>
#include <Jolt/Physics/Body/Body.h>

#ifdef __linux__
#include <sys/mman.h>
#endif
#if defined(__has_include) && !defined(_MSC_VER)
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#endif
#endif
#ifndef ASAN_POISON_MEMORY_REGION
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

// A huge page comes in one fault rather than 512, and is quicker to reach.
inline void prefer_huge_pages([[maybe_unused]] void *start, [[maybe_unused]] size_t size) {
#ifdef MADV_HUGEPAGE
    constexpr uintptr_t HUGE_PAGE = 2 << 20;
    const uintptr_t first = AlignUp(uintptr_t(start), HUGE_PAGE), end = (uintptr_t(start) + size) & ~(HUGE_PAGE - 1);
    if (first < end) madvise(reinterpret_cast<void *>(first), end - first, MADV_HUGEPAGE);
#endif
}

// One block with a place for each slot, so that bodies lie in the order of their slots and cost no
// allocation. A patch makes Jolt build a body at the address in its user data.
class BodyMemory final : public NonCopyable {
public:
    explicit BodyMemory(uint32_t slots) : block(static_cast<char *>(AlignedAllocate(slots * PLACE, JPH_CACHE_LINE_SIZE))) {
        // Slots fill from the first, so a world with few bodies never touches a huge page.
        if (slots > FEW) prefer_huge_pages(block + FEW * PLACE, (slots - FEW) * PLACE);
    }
    ~BodyMemory() { AlignedFree(block); }

    void *lend(uint32_t slot) {
        ASAN_UNPOISON_MEMORY_REGION(block + slot * PLACE, PLACE);
        return block + slot * PLACE;
    }
    // For a slot that holds a body. `Body` is the first part of what Jolt builds.
    const Body &operator[](uint32_t slot) const { return *reinterpret_cast<const Body *>(block + slot * PLACE); }
    // Starts to fetch the pose of a later slot, which need not hold a body, as callers mostly read them in order.
    void look_ahead(uint32_t slot) const {
        const uintptr_t later = uintptr_t(block) + (slot + 16) * PLACE;
        PrefetchL1(reinterpret_cast<const char *>(later));
        PrefetchL1(reinterpret_cast<const char *>(later + JPH_CACHE_LINE_SIZE));
    }
    void take_back([[maybe_unused]] uint32_t slot) { ASAN_POISON_MEMORY_REGION(block + slot * PLACE, PLACE); }

private:
    // The patch asserts that Jolt's type takes no more.
    static constexpr size_t PLACE = ferrojolt::BODY_BYTES;
    static constexpr uint32_t FEW = 2048;

    char *block;
};

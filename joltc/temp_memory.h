// The working memory of a step.
#pragma once

#include "convert.h"

#include <Jolt/Core/TempAllocator.h>

// A stack in one block. What does not fit comes from the heap, and the block grows once the stack is empty again.
// An empty block stays so, which gives each array the guards of a sanitizer.
class TempMemory final : public TempAllocator {
public:
    explicit TempMemory(size_t bytes) { replace_block(bytes); }
    ~TempMemory() override { AlignedFree(block); }

    void *Allocate(uint bytes) override {
        if (bytes == 0) return nullptr;
        const size_t start = std::exchange(used, used + rounded(bytes));
        most_used = max(most_used, used);
        return used <= size ? block + start : AlignedAllocate(bytes, JPH_RVECTOR_ALIGNMENT);
    }

    void Free(void *address, uint bytes) override {
        if (address == nullptr) return;
        JPH_ASSERT(used > size || address == block + used - rounded(bytes));
        if (used > size) AlignedFree(address);
        used -= rounded(bytes);
        if (used > 0 || most_used <= size || size == 0) return;
        AlignedFree(block);
        replace_block(max(most_used, most_used + most_used / 2));
    }

private:
    static size_t rounded(uint bytes) { return AlignUp(size_t(bytes), JPH_RVECTOR_ALIGNMENT); }

    void replace_block(size_t bytes) {
        block = static_cast<char *>(AlignedAllocate(size = bytes, JPH_RVECTOR_ALIGNMENT));
    }

    char *block = nullptr;
    size_t size = 0, used = 0, most_used = 0;
};

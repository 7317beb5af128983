// Hands out a block of memory from front to back.
#pragma once

#include <Jolt/Jolt.h>

namespace ferrojolt {

class Scratch {
public:
    // Without a block, it only counts.
    explicit Scratch(char *block = nullptr) : block(block) {}

    // The block must start on a cache line, as each array does. The items are not initialised.
    template <class Item> Item *Take(size_t count) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): some items are pointers.
        const size_t start = std::exchange(used, JPH::AlignUp(used + count * sizeof(Item), JPH_CACHE_LINE_SIZE));
        return block == nullptr ? nullptr : reinterpret_cast<Item *>(block + start);
    }
    size_t Used() const { return used; }

private:
    char *block;
    size_t used = 0;
};

} // namespace ferrojolt

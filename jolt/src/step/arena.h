// Memory that any thread can take from, and that is given back all at once.
#pragma once

#include "team.h"

#include <Jolt/Core/TempAllocator.h>

#include <mutex>

namespace ferrojolt {

class Arena {
public:
    // It grows with use, and keeps what it has grown by.
    Arena() = default;
    Arena(const Arena &) = delete;
    ~Arena() {
        for (const Block &block : blocks) JPH::Free(block.begin);
    }

    // The items are not initialised.
    template <class Item> Item *Take(JPH::uint member, size_t count) {
        static_assert(alignof(Item) <= 8);
        const size_t bytes = JPH::AlignUp(count * sizeof(Item), 8);
        Hand &hand = hands[member];
        if (size_t(hand.end - hand.next) < bytes) {
            if (bytes > SLAB / 8) return reinterpret_cast<Item *>(TakeShared(bytes));
            hand.end = (hand.next = TakeShared(SLAB)) + SLAB;
        }
        return reinterpret_cast<Item *>(std::exchange(hand.next, hand.next + bytes));
    }

    void Clear() {
        if (current == 0 && used == 0) return;
        for (Hand &hand : hands) hand = {};
        current = used = 0;
    }

    size_t BytesInUse() const {
        size_t bytes = used;
        for (size_t block = 0; block < current; ++block) bytes += blocks[block].size;
        return bytes;
    }

private:
    static constexpr size_t SLAB = 16 << 10;

    struct Block {
        char *begin;
        size_t size;
    };
    struct alignas(JPH_CACHE_LINE_SIZE) Hand {
        char *next = nullptr, *end = nullptr;
    };

    char *TakeShared(size_t bytes) {
        const std::lock_guard lock(mutex);
        for (;; ++current, used = 0) {
            if (current == blocks.size()) {
                const size_t size = std::max({bytes, Team::MOST_MEMBERS * SLAB, BytesInUse()});
                blocks.push_back({static_cast<char *>(JPH::Allocate(size)), size});
            }
            if (blocks[current].size - used >= bytes) return blocks[current].begin + std::exchange(used, used + bytes);
        }
    }

    Hand hands[Team::MOST_MEMBERS];
    std::mutex mutex;
    JPH::Array<Block> blocks;
    size_t current = 0, used = 0;
};

// A run of a step's temporary memory, for as long as it lives. The items are not initialised.
template <class Item> class Temporary {
public:
    Temporary(JPH::TempAllocator &allocator, size_t count)
        : allocator(allocator), bytes(JPH::uint(count * sizeof(Item) + alignof(Item))),
          block(allocator.Allocate(bytes)), items(static_cast<Item *>(JPH::AlignUp(block, alignof(Item)))) {}
    Temporary(const Temporary &) = delete;
    ~Temporary() { allocator.Free(block, bytes); }

    Item *data() const { return items; }
    Item &operator[](size_t index) const { return items[index]; }

private:
    JPH::TempAllocator &allocator;
    JPH::uint bytes;
    void *block;
    Item *items;
};

} // namespace ferrojolt

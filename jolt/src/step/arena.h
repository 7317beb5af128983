// Memory that any thread can take from, and that is given back all at once.
#pragma once

#include "team.h"

#include <Jolt/Core/TempAllocator.h>

#include <mutex>

namespace ferrojolt {

class Arena {
public:
    // The system supplies pages only as they are used. Beyond `bytes` it grows, and keeps what it has grown by.
    explicit Arena(size_t bytes) : first_size(bytes + Team::MOST_MEMBERS * SLAB) {}
    Arena(const Arena &) = delete;
    ~Arena() {
        for (const Block &block : blocks) JPH::Free(block.begin);
    }

    // The items are not initialised.
    template <class Item> Item *Take(JPH::uint member, size_t count) {
        static_assert(alignof(Item) <= 8 && sizeof(Item) % 8 == 0);
        const size_t bytes = count * sizeof(Item);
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
                const size_t size = JPH::max(bytes, blocks.empty() ? first_size : BytesInUse() / 2);
                blocks.push_back({static_cast<char *>(JPH::Allocate(size)), size});
            }
            if (blocks[current].size - used >= bytes) return blocks[current].begin + std::exchange(used, used + bytes);
        }
    }

    Hand hands[Team::MOST_MEMBERS];
    std::mutex mutex;
    JPH::Array<Block> blocks;
    size_t first_size, current = 0, used = 0;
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

// Sorts constraints into colours, within which no two share a body. So neither lanes nor threads change a result.
//
// Each takes the first colour that its bodies lack. That depends only on the earlier constraints of its own island.
#pragma once

#include "scene.h"
#include "scratch.h"

namespace ferrojolt {

// A batch is `WIDTH` places in `order`. One that is not full repeats its first.
template <class Item, JPH::uint WIDTH> class Colouring {
public:
    // Those between two bodies come first, so that the ground has the last word. Each kind ends with one for all that
    // found no other, which must be solved in turn.
    static constexpr JPH::uint OF_A_KIND = 32, SHARED_REST = OF_A_KIND - 1, GROUND_REST = 2 * OF_A_KIND - 1;

    struct Colour {
        JPH::uint32 first_batch, batches, items;
        bool is_on_ground, is_in_turn;

        JPH::uint LanesOf(JPH::uint32 batch) const { return JPH::min(items - (batch - first_batch) * WIDTH, WIDTH); }
    };

    static JPH::uint32 MostBatches(JPH::uint32 count) { return JPH::min(count, count / WIDTH + 2 * OF_A_KIND); }

    void TakeRoom(Scratch &scratch, JPH::uint32 item_count) {
        items = scratch.Take<Item>(count = item_count);
        chosen = scratch.Take<JPH::uint8>(count);
        order = scratch.Take<const Item *>(size_t(MostBatches(count)) * WIDTH);
    }

    // `choose(item)` calls one of the two below, or gives `SHARED_REST`.
    template <class Choose> void Sort(const Choose &choose) {
        if (count == 0) return;
        JPH::uint32 next[2 * OF_A_KIND] = {}, batches = 0;
        for (JPH::uint32 at = 0; at < count; ++at) ++next[chosen[at] = JPH::uint8(choose(items[at]))];
        for (JPH::uint number = 0; number < 2 * OF_A_KIND; ++number) {
            const JPH::uint32 size = std::exchange(next[number], batches * WIDTH), own = (size + WIDTH - 1) / WIDTH;
            if (size > 0)
                colours.push_back({batches, own, size, number >= OF_A_KIND, number % OF_A_KIND == SHARED_REST});
            batches += own;
        }
        for (JPH::uint32 at = 0; at < count; ++at) order[next[chosen[at]]++] = items + at;
        for (const Colour &colour : colours) {
            const Item **first = order + size_t(colour.first_batch) * WIDTH, **end = first + colour.batches * WIDTH;
            std::fill(first + colour.items, end, *(end - WIDTH));
        }
    }

    // Each body has a bit for each colour that it has.
    static JPH::uint Between(JPH::uint64 &a, JPH::uint64 &b) {
        const JPH::uint colour = FirstFree(JPH::uint32(a | b));
        a |= JPH::uint64(1) << colour, b |= JPH::uint64(1) << colour;
        return colour;
    }
    static JPH::uint OnGround(JPH::uint64 &body) {
        const JPH::uint colour = OF_A_KIND + FirstFree(JPH::uint32(body >> OF_A_KIND));
        body |= JPH::uint64(1) << colour;
        return colour;
    }

    using Lanes = const Item *[WIDTH];
    const Lanes &operator[](JPH::uint32 batch) const { return reinterpret_cast<const Lanes *>(order)[batch]; }

    Item *items = nullptr;
    JPH::uint32 count = 0;
    JPH::StaticArray<Colour, 2 * OF_A_KIND> colours;

private:
    static JPH::uint FirstFree(JPH::uint32 taken) { return JPH::CountTrailingZeros(~taken | 1u << SHARED_REST); }

    JPH::uint8 *chosen = nullptr;
    const Item **order = nullptr;
};

} // namespace ferrojolt

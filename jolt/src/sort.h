// Sorts that know more about their items than a comparison tells.
#pragma once

#include <Jolt/Jolt.h>

#include <algorithm>

namespace ferrojolt {

// Sorts items that are of at most two ranks.
template <class Item, class Less> inline void SortTwoRanks(Item *begin, Item *end, Less less) {
    if (begin == end) return;
    const Item least = *std::min_element(begin, end, less);
    std::partition(begin, end, [&](Item item) { return !less(least, item); });
}

// As many as are dealt out at once, in 64 KiB of stack.
constexpr JPH::uint32 MOST_DEALT = 8192;

// Deals items out by the bits of their hash after the first `used`, which leaves little to compare.
template <class Hash, class Less>
void DealByHash(JPH::uint32 *begin, JPH::uint32 count, JPH::uint used, Hash hash, Less less) {
    const JPH::uint bits = 31 - JPH::CountLeadingZeros(count), bucket_count = 1u << bits;
    JPH::uint32 items[MOST_DEALT];
    JPH::uint16 buckets[MOST_DEALT], places[MOST_DEALT + 1];
    std::copy_n(begin, count, items);
    std::fill_n(places, bucket_count + 1, JPH::uint16(0));
    for (JPH::uint32 i = 0; i < count; ++i) buckets[i] = JPH::uint16(hash(items[i]) << used >> (64 - bits));
    for (JPH::uint32 i = 0; i < count; ++i) ++places[buckets[i]];
    for (JPH::uint i = 1; i <= bucket_count; ++i) places[i] += places[i - 1];
    for (JPH::uint32 i = 0; i < count; ++i) begin[--places[buckets[i]]] = items[i];
    for (JPH::uint i = 1; i <= bucket_count; ++i)
        if (places[i] - places[i - 1] > 1) std::sort(begin + places[i - 1], begin + places[i], less);
}

// Sorts by `less`, which goes by the 64-bit hash first. It allocates nothing.
template <class Hash, class Less> void SortByHash(JPH::uint32 *begin, JPH::uint32 *end, Hash hash, Less less) {
    // Bits that leave more than a deal together are no hash to speak of.
    constexpr JPH::uint MOST_HALVINGS = 24;
    struct Run {
        JPH::uint32 *begin, *end;
        JPH::uint used;
    } runs[MOST_HALVINGS + 1];
    runs[0] = {begin, end, 0};
    for (int top = 1; top > 0;) {
        const Run run = runs[--top];
        const JPH::uint32 count = JPH::uint32(run.end - run.begin);
        if (count < 64 || run.used == MOST_HALVINGS) {
            std::sort(run.begin, run.end, less);
        } else if (count <= MOST_DEALT) {
            DealByHash(run.begin, count, run.used, hash, less);
        } else {
            const auto is_low = [&](JPH::uint32 item) { return hash(item) << run.used >> 63 == 0; };
            JPH::uint32 *middle = std::partition(run.begin, run.end, is_low);
            runs[top++] = {run.begin, middle, run.used + 1};
            runs[top++] = {middle, run.end, run.used + 1};
        }
    }
}

} // namespace ferrojolt


// Code that the patches in build/speed_patches.rs call. The build appends it to Jolt.h.
#include <atomic>

namespace ferrojolt {

// What joltc/body_memory.h sets aside for a body: whole cache lines.
template <class Body, class Motion>
constexpr size_t BodyBytes = ((sizeof(Body) + sizeof(Motion) - 1) / JPH_CACHE_LINE_SIZE + 1) * JPH_CACHE_LINE_SIZE;

// Waits some tens of microseconds at most, which is about what sleeping and waking cost.
inline void SpinUntil(const std::atomic<int> &count, int wanted) {
    for (int turn = 0; turn < 1000 && count.load(std::memory_order_relaxed) < wanted; ++turn) {
#ifdef JPH_USE_SSE
        _mm_pause();
#endif
    }
}

// An atomic whose assignments keep their order, without the full fence of each in `std::atomic`.
template <class T> struct Released : std::atomic<T> {
    Released() = default;
    constexpr Released(T value) : std::atomic<T>(value) {}
    void operator=(T value) { this->store(value, std::memory_order_release); }
};

// Sorts items that are of at most two ranks.
template <class Item, class Less> inline void SortTwoRanks(Item *begin, Item *end, Less less) {
    if (begin == end) return;
    const Item least = *std::min_element(begin, end, less);
    std::partition(begin, end, [&](Item item) { return !less(least, item); });
}

// Sorts by `less`, which goes by the hash first. Dealing out by its top bits leaves little to compare.
template <class Hash, class Less> inline void SortByHash(JPH::uint32 *begin, JPH::uint32 *end, Hash hash, Less less) {
    const JPH::uint32 count = JPH::uint32(end - begin);
    if (count < 64) return std::sort(begin, end, less);
    const JPH::uint bits = 31 - JPH::CountLeadingZeros(count);
    const JPH::Array<JPH::uint32> items(begin, end);
    JPH::Array<JPH::uint32> buckets(count), places((size_t(1) << bits) + 1, 0);
    for (JPH::uint32 i = 0; i < count; ++i) buckets[i] = JPH::uint32(hash(items[i]) >> (64 - bits));
    for (JPH::uint32 bucket : buckets) ++places[bucket];
    for (size_t i = 1; i < places.size(); ++i) places[i] += places[i - 1];
    for (JPH::uint32 i = 0; i < count; ++i) begin[--places[buckets[i]]] = items[i];
    for (size_t i = 1; i < places.size(); ++i)
        if (places[i] - places[i - 1] > 1) std::sort(begin + places[i - 1], begin + places[i], less);
}

// Looks at four of the points at a time. A hull has no fewer.
template <class Points> JPH_INLINE JPH::Vec3 FarthestAlong(const Points &points, JPH::Vec3Arg direction) {
    using namespace JPH;
    Vec4 best = Vec4::sReplicate(-FLT_MAX);
    UVec4 best_start = UVec4::sZero();
    for (uint next = 0; next < points.size(); next += 4) {
        const uint start = min(next, points.size() - 4);
        const Vec3 *four = &points[start];
        const Mat44 axes = Mat44(Vec4(four[0]), Vec4(four[1]), Vec4(four[2]), Vec4(four[3])).Transposed();
        const Vec4 reach = axes.GetColumn4(0) * direction.SplatX() + axes.GetColumn4(1) * direction.SplatY() + axes.GetColumn4(2) * direction.SplatZ();
        best_start = UVec4::sSelect(best_start, UVec4::sReplicate(start), Vec4::sGreater(reach, best));
        best = Vec4::sMax(reach, best);
    }
    const uint lane = CountTrailingZeros(Vec4::sEquals(best, Vec4::sReplicate(best.ReduceMax())).GetTrues() | 8);
    return points[best_start[lane] + lane];
}

} // namespace ferrojolt

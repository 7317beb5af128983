#include "motion_tree.h"

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

MovingBox MovingBox::Along(AABox box, Vec3Arg offset, Vec3Arg travel) {
    box.Translate(offset);
    return {box, AABox(box.mMin + travel, box.mMax + travel)};
}

MovingBox MovingBox::Padded() const {
    const Vec3 farthest =
        Vec3::sMax(Vec3::sMax(start.mMin.Abs(), start.mMax.Abs()), Vec3::sMax(end.mMin.Abs(), end.mMax.Abs()));
    const Vec3 padding = Vec3::sReplicate(1.0e-3f + 1.0e-6f * farthest.ReduceMax());
    return {AABox(start.mMin - padding, start.mMax + padding), AABox(end.mMin - padding, end.mMax + padding)};
}

float MovingBox::Meets(const MovingBox &other) const {
    // Each of the six gaps between opposite sides changes evenly, and all must be closed at once.
    const Vec3 gaps[2][2] = {{other.start.mMin - start.mMax, other.end.mMin - end.mMax},
                             {start.mMin - other.start.mMax, end.mMin - other.end.mMax}};
    const Vec3 zero = Vec3::sZero(), one = Vec3::sOne();
    if (Vec3::sMax(Vec3::sMin(gaps[0][0], gaps[0][1]), Vec3::sMin(gaps[1][0], gaps[1][1])).ReduceMax() > 0)
        return NEVER;
    float enter = 0, leave = 1;
    for (const auto &[first, last] : gaps) {
        const UVec4 closes = Vec3::sGreater(first, zero), opens = Vec3::sGreater(last, zero);
        const Vec3 crossing = first / Vec3::sSelect(one, first - last, UVec4::sOr(closes, opens));
        enter = max(enter, Vec3::sSelect(zero, crossing, closes).ReduceMax());
        leave = min(leave, Vec3::sSelect(one, crossing, opens).ReduceMin());
    }
    return enter <= leave ? enter : NEVER;
}

MotionTree::MotionTree(TempArray<Item> &items, uint32 queries, TempAllocator &allocator)
    : items(items), nodes(allocator) {
    const uint32 leaves = GetNextPowerOf2(max(1u, min(queries, uint32(items.size())) / 4));
    nodes.resize(2 * leaves);
    Build(1, 0, items.size());
}

void MotionTree::Build(size_t node, size_t begin, size_t end) {
    const auto corner = [](const Item &item, bool at_end) { return (at_end ? item.box.end : item.box.start).mMin; };
    AABox corners[2];
    for (size_t i = begin; i < end; ++i) {
        nodes[node].start.Encapsulate(items[i].box.start);
        nodes[node].end.Encapsulate(items[i].box.end);
        for (bool at_end : {false, true}) corners[at_end].Encapsulate(corner(items[i], at_end));
    }
    if (IsLeaf(node)) return;

    const bool at_end = corners[1].GetSize().ReduceMax() > corners[0].GetSize().ReduceMax();
    const uint axis = uint(corners[at_end].GetSize().GetHighestComponentIndex());
    const size_t middle = (begin + end) / 2;
    std::nth_element(items.data() + begin, items.data() + middle, items.data() + end,
                     [&](const Item &a, const Item &b) { return corner(a, at_end)[axis] < corner(b, at_end)[axis]; });
    Build(2 * node, begin, middle);
    Build(2 * node + 1, middle, end);
}

} // namespace ferrojolt

// Finds the boxes that are at one place at one time, while each moves along a line.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Core/STLTempAllocator.h>
#include <Jolt/Geometry/AABox.h>

namespace ferrojolt {

template <class T> using TempArray = JPH::Array<T, JPH::STLTempAllocator<T>>;

// Times are shares of a collision step.
constexpr float NEVER = FLT_MAX;

// Each side moves evenly from where it is at time 0 to where it is at time 1.
struct MovingBox {
    static MovingBox Along(JPH::AABox box, JPH::Vec3Arg offset, JPH::Vec3Arg travel);

    // By more than rounding can take away.
    MovingBox Padded() const;
    // When it first overlaps the other, or NEVER.
    float Meets(const MovingBox &other) const;

    JPH::AABox start, end;
};

// Unlike a tree of swept bounds, it keeps bodies apart that fly side by side or one after another.
class MotionTree {
public:
    struct Item {
        MovingBox box;
        JPH::uint32 number;
    };

    // Sorts the items only as finely as pays off for that many queries. It borrows them.
    MotionTree(TempArray<Item> &items, JPH::uint32 queries, JPH::TempAllocator &allocator);

    // Calls `visit(number)` for each item that the box meets, in no fixed order.
    template <class Visit> void Query(const MovingBox &box, const Visit &visit) const {
        Descend(1, 0, items.size(), box, box.Padded(), visit);
    }

private:
    // Node n has the children 2n and 2n + 1, each with half of its items.
    bool IsLeaf(size_t node) const { return 2 * node >= nodes.size(); }
    void Build(size_t node, size_t begin, size_t end);

    template <class Visit>
    void Descend(size_t node, size_t begin, size_t end, const MovingBox &box, const MovingBox &padded,
                 const Visit &visit) const {
        if (padded.Meets(nodes[node]) == NEVER) return;
        if (IsLeaf(node)) {
            for (size_t i = begin; i < end; ++i)
                if (box.Meets(items[i].box) != NEVER) visit(items[i].number);
        } else {
            Descend(2 * node, begin, (begin + end) / 2, box, padded, visit);
            Descend(2 * node + 1, (begin + end) / 2, end, box, padded, visit);
        }
    }

    TempArray<Item> &items;
    TempArray<MovingBox> nodes;
};

} // namespace ferrojolt

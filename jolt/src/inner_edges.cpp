#include "inner_edges.h"

#include <Jolt/Core/HashCombine.h>

using namespace JPH;

namespace {

constexpr uint32 NONE = ~uint32(0);

// Cells that are many times as wide as the tolerance, so that most searches look into one.
class Grid {
public:
    explicit Grid(float tolerance_sq)
        : reach(max(1.01f * std::sqrt(tolerance_sq), 1e-6f)), per_metre(1 / (16 * reach)) {}

    struct Cell {
        int x, y, z;
    };

    // Never falls as a coordinate grows, so all that is within reach lies between the cells of the reach's corners.
    Cell cell_of(Vec3Arg position) const {
        const Vec3 limit = Vec3::sReplicate(1e9f);
        const UVec4 cell = Vec3::sClamp(position * per_metre, -limit, limit).ToInt();
        return {int(cell.GetX()), int(cell.GetY()), int(cell.GetZ())};
    }

    // A little over the tolerance, for the rounding of distances.
    const float reach;

private:
    const float per_metre;
};

size_t bucket_of(SubShapeID owner, Grid::Cell cell, size_t bucket_count) {
    const auto pair = [](uint32 high, uint32 low) { return uint64(high) << 32 | low; };
    return size_t(Hash64(Hash64(pair(cell.x, cell.y)) ^ pair(cell.z, owner.GetValue()))) & (bucket_count - 1);
}

} // namespace

bool ferrojolt::VertexSet::IsInGrid(SubShapeID owner, Vec3Arg position) const {
    if (position.IsNaN()) return false;
    const Grid grid(tolerance_sq);
    const Vec3 reach = Vec3::sReplicate(grid.reach);
    const Grid::Cell low = grid.cell_of(position - reach), high = grid.cell_of(position + reach);
    for (int x = low.x; x <= high.x; ++x)
        for (int y = low.y; y <= high.y; ++y)
            for (int z = low.z; z <= high.z; ++z)
                for (uint32 at = buckets[bucket_of(owner, {x, y, z}, buckets.size())]; at != NONE; at = before[at])
                    if (Matches(vertices[at], owner, position)) return true;
    return false;
}

void ferrojolt::VertexSet::AddLastToGrid() {
    size_t first = vertices.size() - 1;
    if (vertices.size() > buckets.size()) {
        const size_t count = 4 * max(buckets.size(), FEW);
        buckets.clear();
        buckets.resize(count, NONE);
        before.resize(buckets.size());
        first = 0;
    }
    const Grid grid(tolerance_sq);
    for (size_t at = first; at < vertices.size(); ++at) {
        const Vertex &vertex = vertices[at];
        uint32 &last = buckets[bucket_of(vertex.owner, grid.cell_of(Vec3(vertex.position)), buckets.size())];
        before[at] = last;
        last = uint32(at);
    }
}

void ferrojolt::HitList::push_back(const CollideShapeResult &result) {
    Hit &hit = hits.emplace_back();
    result.mContactPointOn1.StoreFloat3(&hit.points[0]);
    result.mContactPointOn2.StoreFloat3(&hit.points[1]);
    result.mPenetrationAxis.StoreFloat3(&hit.axis);
    hit.depth = result.mPenetrationDepth;
    hit.sub_shapes[0] = result.mSubShapeID1;
    hit.sub_shapes[1] = result.mSubShapeID2;
    hit.body = result.mBodyID2;
    hit.first_corner = uint32(corners.size());
    hit.corner_counts[0] = uint8(result.mShape1Face.size());
    hit.corner_counts[1] = uint8(result.mShape2Face.size());
    for (const Vec3 &corner : result.mShape1Face) corner.StoreFloat3(&corners.emplace_back());
    for (const Vec3 &corner : result.mShape2Face) corner.StoreFloat3(&corners.emplace_back());
}

CollideShapeResult ferrojolt::HitList::operator[](size_t index) const {
    const Hit &hit = hits[index];
    CollideShapeResult result(Vec3(hit.points[0]), Vec3(hit.points[1]), Vec3(hit.axis), hit.depth, hit.sub_shapes[0],
                              hit.sub_shapes[1], hit.body);
    const Float3 *corner = corners.data() + hit.first_corner;
    for (int i = 0; i < hit.corner_counts[0]; ++i) result.mShape1Face.push_back(Vec3(*corner++));
    for (int i = 0; i < hit.corner_counts[1]; ++i) result.mShape2Face.push_back(Vec3(*corner++));
    return result;
}

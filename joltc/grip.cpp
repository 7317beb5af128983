#include "grip.h"

#include "jolt/src/ground_hits.h"
#include "jolt/src/work.h"

namespace blending {
namespace {

using namespace ferrojolt;

// In metres. Points and lines of contact count as this wide.
constexpr float REACH = 0.02f, LEAST_WIDTH = 1.0e-3f;
// As for the hits of one manifold.
constexpr float COPLANAR = 0.9962f;
constexpr int64_t UNITS = 1 << 16;

// Where one convex piece of the body lies on one of the ground.
struct Tile {
    AABox bounds;
    const GroundHits::Hit *hit;
    float area;
};

Tile tile_of(const GroundHits &found, const GroundHits::Hit &hit, QuatArg rotation) {
    const Vec3 *pairs = found.Pairs(hit);
    Tile tile{{}, &hit, 0};
    Vec3 twice_area = Vec3::sZero();
    for (size_t i = 0; i < hit.pair_count; ++i) {
        tile.bounds.Encapsulate(rotation.InverseRotate(pairs[2 * i]));
        if (i >= 2) twice_area += (pairs[2 * i - 2] - pairs[0]).Cross(pairs[2 * i] - pairs[0]);
    }
    tile.area = max(twice_area.Length() / 2, LEAST_WIDTH * (tile.bounds.GetSize().Length() + LEAST_WIDTH));
    tile.bounds.ExpandBy(Vec3::sReplicate(found.tolerance));
    return tile;
}

} // namespace
} // namespace blending

std::optional<Grip> blend_over_patch(const Body &a, const Body &b, const ContactManifold &manifold) {
    using namespace blending;
    const auto is_mixed = [](const Body &body) {
        return (MarksOf(body) & HAS_GRIPS) != 0 && body.GetShape()->GetSubShapeIDBitsRecursive() > 0;
    };
    if (manifold.mRelativeContactPointsOn1.size() < 2 || !(is_mixed(a) || is_mixed(b))) return {};
    const bool a_is_own = a.IsDynamic() && IsGroundFor(a, b);
    const Body &own = a_is_own ? a : b, &ground = a_is_own ? b : a;
    const Vec3 up = a_is_own ? -manifold.mWorldSpaceNormal : manifold.mWorldSpaceNormal;
    const Part named[] = {{a, manifold.mSubShapeID1}, {b, manifold.mSubShapeID2}};
    const uint64 group = GroupOf(named[!a_is_own], named[a_is_own]);

    const WorkLimit limit(UNITS);
    GroundHits found(own, own.GetCenterOfMassPosition(), own.GetRotation(), ReachOf(own, REACH));
    found.Collide(ground, ground.GetCenterOfMassPosition(), ground.GetRotation());
    const auto is_alike = [&](const GroundHits::Hit &hit) { return hit.group == group; };
    if (std::all_of(found.Hits().begin(), found.Hits().end(), is_alike)) return {};
    found.Resolve(1);

    // The manifold's own tiles come first, and then all that adjoin those.
    LocalArray<Tile, 64> tiles;
    size_t patch = 0;
    for (const GroundHits::Hit &hit : found.Hits()) {
        const bool is_level = std::abs(hit.depth - manifold.mPenetrationDepth) < REACH / 2;
        if (hit.pair_count == 0 || hit.normal.Dot(up) < COPLANAR || !is_level) continue;
        tiles.push_back(tile_of(found, hit, own.GetRotation()));
        if (is_alike(hit)) std::swap(tiles[patch++], tiles.back());
    }
    Grip sum{0, 0};
    float area = 0;
    for (size_t i = 0; i < patch && !OutOfWork(); ++i) {
        const Tile tile = tiles[i];
        Spend(int64_t(tiles.size() - patch) / 4);
        for (size_t next = patch; next < tiles.size(); ++next)
            if (tiles[next].hit->part == tile.hit->part || tiles[next].bounds.Overlaps(tile.bounds))
                std::swap(tiles[patch++], tiles[next]);
        const Grip grip = combine(Part(own, tile.hit->part).grip, Part(ground, tile.hit->piece).grip);
        sum = {sum.friction + tile.area * grip.friction, sum.restitution + tile.area * grip.restitution};
        area += tile.area;
    }
    if (OutOfWork() || !(area > 0 && area < FLT_MAX)) return {};
    return Grip{sum.friction / area, min(sum.restitution / area, 1.0f)};
}

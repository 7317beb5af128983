#include "grip.h"

#include "jolt/src/ground_hits.h"
#include "jolt/src/work.h"

#include <Jolt/Physics/Collision/TransformedShape.h>

#include <atomic>

namespace blending {
namespace {

using namespace ferrojolt;

// In metres. Points and lines of contact count as this wide.
constexpr float REACH = 0.02f, LEAST_WIDTH = 1.0e-3f;
// As for the hits of one manifold.
constexpr float COPLANAR = 0.9962f;
// For one pair of bodies: over a thousand triangles. Beyond either, each manifold keeps its own grip.
constexpr int64_t UNITS = 1 << 20, UNITS_FOR_A_GLANCE = 1 << 12;
constexpr size_t MOST_BLENDS = 128;

// Where one convex piece of the body lies on one of the ground.
struct Tile {
    bool adjoins(const Tile &other) const {
        return hit->part == other.hit->part || hit->group == other.hit->group || bounds.Overlaps(other.bounds);
    }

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

// Whether the body surely has one grip all around a manifold, as it nearly always does. That is quick to tell.
bool is_even_around(const Body &body, const ContactManifold &manifold) {
    if ((MarksOf(body) & HAS_GRIPS) == 0 || body.GetShape()->GetSubShapeIDBitsRecursive() == 0) return true;
    struct Leaves final : TransformedShapeCollector {
        explicit Leaves(const Body &body) : body(body) {}
        void AddHit(const TransformedShape &leaf) override {
            const Shape &shape = *leaf.mShape;
            if (MarksOf(shape) != 0 && Grips::Of(shape).list.size() > 1) {
                const Mat44 inverse =
                    Mat44::sInverseRotationTranslation(leaf.mShapeRotation, Vec3(leaf.mShapePositionCOM));
                const AABox box = region.Transformed(inverse).Scaled(leaf.GetShapeScale().Reciprocal());
                is_even = !known && Grips::Of(shape).IsEvenIn(shape, box);
                // No other leaf is taken to be like it.
                known = Grip{-1, -1};
            } else {
                const Grip grip = Part(body, leaf.mSubShapeIDCreator.GetID()).grip;
                is_even = known.value_or(grip) == grip;
                known = grip;
            }
            if (!is_even) ForceEarlyOut();
        }
        const Body &body;
        AABox region;
        std::optional<Grip> known;
        bool is_even = true;
    } leaves(body);
    const Vec3 base(manifold.mBaseOffset - body.GetCenterOfMassPosition());
    for (const ContactPoints *points : {&manifold.mRelativeContactPointsOn1, &manifold.mRelativeContactPointsOn2})
        for (const Vec3 &point : *points) leaves.region.Encapsulate(body.GetRotation().InverseRotate(base + point));
    leaves.region.ExpandBy(Vec3::sReplicate(REACH));
    const WorkLimit limit(UNITS_FOR_A_GLANCE);
    body.GetShape()->CollectTransformedShapes(leaves.region, Vec3::sZero(), Quat::sIdentity(), Vec3::sOne(), {}, leaves,
                                              {});
    return leaves.is_even && !OutOfWork();
}

// The grips of one pair of bodies. They follow from the first four fields alone, so it changes no result which
// thread has them at hand.
struct Blends {
    struct Blend {
        uint64 group;
        Float3 up;
        Grip grip;
    };

    bool are_of(uint64 in_step, const Body &own, const Body &ground) const {
        const auto is = [&](int side, const Body &body) {
            return bodies[side] == &body && centers[side] == body.GetCenterOfMassPosition() &&
                   rotations[side] == body.GetRotation();
        };
        return step == in_step && is(0, own) && is(1, ground);
    }
    const Blend *find(uint64 group, Vec3Arg up) const {
        for (const Blend *blend = list; blend < list + count; ++blend)
            if (blend->group == group && Vec3(blend->up).Dot(up) >= COPLANAR) return blend;
        return nullptr;
    }
    void work_out(uint64 in_step, const Body &own, const Body &ground, CombineRules its_rules);
    void add_patch(const Tile *begin, const Tile *end);

    uint64 step;
    const Body *bodies[2];
    RVec3 centers[2];
    Quat rotations[2];
    CombineRules rules;
    size_t count;
    Blend list[MOST_BLENDS];
};

void Blends::work_out(uint64 in_step, const Body &own, const Body &ground, CombineRules its_rules) {
    rules = its_rules;
    step = in_step;
    count = 0;
    for (int side = 0; side < 2; ++side) {
        bodies[side] = side == 0 ? &own : &ground;
        centers[side] = bodies[side]->GetCenterOfMassPosition();
        rotations[side] = bodies[side]->GetRotation();
    }
    const WorkLimit limit(UNITS);
    GroundHits found(own, centers[0], rotations[0], ReachOf(own, REACH));
    found.Collide(ground, centers[1], rotations[1]);
    const auto is_like_first = [&](const GroundHits::Hit &hit) { return hit.group == found.Hits()[0].group; };
    if (std::all_of(found.Hits().begin(), found.Hits().end(), is_like_first)) return;
    found.Resolve(1);

    LocalArray<Tile, 64> tiles;
    for (const GroundHits::Hit &hit : found.Hits())
        if (hit.pair_count > 0) tiles.push_back(tile_of(found, hit, rotations[0]));
    // Each patch grows from the deepest tile that is left, over all that lie level with it and adjoin.
    const auto is_shallower = [](const Tile &a, const Tile &b) { return a.hit->depth < b.hit->depth; };
    for (Tile *first = tiles.begin(); first < tiles.end() && !OutOfWork();) {
        std::swap(*first, *std::max_element(first, tiles.end(), is_shallower));
        Tile *end = first + 1;
        for (const Tile *tile = first; tile < end && !OutOfWork(); ++tile) {
            Spend(tiles.end() - end);
            for (Tile *next = end; next < tiles.end(); ++next)
                if (next->hit->normal.Dot(first->hit->normal) >= COPLANAR &&
                    next->hit->depth > first->hit->depth - REACH / 2 && next->adjoins(*tile))
                    std::swap(*end++, *next);
        }
        add_patch(std::exchange(first, end), end);
    }
    if (OutOfWork()) count = 0;
}

void Blends::add_patch(const Tile *begin, const Tile *end) {
    Grip sum{0, 0};
    float area = 0;
    for (const Tile *tile = begin; tile < end; ++tile) {
        const Grip grip =
            combine(Part(*bodies[0], tile->hit->part).grip, Part(*bodies[1], tile->hit->piece).grip, rules);
        sum = {sum.friction + tile->area * grip.friction, sum.restitution + tile->area * grip.restitution};
        area += tile->area;
    }
    if (!(area > 0 && area < FLT_MAX)) return;
    Blend blend{0, {}, {sum.friction / area, min(sum.restitution / area, 1.0f)}};
    begin->hit->normal.StoreFloat3(&blend.up);
    for (const Tile *tile = begin; tile < end && count < MOST_BLENDS; ++tile) {
        blend.group = tile->hit->group;
        if (find(blend.group, begin->hit->normal) == nullptr) list[count++] = blend;
    }
}

// The manifolds of a pair come one after the other.
thread_local Blends last_pair;
static_assert(std::is_trivial_v<Blends>);

std::atomic<uint64> steps_so_far{0};

} // namespace
} // namespace blending

uint64 new_step_number() { return ++blending::steps_so_far; }

std::optional<Grip> blend_over_patch(uint64 step, const Body &a, const Body &b, const ContactManifold &manifold,
                                     CombineRules rules) {
    using namespace blending;
    if (manifold.mRelativeContactPointsOn1.size() < 2) return {};
    if (is_even_around(a, manifold) && is_even_around(b, manifold)) return {};
    const bool a_is_own = a.IsDynamic() && IsGroundFor(a, b);
    const Body &own = a_is_own ? a : b, &ground = a_is_own ? b : a;
    if (!last_pair.are_of(step, own, ground)) last_pair.work_out(step, own, ground, rules);
    if (last_pair.count == 0) return {};

    const Part named[] = {{a, manifold.mSubShapeID1}, {b, manifold.mSubShapeID2}};
    const auto *blend = last_pair.find(GroupOf(named[!a_is_own], named[a_is_own]),
                                       a_is_own ? -manifold.mWorldSpaceNormal : manifold.mWorldSpaceNormal);
    return blend != nullptr ? std::optional(blend->grip) : std::nullopt;
}

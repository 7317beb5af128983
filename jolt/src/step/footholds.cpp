#include "footholds.h"

#include "jolt/src/thickness.h"
#include "jolt/src/undecorated.h"

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// How far a foothold may slip or lift: in metres, and as a share of the thinner body's thickness.
constexpr float MOST_CREEP = 5.0e-3f, CREEP_SHARE = 0.05f, MOST_LIFT = 0.02f;
// The cosine of the angle by which its normal may have turned.
constexpr float ALIKE = 0.99f;

bool MayRock(const Body &body) {
    const Shape &shape = Undecorated(*body.GetShape());
    return body.IsDynamic() &&
           (shape.GetSubType() == EShapeSubType::ConvexHull || shape.GetType() == EShapeType::Compound);
}

uint CountLoaded(const Manifold *manifolds, size_t count) {
    uint loaded = 0;
    for (const Manifold *manifold = manifolds; manifold != manifolds + count; ++manifold)
        for (const Manifold::Point &point : manifold->points) loaded += uint(point.impulse > 0);
    return loaded;
}

// Something round leaves its points behind as it rolls, and they would brake it.
bool IsRound(const Body &body, uint32 part) {
    SubShapeID id, rest;
    id.SetValue(part);
    const Shape *leaf = body.GetShape()->GetLeafShape(id, rest);
    return leaf == nullptr || (leaf->GetType() == EShapeType::Convex && leaf->GetSubType() != EShapeSubType::Box &&
                               leaf->GetSubType() != EShapeSubType::ConvexHull);
}

} // namespace

void KeepFootholds(const Pair &pair, const Body &first, const Body &second, Vec3Arg offset, QuatArg rotation,
                   Manifold *manifolds, size_t count) {
    if (count == 0 || pair.manifold_count == 0 || !(MayRock(first) || MayRock(second))) return;
    // Mostly the new points have inherited all loads.
    if (CountLoaded(manifolds, count) >= CountLoaded(pair.manifolds, pair.manifold_count)) return;
    const auto thickness_of = [](const Body &body) { return body.IsDynamic() ? Thickness(body) : FLT_MAX; };
    const float slip_sq = Square(min(MOST_CREEP, CREEP_SHARE * min(thickness_of(first), thickness_of(second))));
    const Mat44 into_second = Mat44::sInverseRotationTranslation(rotation, offset);
    const auto apart_at = [&](const Manifold::Point &point) {
        return into_second * Vec3::sLoadFloat3Unsafe(point.on_first) - Vec3::sLoadFloat3Unsafe(point.on_second);
    };
    for (const Manifold *old = pair.manifolds; old != pair.manifolds + pair.manifold_count; ++old) {
        Manifold *heir = std::find_if(manifolds, manifolds + count, [&](const Manifold &manifold) {
            return Vec3(manifold.normal).Dot(Vec3(old->normal)) > ALIKE;
        });
        if (heir == manifolds + count) continue;
        const Vec3 normal(heir->normal);
        for (const Manifold::Point *point = old->points; point != old->points + old->point_count; ++point) {
            if (!(point->impulse > 0)) continue;
            const Vec3 apart = apart_at(*point);
            const float depth = apart.Dot(normal);
            if (depth < -MOST_LIFT || (apart - depth * normal).LengthSq() > slip_sq) continue;
            const auto has_it = [&](const Manifold &manifold) {
                return std::any_of(manifold.points, manifold.points + manifold.point_count, [&](const auto &other) {
                    return Vec3::sLoadFloat3Unsafe(other.on_first).IsClose(Vec3(point->on_first), 16 * slip_sq);
                });
            };
            if (std::any_of(manifolds, manifolds + count, has_it)) continue;
            if (IsRound(first, old->parts[0]) || IsRound(second, old->parts[1])) break;
            if (heir->point_count < Manifold::MOST_POINTS) {
                heir->points[heir->point_count++] = *point;
                continue;
            }
            Manifold::Point *highest =
                std::min_element(heir->points, heir->points + heir->point_count, [&](const auto &a, const auto &b) {
                    return apart_at(a).Dot(normal) < apart_at(b).Dot(normal);
                });
            if (highest->impulse == 0 && apart_at(*highest).Dot(normal) < depth) *highest = *point;
        }
    }
}

} // namespace ferrojolt

#include "two_sided.h"

#include "long_simplex.h"

using namespace JPH;

namespace {

// A triangle's tag has the active edges of its back from this bit on.
constexpr int BACK_EDGES_AT = 29;
constexpr uint8 ALL_EDGES = 0b111;

// Whether a path from the origin comes at one of the `edges` from beside the triangle.
bool ComesFromBeside(const Vec3 *corners, Vec3Arg normal, uint8 edges, Vec3Arg path) {
    for (int edge = 0; edge < 3; ++edge) {
        const Vec3 inwards = normal.Cross(corners[(edge + 1) % 3] - corners[edge]);
        if ((edges >> edge & 1) != 0 && inwards.Dot(corners[edge]) > 0 && inwards.Dot(path) > 0) return true;
    }
    return false;
}

} // namespace

bool ferrojolt::Sides::TurnTwoSided(Vec3Arg a, Vec3 &b, Vec3 &c, uint8 &active_edges, SubShapeID id) const {
    const Vec3 corners[] = {a - center, b - center, c - center};
    const Vec3 normal = TriangleNormal(corners[0], corners[1], corners[2]);
    const bool behind = normal.Dot(corners[0]) > 0;
    const bool leaves = (behind ? -normal : normal).Dot(path) > 0;
    if (!behind && !leaves) return true;

    SubShapeID own_id;
    id.PopID(bits_above, own_id);
    const auto back_edges = uint8(mesh->GetTriangleUserData(own_id) >> BACK_EDGES_AT);
    if (leaves) {
        // No neighbour guards a rim, which is active from both sides.
        if (!ComesFromBeside(corners, normal, active_edges & back_edges, path)) return false;
        active_edges = ALL_EDGES;
    } else {
        // Swapping two corners also swaps the first edge and the last.
        active_edges = uint8((back_edges & 0b010) | (back_edges & 1) << 2 | back_edges >> 2);
    }
    if (behind) std::swap(b, c);
    return true;
}

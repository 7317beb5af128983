#include "long_simplex.h"

using namespace JPH;

namespace {

// In metres. A search ends when the shapes can be no closer than it has found by more than this.
constexpr double CONVERGED = 1e-5;
// The squared sine of an angle that is no more than the rounding of doubles.
constexpr double STRAIGHT_SQ = 1e-24;

struct Nearest {
    DVec3 point;
    uint32 set;
};

Nearest nearer(const Nearest &a, const Nearest &b) { return b.point.LengthSq() < a.point.LengthSq() ? b : a; }

// How far from `a` to `b` the nearest point lies, from 0 to 1.
double along_segment(DVec3Arg a, DVec3Arg b) {
    const double ahead = a.Dot(a - b), length_sq = (b - a).LengthSq();
    return ahead <= 0 ? 0 : ahead >= length_sq ? 1 : ahead / length_sq;
}

Nearest on_segment(const DVec3 *corners, int i, int j) {
    const double share = along_segment(corners[i], corners[j]);
    if (share == 0) return {corners[i], 1u << i};
    if (share == 1) return {corners[j], 1u << j};
    return {corners[i] + (corners[j] - corners[i]) * share, 1u << i | 1u << j};
}

// The origin's projection onto a triangle's plane.
struct Projection {
    Projection(DVec3Arg a, DVec3Arg b, DVec3Arg c) {
        const DVec3 ab = b - a, ac = c - a;
        normal = ab.Cross(ac);
        normal_sq = normal.LengthSq();
        has_area = normal_sq > STRAIGHT_SQ * ab.LengthSq() * ac.LengthSq();
        if (!has_area) return;
        const DVec3 across = a.Cross(normal);
        weights[1] = ac.Dot(across);
        weights[2] = -ab.Dot(across);
        weights[0] = normal_sq - weights[1] - weights[2];
    }

    DVec3 normal;
    double normal_sq;
    // Barycentric coordinates times `normal_sq`.
    double weights[3] = {};
    bool has_area;
};

Nearest on_triangle(const DVec3 *corners, int i, int j, int k) {
    const Projection plane(corners[i], corners[j], corners[k]);
    if (plane.weights[0] > 0 && plane.weights[1] > 0 && plane.weights[2] > 0)
        return {plane.normal * (corners[i].Dot(plane.normal) / plane.normal_sq), 1u << i | 1u << j | 1u << k};
    Nearest best{corners[k], 1u << k};
    if (plane.weights[0] <= 0) best = nearer(best, on_segment(corners, j, k));
    if (plane.weights[1] <= 0) best = nearer(best, on_segment(corners, i, k));
    if (plane.weights[2] <= 0) best = nearer(best, on_segment(corners, i, j));
    return best;
}

// The face opposite each corner of a tetrahedron, all wound alike.
constexpr int FACES[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};

// Fills in the signed volume between the origin and each face, and returns their sum.
double split_tetrahedron(const DVec3 *corners, double *out_volumes) {
    for (int face = 0; face < 4; ++face) {
        const auto [i, j, k] = FACES[face];
        out_volumes[face] = corners[i].Dot((corners[j] - corners[i]).Cross(corners[k] - corners[i]));
    }
    return out_volumes[0] + out_volumes[1] + out_volumes[2] + out_volumes[3];
}

Nearest on_tetrahedron(const DVec3 *corners) {
    double volumes[4];
    const double whole = split_tetrahedron(corners, volumes);
    Nearest best{corners[3], 1u << 3};
    bool inside = true;
    for (int face = 0; face < 4; ++face) {
        if (volumes[face] * whole > 0) continue;
        inside = false;
        best = nearer(best, on_triangle(corners, FACES[face][0], FACES[face][1], FACES[face][2]));
    }
    return inside ? Nearest{DVec3::sZero(), 0b1111} : best;
}

} // namespace

Vec3 ferrojolt::NearestOnTriangle(Vec3Arg a, Vec3Arg b, Vec3Arg c, uint32 &out_set) {
    const DVec3 corners[] = {DVec3(a), DVec3(b), DVec3(c)};
    const Nearest nearest = on_triangle(corners, 0, 1, 2);
    out_set = nearest.set;
    return Vec3(nearest.point);
}

bool ferrojolt::WeighTriangle(Vec3Arg a, Vec3Arg b, Vec3Arg c, float &out_a, float &out_b, float &out_c) {
    const DVec3 corners[] = {DVec3(a), DVec3(b), DVec3(c)};
    float *const out[] = {&out_a, &out_b, &out_c};
    const Projection plane(corners[0], corners[1], corners[2]);
    if (plane.has_area) {
        for (int i = 0; i < 3; ++i) *out[i] = float(plane.weights[i] / plane.normal_sq);
        return true;
    }
    const auto opposite_sq = [&](int i) { return (corners[(i + 1) % 3] - corners[(i + 2) % 3]).LengthSq(); };
    int middle = 0;
    for (int i = 1; i < 3; ++i)
        if (opposite_sq(i) > opposite_sq(middle)) middle = i;
    const int from = (middle + 1) % 3, to = (middle + 2) % 3;
    *out[middle] = 0;
    *out[to] = float(along_segment(corners[from], corners[to]));
    *out[from] = 1 - *out[to];
    return false;
}

Vec3 ferrojolt::BlendAtOrigin(const Vec3 *corners, const Vec3 *points) {
    const DVec3 precise[] = {DVec3(corners[0]), DVec3(corners[1]), DVec3(corners[2]), DVec3(corners[3])};
    double volumes[4], total = 0;
    split_tetrahedron(precise, volumes);
    DVec3 sum = DVec3::sZero();
    // Without their signs, the weights keep the blend between the points even where rounding has the origin outside.
    for (int i = 0; i < 4; ++i) {
        sum += DVec3(points[i]) * std::abs(volumes[i]);
        total += std::abs(volumes[i]);
    }
    return total > 0 ? Vec3(sum / total) : points[3];
}

float ferrojolt::MeasurePlane(Vec3Arg a, Vec3Arg b, Vec3Arg c, Vec3 &out_normal) {
    const DVec3 corner(a), normal = (DVec3(b) - corner).Cross(DVec3(c) - corner);
    const double height = corner.Dot(normal), normal_sq = normal.LengthSq();
    out_normal = Vec3(normal);
    return normal_sq > 0 ? float(std::abs(height) * height / normal_sq) : FLT_MAX;
}

bool ferrojolt::LongSearch::Approach(const Vec3 *corners, int count, Vec3 &out_nearest, uint32 &out_set) {
    if (HasStarted()) {
        const double gain = distance_sq - DVec3(nearest).Dot(DVec3(corners[count - 1]));
        if (gain <= CONVERGED * std::sqrt(distance_sq)) return false;
    }
    DVec3 precise[4];
    for (int i = 0; i < count; ++i) precise[i] = DVec3(corners[i]);
    const Nearest found = count == 1   ? Nearest{precise[0], 1}
                          : count == 2 ? on_segment(precise, 0, 1)
                          : count == 3 ? on_triangle(precise, 0, 1, 2)
                                       : on_tetrahedron(precise);
    const double found_sq = found.point.LengthSq();
    if (!(found_sq < distance_sq)) return false;
    distance_sq = found_sq;
    found.point.StoreDouble3(&nearest);
    out_nearest = Vec3(found.point);
    out_set = found.set;
    return true;
}

#include "seams.h"

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// Faces within 5° of each other are one smooth surface, as in a mesh.
constexpr float SMOOTH = 0.9962f;

} // namespace

Seams::Seams(const GroundHits &found) : found(found) {
    decltype(floors) all;
    LocalArray<std::pair<const Hit *, const Floor *>, GroundHits::FEW> members;
    for (const uint32 number : found.deepest_first) {
        const Hit &hit = found.hits[number];
        if (!hit.IsOnFace()) continue;
        Floor *floor = std::find_if(all.begin(), all.end(), [&](const Floor &known) {
            return known.hit->face_normal.Dot(hit.face_normal) > 0.9999f &&
                   abs(known.HeightOf(hit.on_piece)) <= found.tolerance;
        });
        if (floor == all.end()) {
            if (all.size() == all.capacity()) continue;
            all.push_back({&hit, 0});
        }
        floor->sunk = max(floor->sunk, -Lowest(*floor, hit));
        members.push_back({&hit, floor});
    }
    const auto hides_all = [&](const Floor &floor, const Floor &hidden) {
        return std::all_of(members.begin(), members.end(),
                           [&](const auto &member) { return member.second != &hidden || Hides(floor, *member.first); });
    };
    // A hidden side is no floor. At a real rim the top and the side hide each other, and the shorter way out counts.
    for (const Floor &floor : all) {
        const auto hides = [&](const Floor &other) {
            return hides_all(other, floor) && (&other > &floor || !hides_all(floor, other));
        };
        if (std::none_of(all.begin(), all.end(), hides)) floors.push_back(floor);
    }
}

float Seams::Lowest(const Floor &floor, const Hit &hit) const {
    float lowest = floor.HeightOf(hit.on_body);
    const Vec3 *corners = found.Corners(hit, 0);
    for (int i = 0; i < hit.corner_counts[0]; ++i) lowest = min(lowest, floor.HeightOf(corners[i]));
    return lowest;
}

bool Seams::Rises(const Floor &floor, const Vec3 *corners, size_t count) const {
    return std::any_of(corners, corners + count, [&](Vec3 corner) { return floor.HeightOf(corner) > found.tolerance; });
}

bool Seams::Hides(const Floor &floor, const Hit &hit) const {
    const float facing = hit.face_normal.Dot(floor.hit->face_normal);
    if (hit.corner_counts[1] < 2 || floor.HeightOf(hit.on_piece) > found.tolerance) return false;
    // The floor's own continuation, a ceiling, or a wall.
    if (hit.IsOnFace() &&
        (facing > SMOOTH || facing < -0.9f || Rises(floor, found.Corners(hit, 1), hit.corner_counts[1])))
        return false;
    // Another part may hang into a gap, or hook round the floor's rim.
    return hit.part == floor.hit->part || Lowest(floor, hit) >= -floor.sunk - found.tolerance;
}

bool Seams::Dips(const Hit &hit) const {
    return std::any_of(floors.begin(), floors.end(), [&](const Floor &floor) {
        return floor.sunk > max(floor.hit->depth, 0.0f) + 0.25f * found.tolerance && Hides(floor, hit);
    });
}

std::optional<Vec3> Seams::SurfaceAt(const Hit &hit, GroundHits::Face &face) const {
    for (const Floor &floor : floors) {
        if (!Hides(floor, hit)) continue;
        const Vec3 up = floor.hit->face_normal;
        const GroundHits::Ground &ground = found.grounds[hit.ground];
        const Shape &shape = *ground.body->GetShape();
        SubShapeID rest;
        face.clear();
        if (shape.GetLeafShape(hit.piece, rest)->GetType() != EShapeType::Convex) face = found.FaceOf(hit, 1);
        else
            shape.GetSupportingFace(hit.piece, ground.transform.Multiply3x3Transposed(-up), Vec3::sOne(),
                                    ground.transform, face);
        if (face.size() < 2) continue;

        const Vec3 slope = face.size() > 2 ? NormalOf(face.data(), face.size(), up) : Vec3::sZero();
        if (!Rises(floor, face.data(), face.size())) return slope.Dot(up) > SMOOTH ? slope : up;
        // The foot of a ramp.
        if (slope.Dot(up) > 0.5f && abs((hit.on_piece - face[0]).Dot(slope)) <= floor.sunk + found.tolerance)
            return slope;
    }
    return std::nullopt;
}

} // namespace ferrojolt

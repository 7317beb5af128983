// The face with which a convex hull meets another shape.
#pragma once

#include <Jolt/Jolt.h>
#include <Jolt/Physics/Collision/Shape/ScaleHelpers.h>
#include <Jolt/Physics/Collision/Shape/Shape.h>

#include <algorithm>

namespace ferrojolt {

// Clipping one face by another can give as many corners as both have.
constexpr int MAX_FACE_CORNERS = JPH::Shape::SupportingFace::Capacity / 2;

// Of a convex polygon's `count` corners, marks up to `wanted` that together span the most of its area.
template <class Position> void MarkWidestCorners(int count, int wanted, Position position, bool *marks) {
    // The corners between two marked ones, and the one among them that would add the most.
    struct Gap {
        int from, to, best;
        float gain;
    };
    const auto survey = [&](int from, int to) {
        Gap gap{from, to, from, -1};
        const JPH::Vec3 start = position(from), chord = position(to % count) - start;
        for (int corner = from + 1; corner < to; ++corner) {
            const JPH::Vec3 offset = position(corner) - start;
            const float gain = (to - from == count ? offset : offset.Cross(chord)).LengthSq();
            if (gain > gap.gain) gap = {from, to, corner, gain};
        }
        return gap;
    };
    Gap gaps[MAX_FACE_CORNERS] = {survey(0, count)};
    marks[0] = true;
    for (int marked = 1; marked < wanted; ++marked) {
        Gap &widest = *std::max_element(gaps, gaps + marked, [](auto &a, auto &b) { return a.gain < b.gain; });
        marks[widest.best] = true;
        gaps[marked] = survey(widest.best, widest.to);
        widest = survey(widest.from, widest.best);
    }
}

// Takes the corner that reaches farthest against `direction`, the edge from there that rises least, and the
// flatter of the two faces beside that edge. The face whose normal fits best may be nowhere near.
template <class Points, class Faces, class Planes>
void FindHullFace(const Points &points, const Faces &faces, const Planes &planes, const JPH::uint8 *indices,
                  JPH::Vec3Arg direction, JPH::Vec3Arg scale, JPH::Mat44Arg transform,
                  JPH::Shape::SupportingFace &out_corners) {
    const JPH::Vec3 up = scale * direction;
    int deepest = 0;
    float least_height = FLT_MAX;
    for (int corner = 0; corner < int(points.size()); ++corner) {
        const float height = points[corner].mPosition.Dot(up);
        if (height < least_height) least_height = height, deepest = corner;
    }

    // Each edge at the deepest corner leaves it in one face, and arrives in another.
    JPH::uint16 arrives_in[256];
    int best = -1, far_end = 0;
    float least_slope = 0;
    // The faces' corners lie one after the other.
    const JPH::uint8 *const end = indices + faces.back().mFirstVertex + faces.back().mNumVertices;
    int face = 0;
    for (const JPH::uint8 *at = indices;
         (at = static_cast<const JPH::uint8 *>(memchr(at, deepest, end - at))) != nullptr; ++at) {
        while (at - indices >= faces[face].mFirstVertex + faces[face].mNumVertices) ++face;
        const JPH::uint8 *first = indices + faces[face].mFirstVertex, *last = first + faces[face].mNumVertices - 1;
        arrives_in[at == first ? *last : at[-1]] = JPH::uint16(face);
        const int next = at == last ? *first : at[1];
        const JPH::Vec3 edge = scale * (points[next].mPosition - points[deepest].mPosition);
        const float slope = edge.Dot(direction) / JPH::max(edge.Length(), FLT_MIN);
        if (best < 0 || slope < least_slope) least_slope = slope, best = face, far_end = next;
    }
    const auto tilt = [&](int face) {
        const JPH::Vec3 normal = planes[face].GetNormal() / scale;
        return normal.Dot(direction) / normal.Length();
    };
    if (tilt(arrives_in[far_end]) < tilt(best)) best = arrives_in[far_end];

    const JPH::uint8 *polygon = indices + faces[best].mFirstVertex;
    const int count = faces[best].mNumVertices;
    const auto position = [&](int at) { return points[polygon[at]].mPosition; };
    bool marks[256];
    const bool whole = count <= MAX_FACE_CORNERS;
    if (!whole) {
        for (int at = 0; at < count; ++at) marks[at] = polygon[at] == deepest || polygon[at] == far_end;
        MarkWidestCorners(count, MAX_FACE_CORNERS - 2, position, marks);
    }
    const JPH::Mat44 placement = transform.PreScaled(scale);
    for (int at = 0; at < count; ++at)
        if (whole || marks[at]) out_corners.push_back(placement * position(at));
    if (JPH::ScaleHelpers::IsInsideOut(scale)) std::reverse(out_corners.begin(), out_corners.end());
}

} // namespace ferrojolt

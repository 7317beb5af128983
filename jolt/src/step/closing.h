// How fast two bodies meet.
#pragma once

#include "manifold.h"
#include "solver_body.h"

#include <algorithm>

namespace ferrojolt {

// In m/s. What is slower, the usual iterations pass on, unless one mass is over `UNEVEN` times the next.
constexpr float LEAST_BLOW = 2, LEAST_UNEVEN_BLOW = 0.25f, UNEVEN = 2.5f;

// Of the point that closes fastest, with these velocities of the manifold's bodies.
inline float ClosingSpeed(const Manifold &manifold, const JPH::Body &first, const Screw &of_first,
                          const JPH::Body &second, const Screw &of_second) {
    const JPH::Vec3 normal = second.GetRotation() * JPH::Vec3(manifold.normal);
    const JPH::Vec3 turns[] = {first.GetRotation().InverseRotate(normal.Cross(of_first.angular)),
                               second.GetRotation().InverseRotate(normal.Cross(of_second.angular))};
    float fastest = -FLT_MAX;
    std::for_each_n(manifold.points, manifold.point_count, [&](const Manifold::Point &point) {
        fastest = JPH::max(fastest, turns[0].Dot(JPH::Vec3(point.on_first)) - turns[1].Dot(JPH::Vec3(point.on_second)));
    });
    return fastest + normal.Dot(of_first.linear - of_second.linear);
}

} // namespace ferrojolt

// How much of a round shape lies under a fluid's surface.
#pragma once

#include <Jolt/Jolt.h>
#include <Jolt/Physics/Collision/Shape/Shape.h>
#include <Jolt/Geometry/Plane.h>

namespace ferrojolt {

// `Shape::GetSubmergedVolume` for capsules and cylinders, tapered or not. Returns false for other shapes.
bool SubmergeRoundShape(const JPH::Shape &shape, JPH::Mat44Arg transform, JPH::Vec3Arg scale, const JPH::Plane &surface,
                        float &out_total, float &out_submerged, JPH::Vec3 &out_center);

} // namespace ferrojolt

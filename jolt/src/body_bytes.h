// The room for one rigid body in joltc/body_memory.h.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>

namespace ferrojolt {

// Whole cache lines.
constexpr size_t BODY_BYTES =
    ((sizeof(JPH::Body) + sizeof(JPH::MotionProperties) - 1) / JPH_CACHE_LINE_SIZE + 1) * JPH_CACHE_LINE_SIZE;

} // namespace ferrojolt

// What we keep in the user data of a shape that was made from a record. `src/geometry/mod.rs` writes it, and
// the shim adds the record's size.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Collision/Shape/Shape.h>

namespace ferrojolt {

constexpr int OVERHANG_AT = 40, TWO_SIDED_AT = 63;

inline int64_t RecordBytes(const JPH::Shape &shape) {
    return int64_t(shape.GetUserData() & ((JPH::uint64(1) << OVERHANG_AT) - 1));
}

// By how many levels a height field's triangle may stick out of its block's range.
inline float Overhang(const JPH::Shape &field) { return JPH::uint16(field.GetUserData() >> OVERHANG_AT); }

inline bool IsTwoSided(const JPH::Shape &mesh) { return (mesh.GetUserData() >> TWO_SIDED_AT) != 0; }

} // namespace ferrojolt

// The shape inside those that only scale, move or mark it.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Collision/Shape/DecoratedShape.h>

namespace ferrojolt {

inline const JPH::Shape &Undecorated(const JPH::Shape &shape) {
    const JPH::Shape *inner = &shape;
    while (inner->GetType() == JPH::EShapeType::Decorated)
        inner = static_cast<const JPH::DecoratedShape *>(inner)->GetInnerShape();
    return *inner;
}

} // namespace ferrojolt

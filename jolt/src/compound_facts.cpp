#include "compound_facts.h"

#include "shape_marks.h"
#include "undecorated.h"

#include <Jolt/Physics/Collision/Shape/CompoundShape.h>
#include <Jolt/Physics/Collision/Shape/DecoratedShape.h>

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

constexpr int64_t BYTES_PER_CHILD = 36;
// Jolt takes the own box of a compound of more children.
constexpr size_t MOST_CHILDREN_FOR_TIGHT_BOUNDS = 10;
// A moving body's bounds are found in every step.
constexpr uint MOST_BOUNDS_VISITS = 256;

const CompoundShape *AsCompound(const Shape &shape) {
    return shape.GetType() == EShapeType::Compound ? static_cast<const CompoundShape *>(&shape) : nullptr;
}

uint BoundsVisits(const Shape &shape) {
    if (const CompoundShape *compound = AsCompound(shape)) return compound->mFacts->bounds_visits;
    if (shape.GetType() != EShapeType::Decorated) return 1;
    return 1 + BoundsVisits(*static_cast<const DecoratedShape &>(shape).GetInnerShape());
}

int64_t OwnBytes(const Shape &shape) {
    const CompoundShape *compound = AsCompound(shape);
    return compound != nullptr ? BYTES_PER_CHILD * compound->GetNumSubShapes() : RecordBytes(shape);
}

// Children may share what lies below them, so that counts for one of them only.
int64_t BytesOfChildren(const CompoundShape &compound) {
    Array<const Shape *> children;
    for (const CompoundShape::SubShape &child : compound.GetSubShapes()) {
        const Shape *shape = &Undecorated(*child.mShape);
        if (StoredBytes(*shape) > 0 && (children.empty() || children.back() != shape)) children.push_back(shape);
    }
    std::sort(children.begin(), children.end(), std::less<>());
    children.erase(std::unique(children.begin(), children.end()), children.end());
    int64_t own = 0, largest = 0;
    for (const Shape *child : children) own += OwnBytes(*child), largest = max(largest, StoredBytes(*child));
    return max(own, largest);
}

} // namespace

CompoundFacts FindFacts(const CompoundShape &compound) {
    uint visits = 1;
    if (compound.GetNumSubShapes() <= MOST_CHILDREN_FOR_TIGHT_BOUNDS)
        for (const CompoundShape::SubShape &child : compound.GetSubShapes()) visits += BoundsVisits(*child.mShape);
    return {compound.GetMassProperties(), compound.GetSubShapeIDBitsRecursive(),
            visits <= MOST_BOUNDS_VISITS ? visits : 1, OwnBytes(compound) + BytesOfChildren(compound)};
}

int64_t StoredBytes(const Shape &shape) {
    const Shape &inner = Undecorated(shape);
    const CompoundShape *compound = AsCompound(inner);
    return compound != nullptr ? compound->mFacts->bytes : OwnBytes(inner);
}

} // namespace ferrojolt

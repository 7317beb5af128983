#include "hearts.h"

#include "parts.h"

#include <Jolt/Physics/Collision/Shape/CompoundShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>

#include <algorithm>
#include <tuple>

using namespace JPH;

namespace ferrojolt {

namespace {

// Of more children than this, it looks at evenly spread ones.
constexpr size_t MOST_CANDIDATES = 64;

// Adds at most `share`. `placing` takes the shape's frame into that of the whole.
void AddHearts(const Shape &shape, Mat44Arg placing, SubShapeIDCreator id, uint share, Hearts &hearts);

void AddHeartsOfChildren(const CompoundShape &compound, Mat44Arg placing, SubShapeIDCreator id, uint share,
                         Hearts &hearts) {
    const auto &children = compound.GetSubShapes();
    // Whether it is a sensor, its volume negated, and its number.
    StaticArray<std::tuple<bool, float, int>, MOST_CANDIDATES> ranked;
    for (size_t at = 0; at < children.size(); at += (children.size() - 1) / MOST_CANDIDATES + 1) {
        const Shape &child = *children[at].mShape;
        ranked.push_back({(MarksOf(child) & HAS_SENSORS) != 0, -child.GetLocalBounds().GetVolume(), int(at)});
    }
    const uint taken = min(share, ranked.size());
    std::partial_sort(ranked.begin(), ranked.begin() + taken, ranked.end());
    for (uint rank = 0; rank < taken; ++rank) {
        const int number = std::get<int>(ranked[rank]);
        const CompoundShape::SubShape &child = children[number];
        AddHearts(*child.mShape, placing * Mat44::sRotationTranslation(child.GetRotation(), child.GetPositionCOM()),
                  compound.GetSubShapeIDFromIndex(number, id), (share + taken - 1 - rank) / taken, hearts);
    }
}

Mat44 PlacingIn(const Shape &decorator) {
    switch (decorator.GetSubType()) {
    case EShapeSubType::RotatedTranslated:
        return Mat44::sRotation(static_cast<const RotatedTranslatedShape &>(decorator).GetRotation());
    case EShapeSubType::Scaled: return Mat44::sScale(static_cast<const ScaledShape &>(decorator).GetScale());
    case EShapeSubType::OffsetCenterOfMass:
        return Mat44::sTranslation(-static_cast<const OffsetCenterOfMassShape &>(decorator).GetOffset());
    default: return Mat44::sIdentity();
    }
}

void AddHearts(const Shape &shape, Mat44Arg placing, SubShapeIDCreator id, uint share, Hearts &hearts) {
    if (shape.GetType() == EShapeType::Compound)
        AddHeartsOfChildren(static_cast<const CompoundShape &>(shape), placing, id, share, hearts);
    else if (shape.GetType() == EShapeType::Decorated)
        AddHearts(*static_cast<const DecoratedShape &>(shape).GetInnerShape(), placing * PlacingIn(shape), id, share,
                  hearts);
    else hearts.push_back({placing.GetTranslation(), id.GetID()});
}

} // namespace

Hearts HeartsOf(const Shape &shape) {
    Hearts hearts;
    AddHearts(shape, Mat44::sIdentity(), {}, hearts.capacity(), hearts);
    return hearts;
}

} // namespace ferrojolt

#include "parts.h"

#include <Jolt/Core/HashCombine.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/Shape/CompoundShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/TransformedShape.h>

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// docs/shape-cooking.md has the layout of a mesh's leaves.
constexpr uint TRIANGLE_ID_BITS = 3, MESH_MATERIALS = 32;

const Shape *Inner(const Shape *part) { return static_cast<const PartShape *>(part)->GetInnerShape(); }

// Cells or triangles, to find out that they are all alike.
constexpr size_t MOST_LOOKED_AT = 4096;

bool MeshIsEvenIn(const Shape &mesh, const AABox &box) {
    constexpr int BATCH = Shape::cGetTrianglesMinTrianglesRequested;
    Shape::GetTrianglesContext context;
    mesh.GetTrianglesStart(context, box, Vec3::sZero(), Quat::sIdentity(), Vec3::sOne());
    Float3 corners[3 * BATCH];
    const PhysicsMaterial *marks[BATCH], *known = nullptr;
    for (size_t seen = 0; seen < MOST_LOOKED_AT;) {
        const int count = mesh.GetTrianglesNext(context, BATCH, corners, marks);
        if (count == 0) return true;
        for (size_t i = 0; i < size_t(count); ++i, ++seen) {
            AABox bounds = AABox::sFromTwoPoints(Vec3(corners[3 * i]), Vec3(corners[3 * i + 1]));
            bounds.Encapsulate(Vec3(corners[3 * i + 2]));
            if (!bounds.Overlaps(box)) continue;
            if (known != nullptr && marks[i] != known) return false;
            known = marks[i];
        }
    }
    return false;
}

} // namespace

void Grips::GiveTo(Shape &leaf) const {
    // Jolt lists a mesh's triangles with these, which are the same where the grips are.
    PhysicsMaterialList marks(leaf.GetType() == EShapeType::Mesh ? MESH_MATERIALS : 1, this);
    for (size_t i = 1; i < min(marks.size(), list.size()); ++i) {
        const size_t first = std::find(list.begin(), list.end(), list[i]) - list.begin();
        marks[i] = first < i ? marks[first] : RefConst<PhysicsMaterial>(new PhysicsMaterial);
    }
    leaf.RestoreMaterialState(marks.data(), uint(marks.size()));
    leaf.SetUserData(leaf.GetUserData() | HAS_GRIPS);
}

const Grips &Grips::Of(const Shape &leaf) {
    const PhysicsMaterial *own = leaf.GetType() == EShapeType::Mesh
                                     ? static_cast<const MeshShape &>(leaf).GetMaterialList()[0].GetPtr()
                                 : leaf.GetType() == EShapeType::HeightField
                                     ? static_cast<const HeightFieldShape &>(leaf).GetMaterialList()[0].GetPtr()
                                     : leaf.GetMaterial(SubShapeID());
    return static_cast<const Grips &>(*own);
}

const Grip *Grips::At(const Shape &leaf, SubShapeID id) const {
    if (list.size() == 1) return list.data();
    const uint bits = leaf.GetSubShapeIDBitsRecursive();
    SubShapeID rest;
    size_t index = list.size();
    if (leaf.GetType() == EShapeType::Mesh) {
        const uint64 block = 4 * uint64(id.PopID(bits - TRIANGLE_ID_BITS, rest));
        const uint32 triangle = rest.GetValue() % (1 << TRIANGLE_ID_BITS);
        const uint64 flags = block + 16 + uint64(triangle / 4 * 16 + triangle % 4);
        if (flags < tree_size) index = tree[flags] % MESH_MATERIALS;
    } else if (leaf.GetType() == EShapeType::HeightField) {
        const uint32 cell = id.PopID(bits, rest) / 2,
                     side = static_cast<const HeightFieldShape &>(leaf).GetSampleCount();
        const uint32 x = cell % side, y = cell / side;
        if (x < cells_per_row && size_t(y) * cells_per_row + x < cells.size()) index = cells[y * cells_per_row + x];
    }
    return index < list.size() ? &list[index] : nullptr;
}

bool Grips::IsEvenIn(const Shape &leaf, const AABox &box) const {
    if (list.size() == 1) return true;
    if (leaf.GetType() == EShapeType::Mesh) return MeshIsEvenIn(leaf, box);
    const auto &field = static_cast<const HeightFieldShape &>(leaf);
    const Vec3 start = field.GetPosition(0, 0), last = field.GetPosition(cells_per_row, cells_per_row);
    const auto cell = [&](Vec3Arg point, int axis) {
        const float along = float(cells_per_row) * (point[axis] - start[axis]) / (last[axis] - start[axis]);
        return along > 0 ? size_t(min(along, float(cells_per_row - 1))) : 0;
    };
    const size_t left = cell(box.mMin, 0), right = cell(box.mMax, 0), front = cell(box.mMin, 2),
                 back = cell(box.mMax, 2);
    if ((right - left + 1) * (back - front + 1) > MOST_LOOKED_AT) return false;
    const Grip &first = list[cells[front * cells_per_row + left]];
    for (size_t y = front; y <= back; ++y)
        for (size_t x = left; x <= right; ++x)
            if (!(list[cells[y * cells_per_row + x]] == first)) return false;
    return true;
}

void PartShape::Register() {
    for (const EShapeSubType other : sAllSubShapeTypes) {
        CollisionDispatch::sRegisterCollideShape(
            TYPE, other,
            [](const Shape *a, const Shape *b, Vec3Arg scale_a, Vec3Arg scale_b, Mat44Arg pose_a, Mat44Arg pose_b,
               const SubShapeIDCreator &id_a, const SubShapeIDCreator &id_b, const CollideShapeSettings &settings,
               CollideShapeCollector &collector, const ShapeFilter &filter) {
                CollisionDispatch::sCollideShapeVsShape(Inner(a), b, scale_a, scale_b, pose_a, pose_b, id_a, id_b,
                                                        settings, collector, filter);
            });
        CollisionDispatch::sRegisterCollideShape(
            other, TYPE,
            [](const Shape *a, const Shape *b, Vec3Arg scale_a, Vec3Arg scale_b, Mat44Arg pose_a, Mat44Arg pose_b,
               const SubShapeIDCreator &id_a, const SubShapeIDCreator &id_b, const CollideShapeSettings &settings,
               CollideShapeCollector &collector, const ShapeFilter &filter) {
                CollisionDispatch::sCollideShapeVsShape(a, Inner(b), scale_a, scale_b, pose_a, pose_b, id_a, id_b,
                                                        settings, collector, filter);
            });
        CollisionDispatch::sRegisterCastShape(
            TYPE, other,
            [](const ShapeCast &cast, const ShapeCastSettings &settings, const Shape *target, Vec3Arg scale,
               const ShapeFilter &filter, Mat44Arg pose, const SubShapeIDCreator &id_a, const SubShapeIDCreator &id_b,
               CastShapeCollector &collector) {
                const ShapeCast inner(Inner(cast.mShape), cast.mScale, cast.mCenterOfMassStart, cast.mDirection,
                                      cast.mShapeWorldBounds);
                CollisionDispatch::sCastShapeVsShapeLocalSpace(inner, settings, target, scale, filter, pose, id_a, id_b,
                                                               collector);
            });
        CollisionDispatch::sRegisterCastShape(
            other, TYPE,
            [](const ShapeCast &cast, const ShapeCastSettings &settings, const Shape *target, Vec3Arg scale,
               const ShapeFilter &filter, Mat44Arg pose, const SubShapeIDCreator &id_a, const SubShapeIDCreator &id_b,
               CastShapeCollector &collector) {
                CollisionDispatch::sCastShapeVsShapeLocalSpace(cast, settings, Inner(target), scale, filter, pose, id_a,
                                                               id_b, collector);
            });
    }
}

MassProperties PartShape::GetMassProperties() const {
    MassProperties own = mInnerShape->GetMassProperties();
    own.mMass *= mass_scale;
    own.mInertia *= mass_scale;
    own.mInertia(3, 3) = 1;
    return own;
}

void PartShape::GetSubmergedVolume(Mat44Arg pose, Vec3Arg scale, const Plane &surface, float &out_total,
                                   float &out_submerged, Vec3 &out_center) const {
    out_total = out_submerged = 0;
    out_center = Vec3::sZero();
    if (!sensor) mInnerShape->GetSubmergedVolume(pose, scale, surface, out_total, out_submerged, out_center);
}

AABox PartShape::GetWorldSpaceBounds(Mat44Arg pose, Vec3Arg scale) const {
    return mInnerShape->GetWorldSpaceBounds(pose, scale);
}

TransformedShape PartShape::GetSubShapeTransformedShape(const SubShapeID &id, Vec3Arg center, QuatArg rotation,
                                                        Vec3Arg scale, SubShapeID &out_rest) const {
    return mInnerShape->GetSubShapeTransformedShape(id, center, rotation, scale, out_rest);
}

Vec3 PartShape::GetSurfaceNormal(const SubShapeID &id, Vec3Arg point) const {
    return mInnerShape->GetSurfaceNormal(id, point);
}

bool PartShape::CastRay(const RayCast &ray, const SubShapeIDCreator &id, RayCastResult &hit) const {
    return mInnerShape->CastRay(ray, id, hit);
}

void PartShape::CastRay(const RayCast &ray, const RayCastSettings &settings, const SubShapeIDCreator &id,
                        CastRayCollector &collector, const ShapeFilter &filter) const {
    mInnerShape->CastRay(ray, settings, id, collector, filter);
}

void PartShape::CollidePoint(Vec3Arg point, const SubShapeIDCreator &id, CollidePointCollector &collector,
                             const ShapeFilter &filter) const {
    mInnerShape->CollidePoint(point, id, collector, filter);
}

void PartShape::CollideSoftBodyVertices(Mat44Arg pose, Vec3Arg scale, const CollideSoftBodyVertexIterator &vertices,
                                        uint count, int index) const {
    mInnerShape->CollideSoftBodyVertices(pose, scale, vertices, count, index);
}

void PartShape::CollectTransformedShapes(const AABox &box, Vec3Arg center, QuatArg rotation, Vec3Arg scale,
                                         const SubShapeIDCreator &id, TransformedShapeCollector &collector,
                                         const ShapeFilter &filter) const {
    mInnerShape->CollectTransformedShapes(box, center, rotation, scale, id, collector, filter);
}

Part::Part(const Body &body)
    : grip{body.GetFriction(), body.GetRestitution()}, layer(body.GetCollisionGroup().GetGroupID()),
      collides_with(body.GetCollisionGroup().GetSubGroupID()), in_sensor_body(body.IsSensor()) {}

Part::Part(const Body &body, const Shape &root, SubShapeID id) : Part(body) {
    const SubShapeID whole = id;
    const Shape *shape = &root;
    uint bits = 0;
    for (;;) {
        if (shape->GetType() == EShapeType::Compound) {
            const auto &children = static_cast<const CompoundShape *>(shape)->GetSubShapes();
            const uint step = 32 - CountLeadingZeros(uint32(children.size() - 1));
            const uint32 index = SubShapeID(id).PopID(step, id);
            if (index >= children.size()) return;
            bits += step;
            shape = children[index].mShape;
        } else if (shape->GetType() == EShapeType::Decorated) {
            if (shape->GetSubType() == PartShape::TYPE) {
                const auto &own = *static_cast<const PartShape *>(shape);
                grip.Override(own.grip);
                layer = own.layer.value_or(layer);
                collides_with = own.collides_with.value_or(collides_with);
                name = own.name != 0 ? own.name : name;
                is_sensor_part |= own.sensor;
                reports |= own.reports;
            }
            shape = static_cast<const DecoratedShape *>(shape)->GetInnerShape();
        } else {
            break;
        }
    }
    if (name == 0) leaf = whole.GetValue() | uint32(~uint64(0) << bits);
    if (MarksOf(*shape) == 0) return;
    if (const Grip *own = Grips::Of(*shape).At(*shape, id)) grip.Override(*own);
}

uint64 GroupOf(const Part &a, const Part &b) {
    const bool by_name = a.reports || b.reports || a.is_sensor_part || b.is_sensor_part;
    uint64 group = by_name;
    for (const Part *part : {&a, &b}) {
        group = Hash64(group +
                       (uint64(BitCast<uint32>(part->grip.friction)) << 32 | BitCast<uint32>(part->grip.restitution)));
        if (by_name) group = Hash64(Hash64(group + part->name) + (uint64(part->is_sensor_part) << 32 | part->leaf));
    }
    return group;
}

} // namespace ferrojolt

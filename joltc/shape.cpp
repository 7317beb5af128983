// Building shapes and reading them back. Of materials, only their grips are known here.
#include "convert.h"

#include "jolt/src/parts.h"

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/MutableCompoundShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCylinderShape.h>
#include <Jolt/Physics/Collision/Shape/TriangleShape.h>

namespace {

FjShape *hand_out(Shape &shape) {
    uint64 marks = shape.GetUserData();
    if (shape.GetType() == EShapeType::Decorated) marks |= ferrojolt::MarksOf(*static_cast<DecoratedShape &>(shape).GetInnerShape());
    if (shape.GetType() == EShapeType::Compound)
        for (const auto &child : static_cast<CompoundShape &>(shape).GetSubShapes()) marks |= ferrojolt::MarksOf(*child.mShape);
    shape.SetUserData(marks);
    shape.AddRef();
    return reinterpret_cast<FjShape *>(&shape);
}

FjShape *hand_out(const Shape::ShapeResult &result, FjMessage *error) {
    if (result.IsValid()) return hand_out(*result.Get());
    error->text[result.GetError().copy(reinterpret_cast<char *>(error->text), sizeof error->text - 1)] = 0;
    return nullptr;
}

Shape::ShapeResult create_primitive(uint32_t kind, const float *v) {
    switch (kind) {
    case FJ_SPHERE: return SphereShapeSettings(v[0]).Create();
    case FJ_BOX: return BoxShapeSettings(to_vec3(v), v[3]).Create();
    case FJ_CAPSULE: return CapsuleShapeSettings(v[0], v[1]).Create();
    case FJ_CYLINDER: return CylinderShapeSettings(v[0], v[1], v[2]).Create();
    case FJ_TAPERED_CAPSULE: {
        TaperedCapsuleShapeSettings settings(v[0], v[1], v[2]);
        settings.SetDensity(v[3]);
        return settings.Create();
    }
    case FJ_TAPERED_CYLINDER: return TaperedCylinderShapeSettings(v[0], v[1], v[2], v[3]).Create();
    case FJ_TRIANGLE: return TriangleShapeSettings(to_vec3(v), to_vec3(v + 3), to_vec3(v + 6)).Create();
    case FJ_PLANE: return PlaneShapeSettings(Plane(to_vec3(v), v[3]), nullptr, v[4]).Create();
    default: return EmptyShapeSettings().Create();
    }
}

template <class Settings> Shape::ShapeResult create_compound(const FjChild *children, size_t count) {
    Settings settings;
    settings.mSubShapes.reserve(count);
    for (const FjChild *child = children; child < children + count; ++child)
        settings.AddShape(to_vec3(child->position), to_quat(child->rotation), to_jolt(child->shape));
    const Shape::ShapeResult result = settings.Create();
    if (result.IsValid()) {
        CompoundShape &compound = static_cast<CompoundShape &>(*result.Get());
        compound.mFacts = ferrojolt::FindFacts(compound);
    }
    return result;
}

} // namespace

FjShape *fj_shape_new_primitive(uint32_t kind, const float *values, FjMessage *error) noexcept {
    return hand_out(create_primitive(kind, values), error);
}

FjShape *fj_shape_new_mesh(const FjMeshDesc *desc, FjMessage *error) noexcept {
    MeshShapeSettings settings;
    settings.mTriangleVertices.reserve(desc->vertex_count);
    for (const float *v = desc->vertices; v < desc->vertices + 3 * desc->vertex_count; v += 3)
        settings.mTriangleVertices.emplace_back(v[0], v[1], v[2]);
    settings.mIndexedTriangles.reserve(desc->triangle_count);
    uint32_t last_material = 0;
    for (const FjMeshTriangle *t = desc->triangles; t < desc->triangles + desc->triangle_count; ++t) {
        settings.mIndexedTriangles.emplace_back(t->corners[0], t->corners[1], t->corners[2], t->material, t->tag);
        last_material = max(last_material, t->material);
    }
    // Jolt stores a material index only if its list is that long.
    settings.mMaterials.resize(last_material + 1, PhysicsMaterial::sDefault);
    settings.mActiveEdgeCosThresholdAngle = desc->active_edge_cos;
    settings.mPerTriangleUserData = desc->store_tags;
    return hand_out(settings.Create(), error);
}

FjShape *fj_shape_new_compound(const FjChild *children, size_t count, FjMessage *error) noexcept {
    // A static compound would replace a lone child with the child itself.
    return hand_out(count == 1 ? create_compound<MutableCompoundShapeSettings>(children, count)
                               : create_compound<StaticCompoundShapeSettings>(children, count),
                    error);
}

FjShape *fj_shape_new_rotated_translated(const FjChild *child, FjMessage *error) noexcept {
    const RotatedTranslatedShapeSettings settings(to_vec3(child->position), to_quat(child->rotation), to_jolt(child->shape));
    return hand_out(settings.Create(), error);
}

FjShape *fj_shape_new_scaled(const FjShape *inner, const float *scale, FjMessage *error) noexcept {
    return hand_out(ScaledShapeSettings(to_jolt(inner), to_vec3(scale)).Create(), error);
}

FjShape *fj_shape_new_offset_center_of_mass(const FjShape *inner, const float *offset, FjMessage *error) noexcept {
    return hand_out(OffsetCenterOfMassShapeSettings(to_vec3(offset), to_jolt(inner)).Create(), error);
}

FjShape *fj_shape_new_part(const FjShape *inner, const FjPart *part) noexcept {
    using namespace ferrojolt;
    const Ref<PartShape> shape = new PartShape(to_jolt(inner));
    shape->name = part->name;
    shape->grip = {part->grip.friction, part->grip.restitution};
    shape->mass_scale = part->mass_scale;
    if (part->has_layer) shape->layer = part->layer;
    if (part->has_collides_with) shape->collides_with = part->collides_with;
    shape->sensor = part->sensor;
    shape->reports = part->reports;
    const bool has_grip = part->grip.friction >= 0 || part->grip.restitution >= 0;
    shape->SetUserData(HAS_PARTS | (has_grip ? HAS_GRIPS : 0) | (part->sensor ? HAS_SENSORS : 0));
    return hand_out(*shape);
}

void fj_shape_set_grips(FjShape *handle, const FjGrip *grips, size_t count, FjBytes cells, uint32_t cells_per_row) noexcept {
    Shape &shape = *reinterpret_cast<Shape *>(handle);
    if (shape.GetType() == EShapeType::Empty) return;
    const Ref<ferrojolt::Grips> own = new ferrojolt::Grips;
    for (const FjGrip *grip = grips; grip < grips + count; ++grip) own->list.push_back({grip->friction, grip->restitution});
    own->cells.assign(cells.data, cells.data + cells.size);
    own->cells_per_row = cells_per_row;
    if (shape.GetType() == EShapeType::Mesh) {
        const FjBytes tree = fj_shape_buffer(handle);
        own->tree = tree.data;
        own->tree_size = tree.size;
    }
    own->GiveTo(shape);
}

FjShape *fj_shape_from_record(const FjBytes *parts, size_t count, FjMessage *error) noexcept {
    PartsReader reader(parts, count);
    const Shape::ShapeResult result = Shape::sRestoreFromBinaryState(reader);
    size_t bytes = 0;
    for (size_t i = 0; i < count; ++i) bytes += parts[i].size;
    // See jolt/src/shape_marks.h.
    if (result.IsValid()) result.Get()->SetUserData(result.Get()->GetUserData() | bytes);
    return hand_out(result, error);
}

void fj_shape_release(const FjShape *shape) noexcept { to_jolt(shape)->Release(); }

FjBytes fj_shape_buffer(const FjShape *shape) noexcept {
    // The buffer is private, but the shape saves it last, in one write from where it lies.
    FjBytes last{};
    CallbackWriter writer([&last](const uint8_t *data, size_t size) { last = {data, size}; });
    to_jolt(shape)->SaveBinaryState(writer);
    return last;
}

void fj_shape_convex_triangles(const FjShape *handle, FjSink sink) noexcept {
    // Jolt stops early at a hull face that does not fit, and a face has at most 254 triangles.
    constexpr int BATCH = 256;
    const Shape &shape = *to_jolt(handle);
    Shape::GetTrianglesContext context;
    shape.GetTrianglesStart(context, AABox::sBiggest(), shape.GetCenterOfMass(), Quat::sIdentity(), Vec3::sOne());
    Float3 corners[3 * BATCH];
    while (const int count = shape.GetTrianglesNext(context, BATCH, corners)) give(sink, corners, size_t(count));
}

size_t fj_shape_memory(const FjShape *shape) noexcept { return to_jolt(shape)->GetStats().mSizeBytes; }

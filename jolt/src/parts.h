// What a piece of a shape may have of its own, in place of its body's: friction, restitution, layers and more.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>
#include <Jolt/Physics/Collision/PhysicsMaterial.h>
#include <Jolt/Physics/Collision/Shape/DecoratedShape.h>

#include <optional>

namespace ferrojolt {

// What a shape or any below it has. They are bits of its user data, beside those of shape_marks.h.
constexpr JPH::uint64 HAS_GRIPS = JPH::uint64(1) << 56, HAS_PARTS = HAS_GRIPS << 1, HAS_SENSORS = HAS_GRIPS << 2;

inline JPH::uint64 MarksOf(const JPH::Shape &shape) {
    return shape.GetUserData() & (HAS_GRIPS | HAS_PARTS | HAS_SENSORS);
}
inline JPH::uint64 MarksOf(const JPH::Body &body) { return MarksOf(*body.GetShape()); }
inline JPH::uint64 MarksOf(const JPH::Body &a, const JPH::Body &b) { return MarksOf(a) | MarksOf(b); }

// How a surface rubs and bounces. A part or a material leaves a negative value to what it belongs to.
struct Grip {
    void Override(const Grip &inner) {
        if (inner.friction >= 0) friction = inner.friction;
        if (inner.restitution >= 0) restitution = inner.restitution;
    }

    bool operator==(const Grip &other) const { return friction == other.friction && restitution == other.restitution; }

    float friction, restitution;
};

// The grips of all materials of a shape without children, which has this as its first material.
class Grips final : public JPH::PhysicsMaterial {
public:
    // For a shape that nothing else knows yet.
    void GiveTo(JPH::Shape &leaf) const;
    static const Grips &Of(const JPH::Shape &leaf);
    // Null for an id that leads nowhere.
    const Grip *At(const JPH::Shape &leaf, JPH::SubShapeID id) const;
    // Whether one grip surely holds throughout a box in the leaf's own frame.
    bool IsEvenIn(const JPH::Shape &leaf, const JPH::AABox &box) const;

    JPH::Array<Grip> list;
    // A height field's material for each cell, in rows of `cells_per_row`.
    JPH::Array<JPH::uint8> cells;
    JPH::uint32 cells_per_row = 0;
    // A mesh's own tree.
    const JPH::uint8 *tree = nullptr;
    size_t tree_size = 0;
};

// The geometry of another shape, with settings of its own.
class PartShape final : public JPH::DecoratedShape {
public:
    JPH_OVERRIDE_NEW_DELETE

    static constexpr JPH::EShapeSubType TYPE = JPH::EShapeSubType::User1;
    static void Register();

    explicit PartShape(const JPH::Shape *inner) : DecoratedShape(TYPE, inner) {}

    JPH::MassProperties GetMassProperties() const override;
    float GetVolume() const override { return sensor ? 0 : mInnerShape->GetVolume(); }
    void GetSubmergedVolume(JPH::Mat44Arg pose, JPH::Vec3Arg scale, const JPH::Plane &surface, float &out_total,
                            float &out_submerged, JPH::Vec3 &out_center) const override;
    Stats GetStats() const override { return {sizeof(*this), 0}; }

    // The rest is the inner shape's.
    JPH::AABox GetLocalBounds() const override { return mInnerShape->GetLocalBounds(); }
    using Shape::GetWorldSpaceBounds;
    JPH::AABox GetWorldSpaceBounds(JPH::Mat44Arg pose, JPH::Vec3Arg scale) const override;
    float GetInnerRadius() const override { return mInnerShape->GetInnerRadius(); }
    JPH::TransformedShape GetSubShapeTransformedShape(const JPH::SubShapeID &id, JPH::Vec3Arg center,
                                                      JPH::QuatArg rotation, JPH::Vec3Arg scale,
                                                      JPH::SubShapeID &out_rest) const override;
    JPH::Vec3 GetSurfaceNormal(const JPH::SubShapeID &id, JPH::Vec3Arg point) const override;
    bool CastRay(const JPH::RayCast &ray, const JPH::SubShapeIDCreator &id, JPH::RayCastResult &hit) const override;
    void CastRay(const JPH::RayCast &ray, const JPH::RayCastSettings &settings, const JPH::SubShapeIDCreator &id,
                 JPH::CastRayCollector &collector, const JPH::ShapeFilter &filter) const override;
    void CollidePoint(JPH::Vec3Arg point, const JPH::SubShapeIDCreator &id, JPH::CollidePointCollector &collector,
                      const JPH::ShapeFilter &filter) const override;
    void CollideSoftBodyVertices(JPH::Mat44Arg pose, JPH::Vec3Arg scale,
                                 const JPH::CollideSoftBodyVertexIterator &vertices, JPH::uint count,
                                 int index) const override;
    void CollectTransformedShapes(const JPH::AABox &box, JPH::Vec3Arg center, JPH::QuatArg rotation, JPH::Vec3Arg scale,
                                  const JPH::SubShapeIDCreator &id, JPH::TransformedShapeCollector &collector,
                                  const JPH::ShapeFilter &filter) const override;
    // Only leaves are asked for these.
    void GetTrianglesStart(GetTrianglesContext &, const JPH::AABox &, JPH::Vec3Arg, JPH::QuatArg,
                           JPH::Vec3Arg) const override {}
    int GetTrianglesNext(GetTrianglesContext &, int, JPH::Float3 *, const JPH::PhysicsMaterial **) const override {
        return 0;
    }

    JPH::uint64 name = 0;
    Grip grip{-1, -1};
    float mass_scale = 1;
    std::optional<JPH::uint32> layer, collides_with;
    bool sensor = false, reports = false;
};

// A body's own masks, without those of its parts, are kept where Jolt has a group that we do not use.
inline void SetOwnMasks(JPH::Body &body, JPH::uint32 layer, JPH::uint32 collides_with) {
    body.GetCollisionGroup().SetGroupID(layer);
    body.GetCollisionGroup().SetSubGroupID(collides_with);
}

// All that holds at one place of a body.
struct Part {
    // The body without regard to its shape.
    explicit Part(const JPH::Body &body);
    // Any id is safe. One that leads nowhere stands for the last shape that it reaches.
    Part(const JPH::Body &body, JPH::SubShapeID id) : Part(body, *body.GetShape(), id) {}
    // As if the body had this shape.
    Part(const JPH::Body &body, const JPH::Shape &shape, JPH::SubShapeID id);

    Grip grip;
    JPH::uint32 layer, collides_with;
    // What tells it apart in events: the user's number or, without one, the path to its leaf.
    JPH::uint64 name = 0;
    JPH::uint32 leaf = ~0u;
    bool in_sensor_body, is_sensor_part = false, reports = false;

    bool IsSensor() const { return in_sensor_body || is_sensor_part; }
};

// A sensor part overlaps what is nearer than this, in metres, which is what a cast stops short by.
constexpr float OVERLAP_GAP = 2.0e-4f;

enum class Fit : JPH::uint8 { Passes, Overlaps, Collides };

// For parts of bodies that the filter of pairs has let through.
inline Fit FitOf(const Part &a, const Part &b) {
    if ((a.layer & b.collides_with) == 0 || (b.layer & a.collides_with) == 0) return Fit::Passes;
    return a.IsSensor() || b.IsSensor() ? Fit::Overlaps : Fit::Collides;
}

// The same for two bodies that are no sensors, and quick for those without parts.
inline bool PartsCollide(const JPH::Body &a, JPH::SubShapeID on_a, const JPH::Body &b, JPH::SubShapeID on_b) {
    return (MarksOf(a, b) & HAS_PARTS) == 0 || FitOf({a, on_a}, {b, on_b}) == Fit::Collides;
}

// Contacts may share a manifold only if this is equal for them.
JPH::uint64 GroupOf(const Part &a, const Part &b);

} // namespace ferrojolt

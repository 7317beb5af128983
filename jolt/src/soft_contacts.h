// The contacts of one soft body with rigid ones. Nothing here outlasts a collision step but its room.
//
// Each vertex keeps off the plane of the nearest surface, and is traced along its way so that it skips none.
// Parts that would fit between the vertices also meet the triangles. Dynamic bodies move within the sub-steps,
// and a heavy one makes for more of them.
#pragma once

#include "soft_scene.h"

#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>

namespace ferrojolt {

class SoftContacts {
public:
    SoftContacts(SoftScene &scene, JPH::Body &body);

    // All that it may pass in a step.
    JPH::AABox WorldBoundsAhead(float duration) const;

    // soft_loads.cpp
    void FindColliders(JPH::SoftBodyUpdateContext &context);
    JPH::uint Substeps() const { return substeps; }
    void PushColliders(JPH::SoftBodyUpdateContext &context);

    // soft_surfaces.cpp
    void FindPlanes(JPH::uint first, JPH::uint count);

    // soft_contacts.cpp
    void Solve();

    JPH::Body &body;

private:
    // A vertex has a plane of each. Static and kinematic bodies come last, so that nothing presses it into them.
    enum Layer : uint8_t { DYNAMIC, LEVEL, LAYERS };
    static constexpr int NO_PART = -1;
    // How far a vertex may move before its plane no longer stands for the surface.
    static constexpr float STALE = 0.03f;

    // Beyond this, a vertex has diverged.
    static bool IsSane(JPH::Vec3Arg point) { return point.LengthSq() < 1.0e12f; }

    // What the vertices are about to do.
    struct Outlook {
        JPH::AABox bounds;
        JPH::Vec3 pin_velocity;
        // No vertex is faster, or lighter.
        float speed, inverse_mass;
        bool is_pinned;
    };

    // A shape without children, at its body's end pose.
    struct Part {
        JPH::Mat44 pose;
        JPH::Vec3 scale;
        JPH::AABox bounds;
        const JPH::Shape *shape;
        JPH::SubShapeIDCreator id;
        JPH::uint collider;
        bool meets_vertices = true, meets_triangles = false;

        bool IsConvex() const { return shape->GetType() == JPH::EShapeType::Convex; }
        JPH::Vec3 ToLocal(JPH::Vec3Arg point) const {
            return pose.Multiply3x3Transposed(point - pose.GetTranslation()) / scale;
        }
    };

    // The surface that was nearest to a vertex when it was at `anchor`.
    struct Nearest {
        // At the part's end pose.
        JPH::Plane plane;
        JPH::Vec3 anchor;
        // No surface is nearer. It is negative within one.
        float distance;
        float time, travel;
        int part;
    };

    // A point of the soft body, between `Count` vertices.
    template <int Count> struct Blend {
        JPH::uint32 vertices[Count];
        float weights[Count];
    };

    struct TriangleContact {
        JPH::Plane plane;
        Finish finish;
        Blend<3> point;
        float gap;
        JPH::uint collider;
    };

    // A triangle that is near a dynamic part, and where the part's centre was when the sub-step began.
    struct Barrier {
        JPH::Vec3 center;
        Finish finish;
        const JPH::uint32 *corners;
        const Part *part;
    };

    // soft_loads.cpp
    Outlook LookAhead(float duration) const;
    void AddCollider(const JPH::Body &other, float duration);
    float LongestEdge() const;
    void SortParts(float duration);
    JPH::uint ChooseSubsteps(float duration) const;
    JPH::Vec3 StopAtLevel(const JPH::Body &other, JPH::Vec3Arg way) const;
    void SleepTogether(JPH::SoftBodyUpdateContext &context);

    // soft_surfaces.cpp
    void FindNearest(Layer layer, JPH::uint first, JPH::uint count, JPH::Vec3 JPH::SoftBodyVertex::*where);
    void TryPart(Layer layer, const Part &part, JPH::uint vertex, float &unknown_from);
    bool Trace(JPH::uint vertex);
    bool IsLevelFlat() const;
    bool Accepts(const Part &part, const JPH::Plane &plane, JPH::Vec3Arg point_at_end, JPH::uint vertex,
                 Finish &out_finish) const;

    // soft_contacts.cpp
    float Moved(Layer layer, JPH::uint vertex) const;
    const Finish &FinishAt(Layer layer, JPH::uint vertex, const SoftCollider &other) const;
    float UpdateVelocities();
    void KeepOffDynamic();
    void MendBreaches();
    void KeepOffLevel();
    void RestOnLevel(JPH::uint vertex);
    template <int Count>
    void KeepOff(SoftCollider &other, const JPH::Plane &plane, const Finish &finish, float gap,
                 const Blend<Count> &point);
    void AbsorbRebound();

    // soft_reports.cpp
    void ReportTouches() const;

    // soft_triangles.cpp
    void RefreshTriangles(float reach);
    void CollideTriangle(const JPH::uint32 *corners, Layer layer, int part, float margin);
    bool FindBreach(const Barrier &barrier, TriangleContact &out_contact) const;

    SoftScene &scene;
    JPH::SoftBodyMotionProperties &motion;
    JPH::Array<JPH::SoftBodyVertex> &vertices;
    float longest_rest_edge = 0;

    Outlook outlook{};
    JPH::Array<JPH::BodyID> candidates;
    JPH::Array<SoftCollider> colliders;
    JPH::Array<Part> parts[LAYERS];
    JPH::Array<Nearest> nearest[LAYERS];
    // By vertex, for those whose nearest part has a hook.
    JPH::Array<Finish> finishes[LAYERS];
    // From before the constraints of this sub-step.
    JPH::Array<JPH::Vec3> free_velocities;

    JPH::Array<TriangleContact> triangle_contacts[LAYERS];
    JPH::Array<Barrier> barriers;
    // How much further things may move before those are stale.
    float triangle_room = 0;
    // Whether one plane stands for all of the level.
    bool is_flat = false;

    JPH::uint substeps = 1, substeps_done = 0;
    float substep = 0, radius = 0, least_bounce_speed = 0;
    // The most that a point of any body has moved in this step, and any vertex.
    float travel[LAYERS] = {}, vertex_travel = 0;
    int64_t work = 0;
};

} // namespace ferrojolt

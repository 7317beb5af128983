// Tells which rigid bodies a soft body has touched in a collision step, and where.
#include "soft_contacts.h"

#include "local_array.h"

using namespace JPH;

namespace ferrojolt {

void SoftContacts::ReportTouches() const {
    LocalArray<SoftTouch, 16> nearest_touches;
    for (const SoftCollider &other : colliders)
        nearest_touches.push_back({body.GetPosition() + other.center, Vec3::sAxisY(), Vec3::sZero(), {}, -FLT_MAX, 0});
    const auto offer = [&](uint collider, const Plane &plane_at_end, Vec3Arg point) {
        const Plane plane = colliders[collider].FromEnd(plane_at_end);
        const float distance = plane.SignedDistance(point);
        SoftTouch &touch = nearest_touches[collider];
        if (!(radius - distance > touch.depth) || !IsSane(point) || !plane.GetNormal().IsNormalized(0.01f)) return;
        touch.point = body.GetPosition() + (point - distance * plane.GetNormal());
        touch.normal = plane.GetNormal();
        touch.depth = radius - distance;
    };
    for (const Layer layer : {DYNAMIC, LEVEL}) {
        if (parts[layer].empty()) continue;
        for (uint i = 0; i < vertices.size(); ++i)
            if (const Nearest &known = nearest[layer][i]; known.part != NO_PART)
                offer(parts[layer][known.part].collider, known.plane, vertices[i].mPosition);
        for (const TriangleContact &contact : triangle_contacts[layer]) {
            Vec3 point = Vec3::sZero();
            for (int i = 0; i < 3; ++i)
                point += contact.point.weights[i] * vertices[contact.point.vertices[i]].mPosition;
            offer(contact.collider, contact.plane, point);
        }
    }
    // What lies still is not pushed in every step.
    for (size_t i = 0; i < colliders.size(); ++i)
        if (colliders[i].touched || nearest_touches[i].depth > -1.0e-3f)
            scene.Report(*colliders[i].body, body, nearest_touches[i]);
}

} // namespace ferrojolt

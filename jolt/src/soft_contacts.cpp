// A sub-step of the contacts.
#include "soft_contacts.h"

#include "work.h"

using namespace JPH;

namespace ferrojolt {

namespace {

// A sleeper that is this near to a moving vertex wakes.
constexpr float CLOSE = 0.02f;
// A body that stretched cloth throws back loses this share of the push for each m/s, up to the most.
constexpr float REBOUND_LOSS = 2, MOST_REBOUND_LOSS = 0.9f;
// In m/s, for a triangle that is pushed out of a body.
constexpr float MOST_PARTING_SPEED = 1;
// As a share of the load. Less friction than that also lets a body roll more freely.
constexpr float ROLLING_RESISTANCE = 0.15f;
constexpr int BREACH_PASSES = 8;

} // namespace

// The most that a vertex and any body have moved against each other since its anchor.
JPH_INLINE float SoftContacts::Moved(Layer layer, uint vertex) const {
    const Nearest &known = nearest[layer][vertex];
    return (vertices[vertex].mPosition - known.anchor).Length() + travel[layer] - known.travel;
}

JPH_INLINE const Finish &SoftContacts::FinishAt(Layer layer, uint vertex, const SoftCollider &other) const {
    return other.has_hook ? finishes[layer][vertex] : other.finish;
}

template <int Count>
void SoftContacts::KeepOff(SoftCollider &other, const Plane &plane_at_end, const Finish &finish, float gap,
                           const Blend<Count> &point) {
    Vec3 position = Vec3::sZero();
    for (int i = 0; i < Count; ++i) position += point.weights[i] * vertices[point.vertices[i]].mPosition;
    const Plane plane = other.FromEnd(plane_at_end);
    const Vec3 normal = plane.GetNormal(), arm = position - other.center;
    const float depth = gap - plane.SignedDistance(position) + other.nudge.At(arm).Dot(normal);
    other.is_close |= depth > -CLOSE;
    if (!(depth > 0) || !IsSane(position)) return;

    Vec3 velocity = Vec3::sZero(), free_velocity = Vec3::sZero();
    float own_inverse_mass = 0;
    for (int i = 0; i < Count; ++i) {
        const SoftBodyVertex &vertex = vertices[point.vertices[i]];
        velocity += point.weights[i] * vertex.mVelocity;
        free_velocity += point.weights[i] * free_velocities[point.vertices[i]];
        own_inverse_mass += Square(point.weights[i]) * vertex.mInvMass;
    }
    const auto inverse_mass = [&](Vec3Arg direction) {
        return own_inverse_mass + (other.yields ? other.Response(direction, arm).At(arm).Dot(direction) : 0);
    };
    const float along_normal = inverse_mass(normal);
    if (!(along_normal > 1.0e-20f)) return;

    // The way out adds no speed, so a vertex that starts deep is not flung.
    const Vec3 surface_velocity = other.SurfaceVelocity(arm, finish);
    const Vec3 relative = velocity - surface_velocity;
    const float approach = (surface_velocity - free_velocity).Dot(normal);
    const float bounce = approach > least_bounce_speed ? finish.restitution * approach : 0;
    float speed_change = max(0.0f, bounce - relative.Dot(normal));
    // Contacts that share vertices undo part of each other. Their speeds stay true if they follow the positions.
    if (Count > 1 && bounce == 0)
        speed_change = min(depth / substep, max(0.0f, MOST_PARTING_SPEED - relative.Dot(normal)));
    const float push = speed_change / along_normal;
    const Vec3 slip = relative - relative.Dot(normal) * normal, along_slip = slip.NormalizedOr(Vec3::sZero());
    const Vec3 rub = -along_slip * min(finish.friction * push, slip.Length() / max(inverse_mass(along_slip), 1.0e-20f));
    // Friction also takes back the slip of this sub-step, or cloth would creep down a slope.
    const Vec3 impulse = push * normal + rub, shift = depth / along_normal * normal + rub * substep;

    for (int i = 0; i < Count; ++i) {
        SoftBodyVertex &vertex = vertices[point.vertices[i]];
        vertex.mPosition += point.weights[i] * vertex.mInvMass * shift;
        vertex.mVelocity += point.weights[i] * vertex.mInvMass * impulse;
    }
    other.touched = true;
    other.drags |= finish.belt != Vec3::sZero();
    if (!other.yields) return;
    const Twist response = other.Response(-impulse, arm);
    other.velocity.Add(response);
    other.kick.Add(response);
    other.nudge.Add(other.Response(-shift, arm));
}

// What `KeepOff` comes to for one vertex, and a body that cannot be pushed.
JPH_INLINE void SoftContacts::RestOnLevel(uint index) {
    const Nearest &known = nearest[LEVEL][index];
    if (known.part == NO_PART) return;
    SoftBodyVertex &vertex = vertices[index];
    SoftCollider &other = colliders[parts[LEVEL][known.part].collider];
    const Plane plane = other.FromEnd(known.plane);
    const float depth = radius - plane.SignedDistance(vertex.mPosition);
    if (!(depth > 0)) return;

    const Finish &finish = FinishAt(LEVEL, index, other);
    const Vec3 normal = plane.GetNormal();
    Vec3 surface_velocity = Vec3::sZero();
    if (!other.is_still) {
        surface_velocity = other.SurfaceVelocity(vertex.mPosition - other.center, finish);
        other.drags |= finish.belt != Vec3::sZero();
    }
    other.touched = true;
    const Vec3 relative = vertex.mVelocity - surface_velocity;
    const float parting = relative.Dot(normal);
    float push = -parting;
    if (finish.restitution > 0) {
        const float approach = (surface_velocity - free_velocities[index]).Dot(normal);
        if (approach > least_bounce_speed) push += finish.restitution * approach;
    }
    push = max(push, 0.0f);
    const Vec3 slip = relative - parting * normal;
    const Vec3 rub = slip * min(finish.friction * push / (slip.Length() + 1.0e-12f), 1.0f);
    vertex.mPosition += depth * normal - rub * substep;
    vertex.mVelocity += push * normal - rub;
}

void SoftContacts::KeepOffLevel() {
    const auto count = uint(vertices.size());
    const float out_of_reach = radius + travel[LEVEL] + vertex_travel;
    // In a corner there is another surface than the nearest, so the step ends with a closer look.
    const float stale = substeps_done == substeps ? min(0.25f * radius, STALE) : STALE;
    for (uint i = 0; i < count; ++i) {
        if (vertices[i].mInvMass == 0) continue;
        if (!is_flat) {
            const Nearest &known = nearest[LEVEL][i];
            if (known.distance > out_of_reach + travel[DYNAMIC]) continue;
            const float moved = Moved(LEVEL, i);
            if (moved < known.distance - radius) continue;
            if (moved > STALE && !Trace(i)) FindNearest(LEVEL, i, 1, &SoftBodyVertex::mPosition);
            if (stale < STALE && moved > stale) {
                RestOnLevel(i);
                if (Moved(LEVEL, i) <= stale || !Trace(i)) continue;
            }
        }
        RestOnLevel(i);
    }
}

void SoftContacts::KeepOffDynamic() {
    const float out_of_reach = radius + CLOSE + travel[DYNAMIC] + vertex_travel;
    for (uint i = 0; i < vertices.size(); ++i) {
        const Nearest &known = nearest[DYNAMIC][i];
        if (known.distance > out_of_reach || known.part == NO_PART) continue;
        SoftCollider &other = colliders[parts[DYNAMIC][known.part].collider];
        KeepOff<1>(other, known.plane, FinishAt(DYNAMIC, i, other), radius, {{i}, {1}});
    }
}

// Contacts are solved once each, and what they leave over may be more than a small body is thick.
void SoftContacts::MendBreaches() {
    bool is_breached = true;
    for (int pass = 0; pass < BREACH_PASSES && is_breached && !OutOfWork(); ++pass) {
        is_breached = false;
        Spend(int64_t(barriers.size()) * cost::TRIANGLE);
        for (const Barrier &barrier : barriers) {
            TriangleContact contact;
            if (!FindBreach(barrier, contact)) continue;
            KeepOff(colliders[contact.collider], contact.plane, contact.finish, contact.gap, contact.point);
            is_breached = true;
        }
    }
}

// Cloth that is not meant to stretch still does, like a spring, and would throw its load as high as it fell.
void SoftContacts::AbsorbRebound() {
    const auto &edges = motion.GetSettings()->mEdgeConstraints;
    if (!outlook.is_pinned || edges.empty() || edges[0].mCompliance > 0) return;
    for (SoftCollider &other : colliders) {
        if (!other.is_load || !other.touched) continue;
        const float away =
            (other.velocity.linear - outlook.pin_velocity).Dot(other.kick.linear.NormalizedOr(Vec3::sZero()));
        if (away > 0)
            other.velocity.Add(other.kick, -min(REBOUND_LOSS * away, MOST_REBOUND_LOSS) * (1 - body.GetRestitution()));
    }
}

// Returns the longest way that a vertex has come in this sub-step.
float SoftContacts::UpdateVelocities() {
    const float rate = 1 / substep;
    Vec3 reach = Vec3::sZero(), *free_velocity = free_velocities.data();
    for (SoftBodyVertex &vertex : vertices) {
        const Vec3 way = vertex.mPosition - vertex.mPreviousPosition;
        reach = Vec3::sMax(reach, way.Abs());
        *free_velocity++ = vertex.mVelocity;
        if (vertex.mInvMass > 0) vertex.mVelocity = way * rate;
    }
    return reach.Length();
}

void SoftContacts::Solve() {
    const float vertex_reach = UpdateVelocities();
    if (colliders.empty()) return;
    // Contacts move it too, by no more than they have to take back.
    vertex_travel += 2 * vertex_reach;

    if (substeps_done == 0) {
        // Each call comes with the share of one batch of vertices, and all sub-steps together get that of all.
        work = work_left * int64_t(1 + vertices.size() / SoftBodyUpdateContext::cVertexCollisionBatch);
        is_flat = IsLevelFlat();
    }
    const int64_t share = std::exchange(work_left, work);

    // Dynamic and thin parts are looked at before anything can have passed them.
    float reach[LAYERS] = {};
    for (const SoftCollider &other : colliders) {
        float &most = reach[other.body->IsDynamic() ? DYNAMIC : LEVEL];
        most = max(most, other.Reach(substep));
    }
    const float closing = travel[DYNAMIC] + reach[DYNAMIC] + vertex_travel;
    if (substeps_done > 0 && !parts[DYNAMIC].empty() && closing > STALE)
        for (uint i = 0; i < vertices.size(); ++i) {
            const float room = max(STALE, nearest[DYNAMIC][i].distance - radius);
            if (room < closing && vertices[i].mInvMass > 0 && Moved(DYNAMIC, i) + reach[DYNAMIC] > room)
                FindNearest(DYNAMIC, i, 1, &SoftBodyVertex::mPreviousPosition);
        }
    RefreshTriangles(vertex_reach + max(reach[DYNAMIC], reach[LEVEL]));
    for (Barrier &barrier : barriers) {
        const SoftCollider &other = colliders[barrier.part->collider];
        barrier.center = other.Nudged(other.from_end * barrier.part->pose.GetTranslation());
    }

    ++substeps_done;
    for (SoftCollider &other : colliders) other.Advance(float(substeps_done) / float(substeps), substep);
    for (const Layer layer : {DYNAMIC, LEVEL}) {
        if (parts[layer].empty()) continue;
        travel[layer] += reach[layer];
        Spend(int64_t(triangle_contacts[layer].size()) * cost::TRIANGLE);
        for (const TriangleContact &contact : triangle_contacts[layer])
            KeepOff(colliders[contact.collider], contact.plane, contact.finish, contact.gap, contact.point);
        if (layer == DYNAMIC) KeepOffDynamic(), MendBreaches();
        else KeepOffLevel();
    }
    for (SoftCollider &other : colliders)
        if (other.yields && other.touched) other.ResistRolling(min(other.finish.friction, ROLLING_RESISTANCE));
    AbsorbRebound();
    work = work_left;
    work_left = min(share, work);
}

} // namespace ferrojolt

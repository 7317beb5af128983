#include "work_budget.h"

#include "compound_facts.h"

#include <Jolt/Physics/SoftBody/SoftBodyUpdateContext.h>

#include <algorithm>

using namespace JPH;

namespace ferrojolt {

namespace {

// Shapes that take a large file may take more work. Sharing takes no room, and earns none.
constexpr int64_t PER_BYTE = 128, MOST_FOR_BYTES = 1 << 29;
// What any pair of bodies, or any body in a query, may take without counting: some twenty contacts.
constexpr int64_t FREE = 1 << 13;
constexpr int64_t PER_PAIR = 1 << 25, PER_QUERY = 1 << 26;
// Each of pairs, sweeps, wheels and soft vertices has this much in a collision step, and more by their number.
constexpr int64_t PER_STEP = 1 << 27;
constexpr int64_t PER_BODY = 1 << 15, PER_SWEEP = 1 << 17, PER_VEHICLE = 1 << 17, PER_SOFT_VERTEX = 1 << 12;
// Less, since each part that a soft body may touch is kept in a list.
constexpr int64_t SOFT_COLLIDERS_PER_STEP = 1 << 24, SOFT_COLLIDERS_PER_BODY = 1 << 16;

} // namespace

QueryLimit::QueryLimit() : WorkLimit(PER_QUERY) {}

void QueryLimit::Allow(const Shape &shape) {
    if (OutOfWork()) return;
    const int64_t more = min(PER_BYTE * StoredBytes(shape), MOST_FOR_BYTES - allowed_for_bytes);
    allowed_for_bytes += more;
    Spend(-(FREE + more));
}

void StepBudget::Begin(size_t bodies, size_t vehicle_count) {
    pool = PER_STEP + PER_BODY * int64_t(bodies);
    vehicles = vehicle_count;
    ran_out.store(false, std::memory_order_relaxed);
}

StepBudget::Share StepBudget::ForWheels() {
    return {*this, PER_VEHICLE + PER_STEP / int64_t(max<size_t>(vehicles, 1))};
}

// A ship among bullets needs more than they do, but leaves them their even share.
int64_t StepBudget::UnitsForSweep(int64_t bytes, size_t sweeps, int64_t bytes_of_all) {
    return PER_SWEEP + PER_STEP / 2 / int64_t(sweeps) + PER_STEP * bytes / max<int64_t>(bytes_of_all, 1);
}

StepBudget::Share StepBudget::ForSoftColliders(size_t soft_bodies) {
    return {*this, SOFT_COLLIDERS_PER_BODY + SOFT_COLLIDERS_PER_STEP / int64_t(soft_bodies)};
}

StepBudget::Share StepBudget::ForSoftVertices(size_t soft_bodies, size_t vertices) {
    const auto batch = int64_t(min<size_t>(vertices, SoftBodyUpdateContext::cVertexCollisionBatch));
    return {*this, batch * (PER_SOFT_VERTEX + PER_STEP / int64_t(soft_bodies * vertices))};
}

// Once the pool is dry, a pair only has to find out whether it needs it.
int64_t StepBudget::UnitsForPair(const Shape &a, const Shape &b) const {
    return PoolIsDry() ? FREE : PER_PAIR + min(PER_BYTE * (StoredBytes(a) + StoredBytes(b)), MOST_FOR_BYTES);
}

// A pair that uses up its own limit draws the same, however high that is.
bool StepBudget::DrawOnPool(int64_t spent, int64_t units) {
    if (spent <= FREE) return false;
    drawn.fetch_add((min(spent, units) - FREE) * PER_PAIR / units, std::memory_order_relaxed);
    return true;
}

void StepBudget::Withhold(PairHandle pair, Body &a, Body &b, const ContactManifold &manifold) {
    Withheld contact{pair,
                     {&a, &b},
                     {manifold.mSubShapeID1, manifold.mSubShapeID2},
                     manifold.mBaseOffset,
                     manifold.mWorldSpaceNormal,
                     manifold.mPenetrationDepth,
                     {}};
    for (Vec3 point : manifold.mRelativeContactPointsOn1) contact.points[0].push_back(point);
    for (Vec3 point : manifold.mRelativeContactPointsOn2) contact.points[1].push_back(point);
    const std::lock_guard<std::mutex> lock(withholding);
    if (!PoolIsDry()) withheld.push_back(contact);
}

bool StepBudget::MustDropWithheld() {
    if (PoolIsDry()) ran_out.store(true, std::memory_order_relaxed);
    return PoolIsDry();
}

bool StepBudget::Release(ContactConstraintManager &contacts, ContactConstraintManager::ContactAllocator &allocator) {
    if (MustDropWithheld()) withheld.clear();
    if (withheld.empty()) {
        RefillPool();
        return false;
    }
    for (const Withheld &contact : withheld) {
        ContactManifold manifold{
            contact.base, contact.normal, contact.depth, contact.parts[0], contact.parts[1], {}, {}};
        for (Vec3 point : contact.points[0]) manifold.mRelativeContactPointsOn1.push_back(point);
        for (Vec3 point : contact.points[1]) manifold.mRelativeContactPointsOn2.push_back(point);
        bool link_and_wake = true;
        contacts.AddContactConstraint(allocator, link_and_wake, contact.pair, *contact.bodies[0], *contact.bodies[1],
                                      manifold);
    }
    withheld.clear();
    return true;
}

} // namespace ferrojolt

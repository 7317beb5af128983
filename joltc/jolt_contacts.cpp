// Copies the contacts of Jolt's own solver out and back.
#include "access.h"
#include "world.h"

#include <type_traits>

namespace {

// Jolt keeps the names of these types private.
using Cache = std::decay_t<decltype(ShimAccess::mCache(std::declval<ContactConstraintManager &>())[0])>;
using PairEntry = std::decay_t<decltype(*std::declval<Cache>().Find(BodyPair(), 0))>;
using ManifoldEntry = std::decay_t<decltype(*std::declval<Cache>().Find(SubShapeIDPair(), 0))>;
using CachedManifold = std::decay_t<decltype(std::declval<ManifoldEntry>().GetValue())>;

constexpr size_t POINT_BYTES = sizeof CachedManifold::mContactPoints;
constexpr uint32_t NO_MANIFOLD = ~uint32_t(0);

// So that all pairs and then all manifolds lie without a gap.
static_assert(sizeof(PairEntry) % alignof(ManifoldEntry) == 0 && POINT_BYTES % alignof(ManifoldEntry) == 0);
static_assert(ContactConstraintManager::MaxContactPoints == 4);

SubShapeID to_sub_shape(uint32_t bits) {
    SubShapeID id;
    id.SetValue(bits);
    return id;
}

// Returns false if the cache is full.
bool fill(Cache &cache, const FjContactCache &contacts) {
    auto allocator = cache.GetContactAllocator();
    Array<PairEntry *> entries(contacts.pair_count);
    for (size_t i = 0; i < contacts.pair_count; ++i) {
        const FjCachedPair &pair = contacts.pairs[i];
        const BodyPair key(BodyID(pair.bodies[0]), BodyID(pair.bodies[1]));
        entries[i] = cache.Create(allocator, key, key.GetHash());
        if (entries[i] == nullptr) return false;
        entries[i]->GetValue() = {to_float3(pair.offset), to_float3(pair.rotation), NO_MANIFOLD};
    }

    const FjCachedManifold *manifold = contacts.manifolds;
    const FjCachedPoint *point = contacts.points;
    for (size_t i = 0; i < contacts.pair_count; ++i) {
        const BodyPair bodies = entries[i]->GetKey();
        uint32_t &first = entries[i]->GetValue().mFirstCachedManifold;
        for (uint32_t left = contacts.pairs[i].manifold_count; left > 0; --left, ++manifold) {
            const SubShapeIDPair key(bodies.mBodyA, to_sub_shape(manifold->sub_shapes[0]), bodies.mBodyB,
                                     to_sub_shape(manifold->sub_shapes[1]));
            ManifoldEntry *entry = cache.Create(allocator, key, key.GetHash(), int(manifold->point_count));
            if (entry == nullptr) return false;
            CachedManifold &cached = entry->GetValue();
            cached.mNextWithSameBodyPair = std::exchange(first, cache.ToHandle(entry));
            cached.mContactNormal = to_float3(manifold->normal);
            cached.mFrictionLambda[0] = manifold->friction[0];
            cached.mFrictionLambda[1] = manifold->friction[1];
            cached.mAngularFrictionLambda = manifold->friction[2];
            // The entry has room for them all, though the array is declared with one.
            auto *cached_point = &cached.mContactPoints[0];
            for (uint32_t k = 0; k < manifold->point_count; ++k, ++point)
                *cached_point++ = {to_float3(point->on_first), to_float3(point->on_second), point->impulse};
        }
    }
    return true;
}

// Jolt finds a contact quickly only if the table was sized for about as many.
void empty_for(Cache &cache, const FjContactCache &contacts) {
    cache.Clear();
    cache.Prepare(uint(contacts.pair_count), uint(contacts.manifold_count));
}

} // namespace

const FjContactSizes fj_contact_sizes = {
    sizeof(PairEntry),
    sizeof(ManifoldEntry) - POINT_BYTES,
    POINT_BYTES,
    // Beside the constraint, an index in each of five lists: offsets, links, islands and two for splitting those.
    ContactConstraintManager::cMaxConstraintSize + 5 * sizeof(uint32),
};

void save_jolt_contacts(const FjWorld &world, const ContactSinks &sinks) {
    const ContactConstraintManager &manager = ShimAccess::mContactManager(world.system);
    const Cache &cache = ShimAccess::mCache(manager)[ShimAccess::mCacheWriteIdx(manager) ^ 1];
    Array<const PairEntry *> pair_entries;
    cache.GetAllBodyPairsSorted(pair_entries);

    Array<const ManifoldEntry *> manifold_entries;
    for (const PairEntry *pair_entry : pair_entries) {
        const auto &pair = pair_entry->GetValue();
        manifold_entries.clear();
        cache.GetAllManifoldsSorted(pair, manifold_entries);
        const Float3 offset = pair.mDeltaPosition, rotation = pair.mDeltaRotation;
        const FjCachedPair flat_pair = {
            {pair_entry->GetKey().mBodyA.GetIndex(), pair_entry->GetKey().mBodyB.GetIndex()},
            {offset.x, offset.y, offset.z},
            {rotation.x, rotation.y, rotation.z},
            uint32_t(manifold_entries.size())};
        give(sinks.pairs, &flat_pair, 1);

        for (const ManifoldEntry *entry : manifold_entries) {
            const CachedManifold &cached = entry->GetValue();
            const Float3 normal = cached.mContactNormal;
            const FjCachedManifold manifold = {
                {entry->GetKey().GetSubShapeID1().GetValue(), entry->GetKey().GetSubShapeID2().GetValue()},
                cached.mNumContactPoints,
                {normal.x, normal.y, normal.z},
                {cached.mFrictionLambda[0], cached.mFrictionLambda[1], cached.mAngularFrictionLambda}};
            give(sinks.manifolds, &manifold, 1);

            FjCachedPoint points[ContactConstraintManager::MaxContactPoints];
            const auto *point = &cached.mContactPoints[0];
            for (uint32_t k = 0; k < manifold.point_count; ++k, ++point) {
                const Float3 a = point->mPosition1, b = point->mPosition2;
                points[k] = {{a.x, a.y, a.z}, {b.x, b.y, b.z}, point->mNonPenetrationLambda};
            }
            give(sinks.points, points, manifold.point_count);
        }
    }
}

bool restore_jolt_contacts(FjWorld &world, const FjContactCache &contacts) {
    ContactConstraintManager &manager = ShimAccess::mContactManager(world.system);
    int &written = ShimAccess::mCacheWriteIdx(manager);
    // Between steps, the cache that the next one writes is free.
    Cache &spare = ShimAccess::mCache(manager)[written];
    empty_for(spare, contacts);
    if (!fill(spare, contacts)) {
        spare.Clear();
        return false;
    }
    JPH_IF_ENABLE_ASSERTS(spare.Finalize();)
    written ^= 1;
    empty_for(ShimAccess::mCache(manager)[written], contacts);
    return true;
}

void report_jolt_impulses(FjWorld &world) {
    const ContactConstraintManager &manager = ShimAccess::mContactManager(world.system);
    const Cache &cache = ShimAccess::mCache(manager)[ShimAccess::mCacheWriteIdx(manager) ^ 1];
    for (FjContact &contact : world.contacts.recorded) {
        if (contact.impulse != ferrojolt::Touch::UNSOLVED) continue;
        contact.impulse = 0;
        const SubShapeIDPair key(BodyID(contact.bodies[0]), to_sub_shape(contact.sub_shapes[0]),
                                 BodyID(contact.bodies[1]), to_sub_shape(contact.sub_shapes[1]));
        const ManifoldEntry *entry = cache.Find(key, key.GetHash());
        if (entry == nullptr) continue;
        std::for_each_n(&entry->GetValue().mContactPoints[0], entry->GetValue().mNumContactPoints,
                        [&](const auto &point) { contact.impulse += point.mNonPenetrationLambda; });
    }
}

#include "contact_cache.h"

#include "access.h"
#include "world.h"

using ferrojolt::Manifold;
using ferrojolt::Pair;

namespace {

static_assert(sizeof(FjCachedPoint) == sizeof(Manifold::Point) && sizeof(Float3) == 3 * sizeof(float));

// Passes a sink's items on in runs.
template <class Item> class Buffered {
public:
    explicit Buffered(FjSink sink) : sink(sink) {}
    ~Buffered() { give(sink, items, count); }

    Item &next() {
        if (count == std::size(items)) give(sink, items, std::exchange(count, 0));
        return items[count++];
    }

private:
    FjSink sink;
    Item items[128];
    size_t count = 0;
};

template <class Item> FjSink sink_into(Array<Item> &items) {
    const auto take = [](void *context, const void *run, size_t count) {
        auto &all = *static_cast<Array<Item> *>(context);
        std::copy_n(static_cast<const Item *>(run), count, std::back_inserter(all));
    };
    return {take, &items};
}

void save_pairs(const ferrojolt::Pairs &all, const ContactSinks &sinks) {
    // By the second slot, and then the first.
    Array<std::pair<uint64, const Pair *>> sorted;
    sorted.reserve(all.NearCount());
    for (const uint32 owner : all.Owners())
        for (const Pair &pair : all.Of(owner))
            if (pair.manifold_count > 0)
                sorted.emplace_back(uint64(max(owner, pair.other)) << 32 | min(owner, pair.other), &pair);
    if (!std::is_sorted(sorted.begin(), sorted.end())) std::sort(sorted.begin(), sorted.end());

    Buffered<FjCachedPair> pairs(sinks.pairs);
    Buffered<FjCachedManifold> manifolds(sinks.manifolds);
    Buffered<FjCachedPoint> points(sinks.points);
    for (const auto &[key, pair] : sorted) {
        const Float3 offset = pair->offset, turn = pair->rotation;
        pairs.next() = {{uint32(key), uint32(key >> 32)},
                        {offset.x, offset.y, offset.z},
                        {turn.x, turn.y, turn.z},
                        pair->manifold_count};
        std::for_each_n(pair->manifolds, pair->manifold_count, [&](const Manifold &own) {
            manifolds.next() = {{own.parts[0], own.parts[1]},
                                own.point_count,
                                {own.normal.x, own.normal.y, own.normal.z},
                                {own.rub.x, own.rub.y, own.rub.z}};
            for (uint at = 0; at < own.point_count; ++at)
                memcpy(&points.next(), own.points + at, sizeof(FjCachedPoint));
        });
    }
}

void save(const FjWorld &world, const ContactSinks &sinks) {
    if (world.uses_jolt_solver) return save_jolt_contacts(world, sinks);
    const FlatContacts &restored = world.restored_contacts;
    if (restored.pairs.empty()) return save_pairs(world.pipeline.pairs, sinks);
    give(sinks.pairs, restored.pairs.data(), restored.pairs.size());
    give(sinks.manifolds, restored.manifolds.data(), restored.manifolds.size());
    give(sinks.points, restored.points.data(), restored.points.size());
}

} // namespace

void FlatContacts::move_into(ferrojolt::Pairs &target) {
    const FjCachedManifold *manifold = manifolds.data();
    const FjCachedPoint *point = points.data();
    for (const FjCachedPair &flat : pairs) {
        Pair *pair = target.Restore(flat.bodies[0], flat.bodies[1], flat.manifold_count);
        if (pair != nullptr) pair->offset = to_float3(flat.offset), pair->rotation = to_float3(flat.rotation);
        for (uint32_t at = 0; at < flat.manifold_count; ++at, point += manifold++->point_count) {
            if (pair == nullptr) continue;
            Manifold &own = pair->manifolds[at] = {};
            memcpy(static_cast<void *>(own.points), point, manifold->point_count * sizeof *point);
            own.normal = to_float3(manifold->normal), own.rub = to_float3(manifold->friction);
            std::copy_n(manifold->sub_shapes, 2, own.parts);
            own.point_count = uint16(manifold->point_count);
        }
    }
    clear();
}

void choose_solver(FjWorld &world, bool uses_jolt) {
    if (uses_jolt == world.uses_jolt_solver) return;
    FlatContacts flat;
    save(world, {sink_into(flat.pairs), sink_into(flat.manifolds), sink_into(flat.points)});
    world.pipeline.pairs.Clear();
    world.restored_contacts.clear();
    world.uses_jolt_solver = uses_jolt;

    // Jolt's cache takes its full size at once, so it has that only while it is used.
    ContactConstraintManager &manager = ShimAccess::mContactManager(world.system);
    const auto friction = manager.GetCombineFriction(), restitution = manager.GetCombineRestitution();
    manager.~ContactConstraintManager();
    ::new (&manager) ContactConstraintManager(world.system.GetPhysicsSettings());
    manager.Init(uses_jolt ? world.sizes.max_body_pairs : 0, uses_jolt ? world.sizes.max_contact_constraints : 0);
    manager.SetCombineFriction(friction);
    manager.SetCombineRestitution(restitution);

    // If they do not fit, it starts cold.
    const FjContactCache contacts = flat.view(world.previous_delta_time);
    fj_contacts_restore(&world, &contacts);
}

float fj_contacts_save(const FjWorld *world, FjSink pairs, FjSink manifolds, FjSink points) noexcept {
    save(*world, {pairs, manifolds, points});
    return world->previous_delta_time;
}

bool fj_contacts_restore(FjWorld *world, const FjContactCache *contacts) noexcept {
    if (world->uses_jolt_solver) {
        if (!restore_jolt_contacts(*world, *contacts)) return false;
    } else {
        // Who owns a pair depends on its bodies, which may be yet to come.
        FlatContacts &flat = world->restored_contacts;
        flat.pairs.assign(contacts->pairs, contacts->pairs + contacts->pair_count);
        flat.manifolds.assign(contacts->manifolds, contacts->manifolds + contacts->manifold_count);
        size_t points = 0;
        for (const FjCachedManifold &manifold : flat.manifolds) points += manifold.point_count;
        flat.points.assign(contacts->points, contacts->points + points);
        world->pipeline.pairs.Clear();
    }
    world->previous_delta_time = ShimAccess::mPreviousStepDeltaTime(world->system) = contacts->delta_time;
    return true;
}

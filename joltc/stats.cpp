// What a world holds, and what its last step did.
#include "world.h"

namespace {

// A third of a node of the broad phase, for the old tree and the new, and its own entry there.
constexpr size_t TREE_BYTES_PER_BODY = 2 * 128 / 3 + 16;

FjSink counter(uint32_t &count) {
    return {[](void *context, const void *, size_t more) { *static_cast<uint32_t *>(context) += uint32_t(more); },
            &count};
}

} // namespace

void fj_world_stats(const FjWorld *world, FjStats *stats) noexcept {
    const ferrojolt::Pipeline &pipeline = world->pipeline;
    *stats = {};
    stats->bytes = world->system.GetNumBodies() * (ferrojolt::BODY_BYTES + TREE_BYTES_PER_BODY) +
                   world->extras.size() * sizeof(BodyExtra) + world->constraints.bytes_in_use();
    if (world->uses_jolt_solver) {
        uint32_t points = 0;
        save_jolt_contacts(*world, {counter(stats->pairs), counter(stats->contacts), counter(points)});
        stats->islands = world->sleep.islands_seen;
        const FjContactSizes &sizes = fj_contact_sizes;
        stats->bytes += 2 * (size_t(stats->pairs) * sizes.pair_bytes + size_t(points) * sizes.point_bytes) +
                        size_t(stats->contacts) * (2 * sizes.manifold_bytes + sizes.step_bytes);
        return;
    }
    stats->pairs = pipeline.pairs.NearCount();
    stats->contacts = pipeline.pairs.SolidCount();
    stats->islands = uint32_t(pipeline.islands.islands.size());
    stats->swept = pipeline.SweptCount();
    stats->bytes += pipeline.pairs.BytesInUse() + pipeline.solver.scratch_bytes;
    std::copy_n(world->phase_seconds, std::size(world->phase_seconds), stats->phase_seconds);
    stats->shared_seconds = pipeline.team.shared_seconds;
}

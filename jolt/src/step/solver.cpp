#include "solver.h"

using namespace JPH;

namespace ferrojolt {

namespace {

// In manifolds. A group of this size fits a core's cache, and has few lanes to spare.
constexpr uint32 FULL_GROUP = 600, LEAST_GROUP = 64;
// A limb takes as long as so many, and so does a joint that is solved alone.
constexpr uint32 WEIGHT_OF_A_LIMB = 2, WEIGHT_OF_A_TIE = 6;

uint32 WeightOf(const Census &census) {
    return census.manifolds + census.pins + WEIGHT_OF_A_LIMB * census.limbs + WEIGHT_OF_A_TIE * census.LoneTies();
}

struct alignas(JPH_CACHE_LINE_SIZE) CacheLine {
    char bytes[JPH_CACHE_LINE_SIZE];
};

} // namespace

Solver::Solver(const Scene &scene, uint32 most_bodies) : scene(scene) {
    small.reserve(64 + most_bodies / 2);
    large.reserve(4 * Team::MOST_MEMBERS);
    next_islands.reserve(most_bodies);
    places.reserve(most_bodies);
}

void Solver::Plan(const Islands &islands) {
    uint64 all = 0;
    for (const Island &island : islands.islands) all += WeightOf(island);
    const uint threads = scene.team.Size();
    const auto full = uint32(Clamp<uint64>(all / (threads == 1 ? 1 : 4 * threads), LEAST_GROUP, FULL_GROUP));
    const uint64 too_large = max<uint64>(FULL_GROUP, all / (2 * threads));

    small.clear();
    large.clear();
    next_islands.resize(islands.islands.size());
    StaticArray<uint32, 16> open;
    for (uint32 number = 0; number < islands.islands.size(); ++number) {
        const Island &island = islands.islands[number];
        if (WeightOf(island) == 0) continue;
        next_islands[number] = NO_SLOT;
        const Group::Plan own{static_cast<const Census &>(island), number, number, island.effort};
        // Islands with and without joints start their sub-steps in ways that round differently.
        uint32 *found = std::find_if(open.begin(), open.end(), [&](uint32 at) {
            return small[at].effort == own.effort && (small[at].ties > 0) == (own.ties > 0);
        });
        if (WeightOf(own) > too_large) {
            large.push_back(own);
        } else if (own.effort.blow_iterations > 0) {
            // It stops when it has converged, which must not depend on another.
            small.push_back(own);
        } else if (found == open.end() || WeightOf(small[*found]) >= full) {
            if (found == open.end() && open.size() < open.capacity()) open.push_back(0);
            *min(found, open.end() - 1) = uint32(small.size());
            small.push_back(own);
        } else {
            Group::Plan &plan = small[*found];
            next_islands[std::exchange(plan.last_island, number)] = number;
            plan += own;
        }
    }
}

void Solver::Solve(const Pairs &pairs, const Islands &islands, Flight &flight) {
    Plan(islands);
    const Group::Setting setting{scene, pairs, islands, flight, next_islands.data(), places.data()};
    const auto lines_for = [&](const Array<Group::Plan> &plans) {
        size_t bytes = 0;
        for (const Group::Plan &plan : plans) {
            Scratch counter;
            const Group group(setting, plan, counter, nullptr);
            bytes = max(bytes, counter.Used());
        }
        return bytes / sizeof(CacheLine);
    };
    const size_t each = lines_for(small),
                 lines = max(each * min<size_t>(scene.team.Size(), small.size()), lines_for(large));
    scratch_bytes = lines * sizeof(CacheLine);
    if (lines == 0) return;
    const Temporary<CacheLine> memory(scene.allocator, lines);

    for (const Group::Plan &plan : large) {
        Scratch scratch(memory[0].bytes);
        Group(setting, plan, scratch, &scene.team).Solve();
    }
    // A helper that is left over from a larger loop may join in, so a member's number cannot choose its memory.
    std::atomic<uint32> blocks_taken{0};
    char *blocks[Team::MOST_MEMBERS] = {};
    uint64 all = 0;
    for (const Group::Plan &plan : small) all += WeightOf(plan);
    // Less is done before another thread would have woken.
    scene.team.For(uint32(small.size()), all < LEAST_GROUP ? uint32(small.size()) : 1,
                   [&](uint32 begin, uint32 end, uint member) {
                       if (blocks[member] == nullptr) blocks[member] = memory[each * blocks_taken++].bytes;
                       for (uint32 at = begin; at < end; ++at) {
                           Scratch scratch(blocks[member]);
                           Group(setting, small[at], scratch, nullptr).Solve();
                       }
                   });
}

} // namespace ferrojolt

// Moves all islands that have contacts or joints.
#pragma once

#include "group.h"

namespace ferrojolt {

// A small group is solved by one thread from end to end, within its cache. Only a large island needs them all.
class Solver {
public:
    Solver(const Scene &scene, JPH::uint32 most_bodies);

    void Cover(JPH::uint32 slots) { places.resize(JPH::max<size_t>(places.size(), slots)); }
    void Solve(const Pairs &pairs, const Islands &islands, Flight &flight);

    // Of the last step.
    size_t scratch_bytes = 0;

private:
    void Plan(const Islands &islands);

    const Scene &scene;
    JPH::Array<Group::Plan> small, large;
    JPH::Array<JPH::uint32> next_islands, places;
};

} // namespace ferrojolt

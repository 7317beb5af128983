// Brings the manifolds of a pair up to date.
#pragma once

#include "arena.h"
#include "convex_pair.h"
#include "manifold.h"
#include "scene.h"

namespace ferrojolt {

class TouchListener;

// What a body's contacts ask of the solver.
struct ContactLoad {
    JPH::uint32 manifolds = 0;
    // Of those: how many are with a kinematic body that moves, and how many with a dynamic one.
    JPH::uint32 carried = 0, shared = 0;
    // The sum of the squares of the latter's strains. See `effort.h`.
    float strain_squared = 0;
    // The sums of the speeds that their impulses would give the heavier body, and of the thinner one's thickness.
    float burden = 0, thickness = 0;
    // Whether one closes fast enough to bounce, is between a heavy body and a light one, or between two that pass fast.
    bool bounces = false, is_uneven = false, is_fast = false;
};

// For one thread, and one pair.
class NarrowPhase {
public:
    NarrowPhase(const Scene &scene, Arena &arena, JPH::uint member, Pair &pair, JPH::Body &owner, JPH::Body &other)
        : scene(scene), arena(arena), member(member), pair(pair), owner(owner), other(other),
          first(owner.GetID() < other.GetID() ? owner : other), second(&first == &owner ? other : owner) {}

    // Moves the last step's manifolds into the arena, or finds new ones that start from their impulses.
    void Update();
    // Tells the listener, and settles which manifolds are solid. Returns whether any is.
    bool Decide(ContactLoad &load);

private:
    class Collector;

    bool StillHolds(JPH::Vec3Arg offset, JPH::QuatArg rotation) const;
    bool MayRoll() const;
    float Travel(JPH::Vec3Arg offset, JPH::QuatArg rotation) const;
    ConvexPair::Outcome CollideConvex(Collector &found, JPH::Vec3Arg offset, JPH::QuatArg rotation);
    void CollideAny(Collector &found);
    float ClearanceOfParts(bool is_on_ground) const;
    JPH::ContactManifold InWorld(const Manifold &manifold) const;
    void Decide(Manifold &manifold, TouchListener *listener);
    void AddStrain(const Manifold &manifold, ContactLoad &load) const;

    const Scene &scene;
    Arena &arena;
    const JPH::uint member;
    Pair &pair;
    JPH::Body &owner, &other, &first, &second;
};

} // namespace ferrojolt

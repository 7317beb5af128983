// What Jolt would find by recursion each time it is asked, visiting a shared child at every use.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/MassProperties.h>

namespace JPH {
class CompoundShape;
class Shape;
} // namespace JPH

namespace ferrojolt {

struct CompoundFacts {
    JPH::MassProperties mass;
    JPH::uint id_bits;
    // The shapes that finding its bounds visits. With 1, it takes its own box and asks no child.
    JPH::uint bounds_visits;
    // See StoredBytes.
    int64_t bytes;
};

// For a compound that has just been made.
CompoundFacts FindFacts(const JPH::CompoundShape &compound);

// At most what a file takes to store the shape. A shape without children has it as its user data.
int64_t StoredBytes(const JPH::Shape &shape);

} // namespace ferrojolt

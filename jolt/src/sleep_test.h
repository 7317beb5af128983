// Who decides which bodies fall asleep. Each thread of the step asks about its own islands.
#pragma once

#include <Jolt/Jolt.h>

namespace JPH {
class Constraint;
class IslandBuilder;
} // namespace JPH

namespace ferrojolt {

class SleepTest {
public:
    // Called once in each step for each island, after its bodies have moved.
    virtual bool FallsAsleep(const JPH::IslandBuilder &islands, JPH::uint32 island, JPH::Constraint *const *constraints,
                             float delta_time) const = 0;

protected:
    ~SleepTest() = default;
};

} // namespace ferrojolt

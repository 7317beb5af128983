// Where a step gets its joints and vehicles, in place of Jolt's list of all constraints.
#pragma once

#include <Jolt/Jolt.h>

namespace JPH {
class Constraint;
}

namespace ferrojolt {

class ConstraintSource {
public:
    // Decides only how many jobs there are.
    virtual JPH::uint32 ExpectedCount() const = 0;
    // Called once in each collision step, after the step listeners and while no body wakes. The order does
    // not matter, as each constraint has a priority of its own.
    virtual JPH::Array<JPH::Constraint *> &ListActive() = 0;

protected:
    ~ConstraintSource() = default;
};

} // namespace ferrojolt

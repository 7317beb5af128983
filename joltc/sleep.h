// Which bodies fall asleep: those that are slow and will stay so.
#pragma once

#include "filters.h"
#include "jolt/src/sleep_test.h"

#include <Jolt/Physics/PhysicsSystem.h>

class SleepRules final : public ferrojolt::SleepTest {
public:
    SleepRules(const PhysicsSystem &system, const Array<BodyExtra> &extras) : system(system), extras(extras) {}

    bool FallsAsleep(const IslandBuilder &islands, uint32 island, Constraint *const *constraints,
                     float delta_time) const override;

private:
    bool carries(const Body &carrier, const Body &load) const;

    const PhysicsSystem &system;
    const Array<BodyExtra> &extras;
};

// A world, as our own step sees it.
#pragma once

#include "convert.h"
#include "jolt/src/step/pipeline.h"

class WorldHost final : public ferrojolt::StepHost {
public:
    explicit WorldHost(FjWorld &world) : world(world) {}

    void BeginVehicles(ferrojolt::Team &team, float delta_time) override;
    void WakeTied(uint32 first_awake) override;
    const ferrojolt::Ties &ListTies() override;
    bool IsOnAxle(const Body &body) const override;
    void ReportImpulses(const ferrojolt::Pairs &pairs) override;
    bool Rests(Body &body, const ferrojolt::Island &island, float delta_time) const override;
    bool FallsAsleep(const ferrojolt::Island &island, const ferrojolt::Islands &islands,
                     const ferrojolt::Pairs &pairs) const override;
    void StepSoftBodies(float delta_time) override;

private:
    FjWorld &world;
    // The first of the recorded contacts that is of this collision step.
    size_t first_contact = 0;
};

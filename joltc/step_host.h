// A world, as our own step sees it.
#pragma once

#include "convert.h"
#include "jolt/src/step/pipeline.h"
#include "jolt/src/step/stopwatch.h"

class WorldHost final : public ferrojolt::StepHost {
public:
    WorldHost(FjWorld &world, FjSink phases) : world(world), phases(phases) {}
    ~WorldHost() { end_phase(); }

    void Enter(ferrojolt::Phase phase) override;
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
    void end_phase();

    FjWorld &world;
    const FjSink phases;
    ferrojolt::Stopwatch watch;
    uint32_t phase = 0;
    // The first of the recorded contacts that is of this collision step.
    size_t first_contact = 0;
};

// Which bodies fall asleep: those that are slow and will stay so.
#pragma once

#include "filters.h"
#include "jolt/src/sleep_test.h"

#include <Jolt/Physics/PhysicsSystem.h>

// What shares a body's island: a pile, nothing but what it stands on, or anything else.
enum class Company : uint8_t { Pile, Ground, Other };

class SleepRules final : public ferrojolt::SleepTest {
public:
    // On an island whose bodies all rest. Show it each of the island's joints and contacts.
    class Verdict {
    public:
        Verdict(const SleepRules &rules, const BodyID *first_body, const BodyID *last_body, Company company);
        void consider(const Constraint &constraint);
        void consider(const Body &first, const Body &second);

        bool sleeps;

    private:
        const SleepRules &rules;
        bool may_give_way;
    };

    SleepRules(const PhysicsSystem &system, const Array<BodyExtra> &extras) : system(system), extras(extras) {}

    static Company company_of(size_t bodies, size_t contacts, size_t constraints);
    // Brings the body's wait up to date, and returns whether that is over.
    bool rests(Body &body, Company company, float delta_time) const;

    // For Jolt's own step.
    bool FallsAsleep(const IslandBuilder &islands, uint32 island, Constraint *const *constraints,
                     float delta_time) const override;
    mutable std::atomic<uint32_t> islands_seen{0};

private:
    bool carries(const Body &carrier, const Body &load) const;

    const PhysicsSystem &system;
    const Array<BodyExtra> &extras;
};

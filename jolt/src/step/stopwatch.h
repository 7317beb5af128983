// Times the phases of a step.
#pragma once

#include <chrono>
#include <utility>

namespace ferrojolt {

class Stopwatch {
public:
    // One that does not run never reads the clock.
    explicit Stopwatch(bool runs = true) : runs(runs), start(Now()) {}

    // The seconds since the last lap.
    double Lap() {
        const Clock::time_point now = Now();
        return std::chrono::duration<double>(now - std::exchange(start, now)).count();
    }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point Now() const { return runs ? Clock::now() : Clock::time_point(); }

    bool runs;
    Clock::time_point start;
};

} // namespace ferrojolt

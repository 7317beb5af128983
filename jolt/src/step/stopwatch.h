// Times the phases of a step.
#pragma once

#include <chrono>
#include <utility>

namespace ferrojolt {

class Stopwatch {
public:
    // The seconds since the last lap.
    double Lap() {
        const Clock::time_point now = Clock::now();
        return std::chrono::duration<double>(now - std::exchange(start, now)).count();
    }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point start = Clock::now();
};

} // namespace ferrojolt

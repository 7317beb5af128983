// The atomics of the broad phase's trees.
#pragma once

#include <atomic>

namespace ferrojolt {

// An atomic whose assignments keep their order, without the full fence of each in `std::atomic`.
template <class T> struct Released : std::atomic<T> {
    Released() = default;
    constexpr Released(T value) : std::atomic<T>(value) {}
    Released &operator=(T value) {
        this->store(value, std::memory_order_release);
        return *this;
    }
};

} // namespace ferrojolt

// Comes before each unit for WebAssembly, where one thread runs and there is no C library.
#pragma once

// Versions of libc++ differ in which of the names below they have without threads. So ours take their place, once
// every header that might mention them has been read.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <set>
#include <sstream>

#define mutex fj_mutex
#define shared_mutex fj_mutex
#define lock_guard fj_lock
#define unique_lock fj_lock
#define shared_lock fj_shared_lock
#define condition_variable fj_condition_variable
#define adopt_lock fj_adopt_lock
#define thread fj_thread
#define this_thread fj_this_thread

namespace std {

struct mutex {
    void lock() {}
    bool try_lock() { return true; }
    void unlock() {}
    void lock_shared() {}
    bool try_lock_shared() { return true; }
    void unlock_shared() {}
};

enum Adoption { adopt_lock };

// Jolt's mutexes note who holds them, for its assertions.
template <class Mutex> class unique_lock {
public:
    explicit unique_lock(Mutex &locked) : held(&locked) { held->lock(); }
    unique_lock(Mutex &locked, Adoption) : held(&locked) {}
    unique_lock(const unique_lock &) = delete;
    ~unique_lock() { unlock(); }

    void unlock() {
        if (held != nullptr) exchange(held, nullptr)->unlock();
    }

private:
    Mutex *held;
};

template <class Mutex> struct shared_lock {
    explicit shared_lock(Mutex &) {}
};

struct condition_variable {
    void notify_one() {}
    // No other thread could make it true.
    template <class Lock, class Condition> void wait(Lock &, Condition holds) {
        if (!holds()) __builtin_trap();
    }
};

struct thread {
    struct id {
        bool operator==(id other) const { return is_thread == other.is_thread; }
        bool operator!=(id other) const { return is_thread != other.is_thread; }
        bool is_thread = false;
    };
    static unsigned hardware_concurrency() { return 1; }
};

namespace this_thread {
inline thread::id get_id() { return {true}; }
inline void yield() {}
} // namespace this_thread

} // namespace std

// From src/ffi/wasm.rs. An allocation that fails does not return.
extern "C" void *fj_host_allocate(size_t size, size_t alignment);
extern "C" void *fj_host_reallocate(void *block, size_t size);
extern "C" void fj_host_free(void *block);
extern "C" [[noreturn]] void fj_host_fail(const char *text);

// From runtime.cpp. Under names of our own, they do not meet those of another crate's C library.
extern "C" int fj_vsnprintf(char *buffer, size_t size, const char *format, va_list arguments);
#define vsnprintf fj_vsnprintf

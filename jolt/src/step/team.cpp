#include "team.h"

#include "jolt/src/spin.h"
#include "stopwatch.h"

#include <thread>

using namespace JPH;

namespace ferrojolt {

namespace {

// After some microseconds, the thread that is waited for has perhaps lost its core to this one.
constexpr int TURNS_BEFORE_YIELDING = 400;
constexpr int TURNS_BEFORE_LEAVING = TURNS_BEFORE_YIELDING + 600;

void Wait(int turn) { turn < TURNS_BEFORE_YIELDING ? PauseTurn() : std::this_thread::yield(); }

bool HasRun(uint64 runs) { return uint32(runs) < runs >> 32; }

} // namespace

void Team::Share(const Loop &next) {
    Stopwatch watch;
    const uint32 runs = (next.count + next.grain - 1) / next.grain;
    const uint size = min(Size(), runs);
    if (size == 1) {
        next.call(next.context, 0, next.count, 0);
        shared_seconds += watch.Lap();
        return;
    }
    loop = next;
    members_in_loop.store(size, std::memory_order_relaxed);
    runs_by_helpers.store(0, std::memory_order_relaxed);
    for (uint member = size; member-- > 0;) {
        const uint64 first = uint64(runs) * member / size, end = uint64(runs) * (member + 1) / size;
        members[member].runs.store(end << 32 | first, std::memory_order_release);
        if (member == 0 || members[member].is_called.load(std::memory_order_acquire)) continue;
        members[member].is_called.store(has_called = true, std::memory_order_relaxed);
        jobs.CreateJob("Help", Color::sWhite, [this, member] { Help(member); });
    }
    const uint32 left = runs - Work(0);
    for (int turn = 0; runs_by_helpers.load(std::memory_order_acquire) != left; turn += turn < TURNS_BEFORE_YIELDING)
        Wait(turn);
    shared_seconds += watch.Lap();
}

uint32 Team::Work(uint member) {
    uint32 done = 0;
    const uint size = max(members_in_loop.load(std::memory_order_relaxed), member + 1);
    for (uint offset = 0; offset < size; ++offset) {
        std::atomic<uint64> &runs = members[member + offset - (member + offset >= size ? size : 0)].runs;
        while (HasRun(runs.load(std::memory_order_relaxed))) {
            const uint64 claimed = runs.fetch_add(1, std::memory_order_acquire);
            if (!HasRun(claimed)) break;
            const uint32 begin = uint32(claimed) * loop.grain;
            loop.call(loop.context, begin, min(begin + loop.grain, loop.count), member);
            ++done;
        }
    }
    return done;
}

void Team::Help(uint member) {
    for (int turn = 0; turn < TURNS_BEFORE_LEAVING; ++turn) {
        if (HasRun(members[member].runs.load(std::memory_order_relaxed))) {
            if (const uint32 done = Work(member)) runs_by_helpers.fetch_add(done, std::memory_order_release);
            turn = 0;
        } else if (turn % 16 == 15 && is_dismissed.load(std::memory_order_relaxed)) {
            break;
        } else {
            Wait(turn);
        }
    }
    members[member].is_called.store(false, std::memory_order_release);
}

void Team::Dismiss() {
    if (!std::exchange(has_called, false)) return;
    is_dismissed.store(true, std::memory_order_relaxed);
    JobSystem::Barrier *barrier = jobs.CreateBarrier();
    jobs.WaitForJobs(barrier);
    jobs.DestroyBarrier(barrier);
    is_dismissed.store(false, std::memory_order_relaxed);
}

} // namespace ferrojolt

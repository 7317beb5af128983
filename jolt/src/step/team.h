// Shares out the loops of a step. One thread runs the step from end to end, and the others help where they can.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystem.h>

#include <atomic>

namespace ferrojolt {

// No loop waits for a helper that has yet to start, so it does not matter how many cores they really get.
class Team {
public:
    static constexpr JPH::uint MOST_MEMBERS = 32;

    explicit Team(JPH::JobSystem &jobs) : jobs(jobs) {}

    JPH::uint Size() const { return JPH::min(JPH::uint(jobs.GetMaxConcurrency()), MOST_MEMBERS); }

    // Calls `work(begin, end, member)` on runs of at most `grain`. Each member starts on the same share of every
    // loop, which is then mostly in its cache. The caller is member 0.
    template <class Work> void For(JPH::uint32 count, JPH::uint32 grain, const Work &work) {
        const auto call = [](const void *context, JPH::uint32 begin, JPH::uint32 end, JPH::uint member) {
            (*static_cast<const Work *>(context))(begin, end, member);
        };
        if (count > grain) Share({call, &work, count, grain});
        else if (count > 0) work(0, count, 0);
    }

    // Gives the threads back to the job system.
    void Dismiss();

    // The seconds spent in loops of more than one run.
    double shared_seconds = 0;

private:
    struct Loop {
        void (*call)(const void *context, JPH::uint32 begin, JPH::uint32 end, JPH::uint member);
        const void *context;
        JPH::uint32 count, grain;
    };
    struct alignas(JPH_CACHE_LINE_SIZE) Member {
        // The end of its runs in the upper half, and the next of them in the lower.
        std::atomic<JPH::uint64> runs{0};
        std::atomic<bool> is_called{false};
    };

    void Share(const Loop &next);
    // Returns how many runs it did.
    JPH::uint32 Work(JPH::uint member);
    void Help(JPH::uint member);

    JPH::JobSystem &jobs;
    bool has_called = false;
    // Only a thread that has claimed a run may read this.
    alignas(JPH_CACHE_LINE_SIZE) Loop loop{};
    std::atomic<JPH::uint> members_in_loop{0};
    std::atomic<bool> is_dismissed{false};
    alignas(JPH_CACHE_LINE_SIZE) std::atomic<JPH::uint32> runs_by_helpers{0};
    Member members[MOST_MEMBERS];
};

} // namespace ferrojolt

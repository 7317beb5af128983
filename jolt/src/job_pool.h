// Runs a world's jobs, in place of Jolt's thread pool.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystem.h>

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace ferrojolt {

// One queue, which the waiting thread and any helpers take from. It has no threads: it asks the host for helpers,
// and never waits for one that has yet to come.
//
// It serves one batch of jobs at a time, so waiting means waiting for all of them, and the barrier has
// nothing to record. It has no limit on jobs, and each count is back at zero after a batch.
class JobPool final : public JPH::JobSystem {
public:
    JPH_OVERRIDE_NEW_DELETE

    struct Host {
        // Asks for so many calls of `Help` or `Excuse`. Any thread may call it.
        void (*call)(const void *context, JPH::uint32 count);
        const void *context;
    };

    JobPool(JPH::uint most_helpers, Host host) : most_helpers(most_helpers), host(host) {}
    ~JobPool() override;

    // Runs jobs until there have been none for a while.
    void Help();
    // For a helper that will not come.
    void Excuse();

    int GetMaxConcurrency() const override { return int(most_helpers) + 1; }
    JobHandle CreateJob(const char *name, JPH::ColorArg color, const JobFunction &function,
                        JPH::uint32 dependencies = 0) override;
    Barrier *CreateBarrier() override { return &barrier; }
    void DestroyBarrier(Barrier *) override {}
    void WaitForJobs(Barrier *) override;

private:
    // A job's memory, in the queue or among the spare ones.
    struct Node {
        alignas(Job) unsigned char job[sizeof(Job)];
        Node *next;
    };
    struct Page {
        JPH_OVERRIDE_NEW_DELETE
        Node nodes[128];
        Page *next;
    };
    struct AllJobs final : Barrier {
        void AddJob(const JobHandle &) override {}
        void AddJobs(const JobHandle *, JPH::uint) override {}
        void OnJobFinished(Job *) override {}
    };

    void QueueJob(Job *job) override { QueueJobs(&job, 1); }
    void QueueJobs(Job **jobs, JPH::uint count) override;
    void FreeJob(Job *job) override;

    std::unique_lock<std::mutex> Lock();
    // Also returns when it has been idle for long enough to sleep.
    template <class Done> void RunUntil(Done done);
    bool RunOne();

    const JPH::uint most_helpers;
    const Host host;
    AllJobs barrier;
    std::mutex mutex;
    // The mutex guards these, and each change to `queued`.
    Node *first = nullptr, *last = nullptr, *spare = nullptr;
    Page *pages = nullptr;
    // Those that were asked for and have not left.
    JPH::uint helpers = 0;
    bool waiter_sleeps = false;
    std::condition_variable wake_waiter;
    // Idle threads read these without rest, so they have a cache line to themselves.
    alignas(JPH_CACHE_LINE_SIZE) std::atomic<JPH::uint> queued{0}, unfinished{0};
};

} // namespace ferrojolt

// Runs a world's jobs, in place of Jolt's thread pool.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystem.h>

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace ferrojolt {

// One queue, which the waiting thread and any workers take from. It starts no thread itself.
//
// It serves one batch of jobs at a time, so waiting means waiting for all of them, and the barrier has
// nothing to record. It has no limit on jobs, and each count is back at zero after a batch.
class JobPool final : public JPH::JobSystem {
public:
    JPH_OVERRIDE_NEW_DELETE

    explicit JobPool(int workers) : workers(workers) {}
    ~JobPool() override;

    // The life of a worker, which ends at `Stop`.
    void Work();
    void Stop();

    int GetMaxConcurrency() const override { return workers + 1; }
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
    struct Sleepers {
        std::condition_variable wake;
        JPH::uint count = 0;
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
    template <class Done> void RunUntil(Done done, Sleepers &sleepers);
    bool RunOne();

    const int workers;
    AllJobs barrier;
    std::mutex mutex;
    // The mutex guards these, and each change to `queued` and `stopping`.
    Node *first = nullptr, *last = nullptr, *spare = nullptr;
    Page *pages = nullptr;
    Sleepers idle_workers, waiter;
    // Idle threads read these without rest, so they have a cache line to themselves.
    alignas(JPH_CACHE_LINE_SIZE) std::atomic<JPH::uint> queued{0}, unfinished{0};
    std::atomic<bool> stopping{false};
};

} // namespace ferrojolt

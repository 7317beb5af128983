#include "job_pool.h"

#include "spin.h"

#include <utility>

using namespace JPH;

namespace {

// Within a step, the next job mostly comes sooner than a thread can fall asleep and wake. These take some
// tens of microseconds, which is about what that costs.
constexpr int TURNS_BEFORE_SLEEP = 1000;
// The mutex is held for a few instructions, unless its holder has lost the core.
constexpr int TURNS_BEFORE_BLOCKING = 50;

} // namespace

namespace ferrojolt {

JobPool::~JobPool() {
    while (pages != nullptr) delete std::exchange(pages, pages->next);
}

std::unique_lock<std::mutex> JobPool::Lock() {
    for (int turn = 0; turn < TURNS_BEFORE_BLOCKING; ++turn) {
        if (mutex.try_lock()) return {mutex, std::adopt_lock};
        PauseTurn();
    }
    return std::unique_lock(mutex);
}

JPH::JobHandle JobPool::CreateJob(const char *name, ColorArg color, const JobFunction &function, uint32 dependencies) {
    auto lock = Lock();
    if (spare == nullptr) {
        Page *page = new Page;
        page->next = std::exchange(pages, page);
        for (Node &node : page->nodes) node.next = std::exchange(spare, &node);
    }
    Node *node = std::exchange(spare, spare->next);
    lock.unlock();

    ++unfinished;
    JobHandle handle(::new (node->job) Job(name, color, this, function, dependencies));
    if (dependencies == 0) QueueJob(handle.GetPtr());
    return handle;
}

void JobPool::FreeJob(Job *job) {
    job->~Job();
    Node *node = reinterpret_cast<Node *>(job);
    const auto lock = Lock();
    node->next = std::exchange(spare, node);
}

void JobPool::QueueJobs(Job **jobs, uint count) {
    auto lock = Lock();
    for (uint i = 0; i < count; ++i) {
        jobs[i]->AddRef();
        Node *node = reinterpret_cast<Node *>(jobs[i]);
        node->next = nullptr;
        (first == nullptr ? first : last->next) = node;
        last = node;
    }
    queued += count;
    const uint workers_to_wake = min(count, idle_workers.count);
    const bool waiter_sleeps = waiter.count > 0;
    lock.unlock();

    if (waiter_sleeps) waiter.wake.notify_one();
    for (uint i = 0; i < workers_to_wake; ++i) idle_workers.wake.notify_one();
}

bool JobPool::RunOne() {
    auto lock = Lock();
    if (first == nullptr) return false;
    Job *job = reinterpret_cast<Job *>(std::exchange(first, first->next));
    --queued;
    lock.unlock();

    job->Execute();
    job->Release();
    if (--unfinished == 0) {
        // The waiter either has yet to look at the count, or is asleep by now.
        Lock().unlock();
        waiter.wake.notify_one();
    }
    return true;
}

template <class Done> void JobPool::RunUntil(Done done, Sleepers &sleepers) {
    for (int idle_turns = 0; !done(); ++idle_turns) {
        if (queued.load(std::memory_order_relaxed) > 0 && RunOne()) {
            idle_turns = 0;
        } else if (idle_turns < TURNS_BEFORE_SLEEP) {
            PauseTurn();
        } else {
            auto lock = Lock();
            ++sleepers.count;
            // A signal may end a wait early, and then it waits again.
            sleepers.wake.wait(lock, [&] { return first != nullptr || done(); });
            --sleepers.count;
            idle_turns = 0;
        }
    }
}

void JobPool::WaitForJobs(Barrier *) {
    RunUntil([this] { return unfinished == 0; }, waiter);
    JPH_ASSERT(queued == 0 && unfinished == 0);
}

void JobPool::Work() {
    RunUntil([this] { return stopping.load(); }, idle_workers);
}

void JobPool::Stop() {
    const auto lock = Lock();
    stopping = true;
    idle_workers.wake.notify_all();
}

} // namespace ferrojolt

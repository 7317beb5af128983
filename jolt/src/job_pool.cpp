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
    const uint wanted = min(count, most_helpers - helpers);
    helpers += wanted;
    const bool must_wake = waiter_sleeps;
    lock.unlock();

    if (must_wake) wake_waiter.notify_one();
    if (wanted > 0) host.call(host.context, wanted);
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
        wake_waiter.notify_one();
    }
    return true;
}

template <class Done> void JobPool::RunUntil(Done done) {
    for (int idle_turns = 0; idle_turns < TURNS_BEFORE_SLEEP && !done(); ++idle_turns) {
        if (queued.load(std::memory_order_relaxed) > 0 && RunOne()) idle_turns = 0;
        else PauseTurn();
    }
}

void JobPool::WaitForJobs(Barrier *) {
    const auto done = [this] { return unfinished == 0; };
    for (RunUntil(done); !done(); RunUntil(done)) {
        auto lock = Lock();
        waiter_sleeps = true;
        // A signal may end a wait early, and then it waits again.
        wake_waiter.wait(lock, [&] { return first != nullptr || done(); });
        waiter_sleeps = false;
    }
    JPH_ASSERT(queued == 0 && unfinished == 0);
}

void JobPool::Help() {
    // The host has ordered this after the request, but in a way that ThreadSanitizer cannot see.
    Lock().unlock();
    for (;;) {
        RunUntil([] { return false; });
        const auto lock = Lock();
        if (first != nullptr) continue;
        --helpers;
        return;
    }
}

void JobPool::Excuse() {
    const auto lock = Lock();
    --helpers;
}

} // namespace ferrojolt

//===- ThreadPool.cpp - The threads of loaded code ------------------------===//

#include "ThreadPool.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Threading.h"

#include <atomic>
#include <chrono>
#include <deque>
#include <pthread.h>
#include <thread>

using namespace mlir::reblock;

/// How long an idle worker polls before it sleeps. Waking it takes tens of
/// microseconds.
static constexpr std::chrono::microseconds kPollingTime{500};

namespace {
/// The same worker is offered the same task index in each loop, so that it
/// finds its data in its own cache.
struct alignas(64) Worker {
  enum State : int { Idle, Offered, Running };

  /// The worker and the caller race for an offered task.
  void runIfOffered() {
    State expected = Offered;
    if (!state.compare_exchange_strong(expected, Running))
      return;
    task(closure, index);
    state = Idle;
  }

  [[noreturn]] void serve() {
    using Clock = std::chrono::steady_clock;
    while (true) {
      for (auto deadline = Clock::now() + kPollingTime; state != Offered;) {
        if (Clock::now() < deadline)
          std::this_thread::yield();
        else
          state.wait(Idle);
      }
      runIfOffered();
    }
  }

  std::atomic<State> state = Idle;
  ReblockTask *task = nullptr;
  void *closure = nullptr;
  int index = 0;
};

struct Team {
  std::atomic_flag isBusy;
  std::deque<Worker> workers;
};
} // namespace

/// It is never destroyed, since its threads are never joined.
static Team &getTeam() {
  static Team *team = [] {
    pthread_atfork(nullptr, nullptr, [] { team = new Team; });
    return new Team;
  }();
  return *team;
}

/// If the thread cannot start, the caller runs the worker's tasks.
static void startThread(Worker &worker) {
  pthread_t thread;
  auto serve = [](void *self) -> void * {
    static_cast<Worker *>(self)->serve();
  };
  if (pthread_create(&thread, nullptr, serve, &worker) == 0)
    pthread_detach(thread);
}

static void runOnTeam(void *, ReblockTask *task, void *closure, int taskCount) {
  Team &team = getTeam();
  if (team.isBusy.test_and_set()) {
    for (int index : llvm::seq(taskCount))
      task(closure, index);
    return;
  }
  while (std::ssize(team.workers) < taskCount - 1)
    startThread(team.workers.emplace_back());
  auto workers = llvm::make_range(team.workers.begin(),
                                  team.workers.begin() + (taskCount - 1));
  for (int index = 1; Worker &worker : workers) {
    worker.task = task;
    worker.closure = closure;
    worker.index = index++;
    worker.state = Worker::Offered;
    worker.state.notify_one();
  }
  task(closure, 0);
  for (Worker &worker : workers)
    worker.runIfOffered();
  for (Worker &worker : workers)
    while (worker.state != Worker::Idle)
      std::this_thread::yield();
  team.isBusy.clear();
}

static unsigned getDefaultThreadCount() {
  std::string setting =
      llvm::sys::Process::GetEnv("OMP_NUM_THREADS").value_or("");
  unsigned count = 0;
  // The setting may go on with a count for each level of nesting.
  (void)llvm::StringRef(setting).ltrim().consumeInteger(10, count);
  return count != 0 ? count
                    : llvm::hardware_concurrency().compute_thread_count();
}

ReblockThreadPool mlir::reblock::getThreadPool(unsigned threadCount) {
  static const unsigned defaultCount = getDefaultThreadCount();
  return {runOnTeam, nullptr,
          static_cast<int>(std::min(
              threadCount != 0 ? threadCount : defaultCount, kMaxThreadCount))};
}

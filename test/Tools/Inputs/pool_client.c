/* Runs the kernels of devices.test on its own threads, and checks each element.
 */

#include "reblock-c/ThreadPool.h"

#include <dlpack/dlpack.h>
#include <pthread.h>
#include <stdio.h>

const char *kernel(const DLTensor *inputs, const DLTensor *outputs,
                   void *stream);

enum { ThreadCount = 3, RowCount = 701, ColumnCount = 1000 };

struct Job {
  ReblockTask *task;
  void *closure;
  int index;
  pthread_t thread;
};

static void *runJob(void *argument) {
  struct Job *job = argument;
  job->task(job->closure, job->index);
  return nullptr;
}

static void runOnThreads(void *context, ReblockTask *task, void *closure,
                         int taskCount) {
  struct Job jobs[ThreadCount];
  for (int i = 0; i < taskCount; ++i) {
    jobs[i] = (struct Job){.task = task, .closure = closure, .index = i};
    pthread_create(&jobs[i].thread, nullptr, runJob, &jobs[i]);
  }
  for (int i = 0; i < taskCount; ++i)
    pthread_join(jobs[i].thread, nullptr);
  *(int *)context += taskCount;
}

static int32_t x[RowCount][ColumnCount], padded[RowCount + 1][ColumnCount],
    sums[RowCount + 1];

static int countMismatches(void) {
  int count = 0;
  for (int i = 0; i <= RowCount; ++i) {
    int32_t sum = 0;
    for (int j = 0; j < ColumnCount; ++j) {
      int32_t expected = x[i == 0 ? 1 : i - 1][j];
      count += padded[i][j] != expected;
      padded[i][j] = -1;
      sum += expected + 1;
    }
    count += sums[i] != sum;
    sums[i] = -1;
  }
  return count;
}

int main(void) {
  for (int i = 0; i < RowCount; ++i)
    for (int j = 0; j < ColumnCount; ++j)
      x[i][j] = i * ColumnCount + j;
  int64_t inputShape[] = {RowCount, ColumnCount},
          outputShape[] = {RowCount + 1, ColumnCount};
  DLDataType type = {kDLInt, 32, 1};
  DLTensor input = {x, {kDLCPU, 0}, 2, type, inputShape, nullptr, 0};
  DLTensor outputs[] = {{padded, {kDLCPU, 0}, 2, type, outputShape, nullptr, 0},
                        {sums, {kDLCPU, 0}, 1, type, outputShape, nullptr, 0}};

  int taskCount = 0;
  ReblockThreadPool pool = {runOnThreads, &taskCount, ThreadCount};
  const char *message = kernel(&input, outputs, &pool);
  printf("pool: %s, %d tasks, %d mismatches\n", message ? message : "ok",
         taskCount, countMismatches());
  message = kernel(&input, outputs, nullptr);
  printf("no pool: %s, %d mismatches\n", message ? message : "ok",
         countMismatches());
  inputShape[0] = 1;
  puts(kernel(&input, outputs, &pool));
  return 0;
}

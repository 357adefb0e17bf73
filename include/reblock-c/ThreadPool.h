#ifndef REBLOCK_C_THREADPOOL_H
#define REBLOCK_C_THREADPOOL_H

typedef void ReblockTask(void *closure, int index);

/* The caller's threads. Code that takes them gets the pool as `stream`, and
   runs on the calling thread if that is null. */
typedef struct ReblockThreadPool {
  /* Calls task(closure, i) once for each i in [0, taskCount), in any order and
     on any threads, and returns when all have returned. */
  void (*parallelFor)(void *context, ReblockTask *task, void *closure,
                      int taskCount);
  void *context;
  /* The most tasks of one call. */
  int threadCount;
} ReblockThreadPool;

#endif

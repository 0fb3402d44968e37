// The calls of TBB. ThreadSanitizer cannot see into TBB, so its tests put a twin in this header's place.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <span>

namespace cufactor::threads {

/// A loop that shared its caller's context would return half done, and without an exception, when that is cancelled.
struct OwnContext : tbb::task_group_context {
  OwnContext() : task_group_context(isolated) {}
};

inline int count() { return tbb::this_task_arena::max_concurrency(); }

/// While the calling thread waits for the loops in `work`, it takes up no other tasks. Those might want its locks.
template <class Work>
void isolated(const Work& work) {
  tbb::this_task_arena::isolate(work);
}

template <class Work>
void overRanges(int count, int grain, const Work& work) {
  OwnContext context;
  tbb::parallel_for(
      tbb::blocked_range<int>(0, count, grain),
      [&](const tbb::blocked_range<int>& range) { work(range.begin(), range.end()); }, context);
}

template <class Work>
void overJobs(int count, const Work& work) {
  OwnContext context;
  tbb::parallel_for(0, count, work, tbb::simple_partitioner(), context);
}

template <class Work>
void overTree(std::span<const int> roots, const Work& work) {
  OwnContext context;
  tbb::parallel_for_each(
      roots.begin(), roots.end(),
      [&](int job, tbb::feeder<int>& feeder) { work(job, [&](int next) { feeder.add(next); }); }, context);
}

}  // namespace cufactor::threads

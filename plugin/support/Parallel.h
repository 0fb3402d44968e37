// All host parallelism goes through here. Small jobs stay on the calling thread and start no workers.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "support/Threads.h"

namespace cufactor {

/// The number of simple steps, such as a copied index, that pay for handing them to another thread.
constexpr int kParallelGrain = 16384;

inline int threadCount() { return threads::count(); }

/// How many of `count` items, which take `totalSteps` together, make up one grain.
inline int grainFor(int count, std::int64_t totalSteps) {
  return static_cast<int>(std::clamp<std::int64_t>(
      std::int64_t{kParallelGrain} * count / std::max<std::int64_t>(totalSteps, 1), 1, std::max(count, 1)));
}

/// Calls `work(begin, end)` on ranges that cover [0, count). Where they are cut depends on timing.
template <class Work>
void parallelRanges(int count, int grain, const Work& work) {
  count <= grain ? work(0, count) : threads::overRanges(count, grain, work);
}

template <class Work>
void parallelFor(int count, int grain, const Work& work) {
  parallelRanges(count, grain, [&](int begin, int end) {
    for (int index = begin; index < end; ++index) work(index);
  });
}

/// Calls `work(index)` for each of `count` jobs that are each worth a thread, if `parallel`.
template <class Work>
void parallelJobs(int count, bool parallel, const Work& work) {
  if (parallel && count > 1) return threads::overJobs(count, work);
  for (int index = 0; index < count; ++index) work(index);
}

template <class First, class Second>
void parallelInvoke(bool parallel, const First& first, const Second& second) {
  parallelJobs(2, parallel, [&](int index) { index == 0 ? first() : second(); });
}

/// Calls `work(job, spawn)` for the given jobs, and for each that is passed to `spawn`.
template <class Work>
void parallelTree(std::span<const int> roots, bool parallel, const Work& work) {
  if (parallel) return threads::overTree(roots, work);
  std::vector<int> jobs(roots.begin(), roots.end());
  while (!jobs.empty()) {
    const int job = jobs.back();
    jobs.pop_back();
    work(job, [&](int next) { jobs.push_back(next); });
  }
}

/// Adds to a counter that other threads add to as well, and returns what it held.
inline int fetchAdd(int& counter, int amount) {
  return std::atomic_ref(counter).fetch_add(amount, std::memory_order_relaxed);
}

}  // namespace cufactor

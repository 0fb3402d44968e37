// The twin of plugin/support/Threads.h, on plain threads, whose starts and ends ThreadSanitizer can see.
#pragma once

#include <algorithm>
#include <future>
#include <span>
#include <vector>

namespace cufactor::threads {

inline int count() { return 4; }

template <class Work>
void overJobs(int count, const Work& work) {
  constexpr int kThreads = 3;
  const auto share = [&](int first) {
    for (int job = first; job < count; job += kThreads) work(job);
  };
  std::vector<std::future<void>> others;
  for (int first = 1; first < std::min(count, kThreads); ++first)
    others.push_back(std::async(std::launch::async, share, first));
  share(0);
  for (std::future<void>& other : others) other.get();
}

template <class Work>
void overRanges(int count, int grain, const Work& work) {
  overJobs((count + grain - 1) / grain, [&](int range) { work(range * grain, std::min(count, (range + 1) * grain)); });
}

template <class Work>
void overTree(std::span<const int> roots, const Work& work) {
  overJobs(static_cast<int>(roots.size()), [&](int index) {
    std::vector<int> next;
    work(roots[index], [&](int job) { next.push_back(job); });
    overTree(next, work);
  });
}

template <class Work>
void isolated(const Work& work) {
  work();
}

}  // namespace cufactor::threads

// The order of work in both ticket lists: whatever has the longest way to the root goes first.
#pragma once

#include <algorithm>

#include "symbolic/TreeTraversal.h"

namespace cufactor::gpu {

/// A part of a front's work. A front's stages follow one another.
struct Stage {
  int front;
  int index;
};

/// `stageCount(front)` and `duration(stage)`, which is a small positive number, describe the work. Every stage comes
/// after those of its front's descendants.
template <class StageCount, class Duration>
Array<Stage> byLongestPath(const FrontTree& tree, const StageCount& stageCount, const Duration& duration) {
  Array<int> pathOfFront(tree.size());
  Array<Stage> stages;
  Array<int> paths;
  stages.reserve(2 * static_cast<std::size_t>(tree.size()));
  paths.reserve(stages.capacity());
  int longest = 0;
  for (int front = tree.size() - 1; front >= 0; --front) {
    int path = tree.parents[front] < 0 ? 0 : pathOfFront[tree.parents[front]];
    for (int index = stageCount(front) - 1; index >= 0; --index) {
      stages.push_back({front, index});
      paths.push_back(path += duration(stages.back()));
    }
    pathOfFront[front] = path;
    longest = std::max(longest, path);
  }
  const Array<int> rising = groupByKey(paths, longest + 1).items;
  Array<Stage> ordered(stages.size());
  std::transform(rising.rbegin(), rising.rend(), ordered.begin(), [&](int stage) { return stages[stage]; });
  return ordered;
}

/// Tracks the last ticket that each front depends on. A small front may join a ticket only after that one.
class Readiness {
 public:
  explicit Readiness(const FrontTree& tree) : m_tree(tree), m_lastChildTicket(tree.size(), -1) {}

  bool mayJoin(int front, int ticket) const { return m_lastChildTicket[front] < ticket; }
  void record(int front, int ticket) {
    const int parent = m_tree.parents[front];
    if (parent >= 0) m_lastChildTicket[parent] = std::max(m_lastChildTicket[parent], ticket);
  }

 private:
  const FrontTree& m_tree;
  Array<int> m_lastChildTicket;
};

}  // namespace cufactor::gpu

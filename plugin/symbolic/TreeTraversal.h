// The tree of fronts, and threads over it.
#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "support/Array.h"
#include "support/Parallel.h"

namespace cufactor {

/// A forest in postorder: a subtree is a range of fronts that ends in its root.
struct FrontTree {
  FrontTree() = default;
  explicit FrontTree(Array<int> parentOfEach)
      : parents(std::move(parentOfEach)), children(groupByKey(parents, sizeOf(parents))) {}

  int size() const { return sizeOf(parents); }

  Array<int> parents;  ///< -1 for a root.
  Lists children;      ///< Rising; also the order in which updates are added.
};

/// Cuts a tree into jobs for threads: runs of small sibling subtrees, and single fronts above them. Neither direction
/// recurses, as trees can be millions deep.
///
/// The traversals call `makeVisitor()` once a job, so that a visitor can hold scratch space, and `visitor(front)`.
class TreeTraversal {
 public:
  TreeTraversal() = default;

  /// A job is worth at least `grain`, in the unit of `costOf(front)`.
  template <class Cost>
  TreeTraversal(const FrontTree& tree, const Cost& costOf, double grain) {
    Array<double> subtreeCosts(tree.size(), 0.0);
    double& total = m_totalCost;
    for (int front = 0; front < tree.size(); ++front) {
      subtreeCosts[front] += costOf(front);
      (tree.parents[front] < 0 ? total : subtreeCosts[tree.parents[front]]) += subtreeCosts[front];
    }
    if (total < 4 * grain) {
      m_jobs.push_back({0, tree.size(), -1});
      m_children = groupByKey({1}, 2);
    } else {
      cut(tree, subtreeCosts, std::max(grain, total / (16 * threadCount())));
    }
  }

  double totalCost() const { return m_totalCost; }

  template <class MakeVisitor>
  void bottomUp(const MakeVisitor& makeVisitor) const {
    std::vector<std::atomic<int>> waiting(m_jobs.size());
    Array<int> leaves;
    for (int job = 0; job < sizeOf(m_jobs); ++job) {
      waiting[job] = sizeOf(m_children[job]);
      if (m_children[job].empty()) leaves.push_back(job);
    }
    // Whoever finishes a job's last child goes on with that job.
    parallelJobs(sizeOf(leaves), true, [&](int leaf) {
      auto visit = makeVisitor();
      for (int job = leaves[leaf];;) {
        for (int front = m_jobs[job].begin; front < m_jobs[job].end; ++front) visit(front);
        job = m_jobs[job].parent;
        if (job < 0 || --waiting[job] > 0) break;
      }
    });
  }

  template <class MakeVisitor>
  void topDown(const MakeVisitor& makeVisitor) const {
    const std::span<const int> roots = m_children[sizeOf(m_jobs)];
    parallelTree(roots, m_jobs.size() > 1, [&](int job, const auto& spawn) {
      auto visit = makeVisitor();
      for (int front = m_jobs[job].end - 1; front >= m_jobs[job].begin; --front) visit(front);
      for (const int child : m_children[job]) spawn(child);
    });
  }

 private:
  struct Job {
    int begin;
    int end;
    int parent;
  };

  void cut(const FrontTree& tree, const Array<double>& subtreeCosts, double limit);

  double m_totalCost = 0;
  Array<Job> m_jobs;
  Lists m_children;  ///< Of each job, and last the jobs without a parent.
};

}  // namespace cufactor

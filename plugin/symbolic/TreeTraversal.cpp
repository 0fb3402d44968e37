#include "symbolic/TreeTraversal.h"

namespace cufactor {

void TreeTraversal::cut(const FrontTree& tree, const Array<double>& subtreeCosts, double limit) {
  // Until the last loop, a job's parent is a front.
  Array<int> jobOfFront(tree.size());
  int begin = 0;
  double openCost = limit;
  for (int front = 0; front < tree.size(); ++front) {
    const int parent = tree.parents[front];
    const bool large = subtreeCosts[front] > limit;
    if (!large && parent >= 0 && subtreeCosts[parent] <= limit) continue;
    const bool extendsChain = large && tree.children[front].size() == 1;
    const bool joinsSiblings = !large && openCost < limit && m_jobs.back().parent == parent;
    if (extendsChain || joinsSiblings) {
      m_jobs.back().end = front + 1;
      m_jobs.back().parent = parent;
    } else {
      m_jobs.push_back({begin, front + 1, parent});
      openCost = 0;
    }
    openCost += subtreeCosts[front];
    jobOfFront[front] = sizeOf(m_jobs) - 1;
    begin = front + 1;
  }
  Array<int> parents;
  for (Job& job : m_jobs) {
    if (job.parent >= 0) job.parent = jobOfFront[job.parent];
    parents.push_back(job.parent < 0 ? sizeOf(m_jobs) : job.parent);
  }
  m_children = groupByKey(parents, sizeOf(m_jobs) + 1);
}

}  // namespace cufactor

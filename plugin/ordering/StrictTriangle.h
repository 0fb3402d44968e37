#pragma once

#include <algorithm>

#include "ordering/Graph.h"
#include "support/Parallel.h"
#include "support/Pattern.h"

namespace cufactor {

/// For each outer index, the inner ones that are read and off the diagonal, rising and without repeats.
class StrictTriangle {
 public:
  explicit StrictTriangle(const Pattern& pattern) : m_entries(pattern.entries()), m_ranges(pattern.size()) {
    if (!pattern.isSorted()) m_sorted.resize(pattern.storedCount());
    m_indices = pattern.isSorted() ? m_entries.indices : m_sorted.data();
    parallelFor(size(), grain(), [&](int outer) { m_ranges[outer] = pattern.isSorted() ? find(outer) : sort(outer); });
  }

  int size() const { return m_entries.size; }
  int grain() const { return grainFor(size(), m_entries.count); }
  bool innerFollowsOuter() const { return m_entries.innerFollowsOuter; }
  std::span<const int> operator[](int outer) const {
    return {m_indices + m_ranges[outer].begin, m_indices + m_ranges[outer].end};
  }

 private:
  Graph::EdgeRange find(int outer) const {
    int begin = m_entries.offsets[outer];
    int end = m_entries.offsets[outer + 1];
    while (end > begin && (m_indices[end - 1] < 0 || (!innerFollowsOuter() && m_indices[end - 1] >= outer))) --end;
    while (begin < end && innerFollowsOuter() && m_indices[begin] <= outer) ++begin;
    return {begin, end};
  }

  Graph::EdgeRange sort(int outer) {
    const int begin = m_entries.offsets[outer];
    int end = begin;
    for (int entry = begin; entry < m_entries.offsets[outer + 1]; ++entry) {
      if (m_entries.isRead(outer, entry) && m_entries.indices[entry] != outer)
        m_sorted[end++] = m_entries.indices[entry];
    }
    std::sort(m_sorted.begin() + begin, m_sorted.begin() + end);
    return {begin, end};
  }

  StoredEntries m_entries;
  Array<Graph::EdgeRange> m_ranges;
  Array<int> m_sorted;
  const int* m_indices;
};

}  // namespace cufactor

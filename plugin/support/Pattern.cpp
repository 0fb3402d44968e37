#include "support/Pattern.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <string>

#include "support/InvalidInput.h"
#include "support/Parallel.h"

namespace cufactor {

Pattern::Pattern(const SparseView& view, const Fetch& fetch)
    : m_rowMajor(view.rowMajor), m_lower(view.lower), m_hasGaps(view.counts != nullptr) {
  if (view.rows != view.cols || view.rows < 0) {
    throw InvalidInput("the matrix is " + std::to_string(view.rows) + " by " + std::to_string(view.cols) +
                       ", and must be square");
  }
  m_offsets.resize(checkedCount(view.rows, "rows") + 1);
  if (view.rows == 0) {
    m_offsets[0] = 0;
    return;
  }
  if (view.wideIndices) {
    copyFrom<std::int64_t>(view, fetch);
  } else {
    copyFrom<int>(view, fetch);
  }
  if (m_census.unsorted) linkDuplicates();
}

template <class Index>
void Pattern::copyFrom(const SparseView& view, const Fetch& fetch) {
  // Device indices of our own width land in their final array, and are checked there.
  Array<Index> fetched;
  const auto onHost = [&](const void* source, Array<int>& destination) -> const Index* {
    if (source == nullptr && !destination.empty()) throw InvalidInput("the matrix's offsets or indices are null");
    if (!view.onDevice) return static_cast<const Index*>(source);
    void* target = destination.data();
    if (view.wideIndices) {
      fetched.resize(destination.size());
      target = fetched.data();
    }
    fetch(target, source, destination.size() * sizeof(Index));
    return static_cast<const Index*>(target);
  };
  const auto* counts = static_cast<const Index*>(view.counts);
  copyOffsets(onHost(view.offsets, m_offsets), counts, view.capacity);
  m_indices.resize(storedCount());
  copyIndices(onHost(view.indices, m_indices), counts);
}

template <class Index>
void Pattern::copyOffsets(const Index* offsets, const Index* counts, std::int64_t capacity) {
  const int n = size();
  if (offsets[0] < 0) throw InvalidInput("the first offset is negative");
  for (int outer = 0; outer < n; ++outer) {
    if (offsets[outer + 1] < offsets[outer]) {
      throw InvalidInput(std::string("the offsets decrease at ") + outerName() + " " + std::to_string(outer));
    }
    if (counts != nullptr && (counts[outer] < 0 || counts[outer] > offsets[outer + 1] - offsets[outer])) {
      throw InvalidInput(std::string("the entry count of ") + outerName() + " " + std::to_string(outer) +
                         " does not fit between its offsets");
    }
    m_offsets[outer] = static_cast<int>(offsets[outer]);
  }
  if (offsets[n] > capacity) {
    throw InvalidInput("the offsets end at " + std::to_string(offsets[n]) + ", but the matrix has only " +
                       std::to_string(capacity) + " indices and values; offsets must count from zero");
  }
  m_offsets[n] = checkedCount(offsets[n], "stored entries");
}

template <class Index>
void Pattern::copyIndices(const Index* indices, const Index* counts) {
  const int n = size();
  const StoredEntries stored = entries();
  std::mutex mutex;
  int firstBadOuter = n;
  Index firstBadIndex = 0;
  std::fill_n(m_indices.begin(), m_offsets[0], -1);
  parallelRanges(n, grainFor(n, storedCount()), [&](int begin, int end) {
    Census census;
    for (int outer = begin; outer < end; ++outer) {
      const int last = counts == nullptr ? m_offsets[outer + 1] : m_offsets[outer] + static_cast<int>(counts[outer]);
      Index previous = -1;
      for (int entry = m_offsets[outer]; entry < last; ++entry) {
        const Index inner = indices[entry];
        if (inner < 0 || inner >= n) {
          const std::lock_guard lock(mutex);
          if (outer < firstBadOuter) {
            firstBadOuter = outer;
            firstBadIndex = inner;
          }
          return;
        }
        m_indices[entry] = static_cast<int>(inner);
        const bool read = stored.inTriangle(outer, static_cast<int>(inner));
        census.read += read;
        census.offDiagonal |= read & (inner != outer);
        census.other |= !read;
        census.unsorted |= inner <= previous;
        previous = inner;
      }
      std::fill(m_indices.begin() + last, m_indices.begin() + m_offsets[outer + 1], -1);
    }
    const std::lock_guard lock(mutex);
    m_census = {m_census.read + census.read, m_census.offDiagonal || census.offDiagonal, m_census.other || census.other,
                m_census.unsorted || census.unsorted};
  });
  if (firstBadOuter < n) {
    throw InvalidInput(std::string(outerName()) + " " + std::to_string(firstBadOuter) + " has the index " +
                       std::to_string(firstBadIndex) + ", which is not between 0 and " + std::to_string(n - 1));
  }
}

void Pattern::linkDuplicates() {
  const StoredEntries stored = entries();
  Array<int> links(storedCount(), 0);
  std::atomic<bool> found = false;
  parallelRanges(size(), grainFor(size(), std::int64_t{8} * storedCount()), [&](int begin, int end) {
    std::vector<std::pair<int, int>> byIndex;
    for (int outer = begin; outer < end; ++outer) {
      byIndex.clear();
      for (int entry = m_offsets[outer]; entry < m_offsets[outer + 1]; ++entry) {
        if (stored.inTriangle(outer, m_indices[entry])) byIndex.emplace_back(m_indices[entry], entry);
      }
      std::ranges::sort(byIndex);
      for (int k = 1; k < sizeOf(byIndex); ++k) {
        if (byIndex[k].first != byIndex[k - 1].first) continue;
        int& link = links[byIndex[k - 1].second];
        link = link < 0 ? ~byIndex[k].second : byIndex[k].second;
        links[byIndex[k].second] = ~0;
        found.store(true, std::memory_order_relaxed);
      }
    }
  });
  if (found) m_duplicates = std::move(links);
}

StoredEntries Pattern::entries() const {
  const int* duplicates = m_duplicates.empty() ? nullptr : m_duplicates.data();
  return {size(), storedCount(), m_offsets.data(), m_indices.data(), duplicates, m_lower != m_rowMajor, m_rowMajor};
}

bool Pattern::fits(const SparseView& view) const {
  if (view.rows != size() || view.cols != size() || view.rowMajor != m_rowMajor || view.lower != m_lower) return false;
  if (size() == 0) return true;
  if ((view.counts != nullptr) != m_hasGaps || view.capacity < storedCount() || view.offsets == nullptr) return false;
  if (view.indices == nullptr && storedCount() > 0) return false;
  if (view.onDevice) return true;
  return storedCount() == (view.wideIndices ? static_cast<const std::int64_t*>(view.offsets)[size()]
                                            : static_cast<const int*>(view.offsets)[size()]);
}

bool Pattern::matches(const SparseView& view) const {
  return view.wideIndices ? matchesAs<std::int64_t>(view) : matchesAs<int>(view);
}

template <class Index>
bool Pattern::matchesAs(const SparseView& view) const {
  const auto* offsets = static_cast<const Index*>(view.offsets);
  const auto* counts = static_cast<const Index*>(view.counts);
  const auto* indices = static_cast<const Index*>(view.indices);
  const auto sameIndices = [&](int begin, int end) {
    return std::equal(indices + begin, indices + end, m_indices.data() + begin);
  };
  const auto sameRange = [&](int begin, int end) {
    if (!std::equal(offsets + begin, offsets + end, m_offsets.data() + begin)) return false;
    if (counts == nullptr) return sameIndices(m_offsets[begin], m_offsets[end]);
    for (int outer = begin; outer < end; ++outer) {
      const int* first = m_indices.data() + m_offsets[outer];
      const auto used = static_cast<int>(std::find(first, m_indices.data() + m_offsets[outer + 1], -1) - first);
      if (counts[outer] != used || !sameIndices(m_offsets[outer], m_offsets[outer] + used)) return false;
    }
    return true;
  };
  std::atomic<bool> same = true;
  parallelRanges(size(), grainFor(size(), storedCount() / 16), [&](int begin, int end) {
    if (!sameRange(begin, end)) same = false;
  });
  return same;
}

bool Pattern::operator==(const Pattern& other) const {
  return m_rowMajor == other.m_rowMajor && m_lower == other.m_lower && m_hasGaps == other.m_hasGaps &&
         m_offsets == other.m_offsets && m_indices == other.m_indices;
}

bool Pattern::hasValueInOtherTriangle(ScalarType scalar, const void* values) const {
  const StoredEntries stored = entries();
  return withScalar(scalar, [&](auto zero) {
    const auto* typed = static_cast<const decltype(zero)*>(values);
    for (int outer = 0; outer < size(); ++outer) {
      for (int entry = m_offsets[outer]; entry < m_offsets[outer + 1]; ++entry) {
        if (m_indices[entry] < 0 || stored.inTriangle(outer, m_indices[entry])) continue;
        const auto value = typed[entry];
        if (value != zero && std::isfinite(std::real(value)) && std::isfinite(std::imag(value))) return true;
      }
    }
    return false;
  });
}

}  // namespace cufactor

// The checked copy of a matrix's offsets and indices.
#pragma once

#include <cstddef>
#include <functional>

#include "support/Array.h"
#include "support/Scalar.h"
#include "support/StoredEntries.h"

namespace cufactor {

/// Copies bytes from wherever a view lives to the host.
using Fetch = std::function<void(void* to, const void* from, std::size_t bytes)>;

/// Entries keep their positions in the user's arrays, so that values can be read in place.
class Pattern {
 public:
  /// Throws InvalidInput unless the view is a well-formed square matrix. `fetch` is needed for a device view.
  explicit Pattern(const SparseView& view, const Fetch& fetch = {});

  int size() const { return sizeOf(m_offsets) - 1; }
  /// The length of the index and value arrays, unused positions included.
  int storedCount() const { return m_offsets.back(); }
  /// Entries in the triangle that is read.
  int readCount() const { return m_census.read; }
  /// Whether the indices of each outer vector rise strictly.
  bool isSorted() const { return !m_census.unsorted; }
  /// Whether all entries off the diagonal are in the triangle that is not read, and there are some.
  bool isOnlyInOtherTriangle() const { return m_census.other && !m_census.offDiagonal; }

  const Array<int>& offsets() const { return m_offsets; }
  /// Unused positions hold -1.
  const Array<int>& indices() const { return m_indices; }
  /// Empty without duplicates. Else, for each entry, the position of the next one with the same row and column, or 0;
  /// complemented for an entry that is not the first of its kind.
  const Array<int>& duplicates() const { return m_duplicates; }
  StoredEntries entries() const;

  /// Whether the view could be this pattern, as far as can be told in constant time on the host. If so, its arrays can
  /// be read as far as this pattern's.
  bool fits(const SparseView& view) const;
  /// Whether a host view that fits has exactly these offsets and indices.
  bool matches(const SparseView& view) const;
  bool operator==(const Pattern& other) const;

  /// Whether the triangle that is not read holds a finite value other than zero. `values` is on the host.
  bool hasValueInOtherTriangle(ScalarType scalar, const void* values) const;

 private:
  struct Census {
    int read = 0;
    bool offDiagonal = false;
    bool other = false;
    bool unsorted = false;
  };

  template <class Index>
  void copyOffsets(const Index* offsets, const Index* counts, std::int64_t capacity);
  template <class Index>
  void copyIndices(const Index* indices, const Index* counts);
  template <class Index>
  void copyFrom(const SparseView& view, const Fetch& fetch);
  template <class Index>
  bool matchesAs(const SparseView& view) const;
  void linkDuplicates();
  const char* outerName() const { return m_rowMajor ? "row" : "column"; }

  bool m_rowMajor;
  bool m_lower;
  bool m_hasGaps;
  Array<int> m_offsets;
  Array<int> m_indices;
  Array<int> m_duplicates;
  Census m_census;
};

}  // namespace cufactor

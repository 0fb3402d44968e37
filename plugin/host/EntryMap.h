// The stored entries of a pattern, listed by the column of L that they go to.
#pragma once

#include "symbolic/SymbolicFactor.h"

namespace cufactor {

class HostEntryMap {
 public:
  struct Entry {
    int source;  ///< The position in the user's values; complemented if the value is to be conjugated.
    int row;     ///< Within the front.
  };

  HostEntryMap() = default;
  HostEntryMap(const SymbolicFactor& symbolic, const Pattern& pattern);

  /// In no particular order: each has a row of its own.
  std::span<const Entry> column(int index) const {
    return {m_entries.data() + m_offsets[index], m_entries.data() + m_offsets[index + 1]};
  }

 private:
  Array<int> m_offsets;
  Array<Entry> m_entries;
};

}  // namespace cufactor

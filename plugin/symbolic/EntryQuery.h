// Finds the entries that a user asks for in the fronts. Host and kernels share this.
#pragma once

#include <cufactor/detail/Views.h>

#include "symbolic/Front.h"

namespace cufactor {

/// The query has not been checked. An entry that makes no sense has no place, like one outside the fronts.
CUFACTOR_SHARED EntryPlace locate(const detail::EntryQuery& query, int entry, int size, const FrontIndex& index) {
  if (query.offsets == nullptr) return index.place(entry, entry);
  const auto read = [&](const void* array, int position) -> std::int64_t {
    return query.wideIndices ? static_cast<const std::int64_t*>(array)[position]
                             : static_cast<const int*>(array)[position];
  };
  int outer = 0;
  for (int range = size; range > 1; range -= range / 2) {
    if (read(query.offsets, outer + range / 2) <= entry) outer += range / 2;
  }
  const std::int64_t inner = read(query.indices, entry);
  if (inner < 0 || inner >= size || entry < read(query.offsets, outer) || entry >= read(query.offsets, outer + 1)) {
    return {0, -1, 0, false};
  }
  return query.rowMajor ? index.place(outer, static_cast<int>(inner)) : index.place(static_cast<int>(inner), outer);
}

}  // namespace cufactor

// How the stored entries of a checked matrix are read. Host and kernels share this.
#pragma once

#include "support/Shared.h"

namespace cufactor {

/// Pointers into a Pattern, or into its copy on the device.
struct StoredEntries {
  int size;
  int count;
  const int* offsets;
  const int* indices;
  const int* duplicates;  ///< See Pattern::duplicates; null if there are none.
  bool innerFollowsOuter;
  bool rowMajor;

  /// Whether the entry lies in the triangle that is read.
  CUFACTOR_SHARED bool inTriangle(int outer, int inner) const {
    return inner >= 0 && (innerFollowsOuter ? inner >= outer : inner <= outer);
  }

  /// Whether the entry counts: it lies in the triangle and repeats no earlier one.
  CUFACTOR_SHARED bool isRead(int outer, int entry) const {
    return inTriangle(outer, indices[entry]) && (duplicates == nullptr || duplicates[entry] >= 0);
  }
};

/// The value of an entry that is read, with its duplicates added in their order.
template <class Scalar>
CUFACTOR_SHARED Scalar summedValue(const Scalar* values, const int* duplicates, int entry) {
  Scalar sum = values[entry];
  if (duplicates != nullptr) {
    for (int next = duplicates[entry]; next != 0; next = ~duplicates[next]) sum = sum + values[next];
  }
  return sum;
}

}  // namespace cufactor

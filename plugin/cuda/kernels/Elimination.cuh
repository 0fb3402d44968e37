// Eight steps of Cholesky's method, for one row of a block column.
//
// The way from one pivot to the next sets the pace of most factorizations. So each thread factors the diagonal block
// for itself, in registers, and needs no word from another.
#pragma once

#include "cuda/kernels/Blocks.cuh"

namespace cufactor::gpu {

template <class T>
struct alignas(16) BlockRow {
  T entries[kBlockSize];
};

template <class T>
struct EliminatedRow {
  BlockRow<T> row;
  int goodPivots;  ///< How many come before the first bad one.
};

/// `index` counts from the diagonal block's first row. The column operations that turn that block's lower triangle
/// into L also turn an identity, which is kept above its diagonal, into L⁻ᴴ.
///
/// Unless `Careful`, a subnormal pivot counts as bad, and `goodPivots` only tells whether all are good.
template <bool Careful, class T>
CUFACTOR_DEVICE EliminatedRow<T> eliminate(const BlockRow<T>* diagonal, BlockRow<T> row, int index) {
  BlockRow<T> block[kBlockSize];
  CUFACTOR_UNROLL
  for (int k = 0; k < kBlockSize; ++k) {
    block[k] = diagonal[k];
    if (k > index) row.entries[k] = T{};
  }
  int goodPivots = kBlockSize;
  CUFACTOR_UNROLL
  for (int k = 0; k < kBlockSize; ++k) {
    const Real<T> pivot = realPart(block[k].entries[k]);
    const Real<T> scale = Careful ? 1 / std::sqrt(pivot) : inverseRoot(pivot);
    // A bad pivot's scale is not a positive number, and nor is any after it.
    if ((Careful || k == kBlockSize - 1) && !(scale > 0 && scale <= kLargest<T>)) goodPivots = lesser(goodPivots, k);
    const T own = (index == k ? fromReal<T>(1) : row.entries[k]) * scale;
    row.entries[k] = index == k ? fromReal<T>(pivot * scale) : own;
    CUFACTOR_UNROLL
    for (int i = k + 1; i < kBlockSize; ++i) {
      T& below = block[i].entries[k];
      below = below * scale;
      CUFACTOR_UNROLL
      for (int j = k + 1; j <= i; ++j) {
        block[i].entries[j] = multiplyAdd(-below, conjugated(block[j].entries[k]), block[i].entries[j]);
      }
      if (index <= k || index >= i) row.entries[i] = multiplyAdd(-own, conjugated(below), row.entries[i]);
    }
  }
  return {row, goodPivots};
}

template <class T>
CUFACTOR_NOT_INLINED EliminatedRow<T> eliminateCarefully(const BlockRow<T>* diagonal, const BlockRow<T>* row,
                                                         int index) {
  return eliminate<true>(diagonal, *row, index);
}

template <class T>
CUFACTOR_DEVICE EliminatedRow<T> eliminateRow(const BlockRow<T>* diagonal, const BlockRow<T>* row, int index) {
  const EliminatedRow<T> result = eliminate<false>(diagonal, *row, index);
  return result.goodPivots == kBlockSize ? result : eliminateCarefully(diagonal, row, index);
}

}  // namespace cufactor::gpu

// Eight steps of Cholesky's method, for one or two rows of a block column.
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

/// The factor of a block on the diagonal. Unless `Careful`, a subnormal pivot counts as bad. The careful one keeps its
/// loops, and so its entries in memory: else it takes the registers that its callers need.
template <class T, bool Careful>
class BlockCholesky {
 public:
  CUFACTOR_DEVICE explicit BlockCholesky(const BlockRow<T>* block) {
    forEach(0, kBlockSize,
            [&](int i) { forEach(0, i + 1, [&](int k) { m_lower[triangle(i) + k] = block[i].entries[k]; }); });
    forEach(0, kBlockSize, [&](int k) {
      m_scales[k] = Careful ? 1 / std::sqrt(pivot(k)) : inverseRoot(pivot(k));
      forEach(k + 1, kBlockSize, [&](int i) { eliminate(m_lower + triangle(i), k, i + 1); });
    });
  }

  /// A bad pivot's scale is not a positive number, and nor is any after it.
  CUFACTOR_DEVICE bool isGoodUpTo(int k) const { return m_scales[k] > 0 && m_scales[k] <= kLargest<T>; }

  /// row L⁻ᴴ
  CUFACTOR_DEVICE BlockRow<T> divide(BlockRow<T> row) const {
    forEach(0, kBlockSize, [&](int k) { eliminate(row.entries, k, kBlockSize); });
    return row;
  }

  /// Writes the lower triangle only.
  CUFACTOR_DEVICE void store(BlockRow<T>* block) const {
    forEach(0, kBlockSize, [&](int i) {
      forEach(0, i, [&](int k) { block[i].entries[k] = m_lower[triangle(i) + k]; });
      block[i].entries[i] = fromReal<T>(pivot(i) * m_scales[i]);
    });
  }

 private:
  template <class Step>
  CUFACTOR_DEVICE static void forEach(int begin, int end, const Step& step) {
    if constexpr (Careful) {
      CUFACTOR_NO_UNROLL
      for (int k = begin; k < end; ++k) step(k);
    } else {
      CUFACTOR_UNROLL
      for (int k = 0; k < kBlockSize; ++k) {
        if (k >= begin && k < end) step(k);
      }
    }
  }

  CUFACTOR_DEVICE Real<T> pivot(int k) const { return realPart(m_lower[triangle(k) + k]); }

  CUFACTOR_DEVICE void eliminate(T* row, int k, int end) const {
    row[k] = row[k] * m_scales[k];
    forEach(k + 1, end, [&](int j) { row[j] = multiplyAdd(-row[k], conjugated(m_lower[triangle(j) + k]), row[j]); });
  }

  T m_lower[triangle(kBlockSize)];
  Real<T> m_scales[kBlockSize];
};

/// A thread's rows of a block column in shared memory.
template <class T>
struct OwnRows {
  BlockRow<T>* diagonal;
  int index;  ///< Of `first`, from the diagonal block's first row.
  BlockRow<T>* first;
  BlockRow<T>* second;
  bool firstIsBelow;  ///< Whether it exists, and is not in the diagonal block.
  bool hasSecond;
};

/// `row` is the first. The threads of the diagonal block take an identity, and leave L⁻ᴴ above the block's diagonal.
/// They write after `meet`, when all others have read. Returns how many pivots come before the first bad one; unless
/// `Careful`, it returns early then, with 0.
template <bool Careful, class T, class Meet>
CUFACTOR_DEVICE int eliminate(const OwnRows<T>& own, BlockRow<T> row, Meet meet) {
  const BlockCholesky<T, Careful> factor(own.diagonal);
  row = factor.divide(row);
  if (own.firstIsBelow) *own.first = row;
  if (!Careful && !factor.isGoodUpTo(kBlockSize - 1)) return 0;
  if (own.hasSecond) *own.second = factor.divide(*own.second);
  meet();
  if (own.index < kBlockSize) *own.first = row;
  syncWarp();
  if (own.index == 0) factor.store(own.diagonal);
  int goodPivots = Careful ? 0 : kBlockSize;
  while (goodPivots < kBlockSize && factor.isGoodUpTo(goodPivots)) ++goodPivots;
  return goodPivots;
}

/// After a bad pivot, the tasks under way meet a NaN in every later column. Care would take them several times as long
/// as a whole factorization.
template <class T, class Meet>
CUFACTOR_NOT_INLINED int eliminateCarefully(OwnRows<T> own, BlockRow<T> row, Meet meet) {
  if (realPart(own.diagonal[0].entries[0]) > 0) return eliminate<true>(own, row, meet);
  meet();
  return 0;
}

template <class T, class Meet>
CUFACTOR_DEVICE int eliminateRows(const OwnRows<T>& own, Meet meet) {
  BlockRow<T> row;
  CUFACTOR_UNROLL
  for (int k = 0; k < kBlockSize; ++k) row.entries[k] = fromReal<T>(k == own.index ? 1 : 0);
  if (own.firstIsBelow) row = *own.first;
  return eliminate<false>(own, row, meet) == kBlockSize ? kBlockSize : eliminateCarefully(own, row, meet);
}

}  // namespace cufactor::gpu

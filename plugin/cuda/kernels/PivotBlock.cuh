// An 8×8 block on the diagonal of L: its factorization by one warp, and solves with it.
//
// A factored block holds L in its lower triangle, and L⁻ᴴ above the diagonal. Solves multiply by the inverse and refine
// once. On near-singular matrices, the backward error is 3e-16 with that step and 2e-14 without; larger inverses are
// worse still.
#pragma once

#include "cuda/kernels/BlockProduct.cuh"

namespace cufactor::gpu {

template <class T>
struct FactoredBlock {
  Fragment<T> packed;
  int goodPivots;  ///< How many come before the first bad one.
};

/// Column operations turn the lower triangle into L. The same operations turn an identity, which is kept above the
/// diagonal, into L⁻ᴴ. Without `Subnormals`, a subnormal pivot counts as bad.
template <bool Subnormals, class T>
CUFACTOR_DEVICE FactoredBlock<T> eliminateBlock(Fragment<T> block, Lane lane) {
  using R = Real<T>;
  const int row = lane.row();
  const int column = lane.column();
  if (column > row) block.x = T{};
  if (column + 1 > row) block.y = T{};
  int goodPivots = kBlockSize;
  R pivot = shuffle(realPart(block.x), 0);
  CUFACTOR_UNROLL
  for (int k = 0; k < kBlockSize; ++k) {
    T& inColumn = k % 2 == 0 ? block.x : block.y;
    const T inOwnRow = shuffle(inColumn, Lane::holding(row, k));
    const T forX = shuffle(inColumn, Lane::holding(column, k));
    const T forY = shuffle(inColumn, Lane::holding(column + 1, k));
    // Every lane works out the next pivot itself, which keeps the shuffles off the chain from pivot to pivot.
    const int next = lesser(k + 1, kBlockSize - 1);
    const T inNextRow = shuffle(inColumn, Lane::holding(next, k));
    const R nextDiagonal = shuffle(realPart(next % 2 == 0 ? block.x : block.y), Lane::holding(next, next));

    const bool good = (Subnormals ? pivot > 0 : pivot >= kSmallestNormal<T>)&&pivot <= kLargest<T>;
    if (!good) goodPivots = lesser(goodPivots, k);
    const R scale = Subnormals ? 1 / std::sqrt(pivot) : inverseRoot(pivot);
    const T root = fromReal<T>(pivot * scale);
    const T belowPivot = inNextRow * scale;
    pivot = realPart(multiplyAdd(-belowPivot, conjugated(belowPivot), fromReal<T>(nextDiagonal)));

    const T own = (row == k ? fromReal<T>(1) : inOwnRow) * scale;
    if (column > k && (row <= k || row >= column)) block.x = multiplyAdd(-own, conjugated(forX * scale), block.x);
    if (column + 1 > k && (row <= k || row > column)) block.y = multiplyAdd(-own, conjugated(forY * scale), block.y);
    if (column == k - k % 2) inColumn = row == k ? root : own;
  }
  return {block, goodPivots};
}

template <class T>
CUFACTOR_RARELY_CALLED FactoredBlock<T> eliminateBlockCarefully(Fragment<T> block, Lane lane) {
  return eliminateBlock<true>(block, lane);
}

template <class T>
CUFACTOR_DEVICE FactoredBlock<T> factorBlock(Fragment<T> block, Lane lane) {
  const FactoredBlock<T> factored = eliminateBlock<false>(block, lane);
  return factored.goodPivots == kBlockSize ? factored : eliminateBlockCarefully(block, lane);
}

/// A factored block taken apart: L and L⁻¹, or their adjoints.
template <class T>
struct Triangles {
  Fragment<T> triangle;
  Fragment<T> inverse;
};

template <bool Adjoint, class T>
CUFACTOR_DEVICE Triangles<T> unpack(const Block<T>& packed, Lane lane) {
  const Fragment<T> direct = packed[lane];
  const Fragment<T> mirrored = packed.adjoint(lane);
  const Fragment<T> triangle = Adjoint ? mirrored : direct;
  const Fragment<T> inverse = Adjoint ? direct : mirrored;
  const T inverseDiagonal = fromReal<T>(nearInverse(realPart(lane.row() % 2 == 0 ? direct.x : direct.y)));
  const auto pick = [&](int column, T onDiagonal, T inside) {
    return column == lane.row() ? onDiagonal : (column > lane.row()) == Adjoint ? inside : T{};
  };
  return {{pick(lane.column(), triangle.x, triangle.x), pick(lane.column() + 1, triangle.y, triangle.y)},
          {pick(lane.column(), inverseDiagonal, inverse.x), pick(lane.column() + 1, inverseDiagonal, inverse.y)}};
}

/// Turns blocks below a factored one into blocks of L.
template <class T>
class PivotBlock {
 public:
  CUFACTOR_DEVICE PivotBlock(const Block<T>& packed, Lane lane) : m_lane(lane) {
    const Triangles<T> parts = unpack<false>(packed, lane);
    m_triangle = Right<T>::of(parts.triangle, lane);
    m_inverse = Right<T>::of(parts.inverse, lane);
  }

  /// blocks[k] = blocks[k] L⁻ᴴ
  template <int Count>
  CUFACTOR_DEVICE void solve(Fragment<T> (&blocks)[Count]) const {
    Fragment<T> solution[Count] = {};
    Left<T> operands[Count];
    asLeft(operands, blocks, m_lane);
    accumulate<kAdd>(solution, operands, m_inverse);
    asLeft(operands, solution, m_lane);
    accumulate<kSubtract>(blocks, operands, m_triangle);
    asLeft(operands, blocks, m_lane);
    accumulate<kAdd>(solution, operands, m_inverse);
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; ++k) blocks[k] = solution[k];
  }

 private:
  Lane m_lane;
  Right<T> m_triangle;
  Right<T> m_inverse;
};

}  // namespace cufactor::gpu

// Solves with the blocks on the diagonal of L, and with triangles of them.
//
// Such a block holds L in its lower triangle, and L⁻ᴴ above the diagonal. Solves multiply by the inverse and refine
// once. On near-singular matrices, the backward error is 3e-16 with that step and 2e-14 without.
#pragma once

#include "cuda/kernels/BlockProduct.cuh"

namespace cufactor::gpu {

/// A diagonal block taken apart: L and L⁻¹, or their adjoints.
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

/// blocks[k] = blocks[k] L⁻ᴴ
template <class T, int Rows>
CUFACTOR_DEVICE void divideByBlock(Fragment<T> (&blocks)[Rows], const Triangles<T>& pivot, Lane lane) {
  Fragment<T> solution[Rows] = {};
  accumulate<kAdd>(solution, blocks, pivot.inverse, lane);
  accumulate<kSubtract>(blocks, solution, pivot.triangle, lane);
  accumulate<kAdd>(solution, blocks, pivot.inverse, lane);
  CUFACTOR_UNROLL
  for (int k = 0; k < Rows; ++k) blocks[k] = solution[k];
}

/// The default of a callback.
struct Nothing {
  template <class... Arguments>
  CUFACTOR_DEVICE bool operator()(Arguments... /*arguments*/) const {
    return false;
  }
};

/// As divideByBlock, for block rows across a tile, stored by column, and a triangle of `columns` block rows; with
/// `Adjoint`, blocks = blocks L⁻¹. `blockAt(i, j)` gives the triangle's blocks, and may give any others past its end.
/// `finish(column)` is called as each is final. `fetch(column)` is called before the triangle's column is used, and
/// says whether that has only now arrived.
template <bool Adjoint, class T, int Rows, class BlockAt, class Finish = Nothing, class Fetch = Nothing>
CUFACTOR_DEVICE void divideByTriangle(Fragment<T> (&blocks)[kTileBlocks][Rows], int columns, const BlockAt& blockAt,
                                      Lane lane, const Finish& finish = {}, const Fetch& fetch = {}) {
  const auto columnOf = [](int step) { return Adjoint ? kTileBlocks - 1 - step : step; };
  const auto pivotOf = [&](int step) { return unpack<Adjoint>(blockAt(columnOf(step), columnOf(step)), lane); };
  Triangles<T> next = pivotOf(0);
  CUFACTOR_UNROLL
  for (int step = 0; step < kTileBlocks; ++step) {
    const int column = columnOf(step);
    if (!Adjoint && column >= columns) break;
    const Triangles<T> pivot = fetch(column) ? pivotOf(step) : next;
    if (step + 1 < kTileBlocks) next = pivotOf(step + 1);  // off the chain
    if (Adjoint && column >= columns) continue;
    divideByBlock(blocks[column], pivot, lane);
    finish(column);
    Left<T> solved[Rows];
    asLeft(solved, blocks[column], lane);
    // Columns past the last get garbage, which costs less than a branch for each.
    CUFACTOR_UNROLL
    for (int later = step + 1; later < kTileBlocks; ++later) {
      accumulate<kSubtract>(blocks[columnOf(later)], solved,
                            Adjoint ? Right<T>::ofAdjoint(blockAt(column, columnOf(later)), lane)
                                    : Right<T>::of(blockAt(later, column), lane));
    }
  }
}

}  // namespace cufactor::gpu

// Cholesky factorization of the leading columns of a triangle of blocks in shared memory.
#pragma once

#include "cuda/kernels/ActiveFront.cuh"
#include "cuda/kernels/PivotBlock.cuh"

namespace cufactor::gpu {

/// sums[k] -= rows[k] otherᴴ, over the first `depth` blocks of those rows.
template <class T, int Count>
CUFACTOR_DEVICE void subtractRowProducts(Fragment<T> (&sums)[Count], Block<T>* const (&rows)[Count],
                                         const Block<T>* other, int depth, Lane lane) {
  CUFACTOR_UNROLL_TWICE
  for (int column = 0; column < depth; ++column) {
    Left<T> left[Count];
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; ++k) left[k] = Left<T>::of(rows[k][column], lane);
    accumulate<kSubtract>(sums, left, Right<T>::of(other[column], lane));
  }
}

/// Works a block column at a time, with one barrier for each. The chain from pivot to pivot sets the pace, so warp 0
/// does nothing else: it factors the next diagonal block while the other warps finish this column and prepare the next.
///
/// Every block of L goes to global memory. Those of the rows past the pivots stay in shared memory too.
template <class T, int Warps>
class Panel {
 public:
  /// The triangle starts at block row and column `corner` of the front, and has `rows` block rows.
  CUFACTOR_DEVICE Panel(const ActiveFront<T>& front, Block<T>* blocks, int corner, int rows, Team<Warps> team)
      : m_front(front), m_blocks(blocks), m_corner(corner), m_rows(rows), m_team(team) {}

  /// The team must have synchronized, and has again on return.
  CUFACTOR_DEVICE void factor(int columns) const {
    const Lane lane = m_team.lane;
    Fragment<T> diagonal[1] = {};
    if (m_team.warp == 0) diagonal[0] = m_blocks[0][lane];
    for (int column = 0; column < columns; ++column) {
      if (m_team.warp == 0) factorDiagonal(column, diagonal[0]);
      m_team.sync();
      const PivotBlock<T> pivot(row(column)[column], lane);
      const int next = column + 1;
      if (next == columns) {
        finishLastColumn(pivot, column);
        break;
      }
      // Each warp computes the block under the pivot for itself, rather than wait for it.
      Fragment<T> under[1] = {row(next)[column][lane]};
      pivot.solve(under);
      const Right<T> underOperand = Right<T>::of(under[0], lane);
      if (m_team.warp == 0) {
        diagonal[0] = row(next)[next][lane];
        accumulate<kSubtract>(diagonal, {Left<T>::of(under[0], lane)}, underOperand);
        store(next, column, under[0]);
      }
      if (Warps == 1 || m_team.warp > 0) advanceRows(pivot, underOperand, column, columns);
    }
    m_team.sync();
  }

 private:
  CUFACTOR_DEVICE Block<T>* row(int index) const { return m_blocks + triangle(index); }

  CUFACTOR_DEVICE void store(int index, int column, Fragment<T> block) const {
    m_front.factor()[m_front.shape.factorRow(m_corner + index) + m_corner + column][m_team.lane] = block;
  }

  CUFACTOR_DEVICE void factorDiagonal(int column, Fragment<T> block) const {
    const FactoredBlock<T> factored = factorBlock(block, m_team.lane);
    row(column)[column][m_team.lane] = factored.packed;
    store(column, column, factored.packed);
    if (factored.goodPivots < kBlockSize && m_team.lane.index == 0) {
      m_front.reportBadPivot((m_corner + column) * kBlockSize + factored.goodPivots);
    }
  }

  /// Two rows at a time; the last row of an odd number stands in for its missing partner.
  struct RowPair {
    Block<T>* rows[2];
    Fragment<T> solved[2];
  };

  CUFACTOR_DEVICE RowPair finishPair(const PivotBlock<T>& pivot, int first, int column) const {
    const int second = lesser(first + 1, m_rows - 1);
    RowPair pair{{row(first), row(second)}, {row(first)[column][m_team.lane], row(second)[column][m_team.lane]}};
    pivot.solve(pair.solved);
    pair.rows[0][column][m_team.lane] = pair.solved[0];
    pair.rows[1][column][m_team.lane] = pair.solved[1];
    store(first, column, pair.solved[0]);
    if (second > first) store(second, column, pair.solved[1]);
    return pair;
  }

  CUFACTOR_DEVICE void finishLastColumn(const PivotBlock<T>& pivot, int column) const {
    for (int first = column + 1 + 2 * m_team.warp; first < m_rows; first += 2 * Warps) finishPair(pivot, first, column);
  }

  /// Finishes `column` from two rows under the pivot on, and subtracts all columns so far from the next.
  CUFACTOR_DEVICE void advanceRows(const PivotBlock<T>& pivot, const Right<T>& under, int column, int columns) const {
    constexpr int kHelpers = greater(Warps - 1, 1);
    const Lane lane = m_team.lane;
    const int next = column + 1;
    for (int first = next + 1 + 2 * greater(m_team.warp - 1, 0); first < m_rows; first += 2 * kHelpers) {
      const RowPair pair = finishPair(pivot, first, column);
      Left<T> solved[2];
      asLeft(solved, pair.solved, lane);
      Fragment<T> sums[2] = {pair.rows[0][next][lane], pair.rows[1][next][lane]};
      accumulate<kSubtract>(sums, solved, under);
      subtractRowProducts(sums, pair.rows, row(next), column, lane);
      pair.rows[0][next][lane] = sums[0];
      pair.rows[1][next][lane] = sums[1];
      if (first == next + 1 && first < columns) {  // warp 0 needs this diagonal block after the next barrier
        Fragment<T> diagonal[1] = {pair.rows[0][first][lane]};
        accumulate<kSubtract>(diagonal, {solved[0]}, Right<T>::of(pair.solved[0], lane));
        subtractRowProducts(diagonal, {pair.rows[0]}, pair.rows[0], column, lane);
        pair.rows[0][first][lane] = diagonal[0];
      }
    }
  }

  const ActiveFront<T>& m_front;
  Block<T>* m_blocks;
  int m_corner;
  int m_rows;
  Team<Warps> m_team;
};

}  // namespace cufactor::gpu

// Cholesky factorization of the leading columns of a triangle of blocks in shared memory.
#pragma once

#include "cuda/kernels/ActiveFront.cuh"
#include "cuda/kernels/BlockProduct.cuh"
#include "cuda/kernels/Elimination.cuh"

namespace cufactor::gpu {

/// Works a block column at a time: warps subtract the columns to its left, and then threads take a row each.
template <class T, int Warps>
class Panel {
 public:
  /// The triangle starts at block row and column `corner` of the front, and has `rows` block rows.
  CUFACTOR_DEVICE Panel(const ActiveFront<T>& front, Block<T>* blocks, int corner, int rows, Team<Warps> team)
      : m_front(front), m_blocks(blocks), m_corner(corner), m_rows(rows), m_team(team) {}

  /// The team must have synchronized, and has again on return.
  CUFACTOR_DEVICE void factor(int columns) const {
    CUFACTOR_NO_UNROLL
    for (int column = 0; column < columns; ++column) {
      eliminateColumn(column);
      if (column + 1 < columns) subtractFromColumn(column + 1);
      m_team.sync();
    }
  }

  /// Copies the factored columns to L.
  CUFACTOR_DEVICE void store(int columns) const {
    constexpr int kBatch = 4;
    for (int index = m_team.warp; index < m_rows; index += Warps) {
      Block<T>* target = m_front.factor() + m_front.shape.factorRow(m_corner + index) + m_corner;
      const int count = lesser(columns, index + 1);
      for (int first = 0; first < count; first += kBatch) {
        Fragment<T> values[kBatch];
        CUFACTOR_UNROLL
        for (int k = 0; k < kBatch; ++k) values[k] = row(index)[lesser(first + k, index)][m_team.lane];
        CUFACTOR_UNROLL
        for (int k = 0; k < kBatch; ++k) {
          if (first + k < count) target[first + k][m_team.lane] = values[k];
        }
      }
    }
  }

 private:
  CUFACTOR_DEVICE Block<T>* row(int index) const { return m_blocks + triangle(index); }

  CUFACTOR_DEVICE void eliminateColumn(int column) const {
    const auto rowAt = [&](int index) {
      return reinterpret_cast<BlockRow<T>*>(row(column + (index >> 3)) + column) + (index & 7);
    };
    const int count = (m_rows - column) * kBlockSize;
    EliminatedRow<T> result{};
    // A warp alone may need two turns. The diagonal block's rows come last, and are stored once all have read them.
    const int lastTurn = Warps == 1 ? (count - 1) / kWarpSize : 0;
    CUFACTOR_NO_UNROLL
    for (int index = m_team.thread() + lastTurn * kWarpSize; index >= 0; index -= m_team.kThreads) {
      if (index >= count) continue;
      result = eliminateRow(rowAt(0), rowAt(index), index);
      if (index >= kBlockSize) *rowAt(index) = result.row;
    }
    m_team.sync();
    if (m_team.thread() >= kBlockSize) return;
    *rowAt(m_team.thread()) = result.row;
    if (result.goodPivots < kBlockSize) m_front.reportBadPivot((m_corner + column) * kBlockSize + result.goodPivots);
  }

  /// Two rows at a time; the last row of an odd number stands in for its missing partner.
  CUFACTOR_DEVICE void subtractFromColumn(int column) const {
    const Lane lane = m_team.lane;
    const Block<T>* pivotRow = row(column);
    CUFACTOR_NO_UNROLL
    for (int first = column + 2 * m_team.warp; first < m_rows; first += 2 * Warps) {
      Block<T>* const rows[2] = {row(first), row(lesser(first + 1, m_rows - 1))};
      Fragment<T> sums[2] = {rows[0][column][lane], rows[1][column][lane]};
      CUFACTOR_UNROLL_TWICE
      for (int left = 0; left < column; ++left) {
        accumulate<kSubtract>(sums, {Left<T>::of(rows[0][left], lane), Left<T>::of(rows[1][left], lane)},
                              Right<T>::of(pivotRow[left], lane));
      }
      rows[0][column][lane] = sums[0];
      rows[1][column][lane] = sums[1];
    }
  }

  const ActiveFront<T>& m_front;
  Block<T>* m_blocks;
  int m_corner;
  int m_rows;
  Team<Warps> m_team;
};

}  // namespace cufactor::gpu

// Cholesky factorization of the leading columns of a triangle of blocks in shared memory.
#pragma once

#include "cuda/kernels/ActiveFront.cuh"
#include "cuda/kernels/BlockProduct.cuh"
#include "cuda/kernels/Elimination.cuh"

namespace cufactor::gpu {

/// All warps meet twice a column: when its rows are eliminated, and when the next column is ready.
template <bool WithHelpers>
struct Meeting {
  CUFACTOR_DEVICE void operator()() const { WithHelpers ? syncRoles() : syncWarp(); }
};

/// Works a block column at a time: the columns to its left are subtracted, and then threads eliminate a row or two
/// each.
///
/// In a thread block, half of the warps eliminate. The others meanwhile prepare the next column, so that it lacks only
/// one product. With `IsTile`, the triangle has at most a tile's rows, and they also send each finished column to L.
template <class T, int Warps, bool IsTile = false>
class Panel {
  static constexpr int kHelpers = Warps / 2;
  static constexpr int kEliminatingThreads = (Warps - kHelpers) * kWarpSize;

 public:
  /// The triangle starts at block row and column `corner` of the front, and has `rows` block rows.
  CUFACTOR_DEVICE Panel(const ActiveFront<T>& front, Block<T>* blocks, int corner, int rows, Team<Warps> team)
      : m_front(front), m_blocks(blocks), m_corner(corner), m_rows(rows), m_team(team) {}

  /// The team must have synchronized, and has again on return.
  CUFACTOR_DEVICE void factor(int columns) const {
    if constexpr (kHelpers > 0) {
      if (m_team.warp >= Warps - kHelpers) return help(m_team.warp - (Warps - kHelpers), columns);
    }
    CUFACTOR_NO_UNROLL
    for (int column = 0; column < columns; ++column) {
      eliminateColumn(column);
      if (kHelpers == 0 && column + 1 < columns) {
        CUFACTOR_NO_UNROLL
        for (int first = column + 1; first < m_rows; first += 2) subtractFromColumn<2>(column + 1, first);
      }
      meet();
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

  CUFACTOR_DEVICE static void meet() { Meeting<(kHelpers > 0)>{}(); }

  CUFACTOR_DEVICE void eliminateColumn(int column) const {
    const auto rowAt = [&](int index) {
      return reinterpret_cast<BlockRow<T>*>(row(column + (index >> 3)) + column) + (index & 7);
    };
    const int count = (m_rows - column) * kBlockSize;
    if (m_team.warp * kWarpSize >= count) return meet();
    const int index = m_team.thread();
    const int second = index + kEliminatingThreads;
    const OwnRows<T> own{
        rowAt(0), index, rowAt(index), rowAt(second), index >= kBlockSize && index < count, !IsTile && second < count};
    const int goodPivots = eliminateRows(own, Meeting<(kHelpers > 0)>{});
    if (goodPivots < kBlockSize && index == 0) m_front.reportBadPivot((m_corner + column) * kBlockSize + goodPivots);
  }

  CUFACTOR_DEVICE void help(int helper, int columns) const {
    constexpr int kFew = kTileBlocks / kHelpers;
    CUFACTOR_NO_UNROLL
    for (int next = 1; next <= columns; ++next) {
      if (next == columns) {
        meet();
      } else if (IsTile || m_rows - next <= kTileBlocks) {
        subtractFromColumn<kFew>(next, next + helper * kFew);
      } else {
        subtractFromColumn<2 * kFew>(next, next + helper * 2 * kFew);
      }
      meet();
      if (IsTile) send<kFew>(next - 1, next - 1 + helper * kFew);
    }
  }

  /// Subtracts all columns to the left from `Count` blocks. A helper waits for the last of them.
  template <int Count>
  CUFACTOR_DEVICE void subtractFromColumn(int column, int first) const {
    const Lane lane = m_team.lane;
    Block<T>* rows[Count];
    Fragment<T> sums[Count / 2][2];
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; ++k) {
      rows[k] = row(lesser(first + k, m_rows - 1));  // the last stands in for those past it
      sums[k / 2][k % 2] = rows[k][column][lane];
    }
    const auto subtract = [&](int left) {
      const Right<T> right = Right<T>::of(row(column)[left], lane);
      CUFACTOR_UNROLL
      for (int k = 0; k < Count; k += 2) {
        accumulate<kSubtract>(sums[k / 2], {Left<T>::of(rows[k][left], lane), Left<T>::of(rows[k + 1][left], lane)},
                              right);
      }
    };
    if constexpr (kHelpers == 0) {
      CUFACTOR_UNROLL_TWICE
      for (int left = 0; left < column; ++left) subtract(left);
    } else {
      CUFACTOR_NO_UNROLL
      for (int left = 0; left < column - 1; ++left) subtract(left);
      meet();
      subtract(column - 1);
    }
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; ++k) {
      if (first + k < m_rows) rows[k][column][lane] = sums[k / 2][k % 2];
    }
  }

  template <int Count>
  CUFACTOR_DEVICE void send(int column, int first) const {
    Fragment<T> values[Count];
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; ++k) values[k] = row(lesser(first + k, m_rows - 1))[column][m_team.lane];
    const BlockMail<T> mail = m_front.mail(m_team.lane);
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; ++k) {
      if (first + k < m_rows) mail.send(triangle(m_corner + first + k) + m_corner + column, values[k]);
    }
  }

  const ActiveFront<T>& m_front;
  Block<T>* m_blocks;
  int m_corner;
  int m_rows;
  Team<Warps> m_team;
};

}  // namespace cufactor::gpu

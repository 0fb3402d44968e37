// One multifrontal factorization on the host.
#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "host/DenseFront.h"
#include "host/EntryMap.h"
#include "host/HostFactor.h"
#include "support/ProgressMeter.h"
#include "symbolic/Executor.h"

namespace cufactor {

/// In simple steps, roughly.
inline double factorCost(const Front& front) {
  const double height = front.height();
  return 200 + height * height * (1 + front.pivots / 16.0);
}

template <class Scalar>
class HostFactorization {
  using Matrix = MatrixRef<Scalar>;

 public:
  struct Input {
    const HostEntryMap& entries;
    const Scalar* values;
    const int* duplicates;
    const FactorSettings& settings;
    Scalar* kept;  ///< Receives the Schur complement.
  };

  HostFactorization(HostFactor<Scalar>& factor, const Input& input)
      : m_factor(factor), m_symbolic(factor.symbolic()), m_input(input), m_updates(m_symbolic.frontCount()) {}

  /// Returns the column of a bad pivot, or -1.
  int run(const TreeTraversal& traversal, ProgressMeter& meter) {
    traversal.bottomUp([&] {
      return [&](int front) {
        if (m_badColumn.load(std::memory_order_relaxed) < 0) factorFront(front);
        meter.advance(factorCost(m_symbolic.fronts[front]));
      };
    });
    return m_badColumn;
  }

 private:
  void factorFront(int index) {
    const Front& front = m_symbolic.fronts[index];
    const std::span<const int> children = m_symbolic.tree.children[index];
    const Matrix panel = m_factor.panel(index);
    if (m_factor.loneColumn(index) == nullptr)
      m_updates[index] = newUpdate(static_cast<std::size_t>(front.updateRows) * front.updateRows);
    const Matrix update{m_updates[index].data(), front.updateRows};
    const auto columnsInPanel = [&](int child) {
      const std::span<const int> rows = m_symbolic.rowsInParentOf(child);
      return countBelow(rows.data(), sizeOf(rows), front.pivots);
    };

    parallelFor(front.pivots, 1 + 4 * kParallelGrain / front.height(),
                [&](int pivot) { loadColumn(front, pivot, panel.column(pivot)); });
    for (const int child : children) addUpdate(child, 0, columnsInPanel(child), panel, 0);
    if (index == m_symbolic.keptFront()) return takeKept(panel);
    if (const int good = DenseFront<Scalar>(front, panel, update).eliminate(); good < front.pivots) {
      m_badColumn = front.firstPivot + good;
      return;
    }
    // Adding the rest of the children afterwards saves zeroing the update.
    for (const int child : children) {
      addUpdate(child, columnsInPanel(child), m_symbolic.fronts[child].updateRows, update, front.pivots);
      retire(std::move(m_updates[child]));
    }
  }

  /// The allocator gives large blocks back to the system, and a chain of fronts would spend most of its time on page
  /// faults. So the last one is kept.
  static constexpr std::size_t kLargeUpdate = (std::size_t{64} << 10) / sizeof(Scalar);

  Array<Scalar> newUpdate(std::size_t size) {
    if (size >= kLargeUpdate) {
      const std::lock_guard lock(m_spareMutex);
      if (Array<Scalar> spare = std::move(m_spare); size <= spare.size() && spare.size() <= 2 * size) return spare;
    }
    return Array<Scalar>(size);
  }

  void retire(Array<Scalar> update) {
    if (update.size() < kLargeUpdate) return;
    const std::lock_guard lock(m_spareMutex);
    m_spare.swap(update);
  }

  void takeKept(Matrix panel) const {
    const Matrix kept{m_input.kept, m_symbolic.keptColumns};
    for (int column = 0; column < m_symbolic.keptColumns; ++column) {
      for (int row = column; row < m_symbolic.keptColumns; ++row) {
        kept(column, row) = conjugate(panel(row, column));
        kept(row, column) = std::exchange(panel(row, column), row == column ? 1 : 0);
      }
    }
  }

  void loadColumn(const Front& front, int pivot, Scalar* column) const {
    std::fill(column + pivot, column + front.height(), Scalar(0));
    for (const HostEntryMap::Entry entry : m_input.entries.column(front.firstPivot + pivot)) {
      const Scalar value = summedValue(m_input.values, m_input.duplicates, std::max(entry.source, ~entry.source));
      column[entry.row] = entry.source < 0 ? conjugate(value) : value;
    }
    // A diagonal entry's imaginary part counts only if it is not finite.
    using Real = RealOf<Scalar>;
    column[pivot] = std::real(column[pivot]) * static_cast<Real>(m_input.settings.diagonalScale) +
                    0 * std::imag(column[pivot]) + static_cast<Real>(m_input.settings.shift);
  }

  /// Adds columns of a child's update to `target`, whose corner is row and column `corner` of the parent.
  void addUpdate(int child, int firstColumn, int endColumn, Matrix target, int corner) {
    const std::span<const int> rows = m_symbolic.rowsInParentOf(child);
    const Matrix update{m_updates[child].data(), sizeOf(rows)};
    const Scalar* lone = m_factor.loneColumn(child);
    parallelFor(endColumn - firstColumn, 1 + 4 * kParallelGrain / (sizeOf(rows) + 1), [&](int offset) {
      const int column = firstColumn + offset;
      Scalar* to = target.column(rows[column] - corner);
      if (lone != nullptr) {
        const Scalar factor = conjugate(lone[column]);
        for (int row = column; row < sizeOf(rows); ++row) to[rows[row] - corner] -= lone[row] * factor;
        return;
      }
      const Scalar* from = update.column(column);
      for (int row = column; row < sizeOf(rows); ++row) to[rows[row] - corner] += from[row];
    });
  }

  HostFactor<Scalar>& m_factor;
  const SymbolicFactor& m_symbolic;
  Input m_input;
  std::vector<Array<Scalar>> m_updates;  ///< Each lives from its front until its parent.
  std::mutex m_spareMutex;
  Array<Scalar> m_spare;
  std::atomic<int> m_badColumn = -1;
};

}  // namespace cufactor

// Forward and backward substitution on the host.
#pragma once

#include <algorithm>
#include <array>
#include <ranges>
#include <vector>

#include "host/HostFactor.h"
#include "support/Scalar.h"

namespace cufactor {

/// Works on Z = Xᴴ, solving Z L Lᴴ = Bᴴ, so that the right-hand sides of one unknown lie together.
template <class Scalar>
class HostSubstitution {
  using Matrix = MatrixRef<Scalar>;

 public:
  HostSubstitution(const HostFactor<Scalar>& factor, const SolveView& operands)
      : m_factor(factor),
        m_symbolic(factor.symbolic()),
        m_operands(operands),
        m_width(static_cast<int>(operands.cols)),
        m_storage(operands.rows * operands.cols),
        m_unknowns{m_storage.data(), m_width},
        m_singleUpdates(m_width == 1 ? m_symbolic.rows.size() : 0),
        m_updates(m_width == 1 ? 0 : m_symbolic.frontCount()) {}

  void run(const TreeTraversal& traversal) {
    const auto* b = static_cast<const Scalar*>(m_operands.b);
    auto* x = static_cast<Scalar*>(m_operands.x);
    forEachUnknown([&](int row, int col, Scalar& z) { z = conjugate(b[row + col * m_operands.bStride]); });
    if (m_operands.sweeps != Sweeps::Backward) {
      traversal.bottomUp([&] { return [&](int front) { m_width == 1 ? forwardOne(front) : forward(front); }; });
    }
    if (m_operands.sweeps != Sweeps::Forward) {
      traversal.topDown([&] {
        return [&, known = Array<Scalar>()](int front) mutable {
          m_width == 1 ? backwardOne(front) : backward(front, known);
        };
      });
    }
    forEachUnknown([&](int row, int col, Scalar& z) { x[row + col * m_operands.xStride] = conjugate(z); });
  }

 private:
  template <class Visit>
  void forEachUnknown(const Visit& visit) const {
    parallelFor(m_symbolic.size(), 1 + 2 * kParallelGrain / m_width, [&](int row) {
      Scalar* unknowns = m_unknowns.column(m_operands.inFactorOrder ? row : m_symbolic.positions[row]);
      for (int col = 0; col < m_width; ++col) visit(row, col, unknowns[col]);
    });
  }

  /// Loops do these fronts, since OpenBLAS takes one lock for all threads in every call.
  bool isTiny(const Front& front) const { return std::int64_t{front.pivots} * front.height() * (m_width + 4) <= 6000; }

  void subtract(Scalar* __restrict to, const Scalar* from, Scalar factor) const {
    for (int col = 0; col < m_width; ++col) to[col] -= from[col] * factor;
  }
  void divide(Scalar* values, Scalar pivot) const {
    const auto inverse = 1 / std::real(pivot);
    for (int col = 0; col < m_width; ++col) values[col] *= inverse;
  }

  /// Each front sums its children's contributions itself, which fixes their order.
  void forward(int index) {
    const Front& front = m_symbolic.fronts[index];
    const Matrix own = m_unknowns.from(0, front.firstPivot);
    m_updates[index].assign(static_cast<std::size_t>(front.updateRows) * m_width, Scalar(0));
    const Matrix update{m_updates[index].data(), m_width};
    const auto rowOf = [&](int row) {
      return row < front.pivots ? own.column(row) : update.column(row - front.pivots);
    };
    for (const int child : m_symbolic.tree.children[index]) {
      const Scalar* from = m_updates[child].data();
      for (const int row : m_symbolic.rowsInParentOf(child)) {
        Scalar* to = rowOf(row);
        for (int col = 0; col < m_width; ++col) to[col] += *from++;
      }
      m_updates[child] = Array<Scalar>();
    }

    const Matrix panel = m_factor.panel(index);
    for (int pivot = 0; isTiny(front) && pivot < front.pivots; ++pivot) {
      divide(own.column(pivot), panel(pivot, pivot));
      for (int row = pivot + 1; row < front.height(); ++row) {
        subtract(rowOf(row), own.column(pivot), conjugate(panel(row, pivot)));
      }
    }
    if (isTiny(front)) return;
    Blas<Scalar>::solveFromRight(Op::Adjoint, m_width, front.pivots, panel, own);
    Blas<Scalar>::subtractProduct(Op::Adjoint, m_width, front.updateRows, front.pivots, own,
                                  panel.from(front.pivots, 0), 1, update);
  }

  void backward(int index, Array<Scalar>& storage) const {
    const Front& front = m_symbolic.fronts[index];
    const Matrix own = m_unknowns.from(0, front.firstPivot);
    const Matrix panel = m_factor.panel(index);
    const std::span<const int> rows = m_symbolic.rowsOf(index);
    for (int pivot = front.pivots - 1; isTiny(front) && pivot >= 0; --pivot) {
      for (int row = pivot + 1; row < front.height(); ++row) {
        const Scalar* solved = row < front.pivots ? own.column(row) : m_unknowns.column(rows[row - front.pivots]);
        subtract(own.column(pivot), solved, panel(row, pivot));
      }
      divide(own.column(pivot), panel(pivot, pivot));
    }
    if (isTiny(front)) return;
    storage.resize(std::max(storage.size(), static_cast<std::size_t>(front.updateRows) * m_width));
    const Matrix known{storage.data(), m_width};
    for (int k = 0; k < sizeOf(rows); ++k) std::copy_n(m_unknowns.column(rows[k]), m_width, known.column(k));
    Blas<Scalar>::subtractProduct(Op::None, m_width, front.pivots, front.updateRows, known, panel.from(front.pivots, 0),
                                  1, own);
    Blas<Scalar>::solveFromRight(Op::None, m_width, front.pivots, panel, own);
  }

  // One right-hand side is bound by memory, where the BLAS would only add its calls and packing.

  void forwardOne(int index) {
    const Front front = m_symbolic.fronts[index];
    const Matrix panel = m_factor.panel(index);
    Scalar* own = m_unknowns.data + front.firstPivot;
    if (m_factor.loneColumn(index) != nullptr) return eliminateOne(panel, own, 0, 1);
    Scalar* update = m_singleUpdates.data() + front.firstRow;
    const auto sumOf = [&](int row) -> Scalar& { return row < front.pivots ? own[row] : update[row - front.pivots]; };
    std::fill_n(update, front.updateRows, Scalar(0));
    for (const int child : m_symbolic.tree.children[index]) {
      if (const Scalar* column = m_factor.loneColumn(child)) {
        const Scalar solved = m_unknowns.data[m_symbolic.fronts[child].firstPivot];
        for (const int row : m_symbolic.rowsInParentOf(child)) sumOf(row) -= solved * conjugate(*column++);
      } else {
        const Scalar* from = m_singleUpdates.data() + m_symbolic.fronts[child].firstRow;
        for (const int row : m_symbolic.rowsInParentOf(child)) sumOf(row) += *from++;
      }
    }
    if (front.pivots <= kPanelWidth) {
      for (int pivot = 0; pivot < front.pivots; ++pivot) eliminateOne(panel, own, pivot, front.pivots);
      return subtractColumns(update, panel.from(front.pivots, 0), own, front.updateRows, front.pivots);
    }
    // Thousands of small terms, each rounded to the size of the unknown, would cost a digit. So a panel's are summed
    // first.
    Array<Scalar> sums(front.height());
    for (int first = 0; first < front.pivots; first += kPanelWidth) {
      const int end = std::min(first + kPanelWidth, front.pivots);
      std::fill(sums.begin() + end, sums.end(), Scalar(0));
      for (int pivot = first; pivot < end; ++pivot) eliminateOne(panel, own, pivot, end);
      subtractColumns(sums.data() + end, panel.from(end, first), own + first, front.height() - end, end - first);
      for (int row = end; row < front.height(); ++row) sumOf(row) += sums[row];
    }
  }

  static constexpr int kPanelWidth = 48;

  /// Solves for one pivot, and subtracts it from those up to `end`.
  static void eliminateOne(Matrix panel, Scalar* own, int pivot, int end) {
    own[pivot] *= 1 / std::real(panel(pivot, pivot));  // the division is off the chain
    subtractColumn(own + pivot + 1, panel.column(pivot) + pivot + 1, own[pivot], end - pivot - 1);
  }

  static void subtractColumn(Scalar* __restrict to, const Scalar* column, Scalar value, int count) {
    for (int row = 0; row < count; ++row) to[row] -= value * conjugate(column[row]);
  }

  /// Four columns at a time are read from memory nearly twice as fast as one.
  static void subtractColumns(Scalar* __restrict to, Matrix a, const Scalar* values, int rows, int cols) {
    int col = 0;
    for (; col + 4 <= cols; col += 4) {
      const auto term = [&](int row, int k) { return values[col + k] * conjugate(a(row, col + k)); };
      for (int row = 0; row < rows; ++row) to[row] -= (term(row, 0) + term(row, 1)) + (term(row, 2) + term(row, 3));
    }
    for (; col < cols; ++col) subtractColumn(to, a.column(col), values[col], rows);
  }

  void backwardOne(int index) {
    const Front front = m_symbolic.fronts[index];
    const Matrix panel = m_factor.panel(index);
    Scalar* own = m_unknowns.data + front.firstPivot;
    const auto solved = m_symbolic.rowsOf(index) | std::views::transform([&](int row) { return m_unknowns.data[row]; });
    if (front.pivots == 1) {
      own[0] -= dot(solved, &panel(1, 0), front.updateRows);
    } else {
      Scalar* known = m_singleUpdates.data() + front.firstRow;
      std::ranges::copy(solved, known);
      for (int pivot = 0; pivot < front.pivots; ++pivot)
        own[pivot] -= dot(known, &panel(front.pivots, pivot), front.updateRows);
    }
    for (int pivot = front.pivots - 1; pivot >= 0; --pivot) {
      const Scalar* diagonal = &panel(pivot, pivot);
      own[pivot] =
          (own[pivot] - dot(own + pivot + 1, diagonal + 1, front.pivots - pivot - 1)) * (1 / std::real(*diagonal));
    }
  }

  static Scalar dot(const auto& a, const Scalar* b, int count) {
    constexpr int kLanes = 4;  // independent sums, which the compiler may not make by itself
    std::array<Scalar, kLanes> sums{};
    int k = 0;
    for (; k + kLanes <= count; k += kLanes) {
      for (int lane = 0; lane < kLanes; ++lane) sums[lane] += a[k + lane] * b[k + lane];
    }
    Scalar sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; k < count; ++k) sum += a[k] * b[k];
    return sum;
  }

  const HostFactor<Scalar>& m_factor;
  const SymbolicFactor& m_symbolic;
  SolveView m_operands;
  int m_width;
  Array<Scalar> m_storage;
  Matrix m_unknowns;
  Array<Scalar> m_singleUpdates;         ///< For one right-hand side, a value for each update row.
  std::vector<Array<Scalar>> m_updates;  ///< For more, each lives from its front until its parent.
};

}  // namespace cufactor

// Selected inversion on the host: Z = A⁻¹ on the fronts, from the root down.
//
// A front gets Z on its update rows from its parent. Its pivot columns follow from Z L = L⁻ᴴ, a panel at a time, from
// right to left.
#pragma once

#include <algorithm>
#include <vector>

#include "host/HostFactor.h"
#include "support/Scalar.h"

namespace cufactor {

template <class Scalar>
class HostInversion {
  using Matrix = MatrixRef<Scalar>;

 public:
  HostInversion(const HostFactor<Scalar>& factor, HostFactor<Scalar>& inverse)
      : m_factor(factor), m_inverse(inverse), m_symbolic(factor.symbolic()), m_updates(m_symbolic.frontCount()) {}

  void run(const TreeTraversal& traversal) {
    traversal.topDown([&] { return [&](int front) { invertFront(front); }; });
  }

 private:
  static constexpr int kPanelWidth = 128;
  /// Up to this many pivots times squared height, the calls of the BLAS cost more than the arithmetic.
  static constexpr int kLoopWork = 5000;

  /// Z is kept on the front in both triangles.
  void invertFront(int index) {
    const Front& front = m_symbolic.fronts[index];
    const int height = front.height();
    Array<Scalar> storage = std::move(m_updates[index]);
    storage.resize(static_cast<std::size_t>(height) * height);  // a root has none yet
    const Matrix z{storage.data(), height};
    const Matrix l = m_factor.panel(index);
    if (std::int64_t{front.pivots} * height * height <= kLoopWork) {
      for (int column = front.pivots - 1; column >= 0; --column) {
        invertColumn(height - column, l.column(column) + column, z.from(column, column));
      }
    } else {
      for (int end = front.pivots; end > 0; end -= kPanelWidth) {
        const int first = std::max(end - kPanelWidth, 0);
        invertPanel(end - first, height - end, l.from(first, first), z.from(first, first));
      }
    }
    std::copy_n(z.data, static_cast<std::size_t>(height) * front.pivots, m_inverse.panel(index).data);
    for (const int child : m_symbolic.tree.children[index]) handDown(z, child);
  }

  static void invertColumn(int height, const Scalar* l, Matrix z) {
    const auto scale = 1 / std::real(l[0]);
    Scalar* own = z.data;
    std::fill_n(own, height, Scalar(0));
    for (int term = 1; term < height; ++term) {
      const Scalar factor = l[term] * scale;
      for (int row = 1; row < height; ++row) own[row] -= z(row, term) * factor;
    }
    Scalar diagonal = scale;
    for (int row = 1; row < height; ++row) diagonal -= (z(0, row) = conjugate(own[row])) * l[row];
    own[0] = std::real(diagonal) * scale;
  }

  static void invertPanel(int width, int below, Matrix l, Matrix z) {
    constexpr int kRows = 256;
    const Matrix couplings = l.from(width, 0);
    parallelJobs(divideUp(below, kRows), true, [&](int tile) {
      const int first = width + tile * kRows;
      const int rows = std::min(kRows, below - tile * kRows);
      Blas<Scalar>::subtractProduct(Op::None, rows, width, below, z.from(first, width), couplings, 0, z.from(first, 0));
      Blas<Scalar>::solveFromRight(Op::None, rows, width, l, z.from(first, 0));
      for (int row = first; row < first + rows; ++row) {
        for (int column = 0; column < width; ++column) z(column, row) = conjugate(z(row, column));
      }
    });
    for (int column = 0; column < width; ++column) {
      std::fill_n(z.column(column), width, Scalar(0));
      z(column, column) = 1;
    }
    Blas<Scalar>::solveFromRight(Op::Adjoint, width, width, l, z);
    if (below > 0) Blas<Scalar>::subtractProduct(Op::None, width, width, below, z.from(0, width), couplings, 1, z);
    Blas<Scalar>::solveFromRight(Op::None, width, width, l, z);
  }

  /// Into the corner of the child's own square.
  void handDown(Matrix z, int child) {
    const Front& front = m_symbolic.fronts[child];
    const std::span<const int> rows = m_symbolic.rowsInParentOf(child);
    m_updates[child].resize(static_cast<std::size_t>(front.height()) * front.height());
    const Matrix corner = Matrix{m_updates[child].data(), front.height()}.from(front.pivots, front.pivots);
    parallelFor(sizeOf(rows), 1 + 4 * kParallelGrain / sizeOf(rows), [&](int column) {
      const Scalar* from = z.column(rows[column]);
      std::ranges::transform(rows, corner.column(column), [&](int row) { return from[row]; });
    });
  }

  const HostFactor<Scalar>& m_factor;
  HostFactor<Scalar>& m_inverse;
  const SymbolicFactor& m_symbolic;
  std::vector<Array<Scalar>> m_updates;  ///< Each lives from its parent until its front.
};

}  // namespace cufactor

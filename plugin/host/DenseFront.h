// The dense arithmetic of one front on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/Blas.h"
#include "support/Parallel.h"
#include "support/Scalar.h"
#include "symbolic/Front.h"

namespace cufactor {

/// Tiles are cut by size alone, so that the thread count does not change the bits.
template <class Scalar>
class DenseFront {
  using Matrix = MatrixRef<Scalar>;
  using Real = RealOf<Scalar>;

 public:
  /// `panel` has the front's pivot columns, and `update` is square, or null if it is not wanted. Only lower triangles
  /// are used.
  DenseFront(const Front& front, Matrix panel, Matrix update) : m_front(front), m_panel(panel), m_update(update) {}

  /// Turns the panel into columns of L, and sets the update to minus their product. Returns how many pivots were good.
  int eliminate() const {
    const bool tiny = std::int64_t{m_front.pivots} * m_front.height() * m_front.height() <= kLoopWork;
    const int good = tiny ? factorByLoops() : factorByTiles();
    if (good == m_front.pivots && m_update.data != nullptr) tiny ? updateByLoops() : updateByTiles();
    return good;
  }

 private:
  /// Up to this many pivots times squared height, three calls of the BLAS cost more than the arithmetic.
  static constexpr int kLoopWork = 3000;
  static constexpr int kPanelWidth = 192;

  static bool isGoodPivot(Scalar pivot) {
    return std::real(pivot) > 0 && std::real(pivot) <= std::numeric_limits<Real>::max();
  }

  /// Subtracts from rows `first` on of a column the product of the first `depth` columns of L with their row `first`.
  void subtractColumns(int first, int depth, Scalar* __restrict target) const {
    const int count = m_front.height() - first;
    int k = 0;
    for (; k + 1 < depth; k += 2) {
      const Scalar* a = &m_panel(first, k);
      const Scalar* b = &m_panel(first, k + 1);
      for (int row = 0; row < count; ++row) target[row] -= a[row] * conjugate(a[0]) + b[row] * conjugate(b[0]);
    }
    if (k == depth) return;
    const Scalar* a = &m_panel(first, k);
    for (int row = 0; row < count; ++row) target[row] -= a[row] * conjugate(a[0]);
  }

  int factorByLoops() const {
    for (int column = 0; column < m_front.pivots; ++column) {
      Scalar* entries = m_panel.column(column);
      subtractColumns(column, column, entries + column);
      if (!isGoodPivot(entries[column])) return column;
      const Real root = std::sqrt(std::real(entries[column]));
      const Real scale = 1 / root;
      entries[column] = root;
      for (int row = column + 1; row < m_front.height(); ++row) entries[row] *= scale;
    }
    return m_front.pivots;
  }

  void updateByLoops() const {
    std::fill_n(m_update.data, m_front.updateRows * m_front.updateRows, Scalar(0));
    for (int column = 0; column < m_front.updateRows; ++column) {
      subtractColumns(m_front.pivots + column, m_front.pivots, &m_update(column, column));
    }
  }

  int factorByTiles() const {
    for (int first = 0; first < m_front.pivots; first += kPanelWidth) {
      const int width = std::min(kPanelWidth, m_front.pivots - first);
      const int next = first + width;
      const Matrix diagonal = m_panel.from(first, first);
      // Some LAPACKs let NaN through, and all of them Inf.
      const int factored = Blas<Scalar>::cholesky(width, diagonal);
      for (int k = 0; k < width; ++k) {
        if (k == factored || !isGoodPivot(diagonal(k, k))) return first + k;
      }
      const int below = m_front.height() - next;
      constexpr int kRows = 256;
      parallelJobs(divideUp(below, kRows), width > 32, [&](int tile) {
        Blas<Scalar>::solveFromRight(Op::Adjoint, std::min(kRows, below - tile * kRows), width, diagonal,
                                     m_panel.from(next + tile * kRows, first));
      });
      subtractTrapezoid(below, m_front.pivots - next, width, m_panel.from(next, first), 1, m_panel.from(next, next));
    }
    return m_front.pivots;
  }

  void updateByTiles() const {
    subtractTrapezoid(m_front.updateRows, m_front.updateRows, m_front.pivots, m_panel.from(m_front.pivots, 0), 0,
                      m_update);
  }

  /// The lower part of the first `cols` columns of c = keep c - a aᴴ.
  static void subtractTrapezoid(int rows, int cols, int depth, Matrix a, int keep, Matrix c) {
    const int width = cols > 2048 ? 512 : 256;
    const int height = 2 * width;
    const int tilesPerStrip = 1 + divideUp(rows, height);
    parallelJobs(divideUp(cols, width) * tilesPerStrip, rows > width && depth > 16, [&](int tile) {
      const int col = tile / tilesPerStrip * width;
      const int colCount = std::min(width, cols - col);
      const int below = tile % tilesPerStrip - 1;
      const int row = col + colCount + below * height;
      if (below < 0) {
        Blas<Scalar>::subtractGram(colCount, depth, a.from(col, 0), keep, c.from(col, col));
      } else if (row < rows) {
        Blas<Scalar>::subtractProduct(Op::Adjoint, std::min(height, rows - row), colCount, depth, a.from(row, 0),
                                      a.from(col, 0), keep, c.from(row, col));
      }
    });
  }

  Front m_front;
  Matrix m_panel;
  Matrix m_update;
};

}  // namespace cufactor

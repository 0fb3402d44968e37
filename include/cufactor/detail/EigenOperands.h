// Turns Eigen's matrices into the core's views, copying only what cannot be read in place.
#pragma once

#include <cufactor/DeviceViews.h>
#include <cufactor/detail/Solver.h>
#include <cufactor/detail/Views.h>

#include <Eigen/SparseCore>
#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

namespace cufactor::detail {

template <class Matrix>
constexpr bool isReadableInPlace = (std::is_base_of_v<Eigen::SparseCompressedBase<Matrix>, Matrix> &&
                                    !Matrix::IsVectorAtCompileTime && isSupportedIndex<typename Matrix::StorageIndex>);

/// How far the entries may be read. Only a compressed map states that apart from its offsets.
template <class Matrix>
std::int64_t capacityOf(const Matrix& /*matrix*/) {
  return std::numeric_limits<std::int64_t>::max();
}

template <class Plain, int Alignment, class Stride>
std::int64_t capacityOf(const Eigen::Map<Plain, Alignment, Stride>& map) {
  return map.isCompressed() ? map.nonZeros() : std::numeric_limits<std::int64_t>::max();
}

template <class Matrix>
SparseView viewOf(const Matrix& matrix, bool lower) {
  SparseView view;
  view.rows = matrix.rows();
  view.cols = matrix.cols();
  view.capacity = capacityOf(matrix);
  view.offsets = matrix.outerIndexPtr();
  view.counts = matrix.innerNonZeroPtr();
  view.indices = matrix.innerIndexPtr();
  view.values = matrix.valuePtr();
  view.wideIndices = sizeof(typename Matrix::StorageIndex) == 8;
  view.rowMajor = Matrix::IsRowMajor;
  view.lower = lower;
  return view;
}

/// Calls `work(SparseView)` for a matrix of any kind that a solver of these types takes.
template <class Scalar, class StorageIndex, class Derived, class Work>
void withView(const Eigen::SparseMatrixBase<Derived>& matrix, bool lower, const Work& work) {
  static_assert(std::is_same_v<typename Derived::Scalar, Scalar>, "the matrix must have the solver's scalar type");
  if constexpr (isReadableInPlace<Derived>) {
    work(viewOf(matrix.derived(), lower));
  } else {
    constexpr int kOrder = Derived::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor;
    work(viewOf(Eigen::SparseMatrix<Scalar, kOrder, StorageIndex>(matrix.derived()), lower));
  }
}

template <class Scalar, class StorageIndex, class DeviceScalar, class Index, class Work>
void withView(const DeviceCsr<DeviceScalar, Index>& matrix, bool lower, const Work& work) {
  static_assert(standsFor<DeviceScalar, Scalar>, "the matrix must have the solver's scalar type");
  SparseView view;
  view.rows = view.cols = matrix.size;
  view.capacity = matrix.nonZeros;
  view.offsets = matrix.offsets;
  view.indices = matrix.columns;
  view.values = matrix.values;
  view.wideIndices = sizeof(Index) == 8;
  view.rowMajor = true;
  view.lower = lower;
  view.onDevice = true;
  work(view);
}

inline Eigen::ComputationInfo infoOf(Status status) {
  if (status == Status::Success) return Eigen::Success;
  return status == Status::NumericalIssue ? Eigen::NumericalIssue : Eigen::InvalidInput;
}

/// Which part of a solve is wanted; see SolveView.
struct SolvePart {
  Sweeps sweeps = Sweeps::Both;
  bool inFactorOrder = false;
};

/// Whether two column-major operands of one shape share memory without being the same.
template <class Scalar>
bool overlapInPart(const SolveView& view) {
  const auto* b = static_cast<const Scalar*>(view.b);
  const auto* x = static_cast<const Scalar*>(view.x);
  if (view.rows == 0 || view.cols == 0 || (b == x && (view.cols == 1 || view.bStride == view.xStride))) return false;
  const std::less<const Scalar*> before;
  return before(b, x + (view.cols - 1) * view.xStride + view.rows) &&
         before(x, b + (view.cols - 1) * view.bStride + view.rows);
}

template <class Scalar, class RhsScalar, class DeviceScalar>
void solveOnDevice(const Solver& solver, const DeviceDense<RhsScalar>& b, const DeviceDense<DeviceScalar>& x,
                   SolvePart part = {}) {
  static_assert(standsFor<RhsScalar, Scalar> && standsFor<DeviceScalar, Scalar>,
                "b and x must have the solver's scalar type");
  const SolveView view{b.data, x.data, b.stride, x.stride, b.rows, b.cols, true, part.sweeps, part.inFactorOrder};
  if (b.rows != x.rows || b.cols != x.cols) throw Error("solve: b and x differ in shape");
  if (overlapInPart<Scalar>(view)) throw Error("solve: b and x overlap without being the same");
  solver.solve(view);
}

template <class Scalar, class Rhs, class Dest>
void solveDense(const Solver& solver, const Rhs& rhs, Dest& dest, SolvePart part = {}) {
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  const Eigen::Ref<const Dense> b(rhs);
  SolveView view{b.data(), nullptr, b.outerStride(), b.rows(),          b.rows(),
                 b.cols(), false,   part.sweeps,     part.inFactorOrder};
  if constexpr ((Dest::Flags & Eigen::DirectAccessBit) != 0) {
    SolveView inPlace = view;
    inPlace.x = dest.data();
    inPlace.xStride = dest.colStride();
    if (dest.rowStride() == 1 && inPlace.xStride >= 0 && !overlapInPart<Scalar>(inPlace)) return solver.solve(inPlace);
  }
  Dense x(b.rows(), b.cols());
  view.x = x.data();
  solver.solve(view);
  dest = x;
}

template <class Scalar, class Rhs>
auto solutionOf(const Solver& solver, const Eigen::MatrixBase<Rhs>& b, SolvePart part = {}) {
  Eigen::Matrix<Scalar, Eigen::Dynamic, Rhs::ColsAtCompileTime == 1 ? 1 : Eigen::Dynamic> x(b.rows(), b.cols());
  solveDense<Scalar>(solver, b.derived(), x, part);
  return x;
}

/// Solves through dense panels, as wide as the back ends take in one pass.
template <class Scalar, class Rhs, class Dest>
void solveSparse(const Solver& solver, const Rhs& rhs, Dest& dest) {
  using Sparse = Eigen::SparseMatrix<Scalar, Eigen::ColMajor, typename Dest::StorageIndex>;
  constexpr Eigen::Index kPanelColumns = 32;
  const Sparse& b = rhs;  // converted only if it has another type
  Sparse x(b.rows(), b.cols());
  Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic> panel;
  for (Eigen::Index first = 0; first < b.cols(); first += kPanelColumns) {
    panel = b.middleCols(first, std::min(kPanelColumns, b.cols() - first));
    solveDense<Scalar>(solver, panel, panel);
    for (Eigen::Index column = 0; column < panel.cols(); ++column) {
      x.startVec(first + column);
      for (Eigen::Index row = 0; row < panel.rows(); ++row) {
        if (panel(row, column) != Scalar(0)) x.insertBack(row, first + column) = panel(row, column);
      }
    }
  }
  x.finalize();
  dest = std::move(x);
}

}  // namespace cufactor::detail

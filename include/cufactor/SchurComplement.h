// Eliminates all but some unknowns of a sparse, self-adjoint system.
#pragma once

#include <cufactor/detail/Companion.h>

#include <iterator>

namespace cufactor {

/// With K for the chosen unknowns and I for the others, S = A(K, K) - A(K, I) A(I, I)⁻¹ A(I, K). Only A(I, I) has to be
/// positive definite. Matrices are as for SupernodalLLT, and `rows()` counts all unknowns.
///
/// To solve A x = b: y = solveForward(b); replace y(K) by the solution of S x(K) = y(K); x = solveBackward(y).
template <class MatrixType, int UpLo = Eigen::Lower>
class SchurComplement : public detail::Companion<MatrixType, UpLo> {
  using Base = detail::Companion<MatrixType, UpLo>;
  using Base::core;

 public:
  using Base::Base;
  using typename Base::Dense;
  using typename Base::Scalar;

  /// `unknowns` is any range of distinct row numbers, and gives S its order.
  template <class Matrix, class Range>
  void analyzePattern(const Matrix& matrix, const Range& unknowns) {
    core().setKeptUnknowns({std::begin(unknowns), std::end(unknowns)});
    Base::withViewOf(matrix, [&](const detail::SparseView& view) { core().analyzePattern(view); });
  }
  template <class Matrix>
  void factorize(const Matrix& matrix) {
    Base::withViewOf(matrix, [&](const detail::SparseView& view) { core().factorize(view); });
  }
  template <class Matrix, class Range>
  SchurComplement& compute(const Matrix& matrix, const Range& unknowns) {
    core().setKeptUnknowns({std::begin(unknowns), std::end(unknowns)});
    Base::withViewOf(matrix, [&](const detail::SparseView& view) { core().compute(view); });
    return *this;
  }

  /// S, in both triangles. Throws without a good factor.
  Dense matrix() const {
    Dense result(core().keptUnknowns(), core().keptUnknowns());
    core().readKept(detail::DenseView{result.data(), result.rows()});
    return result;
  }
  template <class DeviceScalar>
  void matrix(const DeviceDense<DeviceScalar>& result) const {
    static_assert(detail::standsFor<DeviceScalar, Scalar>, "the result must have the solver's scalar type");
    if (result.rows != core().keptUnknowns() || result.cols != result.rows) {
      throw Error("matrix: the result needs a row and a column for each chosen unknown");
    }
    core().readKept(detail::DenseView{result.data, result.stride, true});
  }

  /// Rows K of the result are b(K) - A(K, I) A(I, I)⁻¹ b(I); the others are for `solveBackward`.
  template <class Rhs>
  auto solveForward(const Eigen::MatrixBase<Rhs>& b) const {
    return detail::solutionOf<Scalar>(core(), b, {detail::Sweeps::Forward});
  }
  template <class RhsScalar, class DeviceScalar>
  void solveForward(const DeviceDense<RhsScalar>& b, const DeviceDense<DeviceScalar>& y) const {
    detail::solveOnDevice<Scalar>(core(), b, y, {detail::Sweeps::Forward});
  }

  /// Keeps rows K, and solves for the others.
  template <class Rhs>
  auto solveBackward(const Eigen::MatrixBase<Rhs>& y) const {
    return detail::solutionOf<Scalar>(core(), y, {detail::Sweeps::Backward});
  }
  template <class RhsScalar, class DeviceScalar>
  void solveBackward(const DeviceDense<RhsScalar>& y, const DeviceDense<DeviceScalar>& x) const {
    detail::solveOnDevice<Scalar>(core(), y, x, {detail::Sweeps::Backward});
  }
};

}  // namespace cufactor

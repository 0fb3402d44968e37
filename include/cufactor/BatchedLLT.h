// Many sparse Cholesky factorizations of one pattern, done together.
#pragma once

#include <cufactor/detail/Companion.h>

#include <vector>

namespace cufactor {

/// `info()` is `Success` if it is for every matrix. A matrix that fails gets NaN solutions, and touches no other.
template <class MatrixType, int UpLo = Eigen::Lower>
class BatchedLLT : public detail::Companion<MatrixType, UpLo> {
  using Base = detail::Companion<MatrixType, UpLo>;
  using Base::core;

 public:
  using Base::Base;
  using Base::info;
  using typename Base::Dense;
  using typename Base::RealScalar;
  using typename Base::Scalar;

  /// For `count` matrices that are stored like this one, which is any that SupernodalLLT takes.
  template <class Matrix>
  void analyzePattern(const Matrix& pattern, Eigen::Index count) {
    Base::withViewOf(pattern, [&](const detail::SparseView& view) { core().analyzeBatch(view, count); });
  }

  /// Column k is the array of values of matrix k.
  void factorize(const Eigen::Ref<const Dense>& values) {
    core().factorizeBatch(detail::DenseView{const_cast<Scalar*>(values.data()), values.outerStride()}, values.rows(),
                          values.cols());
  }
  template <class DeviceScalar>
  void factorize(const DeviceDense<DeviceScalar>& values) {
    static_assert(detail::standsFor<DeviceScalar, Scalar>, "the values must have the solver's scalar type");
    core().factorizeBatch(
        detail::DenseView{const_cast<std::remove_const_t<DeviceScalar>*>(values.data), values.stride, true},
        values.rows, values.cols);
  }

  Eigen::ComputationInfo info(Eigen::Index matrix) const { return detail::infoOf(core().statusOf(matrix)); }

  /// Each matrix has the same number of consecutive columns.
  template <class Rhs>
  auto solve(const Eigen::MatrixBase<Rhs>& b) const {
    return detail::solutionOf<Scalar>(core(), b);
  }
  template <class RhsScalar, class DeviceScalar>
  void solve(const DeviceDense<RhsScalar>& b, const DeviceDense<DeviceScalar>& x) const {
    detail::solveOnDevice<Scalar>(core(), b, x);
  }

  /// NaN for a matrix without a good factor.
  Eigen::VectorX<RealScalar> logDeterminants() const {
    const std::vector<double> all = core().logDeterminants();
    return Eigen::VectorXd::Map(all.data(), static_cast<Eigen::Index>(all.size())).template cast<RealScalar>();
  }
};

}  // namespace cufactor

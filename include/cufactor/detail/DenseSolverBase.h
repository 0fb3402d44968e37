// What the dense classes share: Eigen's matrices as the core's blocks, the lazy solve, and the status.
#pragma once

#include <cufactor/DeviceViews.h>
#include <cufactor/detail/Dense.h>

#include <Eigen/Core>
#include <string>
#include <type_traits>

namespace cufactor::detail {

template <class Scalar>
using DenseMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

/// For a matrix whose entries are in memory.
template <class Matrix>
dense::Block blockOf(const Matrix& matrix) {
  using Scalar = typename Matrix::Scalar;
  return {scalarTypeOf<Scalar>(),
          const_cast<Scalar*>(matrix.data()),
          matrix.rows(),
          matrix.cols(),
          matrix.colStride(),
          false,
          matrix.rows() > 1 ? matrix.rowStride() : 1};
}

template <class Scalar, class DeviceScalar>
dense::Block deviceBlockOf(const DeviceDense<DeviceScalar>& matrix) {
  static_assert(standsFor<DeviceScalar, Scalar>, "the matrix must have the solver's scalar type");
  return {scalarTypeOf<Scalar>(),
          const_cast<std::remove_const_t<DeviceScalar>*>(matrix.data),
          matrix.rows,
          matrix.cols,
          matrix.stride,
          true};
}

/// Calls `work(dense::Block)`. Matrices, maps and blocks of either order are read in place, and others evaluated.
template <class Scalar, class Derived, class Work>
void withBlock(const Eigen::EigenBase<Derived>& matrix, const Work& work) {
  static_assert(std::is_same_v<typename Derived::Scalar, Scalar>, "the matrix must have the solver's scalar type");
  if constexpr (std::is_base_of_v<Eigen::DenseBase<Derived>, Derived> &&
                (Eigen::internal::traits<Derived>::Flags & Eigen::DirectAccessBit) != 0) {
    work(blockOf(matrix.derived()));
  } else {
    work(blockOf(DenseMatrix<Scalar>(matrix.derived())));
  }
}

template <class Scalar, class DeviceScalar, class Work>
void withBlock(const DeviceDense<DeviceScalar>& matrix, const Work& work) {
  work(deviceBlockOf<Scalar>(matrix));
}

/// For the core's results on the host, which have no gaps between their columns.
template <class Matrix>
Eigen::Map<const Matrix> mapOf(const dense::Block& block) {
  return {static_cast<const typename Matrix::Scalar*>(block.data), block.rows, block.cols};
}

template <class Scalar>
DeviceDense<const Scalar> deviceViewOf(const dense::Block& block) {
  return {static_cast<const Scalar*>(block.data), block.rows, block.cols, block.stride};
}

template <class MatrixType>
struct DenseSolverTraits : Eigen::internal::traits<MatrixType> {
  using XprKind = Eigen::MatrixXpr;
  using StorageKind = Eigen::SolverStorage;
  using StorageIndex = int;
  // Without NestByRefBit, `transpose()` would copy the solver.
  enum {
    Flags = (Eigen::internal::traits<MatrixType>::Flags & Eigen::RowMajorBit) | Eigen::NestByRefBit,
    CoeffReadCost = Eigen::Dynamic
  };
};

template <class Derived, class Core>
class DenseSolverBase : public Eigen::SolverBase<Derived> {
 public:
  using Scalar = typename Eigen::internal::traits<Derived>::Scalar;
  using RealScalar = typename Eigen::NumTraits<Scalar>::Real;
  using StorageKind = Eigen::SolverStorage;
  using StorageIndex = int;
  using Index = Eigen::Index;
  enum { Flags = Eigen::internal::traits<Derived>::Flags };

  Index rows() const noexcept { return m_core.report().rows; }
  Index cols() const noexcept { return m_core.report().cols; }

  /// `NumericalIssue` for NaN, Inf or a singular factor; `InvalidInput` for a wrong shape, and before any result.
  Eigen::ComputationInfo info() const noexcept {
    const dense::Outcome outcome = m_core.report().outcome;
    if (outcome == dense::Outcome::Success) return Eigen::Success;
    return outcome >= dense::Outcome::Failed ? Eigen::NumericalIssue : Eigen::InvalidInput;
  }
  std::string lastErrorMessage() const { return m_core.report().message; }
  /// Where the result was computed: `Cuda` or `Host`.
  Backend backend() const noexcept { return m_core.report().backend; }
  /// It has `deviceBytes`, `factorizeSeconds` and `solveSeconds`.
  Stats stats() const { return m_core.stats(); }

 protected:
  explicit DenseSolverBase(const Options& options) : m_core(options) {}

  Core& core() { return m_core; }
  const Core& core() const { return m_core; }

 private:
  Core m_core;
};

}  // namespace cufactor::detail

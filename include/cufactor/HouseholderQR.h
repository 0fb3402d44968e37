// QR without pivoting, with the members of Eigen::HouseholderQR. See docs/dense.md.
#pragma once

#include <cufactor/detail/DenseFactorization.h>

#include <Eigen/Householder>

namespace cufactor {
template <class Matrix>
class HouseholderQR;
}

template <class Plain>
struct Eigen::internal::traits<cufactor::HouseholderQR<Plain>> : cufactor::detail::DenseSolverTraits<Plain> {};

namespace cufactor {

/// A = Q R for a matrix of any shape; `solve` gives the least-squares solution. It is movable, and its const members
/// may be called from many threads.
template <class Matrix>
class HouseholderQR : public detail::DenseFactorization<HouseholderQR<Matrix>, dense::Method::Qr> {
  using Base = detail::DenseFactorization<HouseholderQR, dense::Method::Qr>;

 public:
  using typename Base::Scalar;
  using MatrixType = Matrix;
  using MatrixQType = Eigen::Matrix<Scalar, Matrix::RowsAtCompileTime, Matrix::RowsAtCompileTime>;
  using HCoeffsType = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  using HouseholderSequenceType =
      Eigen::HouseholderSequence<Eigen::Map<const detail::DenseMatrix<Scalar>>, Eigen::Map<const HCoeffsType>>;

  HouseholderQR() : Base(Options{}) {}
  explicit HouseholderQR(const Options& options) : Base(options) {}
  /// The sizes are ignored: the first `compute` takes the memory.
  HouseholderQR(Eigen::Index /*rows*/, Eigen::Index /*cols*/) : Base(Options{}) {}
  template <class Input>
  explicit HouseholderQR(const Eigen::EigenBase<Input>& matrix, const Options& options = {}) : Base(options) {
    this->compute(matrix);
  }
  template <class DeviceScalar>
  explicit HouseholderQR(const DeviceDense<DeviceScalar>& matrix, const Options& options = {}) : Base(options) {
    this->compute(matrix);
  }

  /// The reflectors below the diagonal, and R. The first call downloads them. Views last until the next `compute`.
  Eigen::Map<const detail::DenseMatrix<Scalar>> matrixQR() const { return this->factors(); }
  /// Throws unless `backend()` is `Cuda`.
  DeviceDense<const Scalar> deviceMatrixQR() const { return this->factorsOnDevice(); }

  /// Q, as an expression that Eigen evaluates on the host.
  HouseholderSequenceType householderQ() const { return {matrixQR(), coefficients()}; }
  HCoeffsType hCoeffs() const { return coefficients().conjugate(); }

 private:
  Eigen::Map<const HCoeffsType> coefficients() const { return detail::mapOf<HCoeffsType>(this->core().coefficients()); }
};

}  // namespace cufactor

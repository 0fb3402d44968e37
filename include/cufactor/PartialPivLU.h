// LU with partial pivoting, with the members of Eigen::PartialPivLU. See docs/dense.md.
#pragma once

#include <cufactor/detail/DenseFactorization.h>

namespace cufactor {
template <class Matrix>
class PartialPivLU;
}

template <class Plain>
struct Eigen::internal::traits<cufactor::PartialPivLU<Plain>> : cufactor::detail::DenseSolverTraits<Plain> {};

namespace cufactor {

/// P A = L U for a square matrix. It is movable, and its const members may be called from many threads.
template <class Matrix>
class PartialPivLU : public detail::DenseFactorization<PartialPivLU<Matrix>, dense::Method::Lu> {
  using Base = detail::DenseFactorization<PartialPivLU, dense::Method::Lu>;

 public:
  using MatrixType = Matrix;
  using PlainObject = typename Matrix::PlainObject;
  using PermutationType = Eigen::PermutationMatrix<Matrix::RowsAtCompileTime, Matrix::MaxRowsAtCompileTime>;
  using typename Base::RealScalar;
  using typename Base::Scalar;

  PartialPivLU() : Base(Options{}) {}
  explicit PartialPivLU(const Options& options) : Base(options) {}
  /// The size is ignored: the first `compute` takes the memory.
  explicit PartialPivLU(Eigen::Index /*size*/) : Base(Options{}) {}
  template <class Input>
  explicit PartialPivLU(const Eigen::EigenBase<Input>& matrix, const Options& options = {}) : Base(options) {
    this->compute(matrix);
  }
  template <class DeviceScalar>
  explicit PartialPivLU(const DeviceDense<DeviceScalar>& matrix, const Options& options = {}) : Base(options) {
    this->compute(matrix);
  }

  /// L below the diagonal, and U. The first call downloads them. Both views last until the next `compute`.
  Eigen::Map<const detail::DenseMatrix<Scalar>> matrixLU() const { return this->factors(); }
  /// Throws unless `backend()` is `Cuda`.
  DeviceDense<const Scalar> deviceMatrixLU() const { return this->factorsOnDevice(); }

  PermutationType permutationP() const {
    const std::int64_t* swaps = this->core().swaps();
    PermutationType permutation;
    permutation.setIdentity(this->rows());
    for (Eigen::Index row = this->rows() - 1; row >= 0; --row) {
      permutation.applyTranspositionOnTheRight(row, swaps[row] - 1);
    }
    return permutation;
  }

  /// An estimate of the reciprocal condition number in the 1-norm. It downloads the factors.
  RealScalar rcond() const { return static_cast<RealScalar>(this->core().rcond()); }

  PlainObject inverse() const {
    PlainObject result = PlainObject::Identity(this->rows(), this->cols());
    result = this->solve(result);
    return result;
  }

  /// P⁻¹ L U, on the host.
  PlainObject reconstructedMatrix() const {
    const auto lu = matrixLU();
    const PlainObject upper = lu.template triangularView<Eigen::Upper>();
    return permutationP().inverse() * (lu.template triangularView<Eigen::UnitLower>() * upper);
  }
};

}  // namespace cufactor

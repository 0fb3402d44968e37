// What PartialPivLU and HouseholderQR share.
#pragma once

#include <cufactor/detail/DenseSolverBase.h>

#include <algorithm>
#include <cmath>

namespace cufactor::detail {

template <class Derived, dense::Method Kind>
class DenseFactorization : public DenseSolverBase<Derived, dense::Factorization> {
  using Base = DenseSolverBase<Derived, dense::Factorization>;

 public:
  using Base::solve;
  using typename Base::RealScalar;
  using typename Base::Scalar;

  /// Takes an Eigen matrix or expression, or a `DeviceDense`, which is left as it is. `info()` is known on return.
  template <class Matrix>
  Derived& compute(const Matrix& matrix) {
    withBlock<Scalar>(matrix, [&](const dense::Block& block) { this->core().compute(Kind, block); });
    return this->derived();
  }

  /// Ordered on the solver's stream. `b` and `x` may share memory.
  template <class RhsScalar, class DeviceScalar>
  void solve(const DeviceDense<RhsScalar>& b, const DeviceDense<DeviceScalar>& x) const {
    static_assert(!std::is_const_v<DeviceScalar>, "x must be writable");
    this->core().solve(deviceBlockOf<Scalar>(b), deviceBlockOf<Scalar>(x), false);
  }

  /// These throw unless the matrix is square. Only the result can overflow, never a partial product.
  Scalar determinant() const {
    const dense::Determinant value = this->core().determinant();
    const int exponent = static_cast<int>(std::clamp<std::int64_t>(value.exponent, -4096, 4096));
    return scalarOf({std::ldexp(value.fraction.real(), exponent), std::ldexp(value.fraction.imag(), exponent)});
  }
  RealScalar absDeterminant() const { return std::abs(determinant()); }
  RealScalar logAbsDeterminant() const {
    const dense::Determinant value = this->core().determinant();
    return static_cast<RealScalar>(std::log(std::abs(value.fraction)) +
                                   std::log(2.0) * static_cast<double>(value.exponent));
  }
  Scalar signDeterminant() const {
    const std::complex<double> fraction = this->core().determinant().fraction;
    return scalarOf(fraction == 0.0 ? fraction : fraction / std::abs(fraction));
  }

  // Eigen's lazy solve calls these by name.
  // NOLINTBEGIN(readability-identifier-naming)
  template <bool Transposed, class Rhs>
  void _check_solve_assertion(const Rhs& b) const {
    this->core().checkSolvable(b.rows(), Transposed);
  }
  template <class Rhs, class Dest>
  void _solve_impl(const Rhs& b, Dest& x) const {
    solveOnHost(b, x, false);
  }
  template <bool Conjugate, class Rhs, class Dest>
  void _solve_impl_transposed(const Rhs& b, Dest& x) const {
    if constexpr (Conjugate || !Eigen::NumTraits<Scalar>::IsComplex) {
      solveOnHost(b, x, true);
    } else {
      solveOnHost(b.conjugate(), x, true);
      x = x.conjugate();
    }
  }
  // NOLINTEND(readability-identifier-naming)

 protected:
  explicit DenseFactorization(const Options& options) : Base(options) {}

  Eigen::Map<const DenseMatrix<Scalar>> factors() const {
    return mapOf<DenseMatrix<Scalar>>(this->core().factors(false));
  }
  DeviceDense<const Scalar> factorsOnDevice() const { return deviceViewOf<Scalar>(this->core().factors(true)); }

 private:
  static Scalar scalarOf(std::complex<double> value) {
    if constexpr (Eigen::NumTraits<Scalar>::IsComplex) {
      return Scalar(value);
    } else {
      return static_cast<Scalar>(value.real());
    }
  }

  template <class Rhs, class Dest>
  void solveOnHost(const Rhs& b, Dest& x, bool adjoint) const {
    withBlock<Scalar>(b, [&](const dense::Block& rhs) {
      if constexpr ((Dest::Flags & Eigen::DirectAccessBit) != 0) {
        const dense::Block inPlace = blockOf(x);
        if (inPlace.step == 1 && inPlace.stride >= inPlace.rows) return this->core().solve(rhs, inPlace, adjoint);
      }
      DenseMatrix<Scalar> solution(x.rows(), x.cols());
      this->core().solve(rhs, blockOf(solution), adjoint);
      x = solution;
    });
  }
};

}  // namespace cufactor::detail

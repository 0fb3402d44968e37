// What SupernodalLLT::matrixL() and matrixU() return.
#pragma once

#include <cufactor/detail/EigenOperands.h>

#include <Eigen/SparseCore>
#include <limits>
#include <vector>

namespace cufactor {

/// L, or for `Eigen::Upper` its adjoint. Solves run where the factor is; assigning it to a sparse matrix exports it.
template <class Scalar_, int UpLo>
class FactorView {
 public:
  using Scalar = Scalar_;

  explicit FactorView(const detail::Solver& solver) : m_solver(solver) {}

  Eigen::Index rows() const noexcept { return m_solver.size(); }
  Eigen::Index cols() const noexcept { return rows(); }
  const detail::Solver& core() const { return m_solver; }

  /// All NaN without a good factor.
  template <class Rhs>
  auto solve(const Eigen::MatrixBase<Rhs>& b) const {
    return detail::solutionOf<Scalar>(m_solver, b, kPart);
  }
  /// The argument is const so that a block may be passed, as in Eigen.
  template <class Rhs>
  void solveInPlace(const Eigen::MatrixBase<Rhs>& b) const {
    detail::solveDense<Scalar>(m_solver, b.derived(), b.const_cast_derived(), kPart);
  }
  template <class RhsScalar, class DeviceScalar>
  void solve(const DeviceDense<RhsScalar>& b, const DeviceDense<DeviceScalar>& x) const {
    detail::solveOnDevice<Scalar>(m_solver, b, x, kPart);
  }

  /// Entries that are zero are left out.
  template <int Order, class Index>
  operator Eigen::SparseMatrix<Scalar, Order, Index>() const {  // NOLINT(google-explicit-constructor): for assignment
    const std::size_t count = m_solver.factorEntries();
    if (count > static_cast<std::size_t>(std::numeric_limits<Index>::max())) {
      throw Error("the factor has too many entries for the matrix's index type; use 64-bit indices");
    }
    std::vector<int> rowOf(count);
    std::vector<int> columnOf(count);
    std::vector<Scalar> values(count);
    m_solver.readFactor(detail::FactorEntries{rowOf.data(), columnOf.data(), values.data()});
    Eigen::SparseMatrix<Scalar, Eigen::ColMajor, Index> lower(rows(), rows());
    lower.reserve(count - std::count(values.begin(), values.end(), Scalar(0)));
    for (std::size_t k = 0; k < count; ++k) {
      if (rowOf[k] == columnOf[k]) lower.startVec(columnOf[k]);
      if (values[k] != Scalar(0)) lower.insertBack(rowOf[k], columnOf[k]) = values[k];
    }
    lower.finalize();
    if constexpr (UpLo == Eigen::Upper) {
      return lower.adjoint();
    } else {
      return lower;
    }
  }

 private:
  static constexpr detail::SolvePart kPart{UpLo == Eigen::Lower ? detail::Sweeps::Forward : detail::Sweeps::Backward,
                                           true};

  const detail::Solver& m_solver;
};

}  // namespace cufactor

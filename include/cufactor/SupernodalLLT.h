// Sparse Cholesky factorization on the GPU, as a replacement for Eigen::CholmodSupernodalLLT.
#pragma once

#include <cufactor/DeviceViews.h>
#include <cufactor/Error.h>
#include <cufactor/Options.h>
#include <cufactor/detail/EigenOperands.h>
#include <cufactor/detail/Solver.h>

#include <Eigen/SparseCore>
#include <cmath>
#include <string>
#include <utility>

namespace cufactor {

/// Solves A x = b for a sparse, self-adjoint, positive definite A, of which only the `UpLo` triangle is read.
///
/// Matrices are Eigen's sparse matrices, maps, refs and expressions, or `deviceCsr` views. Const members may be
/// called from many threads at once.
template <class MatrixType_, int UpLo_ = Eigen::Lower>
class SupernodalLLT : public Eigen::SparseSolverBase<SupernodalLLT<MatrixType_, UpLo_>> {
  using Base = Eigen::SparseSolverBase<SupernodalLLT>;

 public:
  using MatrixType = MatrixType_;
  using CholMatrixType = MatrixType;
  using Scalar = typename MatrixType::Scalar;
  using RealScalar = typename MatrixType::RealScalar;
  using StorageIndex = typename MatrixType::StorageIndex;
  enum { UpLo = UpLo_ };
  enum { ColsAtCompileTime = MatrixType::ColsAtCompileTime, MaxColsAtCompileTime = MatrixType::MaxColsAtCompileTime };

  static_assert(UpLo_ == Eigen::Lower || UpLo_ == Eigen::Upper, "UpLo is Eigen::Lower or Eigen::Upper");
  static_assert(detail::isSupportedIndex<StorageIndex>, "cufactor takes signed indices of 32 or 64 bits");

  SupernodalLLT() : SupernodalLLT(Options()) {}
  explicit SupernodalLLT(const Options& options)
      : m_solver(detail::scalarTypeOf<Scalar>(), sizeof(StorageIndex) == 8, options) {
    this->m_isInitialized = true;  // the order of calls is checked here, in every build, and not by Eigen's assertions
  }
  // NOLINTNEXTLINE(google-explicit-constructor): implicit in the class that this one replaces
  SupernodalLLT(const MatrixType& matrix) : SupernodalLLT() { compute(matrix); }
  template <class Derived>
  explicit SupernodalLLT(const Eigen::SparseMatrixBase<Derived>& matrix) : SupernodalLLT() {
    compute(matrix);
  }
  template <class DeviceScalar, class Index>
  explicit SupernodalLLT(const DeviceCsr<DeviceScalar, Index>& matrix) : SupernodalLLT() {
    compute(matrix);
  }

  SupernodalLLT(SupernodalLLT&& other) noexcept : SupernodalLLT() { *this = std::move(other); }
  SupernodalLLT& operator=(SupernodalLLT&& other) noexcept {
    m_solver = std::move(other.m_solver);
    return *this;
  }
  ~SupernodalLLT() = default;

  /// Analyses the pattern, unless the solver holds that analysis already, and factorizes.
  SupernodalLLT& compute(const MatrixType& matrix) { return apply(&detail::Solver::compute, matrix); }
  template <class Derived>
  SupernodalLLT& compute(const Eigen::SparseMatrixBase<Derived>& matrix) {
    return apply(&detail::Solver::compute, matrix.derived());
  }
  template <class DeviceScalar, class Index>
  SupernodalLLT& compute(const DeviceCsr<DeviceScalar, Index>& matrix) {
    return apply(&detail::Solver::compute, matrix);
  }

  /// Orders the matrix and plans its factorization. No value is read.
  void analyzePattern(const MatrixType& matrix) { apply(&detail::Solver::analyzePattern, matrix); }
  template <class Derived>
  void analyzePattern(const Eigen::SparseMatrixBase<Derived>& matrix) {
    apply(&detail::Solver::analyzePattern, matrix.derived());
  }
  template <class DeviceScalar, class Index>
  void analyzePattern(const DeviceCsr<DeviceScalar, Index>& matrix) {
    apply(&detail::Solver::analyzePattern, matrix);
  }

  /// Factorizes, after a new analysis if the last one does not cover the matrix. `info()` is known on return.
  void factorize(const MatrixType& matrix) { apply(&detail::Solver::factorize, matrix); }
  template <class Derived>
  void factorize(const Eigen::SparseMatrixBase<Derived>& matrix) {
    apply(&detail::Solver::factorize, matrix.derived());
  }
  template <class DeviceScalar, class Index>
  void factorize(const DeviceCsr<DeviceScalar, Index>& matrix) {
    apply(&detail::Solver::factorize, matrix);
  }

  /// Later factorizations add `offset` to the diagonal.
  SupernodalLLT& setShift(const RealScalar& offset) {
    m_solver.setShift(static_cast<double>(offset));
    return *this;
  }

  /// An expression for the solution, which is all NaN without a good factor.
  template <class Rhs>
  Eigen::Solve<SupernodalLLT, Rhs> solve(const Eigen::MatrixBase<Rhs>& b) const {
    m_solver.checkSolvable(b.rows());
    return Base::solve(b);
  }
  template <class Rhs>
  Eigen::Solve<SupernodalLLT, Rhs> solve(const Eigen::SparseMatrixBase<Rhs>& b) const {
    m_solver.checkSolvable(b.rows());
    return Base::solve(b);
  }

  /// Enqueues the solve on the solver's stream; `b` and `x` must live until it has run. They may be the same.
  template <class RhsScalar, class DeviceScalar>
  void solve(const DeviceDense<RhsScalar>& b, const DeviceDense<DeviceScalar>& x) const {
    static_assert(detail::standsFor<RhsScalar, Scalar> && detail::standsFor<DeviceScalar, Scalar>,
                  "b and x must have the solver's scalar type");
    const detail::SolveView view{b.data, x.data, b.stride, x.stride, b.rows, b.cols, true};
    if (b.rows != x.rows || b.cols != x.cols) throw Error("solve: b and x differ in shape");
    if (detail::overlapInPart<Scalar>(view)) throw Error("solve: b and x overlap without being the same");
    m_solver.solve(view);
  }

  /// `NumericalIssue` means that the matrix is not positive definite or not finite, and nothing else.
  Eigen::ComputationInfo info() const {
    const detail::Status status = m_solver.status();
    if (status == detail::Status::Success) return Eigen::Success;
    return status == detail::Status::NumericalIssue ? Eigen::NumericalIssue : Eigen::InvalidInput;
  }
  /// Why `info()` is not `Success`; empty when it is.
  std::string lastErrorMessage() const { return m_solver.message(); }

  StorageIndex rows() const { return static_cast<StorageIndex>(m_solver.size()); }
  StorageIndex cols() const { return rows(); }

  /// NaN without a good factor.
  Scalar logDeterminant() const { return static_cast<RealScalar>(m_solver.logDeterminant()); }
  Scalar determinant() const { return static_cast<RealScalar>(std::exp(m_solver.logDeterminant())); }

  /// An estimate, from above, of the smallest eigenvalue over the largest; 0 without a good factor. It costs three
  /// solves. Near the scalar's epsilon, the matrix is singular for all that can be told.
  RealScalar rcond() const { return static_cast<RealScalar>(m_solver.rcond()); }

  /// Ordering methods that are set here take precedence over `Options::ordering`.
  cholmod_common& cholmod() { return m_solver.cholmod(); }
  /// Where the current analysis factorizes: `Cuda` or `Host`.
  Backend backend() const { return m_solver.backend(); }
  Stats stats() const { return m_solver.stats(); }

  /// Writes nothing, as in the class that this one replaces.
  template <class Stream>
  void dumpMemory(Stream& /*stream*/) {}

  /// Eigen calls these two to evaluate `solve`.
  template <class Rhs, class Dest>
  void _solve_impl(const Eigen::MatrixBase<Rhs>& b, Eigen::MatrixBase<Dest>& x) const {
    detail::solveDense<Scalar>(m_solver, b.derived(), x.derived());
  }
  template <class Rhs, class Dest>
  void _solve_impl(const Eigen::SparseMatrixBase<Rhs>& b, Eigen::SparseMatrixBase<Dest>& x) const {
    detail::solveSparse<Scalar>(m_solver, b.derived(), x.derived());
  }

 private:
  using Phase = void (detail::Solver::*)(const detail::SparseView&);

  template <class Matrix>
  SupernodalLLT& apply(Phase phase, const Matrix& matrix) {
    static_assert(std::is_same_v<typename Matrix::Scalar, Scalar>, "the matrix must have the solver's scalar type");
    if constexpr (detail::isReadableInPlace<Matrix>) {
      (m_solver.*phase)(detail::viewOf(matrix, UpLo_ == Eigen::Lower));
    } else {
      constexpr int kOrder = Matrix::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor;
      apply(phase, Eigen::SparseMatrix<Scalar, kOrder, StorageIndex>(matrix));
    }
    return *this;
  }

  template <class DeviceScalar, class Index>
  SupernodalLLT& apply(Phase phase, const DeviceCsr<DeviceScalar, Index>& matrix) {
    static_assert(detail::standsFor<DeviceScalar, Scalar>, "the matrix must have the solver's scalar type");
    detail::SparseView view;
    view.rows = view.cols = matrix.size;
    view.capacity = matrix.nonZeros;
    view.offsets = matrix.offsets;
    view.indices = matrix.columns;
    view.values = matrix.values;
    view.wideIndices = sizeof(Index) == 8;
    view.rowMajor = true;
    view.lower = UpLo_ == Eigen::Lower;
    view.onDevice = true;
    (m_solver.*phase)(view);
    return *this;
  }

  detail::Solver m_solver;
};

}  // namespace cufactor

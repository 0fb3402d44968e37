// Sparse Cholesky factorization on the GPU, as a replacement for Eigen::CholmodSupernodalLLT.
#pragma once

#include <cufactor/DeviceViews.h>
#include <cufactor/Error.h>
#include <cufactor/FactorView.h>
#include <cufactor/Options.h>
#include <cufactor/detail/EigenOperands.h>
#include <cufactor/detail/Inverse.h>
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
  using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, StorageIndex>;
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

  /// Later factorizations multiply the diagonal by `scale`, and add `offset`.
  SupernodalLLT& setShift(const RealScalar& offset) { return setShift(offset, 1); }
  SupernodalLLT& setShift(const RealScalar& offset, const RealScalar& scale) {
    m_solver.setShift(static_cast<double>(offset), static_cast<double>(scale));
    return *this;
  }

  /// Later analyses take this in place of an ordering; an empty one ends that. `permutationP()` then has the same fill.
  template <class Derived>
  SupernodalLLT& setPermutation(const Eigen::PermutationBase<Derived>& p) {
    m_solver.setPermutation({p.indices().data(), p.indices().data() + p.size()});
    return *this;
  }

  /// If the callback returns false, the analysis or factorization throws `Cancelled`.
  SupernodalLLT& setProgressCallback(ProgressCallback callback) {
    m_solver.setProgressCallback(std::move(callback));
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
    detail::solveOnDevice<Scalar>(m_solver, b, x);
  }

  /// P A Pᵀ = L U. The views refer to the solver.
  FactorView<Scalar, Eigen::Lower> matrixL() const { return FactorView<Scalar, Eigen::Lower>(m_solver); }
  FactorView<Scalar, Eigen::Upper> matrixU() const { return FactorView<Scalar, Eigen::Upper>(m_solver); }
  Permutation permutationP() const {
    return Permutation(Eigen::Map<const Eigen::VectorXi>(m_solver.positions(), rows()).template cast<StorageIndex>());
  }
  Permutation permutationPinv() const { return permutationP().inverse(); }

  /// Entries of A⁻¹, by selected inversion. The first call after a factorization does the work.
  Eigen::VectorX<Scalar> inverseDiagonal() const {
    Eigen::VectorX<Scalar> diagonal(rows());
    m_solver.readInverse(rows(), detail::EntryQuery{rows(), diagonal.data()});
    return diagonal;
  }
  template <class DeviceScalar>
  void inverseDiagonal(const DeviceDense<DeviceScalar>& diagonal) const {
    detail::inverseOnDevice<Scalar>(m_solver, diagonal.rows, diagonal.rows, diagonal);
  }
  /// On a pattern within that of A or its factor, in either triangle. Any other entry is NaN or right.
  template <class Derived>
  auto inverseOnPattern(const Eigen::SparseMatrixBase<Derived>& pattern) const {
    return detail::inverseOnPattern<Scalar, StorageIndex>(m_solver, pattern.derived());
  }
  template <class PatternScalar, class Index, class DeviceScalar>
  void inverseOnPattern(const DeviceCsr<PatternScalar, Index>& pattern, const DeviceDense<DeviceScalar>& values) const {
    detail::inverseOnDevice<Scalar>(m_solver, pattern.size, pattern.nonZeros, values, pattern.offsets, pattern.columns);
  }

  /// Analysis and factor. Both throw `Error` on failure, and leave the file and the solver as they were.
  void save(const std::string& path) const { m_solver.save(path); }
  void load(const std::string& path) { m_solver.load(path); }

  /// `NumericalIssue` means that the matrix is not positive definite or not finite, and nothing else.
  Eigen::ComputationInfo info() const { return detail::infoOf(m_solver.status()); }
  /// Why `info()` is not `Success`; empty when it is.
  std::string lastErrorMessage() const { return m_solver.message(); }

  StorageIndex rows() const { return static_cast<StorageIndex>(m_solver.size()); }
  StorageIndex cols() const { return rows(); }

  /// NaN without a good factor.
  Scalar logDeterminant() const { return static_cast<RealScalar>(m_solver.logDeterminants()[0]); }
  Scalar determinant() const { return static_cast<RealScalar>(std::exp(m_solver.logDeterminants()[0])); }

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
    detail::withView<Scalar, StorageIndex>(matrix, UpLo_ == Eigen::Lower,
                                           [&](const detail::SparseView& view) { (m_solver.*phase)(view); });
    return *this;
  }

  detail::Solver m_solver;
};

}  // namespace cufactor

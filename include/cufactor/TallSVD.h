// The SVD of a matrix with far more rows than columns, with the members of Eigen's SVD classes. See docs/tall-svd.md.
#pragma once

#include <cufactor/detail/DenseSolverBase.h>

#include <algorithm>
#include <limits>
#include <optional>

namespace cufactor {
template <class Matrix>
class TallSVD;
}

template <class Plain>
struct Eigen::internal::traits<cufactor::TallSVD<Plain>> : cufactor::detail::DenseSolverTraits<Plain> {};

namespace cufactor {

/// A = U Σ Vᴴ. It is movable, and its const members may be called from many threads. The maps that it returns last
/// until the next call of a member that is not const.
template <class Matrix>
class TallSVD : public detail::DenseSolverBase<TallSVD<Matrix>, dense::TallSolver> {
  using Base = detail::DenseSolverBase<TallSVD, dense::TallSolver>;

 public:
  using Base::solve;
  using typename Base::Index;
  using typename Base::RealScalar;
  using typename Base::Scalar;
  using MatrixType = Matrix;
  using MatrixUType = detail::DenseMatrix<Scalar>;
  using MatrixVType = detail::DenseMatrix<Scalar>;
  using SingularValuesType = Eigen::Matrix<RealScalar, Eigen::Dynamic, 1>;

  TallSVD() : Base(Options{}) {}
  explicit TallSVD(const Options& options) : Base(options) {}
  /// The sizes are ignored: the first `compute` takes the memory.
  TallSVD(Index /*rows*/, Index /*cols*/, unsigned computationOptions = 0) : Base(Options{}) {
    want(computationOptions);
  }
  template <class Input>
  explicit TallSVD(const Eigen::EigenBase<Input>& matrix, unsigned computationOptions = 0, const Options& options = {})
      : Base(options) {
    compute(matrix, computationOptions);
  }
  template <class DeviceScalar>
  explicit TallSVD(const DeviceDense<DeviceScalar>& matrix, unsigned computationOptions = 0,
                   const Options& options = {})
      : Base(options) {
    compute(matrix, computationOptions);
  }

  // A whole matrix: an Eigen matrix or expression, or a `DeviceDense`. It replaces all earlier rows.

  /// The options are Eigen's `ComputeThinU`, and `ComputeThinV` or `ComputeFullV`, which are the same here.
  template <class Input>
  TallSVD& compute(const Input& matrix, unsigned computationOptions) {
    want(computationOptions);
    return compute(matrix);
  }
  /// With the last options.
  template <class Input>
  TallSVD& compute(const Input& matrix) {
    return computeInto(matrix, nullptr);
  }
  /// Computes U and V, with U in the user's device memory, which `solve` and `matrixU` then read. `u` may be the matrix
  /// itself, and must not overlap it otherwise. It is written in the order of the solver's stream.
  template <class Input, class DeviceScalar>
  TallSVD& compute(const Input& matrix, const DeviceDense<DeviceScalar>& u) {
    static_assert(!std::is_const_v<DeviceScalar>, "u must be writable");
    want(Eigen::ComputeThinU | Eigen::ComputeThinV);
    const dense::Block target = detail::deviceBlockOf<Scalar>(u);
    return computeInto(matrix, &target);
  }

  // Rows in blocks, which are not kept. A host block may be overwritten on return, and a device block by later work on
  // the solver's stream. These throw if the number of columns changes.

  template <class Input>
  TallSVD& addRows(const Input& block) {
    detail::withBlock<Scalar>(block,
                              [&](const dense::Block& a) { this->core().addRows(a, {a.scalar, {}, a.rows}, a.rows); });
    return *this;
  }
  /// With the same rows of the right-hand sides, for `solution` and `residualNorms`.
  template <class Input, class Rhs>
  TallSVD& addRows(const Input& block, const Rhs& rightHandSides) {
    return addRowsFor(block, rightHandSides, std::nullopt);
  }
  /// The triangle R of the QR factorization of [A b], which stands for all rows so far.
  Eigen::Map<const detail::DenseMatrix<Scalar>> triangle() { return mapOf(this->core().triangle()); }
  /// Adds the rows that another solver's `triangle()` stands for. `rows` and `cols` are that solver's.
  template <class Triangle>
  TallSVD& merge(const Eigen::MatrixBase<Triangle>& triangle, Index rows, Index cols) {
    if (triangle.size() == 0 && rows == 0) return *this;
    if (triangle.rows() != triangle.cols() || rows < 0 || cols < 0 || cols > triangle.cols()) {
      throw Error("merge: pass triangle(), rows() and cols() of the other solver");
    }
    return addRowsFor(triangle.leftCols(cols), triangle.rightCols(triangle.cols() - cols), rows);
  }
  TallSVD& merge(TallSVD& other) {
    return merge(detail::DenseMatrix<Scalar>(other.triangle()), other.rows(), other.cols());
  }
  /// Computes the singular values of all rows so far, and V unless the options are 0. More rows may follow.
  TallSVD& finish(unsigned computationOptions = Eigen::ComputeThinV) {
    if ((computationOptions & Eigen::ComputeThinU) != 0) throw Error("finish: U needs the rows, so call compute");
    want(computationOptions);
    this->core().finish(m_request.v);
    return *this;
  }
  /// Forgets all rows, and keeps the memory.
  void clear() { this->core().clear(); }

  // Results. They throw unless they were computed.

  /// In decreasing order.
  Eigen::Map<const SingularValuesType> singularValues() const {
    return detail::mapOf<SingularValuesType>(this->core().singularValues());
  }
  Eigen::Map<const MatrixVType> matrixV() const { return mapOf(this->core().matrixV()); }
  /// The first call downloads it.
  Eigen::Map<const MatrixUType> matrixU() const { return mapOf(this->core().matrixU(false)); }
  /// Throws unless U is on the device.
  DeviceDense<const Scalar> deviceMatrixU() const { return detail::deviceViewOf<Scalar>(this->core().matrixU(true)); }
  bool computeU() const { return m_request.u; }
  bool computeV() const { return m_request.v; }

  Index nonzeroSingularValues() const { return (singularValues().array() > 0).count(); }
  /// The number of singular values that are at least `threshold()` times the largest, and not zero.
  Index rank() const {
    const auto values = singularValues();
    if (values.size() == 0) return 0;
    return (values.array() >= std::max(threshold() * values[0], std::numeric_limits<RealScalar>::denorm_min())).count();
  }
  /// By default eps times the number of columns, or 16 eps if that is more.
  RealScalar threshold() const {
    constexpr Index kLeastMultiple = 16;  // long columns leave a few eps of noise, however few they are
    return m_threshold.value_or(static_cast<RealScalar>(std::max(this->cols(), kLeastMultiple)) *
                                std::numeric_limits<RealScalar>::epsilon());
  }
  TallSVD& setThreshold(const RealScalar& threshold) {
    m_threshold = threshold;
    return *this;
  }
  TallSVD& setThreshold(Eigen::Default_t /*default*/) {
    m_threshold.reset();
    return *this;
  }

  // Least-squares solutions of least norm, at `rank()`. `solve` needs U and V.

  /// Unlike the other solvers' device `solve`, it waits for the stream. `b` and `x` may share memory.
  template <class RhsScalar, class DeviceScalar>
  void solve(const DeviceDense<RhsScalar>& b, const DeviceDense<DeviceScalar>& x) const {
    static_assert(!std::is_const_v<DeviceScalar>, "x must be writable");
    this->core().upload(detail::deviceBlockOf<Scalar>(x), detail::blockOf(solutionFor(b)));
  }
  /// For the right-hand sides that came with the rows.
  detail::DenseMatrix<Scalar> solution() const { return combine(mapOf(this->core().projectedRightHandSides())); }
  /// ‖A x − b‖ for each column of `solution()`.
  SingularValuesType residualNorms() const {
    const auto coordinates = mapOf(this->core().projectedRightHandSides());
    const Index missed = coordinates.rows() - rank();
    SingularValuesType norms(coordinates.cols());
    for (Index col = 0; col < norms.size(); ++col) norms[col] = coordinates.col(col).tail(missed).stableNorm();
    return norms;
  }

  // Eigen's lazy solve calls these by name.
  // NOLINTBEGIN(readability-identifier-naming)
  template <bool Transposed, class Rhs>
  void _check_solve_assertion(const Rhs& b) const {
    static_assert(!Transposed, "TallSVD does not solve with the transpose");
    this->core().checkSolvable(b.rows());
  }
  template <class Rhs, class Dest>
  void _solve_impl(const Rhs& b, Dest& x) const {
    x = solutionFor(b);
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  static Eigen::Map<const MatrixVType> mapOf(const dense::Block& block) { return detail::mapOf<MatrixVType>(block); }

  void want(unsigned computationOptions) {
    if ((computationOptions & Eigen::ComputeFullU) != 0) throw Error("TallSVD has no full U; ask for ComputeThinU");
    m_request.u = (computationOptions & Eigen::ComputeThinU) != 0;
    m_request.v = (computationOptions & (Eigen::ComputeThinV | Eigen::ComputeFullV)) != 0;
  }

  template <class Input>
  TallSVD& computeInto(const Input& matrix, const dense::Block* target) {
    detail::withBlock<Scalar>(
        matrix, [&](const dense::Block& block) { this->core().compute(block, {m_request.u, m_request.v, target}); });
    return *this;
  }

  template <class Input, class Rhs>
  TallSVD& addRowsFor(const Input& block, const Rhs& rightHandSides, std::optional<Index> count) {
    detail::withBlock<Scalar>(block, [&](const dense::Block& a) {
      detail::withBlock<Scalar>(rightHandSides,
                                [&](const dense::Block& b) { this->core().addRows(a, b, count.value_or(a.rows)); });
    });
    return *this;
  }

  template <class Rhs>
  detail::DenseMatrix<Scalar> solutionFor(const Rhs& b) const {
    detail::DenseMatrix<Scalar> coordinates;
    detail::withBlock<Scalar>(b, [&](const dense::Block& rhs) {
      coordinates.resize(this->cols(), rhs.cols);
      this->core().project(rhs, detail::blockOf(coordinates));
    });
    return combine(mapOf(detail::blockOf(coordinates)));
  }

  /// V Σ⁺ times the leading rows. After a failure all of V takes part, so that the result is NaN.
  detail::DenseMatrix<Scalar> combine(const Eigen::Map<const MatrixVType>& coordinates) const {
    const auto v = matrixV();
    const auto values = singularValues();
    const Index used = this->info() == Eigen::Success ? rank() : this->cols();
    detail::DenseMatrix<Scalar> x = detail::DenseMatrix<Scalar>::Zero(this->cols(), coordinates.cols());
    for (Index col = 0; col < x.cols(); ++col) {
      for (Index k = 0; k < used; ++k) x.col(col) += v.col(k) * (coordinates(k, col) / values[k]);
    }
    return x;
  }

  dense::SvdRequest m_request;
  std::optional<RealScalar> m_threshold;
};

}  // namespace cufactor

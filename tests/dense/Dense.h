// Test matrices and checks for the dense classes. All are complex doubles, so that Eigen is instantiated once.
#pragma once

#include <cufactor/detail/DenseSolverBase.h>

#include <random>

#include "cuda/Context.h"
#include "dense/engine/Lapack.h"
#include "support/Backends.h"

namespace cufactor::test {

using Eigen::Index;
using Wide = Eigen::MatrixXcd;
using detail::DenseMatrix;

template <class Scalar>
constexpr double kEps = std::numeric_limits<RealOf<Scalar>>::epsilon();

template <class Scalar>
DenseMatrix<Scalar> narrowed(const Wide& matrix) {
  if constexpr (isComplex<Scalar>) {
    return matrix.cast<Scalar>();
  } else {
    return matrix.real().cast<Scalar>();
  }
}

template <class Matrix>
Wide widened(const Matrix& matrix) {
  return matrix.template cast<std::complex<double>>();
}

template <class Scalar = double>
DenseMatrix<Scalar> noise(Index rows, Index cols) {
  std::mt19937 engine(rows * 7919 + cols);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Wide matrix(rows, cols);
  for (Index index = 0; index < matrix.size(); ++index) matrix(index) = {uniform(engine), uniform(engine)};
  return narrowed<Scalar>(matrix);
}

inline Wide product(const Wide& a, const Wide& b, dense::Form form = dense::Form::Plain) {
  Wide c(form == dense::Form::Plain ? a.rows() : a.cols(), b.cols());
  dense::Lapack().multiply(1, form, detail::blockOf(a), detail::blockOf(b), 0, detail::blockOf(c));
  return c;
}

/// The largest magnitude of an entry; NaN if there is one.
inline double largest(const Wide& matrix) {
  return matrix.size() == 0 ? 0 : matrix.cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}
inline double distance(const Wide& a, const Wide& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() ? largest(a - b) : INFINITY;
}
/// The sums are longer than doubles, as a column of equal entries would otherwise show the rounding of the check.
inline double lossOfOrthogonality(const Wide& q) {
  Wide loss = Wide::Zero(q.cols(), q.cols());
  for (Index j = 0; j < q.cols(); ++j) {
    for (Index i = 0; i <= j; ++i) {
      long double re = i == j ? -1 : 0;
      long double im = 0;
      const std::complex<double>* b = &q(0, j);
      for (const std::complex<double>* a = &q(0, i); b != &q(0, j) + q.rows(); ++a, ++b) {
        re += a->real() * b->real() + a->imag() * b->imag();
        im += a->real() * b->imag() - a->imag() * b->real();
      }
      loss(i, j) = {static_cast<double>(re), static_cast<double>(im)};
    }
  }
  return largest(loss);
}

template <class Work>
std::string messageOf(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}
#define EXPECT_ERROR(call, text) EXPECT_PRED_FORMAT2(testing::IsSubstring, text, messageOf([&] { call; }))

/// A matrix in device memory, with a gap after each column.
class OnDevice {
 public:
  explicit OnDevice(const Eigen::MatrixXd& matrix) : m_context(gpu::onCurrentDevice({})) {
    Eigen::MatrixXd padded = Eigen::MatrixXd::Constant(matrix.rows() + kGap, matrix.cols(), NAN);
    padded.topRows(matrix.rows()) = matrix;
    m_buffer = m_context.allocate(padded.size() * sizeof(double));
    gpu::upload({}, m_buffer.get(), padded.data(), padded.size() * sizeof(double));
    view = deviceDense(static_cast<double*>(m_buffer.get()), matrix.rows(), matrix.cols(), padded.rows());
  }

  template <class Scalar>
  static Eigen::MatrixXd download(const DeviceDense<Scalar>& matrix) {
    Eigen::MatrixXd padded(matrix.stride, matrix.cols);
    gpu::download({}, padded.data(), matrix.data, padded.size() * sizeof(double));
    return padded.topRows(matrix.rows);
  }
  Eigen::MatrixXd download() const { return download(view); }

  DeviceDense<double> view{};

 private:
  static constexpr Index kGap = 3;

  gpu::Context m_context;
  gpu::Buffer m_buffer;
};

}  // namespace cufactor::test

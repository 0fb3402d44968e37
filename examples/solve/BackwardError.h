#pragma once

#include <Eigen/SparseCore>

template <class Scalar>
using Columns = Eigen::Ref<const Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>>;

/// The worst column's |b - A x| / (|A| |x| + |b|), in the infinity norm. Only the lower triangle is read.
template <class Scalar>
double backwardError(const Eigen::SparseMatrix<Scalar>& a, const Columns<Scalar>& x, const Columns<Scalar>& b) {
  if (x.size() == 0) return 0;
  const auto largest = [](const auto& vector) { return vector.cwiseAbs().template maxCoeff<Eigen::PropagateNaN>(); };
  const Eigen::SparseMatrix<double> magnitudes = a.cwiseAbs().template cast<double>();
  const double norm = largest(magnitudes.selfadjointView<Eigen::Lower>() * Eigen::VectorXd::Ones(x.rows()));
  Eigen::VectorXd errors(x.cols());
  for (Eigen::Index k = 0; k < x.cols(); ++k) {
    const double residual = largest(b.col(k) - a.template selfadjointView<Eigen::Lower>() * x.col(k));
    errors[k] = residual == 0 ? 0 : residual / (norm * largest(x.col(k)) + largest(b.col(k)));
  }
  return largest(errors);
}

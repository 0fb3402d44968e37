// Times the paths that the main table leaves out: other types, layouts and widths, and an indefinite matrix.
#pragma once

#include <complex>
#include <cstdint>

#include "OnDevice.cuh"

namespace bench {

/// A complex matrix gets phases, which leave its eigenvalues as they are.
template <class Scalar>
Eigen::SparseMatrix<Scalar> converted(const Sparse& lower) {
  Eigen::SparseMatrix<Scalar> a;
  a = lower.cast<Scalar>();
  if constexpr (Eigen::NumTraits<Scalar>::IsComplex) {
    for (int column = 0; column < a.cols(); ++column) {
      for (typename decltype(a)::InnerIterator entry(a, column); entry; ++entry) {
        entry.valueRef() *= Scalar(std::polar(1.0, static_cast<double>(entry.row() - column)));
      }
    }
  }
  return a;
}

/// Prints the path, the problem, the milliseconds of a factorization and a solve, and the backward error.
template <template <class, class, Stored> class Solver, class Scalar, class Index = int, Stored S = Stored::Upper>
void measurePath(const std::string& path, const Sparse& lower, int columns = 1) {
  using Matrix = Eigen::SparseMatrix<Scalar>;
  const Matrix a = converted<Scalar>(lower);
  const Matrix stored = S == Stored::Upper   ? a
                        : S == Stored::Lower ? Matrix(a.adjoint())
                                             : Matrix(a.template selfadjointView<Eigen::Lower>());
  const Dense<Scalar> b = Dense<Scalar>::Random(a.rows(), columns);
  Solver<Scalar, Index, S> solver({stored, stored, stored}, b, 0);
  solver.analyze();
  const double refactor = milliseconds([&] { solver.factorize(0); }, 5);
  const double solve = milliseconds([&] { solver.solve(columns); }, 5);
  const double error = backwardError<Scalar>(a.conjugate(), solver.solution().rightCols(1), b.rightCols(1));
  std::printf("%s\t%.3f\t%.3f\t%.1e\n", path.c_str(), refactor, solve, error);
}

/// With every diagonal entry negative, the first pivots fail.
template <class Solver>
void measureIndefinite(const std::string& path, const Sparse& lower) {
  Solver solver({lower, -lower, lower}, Eigen::MatrixXd::Zero(lower.rows(), 1), 0);
  solver.analyze();
  solver.factorize(0);
  std::printf("%s\t%.3f\n", path.c_str(), milliseconds([&] { solver.tryFactorize(1); }, 5));
}

template <template <class, class, Stored> class Solver>
void measurePaths(const std::string& label, const std::string& name) {
  const Sparse a = problem(name);
  const auto path = [&](const char* kind) { return label + '\t' + name + '\t' + kind; };
  measurePath<Solver, double>(path("double"), a);
  measurePath<Solver, float>(path("float"), a);
  measurePath<Solver, std::complex<float>>(path("complex float"), a);
  measurePath<Solver, std::complex<double>>(path("complex double"), a);
  measurePath<Solver, double, std::int64_t>(path("64-bit indices"), a);
  measurePath<Solver, double, int, Stored::Lower>(path("other triangle"), a);
  measurePath<Solver, double, int, Stored::Both>(path("both triangles"), a);
  measurePath<Solver, double>(path("3 columns"), a, 3);
  measurePath<Solver, double>(path("500 columns"), a, 500);
  measureIndefinite<Solver<double, int, Stored::Upper>>(path("indefinite"), a);
}

/// Every matrix of the batch has the same values. The columns are those of `measurePath`.
template <class Batch>
void measureBatch(const char* label, const std::string& name, int count) {
  const Sparse a = problem(name);
  const Eigen::MatrixXd b = Eigen::MatrixXd::Random(a.rows(), count);
  Batch batch(Versions<>{a, a, a}, b, count);
  batch.values[0].resize(a.nonZeros() * count);
  for (int k = 1; k < count; ++k) {
    thrust::copy(batch.values[1].begin(), batch.values[1].end(), batch.values[0].begin() + k * a.nonZeros());
  }
  batch.analyze();
  const double refactor = milliseconds([&] { batch.factorize(0); }, 5);
  const double solve = milliseconds([&] { batch.solve(count); }, 5);
  std::printf("%s\t%s\tbatch of %d\t%.3f\t%.3f\t%.1e\n", label, name.c_str(), count, refactor, solve,
              backwardError<double>(a, batch.solution(), b));
}

/// The `main` of a driver for data on the device.
template <template <class, class, Stored> class Solver, class Batch>
int runOnDevice(const char* label, int argc, char** argv) {
  return runDriver(argc, argv, [&](const Settings& settings) {
    if (!settings.paths && settings.batch == 0) return measureAll<Solver<double, int, Stored::Upper>>(label, settings);
    for (const std::string& name : settings.problems) {
      settings.paths ? measurePaths<Solver>(label, name) : measureBatch<Batch>(label, name, settings.batch);
    }
  });
}

}  // namespace bench

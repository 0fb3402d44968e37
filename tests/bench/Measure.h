// One way to time every solver; docs/performance.md explains the columns.
//
// A Solver is built from (Versions, right-hand sides, memory limit), and has analyze(), factorize(version),
// solve(columns), poison(), solution(), nonZeros() and freeBytes(). Each call returns only when its work is done.
#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <vector>

#include "BackwardError.h"
#include "Driver.h"
#include "Problems.h"
#include "Timing.h"

namespace bench {

constexpr int kColumns = 32;
/// It is solved first, and not reported, so that libraries and threads have started.
constexpr const char* kWarmUp = "grid:30x30x30:star:1";

template <class Scalar>
using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

/// One pattern with three sets of values: two to alternate while timing, and one for the final check.
template <class Scalar = double>
using Versions = std::array<Eigen::SparseMatrix<Scalar>, 3>;

inline Versions<> versions(const Sparse& a) {
  Versions<> all{a, 2 * a, 3 * a};
  all[2].diagonal() *= 1 + 1e-6;
  return all;
}

/// Prints nothing without a label.
template <class Solver>
void measure(const char* label, const std::string& name, std::size_t memoryLimit) {
  const Versions<> all = versions(problem(name));
  const Eigen::MatrixXd b = Eigen::MatrixXd::Random(all[0].rows(), kColumns);
  Solver solver(all, b, memoryLimit);
  int version = 0;
  const auto factorize = [&] { solver.factorize(version ^= 1); };
  const auto factorizeAndSolve = [&] {
    factorize();
    solver.solve(1);
  };
  const auto error = [&](int columns) {
    solver.poison();
    solver.solve(columns);
    return backwardError<double>(all[2], solver.solution().leftCols(columns), b.leftCols(columns));
  };

  const double freeBefore = solver.freeBytes();
  const double analyze = milliseconds([&] { solver.analyze(); });
  const double once = analyze + milliseconds(factorizeAndSolve);
  const double refactor = milliseconds(factorize, 9);
  const double step = milliseconds(factorizeAndSolve, 9);
  const double solve1 = milliseconds([&] { solver.solve(1); }, 15);
  const double megabytes = (freeBefore - solver.freeBytes()) / 1e6;
  const double solve32 = milliseconds([&] { solver.solve(kColumns); }, 5);
  solver.factorize(2);
  const double worst = Eigen::Vector2d(error(1), error(kColumns)).maxCoeff<Eigen::PropagateNaN>();
  if (label == nullptr) return;
  std::printf("%s\t%s\t%td\t%.3g\t%.1f\t%.1f\t%.3f\t%.3f\t%.3f\t%.2f\t%.0f\t%.1e\n", label, name.c_str(), b.rows(),
              solver.nonZeros(), analyze, once, refactor, step, solve1, solve32, megabytes, worst);
}

template <class Solver>
void measureAll(const char* label, const Settings& settings) {
  measure<Solver>(nullptr, kWarmUp, 0);
  for (const std::string& name : settings.problems) measure<Solver>(label, name, settings.memoryLimit);
}

}  // namespace bench

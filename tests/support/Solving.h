#pragma once

#include <cufactor/SupernodalLLT.h>

#include "support/Backends.h"
#include "support/Matrices.h"

namespace cufactor::test {

using Matrix = Sparse<double>;
using Solver = SupernodalLLT<Matrix>;

/// Whether the solver holds a good factor of the matrix with that lower triangle.
template <class AnySolver, class Scalar>
testing::AssertionResult solves(const AnySolver& solver, const Sparse<Scalar>& lower, int columns = 1) {
  if (solver.info() != Eigen::Success) return testing::AssertionFailure() << solver.lastErrorMessage();
  const Dense<Scalar> b = randomDense<Scalar>(lower.rows(), columns);
  const double error = backwardError<Scalar>(lower, solver.solve(b), b);
  return error <= kTolerance ? testing::AssertionSuccess()
                             : testing::AssertionFailure() << "error of " << error << " eps";
}

inline testing::AssertionResult mentions(const std::string& message, const std::string& part) {
  return message.find(part) != std::string::npos ? testing::AssertionSuccess() : testing::AssertionFailure() << message;
}

}  // namespace cufactor::test

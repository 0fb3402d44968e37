#include "solver/Condition.h"

#include <algorithm>
#include <cmath>

#include "ordering/Graph.h"

namespace cufactor {
namespace {

constexpr int kInverseIterations = 3;

/// Scales the vector to that length, and returns the length that it had.
template <class Scalar>
double rescale(Array<Scalar>& vector, double length) {
  double largest = 0;
  for (const Scalar entry : vector) largest = std::max<double>(largest, std::abs(entry));
  double squares = 0;
  for (Scalar& entry : vector) squares += std::norm(entry /= static_cast<RealOf<Scalar>>(largest));
  for (Scalar& entry : vector) entry *= static_cast<RealOf<Scalar>>(length / std::sqrt(squares));
  return largest * std::sqrt(squares);
}

}  // namespace

double startingEntry(int index) { return scramble(index) * 0x1p-32 - 0.4; }

// Each pivot lies between the extreme eigenvalues, and so does the inverse of what a solve stretches a vector by.
double estimateRcond(const Array<double>& diagonal, ScalarType scalar,
                     const std::function<void(const SolveView&)>& solve) {
  if (diagonal.empty()) return 1;
  const double smallestRoot = std::ranges::min(diagonal);
  const double largestRoot = std::ranges::max(diagonal);
  return withScalar(scalar, [&](auto zero) {
    using Scalar = decltype(zero);
    const int size = sizeOf(diagonal);
    Array<Scalar> x(size);
    for (int k = 0; k < size; ++k) x[k] = static_cast<RealOf<Scalar>>(startingEntry(k));
    rescale(x, largestRoot);  // which keeps the solution in range at any scale
    double length = 0;
    for (int iteration = 0; iteration < kInverseIterations; ++iteration) {
      solve({x.data(), x.data(), size, size, size, 1, false});
      length = rescale(x, largestRoot);
    }
    const double ratio = smallestRoot / largestRoot;
    return std::isfinite(length) ? std::min(ratio * ratio, 1 / (length * largestRoot)) : 0;
  });
}

}  // namespace cufactor

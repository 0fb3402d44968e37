// The checks of a matrix and of its factors, as sums that the host and the kernels share. Each takes every `step`th
// term from `first` on.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "support/Shared.h"

namespace cufactor::dense {

/// An entry of the diagonal of U or R.
struct Pivot {
  double re;
  double im;
  /// The sum of the squares of the terms that were taken from its entry of A, over its own square. A pivot for which
  /// this nears 1/eps² is rounding noise.
  double cancellation;
};

/// A matrix of numbers that are each `Parts` reals.
template <class Real, int Parts>
struct Entries {
  const Real* data;
  std::int64_t stride;

  CUFACTOR_SHARED const Real* at(std::int64_t row, std::int64_t col) const {
    return data + (row + col * stride) * Parts;
  }

  /// NaN unless the entry is finite.
  CUFACTOR_SHARED double magnitude(std::int64_t row, std::int64_t col) const {
    const double re = at(row, col)[0];
    if constexpr (Parts == 1) {
      return std::fabs(re) + 0 * re;
    } else {
      const double im = at(row, col)[1];
      const double square = re * re + im * im;
      return (square > DBL_MIN && square < DBL_MAX ? std::sqrt(square) : std::hypot(re, im)) + 0 * re + 0 * im;
    }
  }

  /// NaN if and only if an entry is not finite.
  CUFACTOR_SHARED double columnSum(std::int64_t col, std::int64_t rows, int first, int step) const {
    constexpr int kChains = 4;
    double sums[kChains] = {};
    std::int64_t row = first;
    for (; row + (kChains - 1) * step < rows; row += kChains * step) {
      for (int chain = 0; chain < kChains; ++chain) sums[chain] += magnitude(row + chain * step, col);
    }
    for (; row < rows; row += step) sums[0] += magnitude(row, col);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  CUFACTOR_SHARED Pivot pivot(std::int64_t col, bool lu, int first, int step) const {
    const double size = magnitude(col, col);
    const double inverse = 1 / (size > DBL_MIN ? size : DBL_MIN);
    double sum = 0;
    for (std::int64_t row = first; row < col; row += step) {
      const double term = (lu ? magnitude(col, row) : 1) * magnitude(row, col) * inverse;
      sum += term * term;
    }
    return {at(col, col)[0], Parts == 1 ? 0 : at(col, col)[Parts - 1], sum};
  }
};

}  // namespace cufactor::dense

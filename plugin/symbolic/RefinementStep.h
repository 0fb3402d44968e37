// The arithmetic of iterative refinement in mixed precision, an item at a time. Host and kernels share this.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "support/Shared.h"

namespace cufactor {

/// A norm is kept as the upper half of a double. Those compare as ints, and a NaN is the largest.
CUFACTOR_SHARED int toNorm(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return static_cast<int>(bits >> 32 & 0x7fffffff);
}
CUFACTOR_SHARED double fromNorm(int norm) {
  const std::uint64_t bits = static_cast<std::uint64_t>(norm) << 32;
  double value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// Of one right-hand side, in the infinity norm.
struct ColumnNorms {
  int b;
  int x;
  int residual;
};

/// A complex scalar is two reals here.
struct RefinementStep {
  enum Kind : int {
    kMeasureMatrix,  ///< An item is a row. The norm goes to `norms->b`.
    kRoundMatrix,    ///< An item is a real of the values.
    kStart,          ///< From here on an item is a row of a right-hand side.
    kRoundResidual,
    kCorrect,
    kResidual,
  };

  Kind kind;
  int items;
  int size;
  int parts;  ///< Of a scalar.

  // Both triangles of A, by rows.
  const int* offsets;
  const int* columns;
  const int* sources;  ///< Positions in `values`, complemented where the value is to be conjugated.
  const double* values;
  double shift;
  double diagonalScale;
  double scale;  ///< The matrix in single precision is A times this.
  float* roundedValues;

  const double* b;
  double* x;
  double* residual;
  float* rounded;  ///< The residual over its norm, and then the solution for that.
  ColumnNorms* norms;

  /// `raise(int* largest, int value)` must be atomic.
  template <class Raise>
  CUFACTOR_SHARED void run(int item, const Raise& raise) const {
    if (kind == kRoundMatrix) {
      roundedValues[item] = static_cast<float>(values[item] * scale);
      return;
    }
    if (kind == kMeasureMatrix) return raise(&norms->b, toNorm(rowSum(item)));
    ColumnNorms& own = norms[item / size];
    for (int part = 0; part < parts; ++part) {
      const std::int64_t k = std::int64_t{item} * parts + part;
      if (kind == kRoundResidual) {
        rounded[k] = own.residual == 0 ? 0 : static_cast<float>(residual[k] / fromNorm(own.residual));
      } else if (kind == kCorrect) {
        x[k] += rounded[k] * (fromNorm(own.residual) * scale);
      } else {
        if (kind == kStart) x[k] = 0;
        residual[k] = kind == kStart ? b[k] : b[k] - product(item, part);
        raise(&own.b, toNorm(b[k]));
        raise(&own.x, toNorm(x[k]));
        raise(&own.residual, toNorm(residual[k]));
      }
    }
  }

 private:
  /// Without the shift.
  CUFACTOR_SHARED double valueOf(int row, int entry, int part) const {
    const int source = sources[entry];
    const double value = values[std::int64_t{greater(source, ~source)} * parts + part];
    if (columns[entry] == row) return value * (part == 0 ? diagonalScale : 0);
    return part == 1 && source < 0 ? -value : value;
  }

  CUFACTOR_SHARED double rowSum(int row) const {
    double diagonal = shift;
    double sum = 0;
    for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      const double real = valueOf(row, entry, 0);
      if (columns[entry] == row) {
        diagonal += real;
      } else {
        sum += parts == 1 ? std::fabs(real) : std::hypot(real, valueOf(row, entry, 1));
      }
    }
    return sum + std::fabs(diagonal);
  }

  CUFACTOR_SHARED double product(int item, int part) const {
    const int row = item % size;
    const double* vector = x + std::int64_t{item - row} * parts;
    double sum = shift * vector[std::int64_t{row} * parts + part];
    for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      const double* other = vector + std::int64_t{columns[entry]} * parts;
      sum += valueOf(row, entry, 0) * other[part];
      if (parts == 2) sum += valueOf(row, entry, 1) * (part == 0 ? -other[1] : other[0]);
    }
    return sum;
  }
};

}  // namespace cufactor

// The plane rotation that makes two columns orthogonal, and the thresholds of the Jacobi iteration.
#pragma once

#include <cufactor/detail/SmallNumbers.h>

namespace cufactor::detail::small {

template <class Real>
struct Thresholds {
  static constexpr Real kEpsilon = Format<Real>::kEpsilon;

  /// A matrix is scaled so that this is the exponent of its largest entry. In float, products of two squared norms
  /// then stay normal numbers for all columns that are not negligible.
  static constexpr int kScaledExponent = 24;
  /// The squared norm of a scaled column that counts as zero: 2⁻⁴² of the largest entry in float, 2⁻¹⁰⁰ in double.
  static constexpr Real kNegligible = static_cast<Real>(sizeof(Real) == 4 ? 0x1p-36 : 0x1p-152);

  // The rest bound the squared cosine between two columns.

  /// Below this they are not rotated. At a quarter of it, 32 values in two clusters take 9 sweeps in place of 7.
  static constexpr Real kOrthogonal = 4 * kEpsilon * kEpsilon;
  /// Rounding alone can keep them this far apart, so a sweep with nothing above it is the last.
  static constexpr Real kNoise = 16 * kEpsilon * kEpsilon;
  /// A sweep whose cosines and sines are all below this leaves only their products, and is the last too.
  static constexpr Real kSlight = kEpsilon / 4;

  /// Random matrices take 3 to 8, and the worst found, 32 by 32 with graded rows in double, about 21.
  static constexpr int kMaxSweeps = 100;
};

/// What the pairs of columns have seen, since some point.
struct Unrest {
  bool aboveNoise = false;
  bool aboveSlight = false;
};

/// It is applied as three shears. They take three products for the usual four, and their departure from an orthogonal
/// map shrinks with the square of the angle, so that the many small rotations of the last sweeps add no drift.
template <class Number>
struct Rotation {
  Number sine;
  Number halfTangent;

  /// From the squared norms of x and y, and xᴴy. The angle is at most 45 degrees.
  template <class Real>
  static CUFACTOR_ANYWHERE Rotation between(Real xx, Real yy, Number xy, Unrest& unrest) {
    using Limit = Thresholds<Real>;
    const Real overlap = addSquare(xy, Real{0});
    const Real norms = xx * yy;
    if (xx <= Limit::kNegligible || yy <= Limit::kNegligible || overlap <= Limit::kOrthogonal * norms) return {};

    const Real half = 0.5;
    const Real gap = half * (yy - xx);
    const Real halfInverse = half * quickInverseRoot(gap * gap + overlap);
    const Real cosineSquared = std::fabs(gap) * halfInverse + half;
    const Real secant = quickInverseRoot(cosineSquared);
    const Number sine = xy * std::copysign(halfInverse * secant, gap);
    unrest.aboveNoise |= overlap > Limit::kNoise * norms;
    unrest.aboveSlight |= overlap > Limit::kSlight * norms || addSquare(sine, Real{0}) > Limit::kSlight;
    return {sine, sine * quickInverse(cosineSquared * secant + 1)};
  }

  /// The columns also change places, which costs nothing here.
  template <int Rows>
  CUFACTOR_ANYWHERE void applyAndSwap(Number (&x)[Rows], Number (&y)[Rows]) const {
    const Number shear = -conjugated(halfTangent);
    CUFACTOR_IN_REGISTERS
    for (int row = 0; row < Rows; ++row) {
      const Number between = multiplyAdd(shear, y[row], x[row]);
      x[row] = multiplyAdd(sine, between, y[row]);
      y[row] = multiplyAdd(shear, x[row], between);
    }
  }
};

}  // namespace cufactor::detail::small

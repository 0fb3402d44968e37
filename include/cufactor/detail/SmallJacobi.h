// One-sided Jacobi: rotates the columns of A, and with them those of V = I, until A V = U Σ has orthogonal columns.
#pragma once

#include <cufactor/detail/SmallRotation.h>
#include <cufactor/detail/SmallTeam.h>

namespace cufactor::detail::small {

/// A matrix with at least as many rows as columns, padded with zeros. Each member of the team holds some of its rows,
/// so rotations need no exchange, and only sums over a column do. The members are called in the order they are
/// declared.
template <class Scalar, int MaxRows, int MaxCols, int Lanes>
class Jacobi {
  using Real = typename NumberTraits<Scalar>::Real;
  using Number = typename NumberTraits<Scalar>::Number;
  using Bits = Format<Real>;
  using Limit = Thresholds<Real>;
  using Group = Team<Lanes>;

 public:
  CUFACTOR_ANYWHERE Jacobi(int rows, int cols, bool withV) : m_rows(rows), m_cols(cols), m_withV(withV) {}

  /// Reads a column-major matrix or its adjoint, and scales it exactly. Returns whether it is finite.
  CUFACTOR_ANYWHERE bool load(const Scalar* a, int stride, bool adjoint) {
    const int rowStep = adjoint ? stride : 1;
    const int columnStep = adjoint ? 1 : stride;
    int exponent = 1;
    CUFACTOR_OVER_COLUMNS
    for (int column = 0; column < MaxCols; ++column) {
      CUFACTOR_IN_REGISTERS
      for (int slot = 0; slot < kRowSlots; ++slot) {
        const int row = Group::itemIn(slot);
        Number entry{};
        if (row < m_rows && column < m_cols) entry = read(a + (row * rowStep + column * columnStep));
        m_a[column][slot] = adjoint ? conjugated(entry) : entry;
        const int own = Bits::biasedExponent(entry);
        exponent = own > exponent ? own : exponent;
      }
      CUFACTOR_IN_REGISTERS
      for (int slot = 0; slot < kColumnSlots; ++slot) m_v[column][slot] = unit(Group::itemIn(slot) == column);
    }
    exponent = Group::max(exponent);
    m_shift = Limit::kScaledExponent + Bits::kBias - exponent;
    CUFACTOR_OVER_COLUMNS
    for (int column = 0; column < MaxCols; ++column) {
      CUFACTOR_IN_REGISTERS
      for (int slot = 0; slot < kRowSlots; ++slot) m_a[column][slot] = shifted(m_a[column][slot], m_shift);
    }
    return exponent != Bits::kNotFinite;
  }

  /// Returns whether it converged. Neighbouring columns are rotated and swapped, from column 0 and from column 1 in
  /// turn, so that all pairs meet in any `cols` steps. A team that is done, or not `wanted`, changes no bit while it
  /// waits for the others of its warp.
  CUFACTOR_ANYWHERE bool orthogonalize(bool wanted) {
    const int roundsPerSweep = (m_cols + 1) / 2;
    int noiseEnds = roundsPerSweep;
    int slightEnds = roundsPerSweep;
    bool busy = wanted && m_cols > 1;
    CUFACTOR_ROLLED
    for (int round = 1; Group::anyInWarp(busy && round <= Limit::kMaxSweeps * roundsPerSweep); ++round) {
      Unrest unrest;
      step<0>(busy ? m_cols / 2 : 0, unrest);
      step<1>(busy ? (m_cols - 1) / 2 : 0, unrest);
      if (Group::any(unrest.aboveNoise)) noiseEnds = round + roundsPerSweep;
      if (Group::any(unrest.aboveSlight)) slightEnds = round + roundsPerSweep;
      busy = busy && round < noiseEnds && round < slightEnds;
    }
    return !busy;
  }

  /// Splits the columns into U and Σ, and finds their order. Returns whether all singular values can be represented.
  CUFACTOR_ANYWHERE bool normalize() {
    Real squares[MaxCols];
    CUFACTOR_OVER_COLUMNS
    for (int column = 0; column < MaxCols; ++column) squares[column] = squareOf(m_a[column]);
    Group::template dealSums<MaxCols>(squares);

    Real inverses[kColumnSlots];
    bool overflows = false;
    CUFACTOR_IN_REGISTERS
    for (int slot = 0; slot < kColumnSlots; ++slot) {
      const Real norm = std::sqrt(squares[slot]);
      inverses[slot] = squares[slot] > Limit::kNegligible ? 1 / norm : 0;
      m_values[slot] = shifted(norm, -m_shift);
      m_places[slot] = 0;
      overflows |= Bits::biasedExponent(m_values[slot]) == Bits::kNotFinite;
    }
    CUFACTOR_OVER_COLUMNS
    for (int column = 0; column < MaxCols; ++column) {
      const Real square = Group::fetch(squares, column);
      CUFACTOR_IN_REGISTERS
      for (int slot = 0; slot < kColumnSlots; ++slot) {
        m_places[slot] += (column < Group::itemIn(slot) ? square >= squares[slot] : square > squares[slot]) ? 1 : 0;
      }
      if (square <= Limit::kNegligible) m_empty |= 1U << column;
      const Real inverse = Group::fetch(inverses, column);
      CUFACTOR_IN_REGISTERS
      for (int slot = 0; slot < kRowSlots; ++slot) m_a[column][slot] = m_a[column][slot] * inverse;
    }
    return !Group::any(overflows);
  }

  /// Fills the empty ones among the first `columns` of U with unit vectors that are orthogonal to all others.
  CUFACTOR_ANYWHERE void complete(int columns) {
    CUFACTOR_ROLLED
    for (unsigned empty = columns < 32 ? m_empty & ((1U << columns) - 1) : m_empty; Group::anyInWarp(empty != 0);
         empty &= empty - 1) {
      Number fresh[kRowSlots];
      const int axis = leastCoveredRow();
      CUFACTOR_IN_REGISTERS
      for (int slot = 0; slot < kRowSlots; ++slot) fresh[slot] = unit(Group::itemIn(slot) == axis);
      // At least 1 / rows of the axis's squared length remains, so that a second projection is enough.
      CUFACTOR_ROLLED
      for (int pass = 0; pass < 2; ++pass) projectOut(fresh);
      const Real inverse = 1 / std::sqrt(Group::sum(squareOf(fresh)));
      const unsigned target = empty & (0U - empty);
      CUFACTOR_OVER_COLUMNS
      for (int column = 0; column < MaxCols; ++column) {
        CUFACTOR_IN_REGISTERS
        for (int slot = 0; slot < kRowSlots; ++slot) {
          m_a[column][slot] = pick(target == 1U << column, fresh[slot] * inverse, m_a[column][slot]);
        }
      }
    }
  }

  /// Writes the results by falling singular value. No columns of U or V are written if the pointer is null.
  CUFACTOR_ANYWHERE void store(bool valid, Real* values, Scalar* u, int uStride, int uCols, Scalar* v,
                               int vStride) const {
    // Unless the results are valid they are all NaN, and the places mean nothing.
    const Real factor = valid ? 1 : Bits::notANumber();
    CUFACTOR_IN_REGISTERS
    for (int slot = 0; slot < kColumnSlots; ++slot) {
      const int column = Group::itemIn(slot);
      if (column < m_cols) values[valid ? m_places[slot] : column] = valid ? m_values[slot] : factor;
    }
    CUFACTOR_OVER_COLUMNS
    for (int column = 0; column < MaxCols; ++column) {
      const int sorted = Group::fetch(m_places, column);
      const int place = valid ? sorted : column;
      if (u != nullptr && column < uCols) storeColumn(m_a[column], factor, u + place * uStride, m_rows);
      if (v != nullptr && column < m_cols) storeColumn(m_v[column], factor, v + place * vStride, m_cols);
    }
  }

 private:
  static constexpr int kRowSlots = Group::template kSlots<MaxRows>;
  static constexpr int kColumnSlots = Group::template kSlots<MaxCols>;
  using Column = Number[kRowSlots];

  static CUFACTOR_ANYWHERE Number unit(bool one) { return numberOf<Number>(one ? Real{1} : Real{0}); }

  /// Times 2^shift, which may itself be out of range.
  template <class Value>
  static CUFACTOR_ANYWHERE Value shifted(Value value, int shift) {
    return value * Bits::powerOfTwo(shift / 2) * Bits::powerOfTwo(shift - shift / 2);
  }

  // This member's terms of xᴴx and of xᴴy.
  static CUFACTOR_ANYWHERE Real squareOf(const Column& x) {
    Real sum = 0;
    CUFACTOR_IN_REGISTERS
    for (int slot = 0; slot < kRowSlots; ++slot) sum = addSquare(x[slot], sum);
    return sum;
  }
  static CUFACTOR_ANYWHERE Number productOf(const Column& x, const Column& y) {
    Number sum{};
    CUFACTOR_IN_REGISTERS
    for (int slot = 0; slot < kRowSlots; ++slot) sum = multiplyAdd(conjugated(x[slot]), y[slot], sum);
    return sum;
  }

  /// Rotates that many pairs of neighbours, from column `First` on. Each angle is found by one member.
  template <int First>
  CUFACTOR_ANYWHERE void step([[maybe_unused]] int pairs, [[maybe_unused]] Unrest& unrest) {
    constexpr int kPairs = (MaxCols - First) / 2;
    if constexpr (kPairs > 0) {
      Real xx[kPairs] = {};
      Real yy[kPairs] = {};
      Number xy[kPairs] = {};
      CUFACTOR_OVER_COLUMNS
      for (int pair = 0; pair < kPairs; ++pair) {
        if (Lanes == 1 && pair >= pairs) break;
        const int left = First + 2 * pair;
        xx[pair] = squareOf(m_a[left]);
        yy[pair] = squareOf(m_a[left + 1]);
        xy[pair] = productOf(m_a[left], m_a[left + 1]);
      }
      Group::template dealSums<kPairs>(xx);
      Group::template dealSums<kPairs>(yy);
      Group::template dealSums<kPairs>(xy);

      constexpr int kPairSlots = Group::template kSlots<kPairs>;
      Number sines[kPairSlots];
      Number halfTangents[kPairSlots];
      CUFACTOR_IN_REGISTERS
      for (int slot = 0; slot < kPairSlots; ++slot) {
        Rotation<Number> own{};
        if (Group::itemIn(slot) < pairs) own = Rotation<Number>::between(xx[slot], yy[slot], xy[slot], unrest);
        sines[slot] = own.sine;
        halfTangents[slot] = own.halfTangent;
      }
      Rotation<Number> rotations[kPairs];
      CUFACTOR_OVER_COLUMNS
      for (int pair = 0; pair < kPairs; ++pair) {
        rotations[pair] = {Group::fetch(sines, pair), Group::fetch(halfTangents, pair)};
      }
      rotate<First>(m_a, rotations, pairs);
      if (m_withV) rotate<First>(m_v, rotations, pairs);
    }
  }

  template <int First, int Slots, int Pairs>
  static CUFACTOR_ANYWHERE void rotate(Number (&columns)[MaxCols][Slots], const Rotation<Number> (&rotations)[Pairs],
                                       int pairs) {
    CUFACTOR_OVER_COLUMNS
    for (int pair = 0; pair < Pairs; ++pair) {
      if (pair < pairs) rotations[pair].applyAndSwap(columns[First + 2 * pair], columns[First + 2 * pair + 1]);
    }
  }

  /// The row of U with the least norm, to within 2⁻¹⁰: its axis is the farthest from the span of U.
  CUFACTOR_ANYWHERE int leastCoveredRow() const {
    int best = 0;
    CUFACTOR_IN_REGISTERS
    for (int slot = 0; slot < kRowSlots; ++slot) {
      Real covered = 0;
      CUFACTOR_OVER_COLUMNS
      for (int column = 0; column < MaxCols; ++column) covered = addSquare(m_a[column][slot], covered);
      const int row = Group::itemIn(slot);
      const int key = (covered < 1 ? static_cast<int>((1 - covered) * 1024) : 0) * 32 + (31 - row);
      if (row < m_rows && key > best) best = key;
    }
    return 31 - Group::max(best) % 32;
  }

  CUFACTOR_ANYWHERE void projectOut(Column& x) const {
    Number products[MaxCols];
    CUFACTOR_OVER_COLUMNS
    for (int column = 0; column < MaxCols; ++column) products[column] = productOf(m_a[column], x);
    Group::template dealSums<MaxCols>(products);
    CUFACTOR_OVER_COLUMNS
    for (int column = 0; column < MaxCols; ++column) {
      const Number factor = -Group::fetch(products, column);
      CUFACTOR_IN_REGISTERS
      for (int slot = 0; slot < kRowSlots; ++slot) x[slot] = multiplyAdd(factor, m_a[column][slot], x[slot]);
    }
  }

  template <int Slots>
  static CUFACTOR_ANYWHERE void storeColumn(const Number (&column)[Slots], Real factor, Scalar* to, int rows) {
    CUFACTOR_IN_REGISTERS
    for (int slot = 0; slot < Slots; ++slot) {
      if (Group::itemIn(slot) < rows) write(to + Group::itemIn(slot), column[slot] * factor);
    }
  }

  int m_rows;
  int m_cols;
  bool m_withV;
  int m_shift = 0;       ///< The matrix was multiplied by 2 to this power.
  unsigned m_empty = 0;  ///< A bit for each column of U that is zero, as its singular value is negligible.
  Column m_a[MaxCols];
  Number m_v[MaxCols][kColumnSlots];
  Real m_values[kColumnSlots];
  int m_places[kColumnSlots];  ///< Of the columns in sorted order. Padding never moves, and so comes last.
};

}  // namespace cufactor::detail::small

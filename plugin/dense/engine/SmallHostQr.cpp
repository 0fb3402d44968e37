#include "dense/engine/SmallHostQr.h"

#include <cmath>
#include <utility>

#include "dense/Tuning.h"

namespace cufactor::dense {
namespace {

/// It works on a copy by rows, so that a reflector is applied to a strip of columns without a sum across a vector.
template <class Real>
class SmallQr {
 public:
  bool factor(const Block& a, Real* coefficients) {
    m_rows = static_cast<int>(a.rows);
    m_cols = static_cast<int>(a.cols);
    const int strips = (m_cols + kStrip - 1) / kStrip;
    for (int row = 0; row < m_rows; ++row) m_strips[strips - 1][row] = Strip{};
    for (int col = 0; col < m_cols; ++col) {
      for (int row = 0; row < m_rows; ++row) at(row, col) = columnOf<Real>(a, col)[row];
    }
    for (int col = 0; col < std::min(m_rows, m_cols); ++col) {
      if (!makeReflector(col, coefficients[col])) return false;
      int strip = (col + 1) / kStrip;
      for (; strip + 1 < strips; strip += 2) reflect<2>(strip, col, coefficients[col]);
      if (strip < strips) reflect<1>(strip, col, coefficients[col]);
    }
    for (int col = 0; col < m_cols; ++col) {
      auto* column = columnOf<Real>(a, col);
      const int above = std::min(col, m_rows);
      for (int row = 0; row < above; ++row) column[row] = at(row, col);
      for (int row = above + 1; row < m_rows; ++row) column[row] = m_columns[col][row] * m_inverses[col];
      if (col < m_rows) column[col] = m_columns[col][col];
    }
    return true;
  }

 private:
  static constexpr int kStrip = 32 / sizeof(Real);
  typedef Real Strip __attribute__((vector_size(32)));  // NOLINT(modernize-use-using): an alias drops the attribute

  Real& at(int row, int col) { return reinterpret_cast<Real*>(&m_strips[col / kStrip][row])[col % kStrip]; }

  /// Fails where a sum of squares may have lost digits to underflow.
  bool makeReflector(int col, Real& coefficient) {
    constexpr Real kLimit = sizeof(Real) == 4 ? 0x1p80 : 0x1p800;
    Real* column = m_columns[col];
    Real even = 0;
    Real odd = 0;
    for (int row = col + 1; row < m_rows; ++row) {
      column[row] = at(row, col);
      even = std::exchange(odd, even + column[row] * column[row]);
    }
    const Real head = column[col] = at(col, col);
    const Real sum = head * head + (even + odd);
    coefficient = m_inverses[col] = 0;
    if (even + odd < 1 / kLimit) return std::all_of(column + col + 1, column + m_rows, [](Real x) { return x == 0; });
    column[col] = -std::copysign(std::sqrt(sum), head);
    m_inverses[col] = 1 / (head - column[col]);
    coefficient = (column[col] - head) / column[col];
    return true;
  }

  /// The sums use the column before it is scaled, and so need not wait for the root. Columns of the first strip that
  /// are done change too, but only in rows that are not read again.
  template <int Count>
  void reflect(int firstStrip, int col, Real coefficient) {
    const Real* column = m_columns[col];
    auto* strips = m_strips + firstStrip;
    Strip even[Count] = {};
    Strip odd[Count] = {};
    int row = col + 1;
    for (; row + 1 < m_rows; row += 2) {
      for (int k = 0; k < Count; ++k) {
        even[k] += column[row] * strips[k][row];
        odd[k] += column[row + 1] * strips[k][row + 1];
      }
    }
    for (int k = 0; k < Count; ++k) {
      if (row < m_rows) even[k] += column[row] * strips[k][row];
      const Strip weight = -coefficient * (strips[k][col] + m_inverses[col] * (even[k] + odd[k]));
      strips[k][col] += weight;
      even[k] = m_inverses[col] * weight;
    }
    for (row = col + 1; row < m_rows; ++row) {
      const Real entry = column[row];
      for (int k = 0; k < Count; ++k) strips[k][row] += entry * even[k];
    }
  }

  int m_rows;
  int m_cols;
  alignas(32) Strip m_strips[kSmallHostQr / kStrip][kSmallHostQr];
  /// R's diagonal entry, and below it the reflector's vector before it is multiplied by its inverse.
  Real m_columns[kSmallHostQr][kSmallHostQr];
  Real m_inverses[kSmallHostQr];
};

template <class Real>
bool factorSmall(const Block& a, const Block& coefficients) {
  // Beyond this, a sum of products could overflow, or its quotient by a small norm.
  constexpr Real kLimit = sizeof(Real) == 4 ? 0x1p40 : 0x1p400;
  int tooLarge = 0;
  for (Index col = 0; col < a.cols; ++col) {
    for (Index row = 0; row < a.rows; ++row) tooLarge += std::abs(columnOf<Real>(a, col)[row]) > kLimit ? 1 : 0;
  }
  SmallQr<Real> qr;
  return tooLarge == 0 && qr.factor(a, static_cast<Real*>(coefficients.data));
}

bool factorReal(const Block& a, const Block& coefficients) {
  return a.scalar == ScalarType::Float ? factorSmall<float>(a, coefficients) : factorSmall<double>(a, coefficients);
}

#ifdef __x86_64__
__attribute__((target("avx2,fma"), flatten)) bool factorWithAvx(const Block& a, const Block& coefficients) {
  return factorReal(a, coefficients);
}
#endif

}  // namespace

bool factorSmallQr(const Block& a, const Block& coefficients) {
  if (a.rows > kSmallHostQr || a.cols > kSmallHostQr || realTypeOf(a.scalar) != a.scalar) return false;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return factorWithAvx(a, coefficients);
#endif
  return factorReal(a, coefficients);
}

}  // namespace cufactor::dense

// Small matrices of every awkward kind, and the errors of a decomposition. The tests and the benchmark share them.
#pragma once

#include <cufactor/SmallSVD.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <random>
#include <vector>

namespace cufactor::test {

enum class SmallKind {
  Random,
  Zero,
  RankOne,
  HalfRank,
  Repeated,   ///< All singular values are equal.
  Clustered,  ///< They take two values.
  IllConditioned,
  GradedRows,
  GradedColumns,
  ZeroRows,
  Constant,
  SmallIntegers,
  Huge,
  Tiny,
  Subnormal,
  Count
};

/// Column major, and in long double, so that the test's own rounding does not count.
class SmallMatrix {
 public:
  using Entry = std::complex<long double>;

  SmallMatrix(int rows, int cols) : m_rows(rows), m_cols(cols), m_entries(rows * cols) {}
  template <class Scalar>
  SmallMatrix(int rows, int cols, const Scalar* entries)
      : m_rows(rows), m_cols(cols), m_entries(entries, entries + rows * cols) {}

  int rows() const { return m_rows; }
  int cols() const { return m_cols; }
  Entry& operator()(int row, int column) { return m_entries[row + column * m_rows]; }
  Entry operator()(int row, int column) const { return m_entries[row + column * m_rows]; }

  template <class Scalar>
  void roundInto(Scalar* to) const {
    for (const Entry& entry : m_entries) {
      if constexpr (!std::is_arithmetic_v<Scalar>) {
        *to++ = Scalar(entry);
      } else {
        *to++ = static_cast<Scalar>(entry.real());
      }
    }
  }

  /// Multiplies from the left by a random unitary matrix, and transposes.
  template <class Draw>
  SmallMatrix mixed(const Draw& draw) {
    for (int reflection = 0; reflection < m_rows; ++reflection) {
      std::vector<Entry> normal(m_rows);
      long double square = 0;
      for (Entry& entry : normal) square += std::norm(entry = draw());
      for (int column = 0; column < m_cols; ++column) {
        Entry product = 0;
        for (int row = 0; row < m_rows; ++row) product += std::conj(normal[row]) * (*this)(row, column);
        for (int row = 0; row < m_rows; ++row) (*this)(row, column) -= normal[row] * product * (2 / square);
      }
    }
    SmallMatrix transposed(m_cols, m_rows);
    for (int index = 0; index < m_rows * m_cols; ++index) transposed(index / m_rows, index % m_rows) = m_entries[index];
    return transposed;
  }

 private:
  int m_rows;
  int m_cols;
  std::vector<Entry> m_entries;
};

template <class Scalar>
SmallMatrix smallMatrix(SmallKind kind, int rows, int cols, std::mt19937& random) {
  using Limits = std::numeric_limits<SvdReal<Scalar>>;
  using Entry = SmallMatrix::Entry;
  std::uniform_real_distribution<double> uniform(-1, 1);
  const auto draw = [&] { return Entry{uniform(random), !std::is_arithmetic_v<Scalar> ? uniform(random) : 0}; };
  const auto graded = [](int index, int count) { return std::pow(Limits::epsilon(), 1.0L * index / count); };
  const int shortSide = std::min(rows, cols);
  const Entry constant = draw();

  const auto entry = [&](int row, int column) -> Entry {
    const bool diagonal = row == column;
    switch (kind) {
      case SmallKind::Zero:
        return 0;
      case SmallKind::RankOne:
        return diagonal && row == 0 ? 1 : 0;
      case SmallKind::HalfRank:
        return diagonal && row < shortSide / 2 ? draw() : 0;
      case SmallKind::Repeated:
        return diagonal ? 3 : 0;
      case SmallKind::Clustered:
        return diagonal ? 1 + row % 2 : 0;
      case SmallKind::IllConditioned:
        return diagonal ? graded(row, shortSide) : 0;
      case SmallKind::GradedRows:
        return draw() * graded(3 * row, rows);
      case SmallKind::GradedColumns:
        return draw() * graded(3 * column, cols);
      case SmallKind::ZeroRows:
        return row % 2 == 0 ? 0 : draw();
      case SmallKind::Constant:
        return constant;
      case SmallKind::SmallIntegers:
        return std::round(draw().real());
      case SmallKind::Huge:
        return draw() * (Limits::max() / 64.0L);
      case SmallKind::Tiny:
        return draw() * (Limits::min() * 64.0L);
      case SmallKind::Subnormal:
        return draw() * (Limits::denorm_min() * 64.0L);
      default:
        return draw();
    }
  };
  SmallMatrix matrix(rows, cols);
  for (int index = 0; index < rows * cols; ++index)
    matrix(index % rows, index / rows) = entry(index % rows, index / rows);
  const bool bySpectrum = kind >= SmallKind::RankOne && kind <= SmallKind::IllConditioned;
  return bySpectrum ? matrix.mixed(draw).mixed(draw) : matrix;
}

/// The larger of two, or NaN if either is.
inline double worseOf(double first, double second) { return std::isnan(first) || first > second ? first : second; }

/// The largest entry of QᴴQ − I.
inline double orthogonalityError(const SmallMatrix& q) {
  double worst = 0;
  for (int first = 0; first < q.cols(); ++first) {
    for (int second = 0; second <= first; ++second) {
      SmallMatrix::Entry sum = first == second ? -1 : 0;
      for (int row = 0; row < q.rows(); ++row) sum += std::conj(q(row, first)) * q(row, second);
      worst = worseOf(worst, static_cast<double>(std::sqrt(std::norm(sum))));
    }
  }
  return worst;
}

/// ‖U Σ Vᴴ − A‖ / ‖A‖ in the Frobenius norm. Singular values are no finer than the subnormal numbers, so the divisor is
/// at least the least normal number.
template <class Real>
double reconstructionError(const SmallMatrix& a, const Real* values, const SmallMatrix& u, const SmallMatrix& v) {
  long double residual = 0;
  long double norm = 0;
  for (int index = 0; index < a.rows() * a.cols(); ++index) {
    const int row = index % a.rows();
    const int column = index / a.rows();
    SmallMatrix::Entry sum = -a(row, column);
    norm += std::norm(sum);
    for (int k = 0; k < std::min(a.rows(), a.cols()); ++k) {
      sum += u(row, k) * std::conj(v(column, k)) * static_cast<long double>(values[k]);
    }
    residual += std::norm(sum);
  }
  return static_cast<double>(std::sqrt(residual) /
                             std::max<long double>(std::sqrt(norm), std::numeric_limits<Real>::min()));
}

/// In units of epsilon.
struct SvdErrors {
  double reconstruction = 0;
  double orthogonality = 0;

  /// Takes in a decomposition whose matrices have no gaps, and keeps the worst.
  template <class Scalar>
  void add(int rows, int cols, const Scalar* a, const SvdReal<Scalar>* values, const Scalar* u, int uCols,
           const Scalar* v, int vCols) {
    constexpr double kEpsilon = std::numeric_limits<SvdReal<Scalar>>::epsilon();
    const SmallMatrix left(rows, uCols, u);
    const SmallMatrix right(cols, vCols, v);
    reconstruction = worseOf(reconstruction, reconstructionError({rows, cols, a}, values, left, right) / kEpsilon);
    orthogonality = worseOf(orthogonality, worseOf(orthogonalityError(left), orthogonalityError(right)) / kEpsilon);
  }
};

}  // namespace cufactor::test

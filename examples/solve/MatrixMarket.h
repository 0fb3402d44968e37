// Matrix Market files, through CHOLMOD's reader and writer. Faults throw std::runtime_error, naming the file.
#pragma once

#include <cholmod.h>

#include <Eigen/SparseCore>
#include <complex>
#include <string>
#include <vector>

class MatrixMarket {
 public:
  explicit MatrixMarket(const std::string& path);

  int rows() const { return m_rows; }
  int cols() const { return m_cols; }
  bool isPattern() const { return m_pattern; }
  bool isComplex() const { return m_complex; }

  /// With both triangles of a symmetric file. `Scalar` is double or its complex form.
  template <class Scalar>
  std::vector<Eigen::Triplet<Scalar>> entries() const {
    std::vector<Eigen::Triplet<Scalar>> all;
    all.reserve(m_entries.size() * (m_mirrored ? 2 : 1));
    for (const auto& entry : m_entries) {
      Scalar value = entry.value().real();
      if constexpr (Eigen::NumTraits<Scalar>::IsComplex) value = entry.value();
      all.emplace_back(entry.row(), entry.col(), value);
      if (m_mirrored && entry.row() != entry.col())
        all.emplace_back(entry.col(), entry.row(), Eigen::numext::conj(value));
    }
    return all;
  }

  template <class Scalar>
  Eigen::SparseMatrix<Scalar> matrix() const {
    const std::vector<Eigen::Triplet<Scalar>> all = entries<Scalar>();
    Eigen::SparseMatrix<Scalar> result(m_rows, m_cols);
    if (!all.empty()) result.setFromTriplets(all.begin(), all.end());
    return result;
  }

  std::size_t storedEntries() const { return m_entries.size(); }

  /// Writes a column-major array of doubles, or of pairs of them.
  static void write(const std::string& path, const void* values, Eigen::Index rows, Eigen::Index cols, bool complex);

 private:
  void take(const cholmod_triplet& triplets);
  void take(const cholmod_dense& dense);
  std::complex<double> valueAt(const void* values, std::size_t index) const;

  int m_rows = 0;
  int m_cols = 0;
  bool m_pattern = false;
  bool m_complex = false;
  bool m_mirrored = false;
  std::vector<Eigen::Triplet<std::complex<double>>> m_entries;
};

// A picture of two square sparse matrices, side by side.
#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>
#include <string>

#include "Png.h"

class Picture {
 public:
  explicit Picture(Eigen::Index size)
      : m_size(std::max<Eigen::Index>(size, 1)), m_counts(Eigen::ArrayXXd::Zero(2 * kSide + kGap, kSide)) {}

  /// `place` is 0 for the left, and 1 for the right.
  template <class Sparse>
  void draw(int place, const Sparse& matrix) {
    const auto first = [&](Eigen::Index index) { return index * kSide / m_size; };
    const auto extent = [&](Eigen::Index index) { return std::max<Eigen::Index>(first(index + 1) - first(index), 1); };
    for (Eigen::Index column = 0; column < matrix.cols(); ++column) {
      for (typename Sparse::InnerIterator entry(matrix, column); entry; ++entry) {
        m_counts.block(place * (kSide + kGap) + first(column), first(entry.row()), extent(column),
                       extent(entry.row())) += 1;
      }
    }
  }

  /// A pixel darkens with the logarithm of its entries, and a single one shows.
  void write(const std::string& path) const {
    const Eigen::ArrayXXd fullness = m_counts.log1p() / std::log1p(std::max(m_counts.maxCoeff(), 1.0));
    writePng(path, (m_counts > 0).select(200 * (1 - fullness), 255));
  }

 private:
  static constexpr int kSide = 800;
  static constexpr int kGap = 40;

  Eigen::Index m_size;
  Eigen::ArrayXXd m_counts;  ///< By x, then y.
};

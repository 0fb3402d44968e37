// The lowest vibration modes of an L-shaped membrane, by Spectra's shift-and-invert Lanczos method. It writes
// modes.png.
#include <Spectra/SymEigsShiftSolver.h>
#include <cufactor/SupernodalLLT.h>

#include <cstdio>
#include <vector>

#include "solve/Png.h"

using Matrix = Eigen::SparseMatrix<double>;

/// What Spectra needs of an operator, from any solver with CHOLMOD's interface.
template <class Solver>
struct ShiftedInverse {
  using Scalar = double;

  const Matrix& matrix;
  Solver solver{};

  Eigen::Index rows() const { return matrix.rows(); }
  // NOLINTBEGIN(readability-identifier-naming): Spectra's names
  void set_shift(double shift) { solver.setShift(-shift).compute(matrix); }
  void perform_op(const double* in, double* out) const {
    Eigen::VectorXd::Map(out, rows()) = solver.solve(Eigen::VectorXd::Map(in, rows()));
  }
  // NOLINTEND(readability-identifier-naming)
};

constexpr int kHalf = 150;  // grid steps along each of the membrane's three unit squares
constexpr int kSide = 2 * kHalf;

/// The lower triangle of the Laplacian. `unknowns` gets the row of each grid point, or -1 outside the membrane.
Matrix membrane(Eigen::ArrayXXi& unknowns) {
  unknowns.setConstant(kSide, kSide, -1);
  std::vector<Eigen::Triplet<double>> entries;
  int count = 0;
  for (int y = 1; y < kSide; ++y) {
    for (int x = 1; x < (y > kHalf ? kSide : kHalf); ++x) {
      const int row = unknowns(x, y) = count++;
      entries.emplace_back(row, row, 4 * kHalf * kHalf);
      for (const int neighbour : {unknowns(x - 1, y), unknowns(x, y - 1)}) {
        if (neighbour >= 0) entries.emplace_back(row, neighbour, -kHalf * kHalf);
      }
    }
  }
  Matrix a(count, count);
  a.setFromTriplets(entries.begin(), entries.end());
  return a;
}

int main() try {
  constexpr int kModes = 6;
  Eigen::ArrayXXi unknowns;
  const Matrix a = membrane(unknowns);
  ShiftedInverse<cufactor::SupernodalLLT<Matrix>> inverse{a};
  Spectra::SymEigsShiftSolver<decltype(inverse)> lanczos(inverse, kModes, 3 * kModes, 0);
  lanczos.init();
  if (lanczos.compute(Spectra::SortRule::LargestMagn, 100, 1e-10, Spectra::SortRule::SmallestAlge) < kModes) return 1;

  std::printf("back end: %s\n", inverse.solver.backend() == cufactor::Backend::Cuda ? "cuda" : "host");
  const Eigen::VectorXd values = lanczos.eigenvalues();
  const Eigen::MatrixXd modes = lanczos.eigenvectors();
  Eigen::ArrayXXd picture(3 * kSide, 2 * kSide);
  for (int k = 0; k < kModes; ++k) {
    std::printf("eigenvalue %d: %.4f\n", k + 1, values[k]);
    const double scale = 100 / modes.col(k).cwiseAbs().maxCoeff();
    picture.block(k % 3 * kSide, k / 3 * kSide, kSide, kSide) =
        unknowns.unaryExpr([&](int row) { return row < 0 ? 255 : 110 + scale * modes(row, k); });
  }
  writePng("modes.png", picture);
  // The third mode is a sine wave on each square, for which the grid's eigenvalue is known.
  const double third = 8 * std::pow(kHalf * std::sin(EIGEN_PI / (2 * kHalf)), 2);
  return std::abs(values[2] - third) < 1e-8 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

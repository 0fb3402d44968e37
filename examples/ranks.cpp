// One system split over MPI ranks, with a GPU or a host each:  mpiexec -n 4 example-ranks
//
// Each rank holds a strip of a grid of springs, and shares its first and last line with its neighbours. It eliminates
// the rest. The sum of the ranks' Schur complements is the system on the shared lines.
#include <cufactor/SchurComplement.h>
#include <mpi.h>

#include <Eigen/Cholesky>
#include <cstdio>
#include <vector>

constexpr int kWidth = 200;
constexpr int kLines = 150;
constexpr int kSize = kWidth * kLines;

/// A shared line has springs from both its strips.
Eigen::SparseMatrix<double> strip() {
  std::vector<Eigen::Triplet<double>> entries;
  const auto join = [&](int a, int b) { entries.insert(entries.end(), {{a, a, 1}, {b, b, 1}, {b, a, -1}}); };
  for (int node = 0; node < kSize; ++node) {
    entries.emplace_back(node, node, 1e-3);
    if ((node + 1) % kWidth != 0) join(node, node + 1);
    if (node + kWidth < kSize) join(node, node + kWidth);
  }
  Eigen::SparseMatrix<double> lower(kSize, kSize);
  lower.setFromTriplets(entries.begin(), entries.end());
  return lower;
}

template <class Dense>
void sumOverRanks(Dense& values) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/// Returns the norm of the whole system's residual over that of its right-hand side.
double solve(int rank, int ranks) {
  const Eigen::SparseMatrix<double> a = strip();
  const Eigen::VectorXd b = Eigen::VectorXd::LinSpaced(kSize, rank, 1);
  Eigen::VectorXi shared(2 * kWidth);
  shared << Eigen::VectorXi::LinSpaced(kWidth, 0, kWidth - 1),
      Eigen::VectorXi::LinSpaced(kWidth, kSize - kWidth, kSize - 1);
  const auto own = Eigen::seqN(rank * kWidth, 2 * kWidth);  // of all shared unknowns

  cufactor::SchurComplement<Eigen::SparseMatrix<double>> schur;
  schur.compute(a, shared);
  Eigen::VectorXd y = schur.solveForward(b);
  Eigen::MatrixXd s = Eigen::MatrixXd::Zero((ranks + 1) * kWidth, (ranks + 1) * kWidth);
  Eigen::VectorXd g = Eigen::VectorXd::Zero(s.rows());
  s(own, own) = schur.matrix();
  g(own) = y(shared);
  sumOverRanks(s);
  sumOverRanks(g);
  y(shared) = s.llt().solve(g).eval()(own);
  const Eigen::VectorXd x = schur.solveBackward(y);

  Eigen::VectorXd residual = b - a.selfadjointView<Eigen::Lower>() * x;
  g.setZero()(own) = residual(shared);
  residual(shared).setZero();
  Eigen::Vector2d squares(residual.squaredNorm(), b.squaredNorm());
  sumOverRanks(g);
  sumOverRanks(squares);
  return std::sqrt((squares[0] + g.squaredNorm()) / squares[1]);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  double residual = 0;
  try {
    residual = solve(rank, ranks);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rank %d: %s\n", rank, error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  if (rank == 0) std::printf("%d ranks: relative residual %.1e\n", ranks, residual);
  MPI_Finalize();
  return residual < 1e-10 ? 0 : 1;
}

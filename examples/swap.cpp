// The one-line swap: a Poisson problem, written as it would be for CHOLMOD.
#include <cufactor/SupernodalLLT.h>  // was <Eigen/CholmodSupport>

#include <cstdio>
#include <vector>

using Matrix = Eigen::SparseMatrix<double>;

/// The lower triangle of the Laplacian on a square grid.
Matrix laplacian(int side) {
  const int n = side * side;
  std::vector<Eigen::Triplet<double>> entries;
  for (int k = 0; k < n; ++k) {
    entries.emplace_back(k, k, 4);
    if (k % side > 0) entries.emplace_back(k, k - 1, -1);
    if (k >= side) entries.emplace_back(k, k - side, -1);
  }
  Matrix a(n, n);
  a.setFromTriplets(entries.begin(), entries.end());
  return a;
}

int main() try {
  const Matrix a = laplacian(400);
  const Eigen::VectorXd b = Eigen::VectorXd::Ones(a.rows());

  const cufactor::SupernodalLLT<Matrix> solver(a);  // was Eigen::CholmodSupernodalLLT<Matrix>
  const Eigen::VectorXd x = solver.solve(b);

  const double residual = (b - a.selfadjointView<Eigen::Lower>() * x).lpNorm<Eigen::Infinity>();
  const double error = residual / (8 * x.lpNorm<Eigen::Infinity>() + 1);
  const cufactor::Stats stats = solver.stats();
  std::printf("size: %td rows\nback end: %s\n", a.rows(),
              solver.backend() == cufactor::Backend::Cuda ? "cuda" : "host");
  std::printf("analyze: %.2f ms\nfactorize: %.2f ms\nsolve: %.2f ms\nbackward error: %.2e\n",
              1e3 * stats.analyzeSeconds, 1e3 * stats.factorizeSeconds, 1e3 * stats.solveSeconds, error);
  return solver.info() == Eigen::Success && error < 1e-14 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

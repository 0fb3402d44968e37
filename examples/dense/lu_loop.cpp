// A new dense system from the host in every round of a loop:  example-lu-loop [size]
//
// The matrix is that of an integral equation of the second kind, whose kernel narrows from round to round.
#include <cufactor/PartialPivLU.h>

#include <cstdio>
#include <string>

int main(int argc, char** argv) try {
  const Eigen::Index size = argc > 1 ? std::max(std::stoi(argv[1]), 1) : 600;
  const Eigen::VectorXf b = Eigen::VectorXf::Ones(size);
  Eigen::MatrixXf a(size, size);
  cufactor::PartialPivLU<Eigen::MatrixXf> lu;  // was Eigen::PartialPivLU. It keeps its memory from round to round.

  for (int round = 1; round <= 3; ++round) {
    for (Eigen::Index col = 0; col < size; ++col) {
      for (Eigen::Index row = 0; row < size; ++row) {
        const float gap = static_cast<float>(round * (row - col)) / static_cast<float>(size);
        a(row, col) = (row == col ? 1.0F : 0.0F) + (1 + gap) / (1 + gap * gap) / static_cast<float>(size);
      }
    }
    lu.compute(a);
    if (lu.info() != Eigen::Success) throw cufactor::Error(lu.lastErrorMessage());
    const Eigen::VectorXf x = lu.solve(b);

    const float residual = (a.lazyProduct(x) - b).norm() / b.norm();
    std::printf("round %d on the %s: %.1f ms, determinant %.4f, residual %.1e\n", round,
                lu.backend() == cufactor::Backend::Cuda ? "GPU" : "host", 1e3 * lu.stats().factorizeSeconds,
                lu.determinant(), residual);
    if (!(residual < 1e-4F)) return 1;
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Times the start of a fresh process: CUDA's own context, then the swap's first compute and solve, then a new solver's.
#include <cuda_runtime_api.h>
#include <cufactor/SupernodalLLT.h>

#include "Measure.h"

int main(int argc, char** argv) {
  using namespace bench;
  return runDriver(argc, argv, [](const Settings& settings) {
    const std::string& name = settings.problems.at(0);
    const Sparse a = problem(name);
    Eigen::VectorXd x = Eigen::VectorXd::Ones(a.rows());
    const auto solve = [&] { x = cufactor::SupernodalLLT<Sparse>(a).solve(x); };
    const double context = milliseconds([] {
      if (cudaSetDevice(0) != cudaSuccess) throw std::runtime_error("there is no GPU");
    });
    const double first = milliseconds(solve);
    std::printf("%s\t%.1f\t%.1f\t%.1f\n", name.c_str(), context, first, milliseconds(solve, 3));
  });
}

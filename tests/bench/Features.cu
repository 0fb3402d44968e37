// Times what can be done with a factor, on data that is on the device. CUFACTOR_BACKEND=host times the host.
#include <cufactor/SchurComplement.h>
#include <cufactor/ThrustFactor.h>

#include <filesystem>

#include "OnDevice.cuh"

namespace bench {
namespace {

using RowMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using Solver = cufactor::SupernodalLLT<RowMatrix, Eigen::Upper>;

void measureFeatures(const std::string& name) {
  const Sparse lower = problem(name);
  OnDevice<double, int> data(versions(lower), Eigen::MatrixXd::Random(lower.rows(), 1));
  const auto a = cufactor::deviceCsr(data.offsets, data.columns, data.values[0]);
  const auto b = cufactor::deviceDense(data.b, data.n);
  const auto x = cufactor::deviceDense(data.x, data.n);
  const auto report = [&](const char* feature, const std::function<void()>& work, std::size_t runs = 5) {
    const double time = milliseconds([&] { work(), data.finish(); }, runs);
    std::printf("%s\t%s\t%.3f\n", name.c_str(), feature, time);
  };

  Solver solver(a);
  report("factorize", [&] { solver.factorize(a); });
  solver.setProgressCallback([](const cufactor::Progress& /*progress*/) { return true; });
  report("factorize with a progress callback", [&] { solver.factorize(a); });
  solver.setProgressCallback({});
  report("solve", [&] { solver.solve(b, x); });
  report("matrixL().solve", [&] { solver.matrixL().solve(b, x); });
  report("factorize and inverseOnPattern", [&] {
    solver.factorize(a);
    solver.inverseOnPattern(a, cufactor::deviceDense(data.values[1], lower.nonZeros()));
  });
  thrust::device_vector<int> offsets;
  thrust::device_vector<int> columns;
  thrust::device_vector<int> permutation;
  report("exportFactor", [&] { exportFactor(solver.matrixL(), offsets, columns, data.values[2], permutation); }, 3);
  report("matrixL() to the host", [&] { Sparse(solver.matrixL()).nonZeros(); }, 1);
  const std::string path = std::filesystem::temp_directory_path() / "cufactor-bench.factor";
  report("save", [&] { solver.save(path); }, 1);
  report("load", [&] { Solver().load(path); }, 1);
  std::filesystem::remove(path);

  cufactor::SchurComplement<RowMatrix, Eigen::Upper> schur;
  const int kept = static_cast<int>(std::min<std::int64_t>(1000, data.n));
  schur.compute(a, Eigen::VectorXi::LinSpaced(kept, 0, kept - 1).eval());
  report("Schur complement on the first 1000", [&] { schur.factorize(a); });

  cufactor::Options options;
  options.precision = cufactor::Precision::Mixed;
  solver = Solver(options);
  solver.compute(a);
  report("mixed: factorize", [&] { solver.factorize(a); });
  report(solver.stats().singlePrecision ? "mixed: solve" : "mixed, fallen back: solve", [&] { solver.solve(b, x); });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::runDriver(argc, argv, [](const bench::Settings& settings) {
    for (const std::string& name : settings.problems) bench::measureFeatures(name);
  });
}

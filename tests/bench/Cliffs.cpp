// Times the one-line swap on shapes that break solvers, at two sizes; or CHOLMOD and Eigen's SimplicialLLT after
// --cholmod. The arguments name the cases; without any, all run.
#include <cufactor/SupernodalLLT.h>

#include <Eigen/CholmodSupport>
#include <Eigen/SparseCholesky>
#include <cmath>
#include <random>

#include "Measure.h"
#include "support/Matrices.h"

namespace bench {
namespace {

namespace test = cufactor::test;

/// Each new vertex joins three that are chosen by their degree.
test::Shape powerLaw(int size) {
  test::Shape shape{"power law", size, {{1, 0}}};
  std::mt19937 random(1);
  for (int vertex = 2; vertex < size; ++vertex) {
    const std::size_t earlier = shape.edges.size();
    for (int k = 0; k < 3; ++k) {
      const auto [first, second] = shape.edges[random() % earlier];
      shape.edges.emplace_back(vertex, random() % 2 == 0 ? first : second);
    }
  }
  return shape;
}

test::Shape square(int size) {
  return test::grid(static_cast<int>(std::sqrt(size)), static_cast<int>(std::sqrt(size)));
}

struct Case {
  std::string name;
  test::Shape (*shape)(int size);
  int size;  ///< The usual one.
  int columns = 1;
  bool sparseColumns = false;
  bool natural = false;
  int solvers = 1;  ///< Made and destroyed one after another.
};

std::vector<Case> cases() {
  return {{"tridiagonal", [](int size) { return test::band(size, 1); }, 2'000'000},
          {"band", [](int size) { return test::band(size, 5); }, 2'000'000},
          {"arrow", [](int size) { return test::arrow(size, 5); }, 200'000},
          {"blocks", [](int size) { return test::copiesOf(test::dense(3), size / 3); }, 1'500'000},
          {"diagonal", test::diagonal, 2'000'000},
          {"dense", test::dense, 250},
          {"power-law", powerLaw, 1500},
          {"natural", square, 10'000, 1, false, true},
          {"many-columns", square, 5000, 1000},
          {"sparse-columns", square, 5000, 200, true},
          {"many-solvers", [](int size) { return test::band(size, 3); }, 50, 1, false, false, 10'000}};
}

using Ours = cufactor::SupernodalLLT<Sparse>;
using Cholmod = Eigen::CholmodSupernodalLLT<Sparse>;

/// The milliseconds of the analysis, a factorization and a solve.
template <class Solver>
Eigen::Array3d timeSolver(const Case& item, const Sparse& a) {
  const Eigen::MatrixXd b = Eigen::MatrixXd::Random(a.rows(), item.columns);
  const Sparse sparseB = Sparse(a.leftCols(std::min<Eigen::Index>(item.columns, a.cols())));
  Eigen::MatrixXd x = b;
  Sparse sparseX;
  Eigen::Array3d times = Eigen::Array3d::Zero();
  const std::size_t runs = item.solvers > 1 ? 1 : 3;
  for (int count = 0; count < item.solvers; ++count) {
    std::unique_ptr<Solver> solver;
    times[0] += milliseconds([&] {
      solver = std::make_unique<Solver>();
      if constexpr (std::is_same_v<Solver, Ours> || std::is_same_v<Solver, Cholmod>) {
        if (item.natural) {
          solver->cholmod().nmethods = 1;
          solver->cholmod().method[0].ordering = CHOLMOD_NATURAL;
        }
      }
      solver->analyzePattern(a);
    });
    times[1] += milliseconds([&] { solver->factorize(a); }, runs);
    times[2] += item.sparseColumns ? milliseconds([&] { sparseX = solver->solve(sparseB); }, runs)
                                   : milliseconds([&] { x = solver->solve(b); }, runs);
    if (solver->info() != Eigen::Success) throw std::runtime_error(item.name + " was not solved");
    times[0] += milliseconds([&] { solver.reset(); });
  }
  return times;
}

void timeCase(const Case& item, int size, bool peers) {
  using Natural = Eigen::SimplicialLLT<Sparse, Eigen::Lower, Eigen::NaturalOrdering<int>>;
  const Sparse a = test::lowerMatrix(item.shape(size));
  const auto report = [&](const char* label, const Eigen::Array3d& times) {
    std::printf("%s\t%s\t%td\t%.2f\t%.2f\t%.2f\n", label, item.name.c_str(), a.rows(), times[0], times[1], times[2]);
  };
  if (!peers) return report("cufactor", timeSolver<Ours>(item, a));
  report("cholmod", timeSolver<Cholmod>(item, a));
  report("simplicial", item.natural ? timeSolver<Natural>(item, a) : timeSolver<Eigen::SimplicialLLT<Sparse>>(item, a));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return runDriver(argc, argv, [](const Settings& settings) {
    (settings.cholmod ? timeSolver<Cholmod> : timeSolver<Ours>)({}, problem(kWarmUp));
    for (const Case& item : cases()) {
      const auto& names = settings.problems;
      if (!names.empty() && !std::ranges::contains(names, item.name)) continue;
      timeCase(item, item.size, settings.cholmod);
      timeCase(item, 10 * item.size, settings.cholmod);
    }
  });
}

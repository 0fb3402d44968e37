// What holds beyond single solves: repeatability, reuse, independence, and the choice of back end.
#include <tbb/global_control.h>
#include <tbb/task_group.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "support/Solving.h"

namespace cufactor::test {
namespace {

using Guarantees = BackendTest;

TEST_P(Guarantees, SameBitsAtAnyThreadCount) {
  const tbb::global_control manyThreads(tbb::global_control::max_allowed_parallelism, 7);
  const Matrix a = lowerMatrix(grid(sized(30, 9), sized(30, 8), sized(20, 7)));
  const Eigen::MatrixXd b = randomDense(a.rows(), 3);
  Eigen::MatrixXd first;
  for (const int threads : {1, 2, 7}) {
    Options chosen = options(Ordering::Dissection);
    chosen.threads = threads;
    Solver solver(chosen);
    for (int round = 0; round < 2; ++round) {
      const Eigen::MatrixXd x = solver.compute(a).solve(b);
      if (first.size() == 0) first = x;
      EXPECT_TRUE(x == first) << threads << " threads";
    }
  }
}

TEST_P(Guarantees, ComputeSkipsAKnownAnalysis) {
  const Matrix a = lowerMatrix(grid(8, 8));
  const Matrix subset = lowerMatrix(diagonal(64));
  Solver solver(options());
  EXPECT_GT(solver.compute(a).stats().analyzeSeconds, 0);
  EXPECT_EQ(solver.compute(2 * a).stats().analyzeSeconds, 0);
  solver.factorize(subset);
  EXPECT_GT(solver.stats().exactNonZeros, 64);
  EXPECT_EQ(solver.compute(a).stats().analyzeSeconds, 0);
  EXPECT_TRUE(solves(solver, a));
  solver.cholmod().nmethods = 2;
  EXPECT_GT(solver.compute(a).stats().analyzeSeconds, 0);
  EXPECT_EQ(solver.compute(subset).stats().exactNonZeros, 64);
}

TEST_P(Guarantees, StatsAreKnownAfterTheAnalysis) {
  Solver solver(options());
  solver.analyzePattern(lowerMatrix(dense(20)));
  const Stats stats = solver.stats();
  EXPECT_EQ(stats.exactNonZeros, 20 * 21 / 2);
  EXPECT_EQ(stats.flops, 20 * 21 * 41 / 6);
  EXPECT_GE(stats.factorNonZeros, stats.exactNonZeros);
  EXPECT_EQ(stats.deviceBytes > 0, GetParam() == Backend::Cuda);
}

TEST_P(Guarantees, ManySolversLiveAndMove) {
  std::vector<Matrix> matrices;
  std::vector<Solver> solvers;
  for (int k = 0; k < sized(300, 40); ++k) {
    matrices.push_back(lowerMatrix(randomGraph(20, 30, k)));
    solvers.emplace_back(options()).compute(matrices.back());
  }
  for (std::size_t k = 0; k < solvers.size(); ++k) EXPECT_TRUE(solves(solvers[k], matrices[k]));
  solvers[0] = std::move(solvers[1]);
  EXPECT_TRUE(solves(solvers[0], matrices[1]));
  EXPECT_TRUE(solves(solvers[1].compute(matrices[2]), matrices[2]));
}

TEST_P(Guarantees, OneSolverServesManyThreads) {
  const Matrix a = lowerMatrix(grid(sized(90, 12), sized(90, 10)));
  Solver solver(options());
  solver.compute(a);
  std::vector<std::thread> threads(8);
  for (int k = 0; k < 8; ++k) {
    threads[k] = std::thread([&, k] {
      for (int round = 0; round < 3; ++round) EXPECT_TRUE(solves(solver, a, 1 + 3 * k));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_P(Guarantees, WorksInsideAnOpenMpRegion) {
  const Options chosen = options();
  const Matrix a = lowerMatrix(grid(sized(120, 10), sized(120, 10)));
#pragma omp parallel for num_threads(4)
  for (int k = 0; k < 4; ++k) EXPECT_TRUE(solves(Solver(chosen).compute(a), a));
}

/// It is made before CUDA and the threads start, and so outlives them.
Solver staticSolver;  // NOLINT(bugprone-throwing-static-initialization)

TEST_P(Guarantees, ASolverMayLiveUntilExit) {
  const Matrix a = lowerMatrix(grid(sized(120, 10), sized(120, 10)));
  Options chosen = options();
  chosen.threads = 2;
  staticSolver = Solver(chosen);
  EXPECT_TRUE(solves(staticSolver.compute(a), a, 2));
}

TEST_P(Guarantees, LeavesTheProcessAsItWas) {
  const Matrix a = lowerMatrix(grid(sized(100, 16), 16));
  struct sigaction handler{};
  handler.sa_handler = [](int /*signal*/) {};
  handler.sa_flags = SA_RESTART;
  struct sigaction before{};
  sigaction(SIGTERM, &handler, &before);
  std::srand(5);
  const int expected = std::rand();
  std::srand(5);
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();

  Options chosen = options();
  chosen.threads = 10000;
  Solver solver(chosen);
  solver.compute(-a).compute(a);
  EXPECT_EQ(std::rand(), expected);
  solver.cholmod().nmethods = 1;
  solver.cholmod().method[0].ordering = CHOLMOD_METIS;
  EXPECT_TRUE(solves(solver.compute(a), a));

  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  struct sigaction after{};
  sigaction(SIGTERM, &before, &after);
  EXPECT_EQ(after.sa_handler, handler.sa_handler);
  EXPECT_NE(after.sa_flags & SA_RESTART, 0);
}

TEST_P(Guarantees, TheVariableReplacesOnlyAuto) {
  const Matrix a = lowerMatrix(grid(3, 3));
  {
    const BackendVariable same(GetParam() == Backend::Cuda ? "cuda" : "host");
    EXPECT_EQ(Solver(a).backend(), GetParam());
  }
  const BackendVariable other(GetParam() == Backend::Cuda ? "host" : "cuda");
  EXPECT_EQ(Solver(options()).compute(a).backend(), GetParam());
}

CUFACTOR_ON_BOTH_BACKENDS(Guarantees);

TEST(Threads, ACancelledCallerStillGetsTheWholeResult) {
  const Matrix a = lowerMatrix(grid(150, 150));
  tbb::task_group group;
  group.run_and_wait([&] {
    group.cancel();
    EXPECT_TRUE(solves(Solver(optionsFor(Backend::Host, Ordering::Dissection)).compute(a), a));
  });
}

TEST(BackendChoice, AnUnknownValueIsAnError) {
  const BackendVariable unknown("gpu");
  EXPECT_THROW(Solver{lowerMatrix(grid(3, 3))}, Error);
}

TEST(BackendChoice, CudaWithoutAUsableGpuThrows) {
  Options options = optionsFor(Backend::Cuda);
  options.device = 1000;
  EXPECT_THROW(Solver(options).compute(lowerMatrix(grid(3, 3))), Error);
}

TEST(BackendChoice, AutoWithoutAUsableGpuTakesTheHost) {
  const BackendVariable automatic("auto");
  Options options;
  options.device = 1000;
  const Matrix a = lowerMatrix(grid(150, 150));
  Solver solver(options);
  EXPECT_TRUE(solves(solver.compute(a), a));
  EXPECT_EQ(solver.backend(), Backend::Host);
}

using GpuBackendChoice = GpuTest;

TEST_F(GpuBackendChoice, AutoGoesByTheWork) {
  const BackendVariable automatic("");
  const auto chosenFor = [](const Shape& shape, Ordering ordering) {
    Solver solver(optionsFor(Backend::Auto, ordering));
    solver.analyzePattern(lowerMatrix(shape));
    return solver.backend();
  };
  EXPECT_EQ(chosenFor(grid(20, 20), Ordering::Auto), Backend::Host);
  EXPECT_EQ(chosenFor(grid(200, 200), Ordering::Auto), Backend::Cuda);
  EXPECT_EQ(chosenFor(randomGraph(4000, 14000, 1), Ordering::Auto), Backend::Cuda);  // few entries, much fill
  EXPECT_EQ(chosenFor(band(100000, 1), Ordering::Natural), Backend::Host);           // one long chain
}

}  // namespace
}  // namespace cufactor::test

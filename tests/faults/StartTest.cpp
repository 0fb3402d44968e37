#include "simulator/Fibres.h"
#include "support/Solving.h"

namespace cufactor::test {
namespace {

TEST(Start, CudaIsNotStartedWhereTheHostIsChosen) {
  const BackendVariable automatic("auto");
  simulator::cudaStarted = false;
  // The second and third have enough entries for the analysis to start out for the GPU.
  for (const Shape& shape : {grid(20, 20), band(1500, 15), copiesOf(dense(20), 100)}) {
    const Matrix a = lowerMatrix(shape);
    const Solver solver(a);
    EXPECT_TRUE(solves(solver, a));
    EXPECT_EQ(solver.backend(), Backend::Host);
    EXPECT_FALSE(simulator::cudaStarted) << shape.name;
  }
  Solver().analyzePattern(lowerMatrix(grid(200, 200)));
  EXPECT_TRUE(simulator::cudaStarted);
}

}  // namespace
}  // namespace cufactor::test

// Rank and least squares of a tall matrix: once whole, and once in blocks that are never all in memory.
#include <cufactor/TallSVD.h>

#include <cstdio>

#include "Survey.h"

int main() try {
  const Survey first(0);
  cufactor::TallSVD<Eigen::MatrixXd> svd(first.readings, Eigen::ComputeThinU | Eigen::ComputeThinV);
  std::printf("%td rows: rank %td, largest singular value %.3f\n", svd.rows(), svd.rank(), svd.singularValues()[0]);
  if (!Survey::isBestFit(svd.solve(first.outcomes))) return 1;

  svd.clear();
  for (int block = 0; block < 30; ++block) {
    const Survey survey(block);
    svd.addRows(survey.readings, survey.outcomes);
  }
  svd.finish();
  std::printf("%td rows: rank %td, residual %.1e\n", svd.rows(), svd.rank(), svd.residualNorms()[0]);
  return Survey::isBestFit(svd.solution()) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// One tall matrix whose rows are spread over MPI ranks, with a GPU or a host each:  mpiexec -n 4 example-tall-svd-ranks
//
// Each rank reduces its rows to a small triangle. The triangles merge up a binary tree, so the bits repeat.
#include <cufactor/TallSVD.h>
#include <mpi.h>

#include <cstdint>
#include <cstdio>

#include "Survey.h"

using Svd = cufactor::TallSVD<Eigen::MatrixXd>;

constexpr int kSize = Survey::kSensors + 1;  // with the right-hand side

void send(Svd& svd, int to) {
  const std::int64_t rows = svd.rows();
  MPI_Send(&rows, 1, MPI_INT64_T, to, 0, MPI_COMM_WORLD);
  MPI_Send(svd.triangle().data(), kSize * kSize, MPI_DOUBLE, to, 0, MPI_COMM_WORLD);
}

void receive(Svd& svd, int from) {
  std::int64_t rows = 0;
  Eigen::MatrixXd triangle(kSize, kSize);
  MPI_Recv(&rows, 1, MPI_INT64_T, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(triangle.data(), kSize * kSize, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  svd.merge(triangle, rows, Survey::kSensors);
}

bool fit(int rank) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Svd svd;
  for (int block = 0; block < 10; ++block) {
    const Survey survey(block * ranks + rank);
    svd.addRows(survey.readings, survey.outcomes);
  }
  for (int distance = 1; distance < ranks; distance *= 2) {
    if ((rank & distance) != 0) {
      send(svd, rank - distance);
      return true;
    }
    if (rank + distance < ranks) receive(svd, rank + distance);
  }
  svd.finish();
  std::printf("%td rows on %d ranks: rank %td, residual %.1e\n", svd.rows(), ranks, svd.rank(), svd.residualNorms()[0]);
  return Survey::isBestFit(svd.solution());
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    if (!fit(rank)) throw cufactor::Error("the fit is wrong");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rank %d: %s\n", rank, error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return MPI_Finalize();
}

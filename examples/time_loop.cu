// Heat spreads over a plate whose conductivity grows with its temperature. Each step assembles the matrix with Thrust,
// refactorizes and solves, and no value leaves the GPU.
#include <cufactor/SupernodalLLT.h>
#include <cufactor/Thrust.h>
#include <thrust/extrema.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform_scan.h>

#include <cstdio>

constexpr int kSide = 300;
constexpr int kCells = kSide * kSide;

/// A row of the upper triangle holds the cell itself, the one to its right and the one below.
struct RowLength {
  __host__ __device__ int operator()(int cell) const {
    return 1 + (cell % kSide < kSide - 1 ? 1 : 0) + (cell < kCells - kSide ? 1 : 0);
  }
};

struct AssembleRow {
  const int* offsets;
  const double* temperature;
  int* columns;
  double* values;

  __host__ __device__ void operator()(int cell) const {
    const bool exists[] = {cell >= kSide, cell % kSide > 0, cell % kSide < kSide - 1, cell < kCells - kSide};
    const int neighbours[] = {cell - kSide, cell - 1, cell + 1, cell + kSide};
    int entry = offsets[cell];
    double diagonal = 1;
    for (int k = 0; k < 4; ++k) {
      if (!exists[k]) continue;
      const double conductivity = 10 * (1 + temperature[cell] + temperature[neighbours[k]]);
      diagonal += conductivity;
      if (neighbours[k] < cell) continue;
      columns[++entry] = neighbours[k];
      values[entry] = -conductivity;
    }
    columns[offsets[cell]] = cell;
    values[offsets[cell]] = diagonal;
  }
};

int main() try {
  const thrust::counting_iterator<int> cells(0);
  thrust::device_vector<int> offsets(kCells + 1, 0);
  thrust::transform_inclusive_scan(cells, cells + kCells, offsets.begin() + 1, RowLength(), cuda::std::plus<>());
  thrust::device_vector<int> columns(offsets.back());
  thrust::device_vector<double> values(columns.size());
  thrust::device_vector<double> temperature(kCells, 0);
  temperature[kCells / 2 + kSide / 2] = 1000;

  const auto a = cufactor::deviceCsr(offsets, columns, values);
  const auto x = cufactor::deviceDense(temperature, kCells);
  cufactor::SupernodalLLT<Eigen::SparseMatrix<double, Eigen::RowMajor>, Eigen::Upper> solver;
  for (int step = 0; step < 100; ++step) {
    thrust::for_each_n(
        cells, kCells,
        AssembleRow{offsets.data().get(), temperature.data().get(), columns.data().get(), values.data().get()});
    if (step == 0) solver.analyzePattern(a);
    solver.factorize(a);
    if (solver.info() != Eigen::Success) throw std::runtime_error(solver.lastErrorMessage());
    solver.solve(x, x);
  }

  const double heat = thrust::reduce(temperature.begin(), temperature.end());
  const double peak = *thrust::max_element(temperature.begin(), temperature.end());
  std::printf("peak temperature %.4f, total heat %.6f, %.2f ms a factorization\n", peak, heat,
              1e3 * solver.stats().factorizeSeconds);
  return std::abs(heat - 1000) < 1e-6 ? 0 : 1;  // the plate is insulated
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

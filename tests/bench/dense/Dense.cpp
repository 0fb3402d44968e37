// PartialPivLU, HouseholderQR and TallSVD beside cuSOLVER and Eigen. docs/dense.md and docs/tall-svd.md explain the
// rows.
#include <cufactor/HouseholderQR.h>
#include <cufactor/PartialPivLU.h>
#include <cufactor/TallSVD.h>

#include <Eigen/QR>
#include <cstdio>
#include <map>

#include "Bare.h"

namespace bench {
namespace {

using cufactor::Backend;
using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Svd = cufactor::TallSVD<MatrixXd>;

constexpr double kEps = std::numeric_limits<double>::epsilon();
constexpr unsigned kVectors = Eigen::ComputeThinU | Eigen::ComputeThinV;

cufactor::Options on(Backend backend) {
  cufactor::Options options;
  options.backend = backend;
  return options;
}

template <class Scalar = double>
DeviceMatrix<Scalar> randomMatrix(Index rows, Index cols) {
  DeviceMatrix<Scalar> matrix(rows, cols);
  matrix.randomize();
  return matrix;
}

double largest(const MatrixXd& matrix) { return matrix.cwiseAbs().maxCoeff<Eigen::PropagateNaN>(); }

template <class Solver>
double megabytes(const Solver& solver) {
  return 1e-6 * static_cast<double>(solver.stats().deviceBytes);
}

void lu(const Libraries& with, Index size, Index /*cols*/) {
  const auto matrix = randomMatrix<float>(size, size);
  const MatrixXf onHost = matrix.download();
  const DeviceMatrix<float> a(size, size);
  int length = 0;
  REQUIRE(cusolverDnSgetrf_bufferSize(with.solver, size, size, a.data(), size, &length));
  const DeviceMatrix<float> work(length);
  const DeviceMatrix<int> swaps(size);
  const auto getrf = [&] {
    REQUIRE(cusolverDnSgetrf(with.solver, size, size, a.data(), size, work.data(), swaps.data(), with.info.data()));
  };
  const double bare = deviceMilliseconds([&] { a.copyFrom(matrix.data()); }, getrf);
  const double copied = deviceMilliseconds([&] {
    a.copyFrom(onHost.data());
    getrf();
  });
  cufactor::PartialPivLU<MatrixXf> ours(on(Backend::Cuda));
  const double fromDevice = deviceMilliseconds([&] { ours.compute(matrix.view()); });
  const double fromHost = deviceMilliseconds([&] { ours.compute(onHost); });
  cufactor::PartialPivLU<MatrixXf> host(on(Backend::Host));
  std::printf(
      "lu %td: device input %.3f ms, getrf %.3f; host input %.3f, cudaMemcpy + getrf %.3f; host back end %.3f\n", size,
      fromDevice, bare, fromHost, copied, deviceMilliseconds([&] { host.compute(onHost); }));
}

void qr(const Libraries& with, Index rows, Index cols) {
  const auto matrix = randomMatrix(rows, cols);
  const auto b = randomMatrix(rows, 1);
  const DeviceMatrix<double> a(rows, cols);
  const DeviceMatrix<double> x(cols);
  int length = 0;
  REQUIRE(cusolverDnDgeqrf_bufferSize(with.solver, rows, cols, a.data(), rows, &length));
  const DeviceMatrix<double> work(length);
  const double bare = deviceMilliseconds([&] { a.copyFrom(matrix.data()); },
                                         [&] {
                                           REQUIRE(cusolverDnDgeqrf(with.solver, rows, cols, a.data(), rows, x.data(),
                                                                    work.data(), length, with.info.data()));
                                         });
  cufactor::HouseholderQR<MatrixXd> ours(on(Backend::Cuda));
  const double time = deviceMilliseconds([&] { ours.compute(matrix.view()); });
  const double solve = deviceMilliseconds([&] { ours.solve(b.view(), x.view()); });
  std::printf("qr %tdx%td: device input %.3f ms, solve %.3f, %.4f MB with the factors; geqrf %.3f, workspace %.1f MB\n",
              rows, cols, time, solve, megabytes(ours), bare, 1e-6 * static_cast<double>(work.bytes()));
}

void hostQr(const Libraries& /*with*/, Index rows, Index cols) {
  const MatrixXd a = MatrixXd::Random(rows, cols);
  const Index rounds = 1 + 10'000'000 / (rows * cols * cols);
  const auto microseconds = [&](auto solver) {
    const auto loop = [&] {
      for (Index round = 0; round < rounds; ++round) solver.compute(a);
    };
    return 1e3 * deviceMilliseconds(loop) / static_cast<double>(rounds);
  };
  using Ours = cufactor::HouseholderQR<MatrixXd>;
  std::printf("host-qr %tdx%td: %.2f us, Eigen %.2f; host back end %.2f, CUDA back end %.2f\n", rows, cols,
              microseconds(Ours()), microseconds(Eigen::HouseholderQR<MatrixXd>()),
              microseconds(Ours(on(Backend::Host))), microseconds(Ours(on(Backend::Cuda))));
}

/// Each round's matrix is another window on one array of random numbers. `checked` rows of each residual are computed.
template <class Solver>
void loop(const char* name, Index size, Index rounds) {
  const Index checked = std::min<Index>(size, 32);
  const MatrixXf numbers = randomMatrix<float>(size * size + size + rounds, 1).download();
  Solver solver(on(Backend::Cuda));
  Eigen::VectorXf x;
  std::array<std::size_t, 2> freeBytes{};
  std::size_t total = 0;
  float worst = 0;
  int singular = 0;
  const double time = milliseconds([&] {
    for (Index round = 0; round < rounds; ++round) {
      const Eigen::Map<const MatrixXf> a(numbers.data() + round, size, size);
      const Eigen::Map<const Eigen::VectorXf> b(a.data() + a.size(), size);
      singular += solver.compute(a).info() != Eigen::Success ? 1 : 0;
      x = solver.solve(b);
      const Index first = round * checked % (size - checked + 1);
      Eigen::VectorXf residual = b.segment(first, checked);
      for (Index col = 0; col < size; ++col) residual -= a.col(col).segment(first, checked) * x[col];
      const float error = residual.norm() / (a.middleRows(first, checked).norm() * x.norm());
      if (!(error <= worst) && !std::isnan(worst)) worst = error;
      if (round == 0 || round == rounds - 1) REQUIRE(cudaMemGetInfo(&freeBytes[round == 0 ? 0 : 1], &total));
    }
  });
  std::printf(
      "%s %td, %td rounds: %.3f ms each, worst backward error %.1e, %d singular, %td bytes taken after round 1\n", name,
      size, rounds, time / static_cast<double>(rounds), worst, singular,
      static_cast<Index>(freeBytes[0] - freeBytes[1]));
}

double lossOfOrthogonality(const Libraries& with, const DeviceMatrix<double>& u) {
  const Index cols = u.view().cols;
  const DeviceMatrix<double> gram(cols, cols);
  with.multiply(CUBLAS_OP_T, u, u, gram);
  return largest(gram.download() - MatrixXd::Identity(cols, cols)) / kEps;
}

/// The error is against the singular values from geqrf and gesvd without vectors, in eps times the largest.
void compareTall(const Libraries& with, const DeviceMatrix<double>& a, const char* name) {
  const DeviceMatrix<double> u(a.view().rows, a.view().cols);
  MatrixXd expected;
  for (const bool vectors : {false, true}) {
    Svd svd(on(Backend::Cuda));
    const double time = deviceMilliseconds([&] { vectors ? svd.compute(a.view(), u.view()) : svd.compute(a.view()); });
    const BareSvd bare(with, a, vectors);
    const double jacobi = bare.jacobi();
    const double throughQr = bare.throughQr();
    if (!vectors) expected = bare.values();
    std::printf("%s %tdx%td %s: %.3f ms, %.1f MB; gesvdj %.3f, geqrf + SVD %.3f; %.2fx; error %.1f eps", name,
                svd.rows(), svd.cols(), vectors ? "with U" : "values", time, megabytes(svd), jacobi, throughQr,
                std::fmin(jacobi, throughQr) / time,
                largest(svd.singularValues() - expected) / svd.singularValues()[0] / kEps);
    vectors ? std::printf(", orthogonality %.1f eps\n", lossOfOrthogonality(with, u)) : std::printf("\n");
  }
}

void tall(const Libraries& with, Index rows, Index cols) { compareTall(with, randomMatrix(rows, cols), "tall"); }

/// A random matrix times one of condition 1e14.
void graded(const Libraries& with, Index rows, Index cols) {
  MatrixXd mix = Svd(randomMatrix(2 * cols, cols).view(), Eigen::ComputeThinV).matrixV();
  for (Index row = 0; row < cols; ++row) mix.row(row) *= std::pow(1e-14, 1.0 * row / std::max<Index>(cols - 1, 1));
  const DeviceMatrix<double> right(cols, cols);
  right.copyFrom(mix.data());
  const DeviceMatrix<double> a(rows, cols);
  with.multiply(CUBLAS_OP_N, randomMatrix(rows, cols), right, a);
  compareTall(with, a, "graded");
}

/// One block of pageable memory is added again and again, which multiplies its singular values by a known factor.
void stream(const Libraries& /*with*/, Index rows, Index cols) {
  const Index blockRows = std::min<Index>(rows, cols > 200 ? 100'000 : 500'000);
  const Index blocks = rows / blockRows;
  const MatrixXd block = randomMatrix(blockRows, cols).download();
  cufactor::Options options = on(Backend::Cuda);
  options.deviceMemoryLimit = 4'000'000'000;
  Svd svd(options);
  const MatrixXd expected = svd.addRows(block).finish().singularValues() * std::sqrt(blocks);
  svd.clear();
  const double time = milliseconds([&] {
    for (Index count = 0; count < blocks; ++count) svd.addRows(block);
    svd.finish();
  });
  std::printf("stream %tdx%td: %.1f ms, %.1f GB/s, %.1f MB; error %.1f eps\n", svd.rows(), cols, time,
              8e-6 * static_cast<double>(svd.rows() * cols) / time, megabytes(svd),
              largest(svd.singularValues() - expected) / expected(0) / kEps);
}

void hostTall(const Libraries& /*with*/, Index rows, Index cols) {
  const MatrixXd a = randomMatrix(rows, cols).download();
  const auto time = [&](Backend backend, unsigned wanted) {
    Svd svd(on(backend));
    return deviceMilliseconds([&] { svd.compute(a, wanted); });
  };
  std::printf("host-tall %tdx%td: values %.3f ms, with U %.3f; host back end %.3f and %.3f\n", rows, cols,
              time(Backend::Cuda, 0), time(Backend::Cuda, kVectors), time(Backend::Host, 0),
              time(Backend::Host, kVectors));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  using namespace bench;
  const std::map<std::string, void (*)(const Libraries&, Index, Index)> rows{
      {"lu", lu},
      {"qr", qr},
      {"host-qr", hostQr},
      {"lu-loop",
       [](auto&, Index size, Index rounds) { loop<cufactor::PartialPivLU<MatrixXf>>("lu-loop", size, rounds); }},
      {"qr-loop",
       [](auto&, Index size, Index rounds) { loop<cufactor::HouseholderQR<MatrixXf>>("qr-loop", size, rounds); }},
      {"tall", tall},
      {"graded", graded},
      {"stream", stream},
      {"host-tall", hostTall}};
  if (argc == 1) {
    throw cufactor::Error(
        "usage: bench-dense KIND:ROWSxCOLUMNS ...\n"
        "  lu:5400  qr:20x20  host-qr:20x20  tall:1e6x100  graded:1e6x100  host-tall:1e6x15  stream:1e8x100\n"
        "  lu-loop:SIZExROUNDS  qr-loop:SIZExROUNDS");
  }
  const Libraries libraries;
  for (int index = 1; index < argc; ++index) {
    const std::string word = argv[index];
    const auto row = rows.find(word.substr(0, word.find(':')));
    if (row == rows.end()) throw cufactor::Error("unknown kind in " + word);
    const auto numberAfter = [&](char mark) { return static_cast<Index>(std::stod(word.substr(word.find(mark) + 1))); };
    const Index first = numberAfter(':');
    row->second(libraries, first, word.find('x') == std::string::npos ? first : numberAfter('x'));
    std::fflush(stdout);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// BatchedSVD beside cuSOLVER's gesvdjBatched; docs/batched-svd.md explains the columns.
//
//   bench-batched-svd [TYPE:ROWSxCOLS:COUNT ...]    TYPE is s, d, c or z, as in LAPACK
#include <cuda_runtime.h>
#include <cufactor/BatchedSVD.h>
#include <cusolverDn.h>

#include <cstdio>
#include <memory>

#include "Timing.h"
#include "dense/BatchedMatrices.h"

namespace {

using cufactor::SvdReal;
using cufactor::test::SvdErrors;

/// The errors are the worst of this many matrices at the end of the batch.
constexpr int kChecked = 200;
constexpr int kRuns = 9;
/// For cuSOLVER, whose tolerance is set to the type's epsilon.
constexpr int kMaxSweeps = 15;

struct Case {
  int rows;
  int cols;
  int count;

  int shortSide() const { return std::min(rows, cols); }
};

template <class Status>
void check(Status status) {
  if (status != Status{}) throw std::runtime_error("a CUDA call returned " + std::to_string(status));
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : m_size(size) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, size * sizeof(T)));
    m_memory.reset(memory);
  }

  T* data() const { return static_cast<T*>(m_memory.get()); }
  void assign(const T* from) const { check(cudaMemcpy(data(), from, m_size * sizeof(T), cudaMemcpyDefault)); }
  void poison() const { check(cudaMemset(data(), 0xff, m_size * sizeof(T))); }
  std::vector<T> part(std::size_t index, std::size_t length) const {
    std::vector<T> items(length);
    check(cudaMemcpy(items.data(), data() + index * length, length * sizeof(T), cudaMemcpyDefault));
    return items;
  }

 private:
  std::size_t m_size;
  std::unique_ptr<void, cudaError_t (*)(void*)> m_memory{nullptr, cudaFree};
};

template <class Scalar>
struct Operands : Case {
  std::vector<Scalar> onHost = std::vector<Scalar>(std::size_t{1} * rows * cols * count);
  DeviceArray<Scalar> a{onHost.size()};
  DeviceArray<SvdReal<Scalar>> values{std::size_t{1} * shortSide() * count};
  DeviceArray<Scalar> u{std::size_t{1} * rows * rows * count};
  DeviceArray<Scalar> v{std::size_t{1} * cols * cols * count};

  explicit Operands(const Case& sizes) : Case(sizes) {
    std::minstd_rand random(1);
    std::uniform_real_distribution<SvdReal<Scalar>> uniform(-1, 1);
    auto* reals = reinterpret_cast<SvdReal<Scalar>*>(onHost.data());
    std::generate_n(reals, onHost.size() * (std::is_arithmetic_v<Scalar> ? 1 : 2), [&] { return uniform(random); });
    a.assign(onHost.data());
  }

  /// It spoils the results for the next solver.
  SvdErrors takeErrors(int uCols, int vCols) const {
    SvdErrors worst;
    for (std::size_t k = std::max(count - kChecked, 0); k < static_cast<std::size_t>(count); ++k) {
      worst.add(rows, cols, &onHost[k * rows * cols], values.part(k, shortSide()).data(),
                u.part(k, rows * uCols).data(), uCols, v.part(k, cols * vCols).data(), vCols);
    }
    values.poison();
    u.poison();
    v.poison();
    return worst;
  }
};

/// After a first call, which is not counted.
template <class Work>
double timeOf(const Work& work, std::size_t runs = kRuns) {
  const auto toTheEnd = [&] {
    work();
    check(cudaDeviceSynchronize());
  };
  toTheEnd();
  return bench::milliseconds(toTheEnd, runs);
}

/// It overwrites its input, so the time of restoring that is taken off. Its U and V are always square.
template <class CudaScalar, class Scalar, class Query, class Solve>
double timeCusolver(const Operands<Scalar>& x, cusolverEigMode_t mode, Query query, Solve solve) {
  cusolverDnHandle_t handle = nullptr;
  gesvdjInfo_t settings = nullptr;
  check(cusolverDnCreate(&handle));
  check(cusolverDnCreateGesvdjInfo(&settings));
  check(cusolverDnXgesvdjSetTolerance(settings, std::numeric_limits<SvdReal<Scalar>>::epsilon()));
  check(cusolverDnXgesvdjSetMaxSweeps(settings, kMaxSweeps));
  const DeviceArray<Scalar> copy(x.onHost.size());
  const DeviceArray<int> statuses(x.count);
  auto* const a = reinterpret_cast<CudaScalar*>(copy.data());
  auto* const u = reinterpret_cast<CudaScalar*>(x.u.data());
  auto* const v = reinterpret_cast<CudaScalar*>(x.v.data());
  int size = 0;
  check(
      query(handle, mode, x.rows, x.cols, a, x.rows, x.values.data(), u, x.rows, v, x.cols, &size, settings, x.count));
  const DeviceArray<CudaScalar> workspace(size);
  const auto restore = [&] { copy.assign(x.a.data()); };
  const double time = timeOf(
      [&] {
        restore();
        check(solve(handle, mode, x.rows, x.cols, a, x.rows, x.values.data(), u, x.rows, v, x.cols, workspace.data(),
                    size, statuses.data(), settings, x.count));
      },
      1);
  check(cusolverDnDestroyGesvdjInfo(settings));
  check(cusolverDnDestroy(handle));
  return time - timeOf(restore);
}

template <class Scalar, class CudaScalar, class Query, class Solve>
void measure(const std::string& name, const Case& sizes, Query query, Solve solve) {
  using cufactor::deviceDense;
  using Solver = cufactor::BatchedSVD<Eigen::MatrixX<Scalar>>;
  const Operands<Scalar> x(sizes);
  const std::int64_t count = x.count;
  const auto a = deviceDense(x.a.data(), x.rows, x.cols * count);
  const auto values = deviceDense(x.values.data(), x.shortSide(), count);
  const auto u = deviceDense(x.u.data(), x.rows, x.shortSide() * count);
  const auto v = deviceDense(x.v.data(), x.cols, x.shortSide() * count);
  const auto succeed = [](const Solver& svd) {
    if (svd.info() != Eigen::Success) throw std::runtime_error(svd.lastErrorMessage());
  };
  const auto fromHost = [&](cufactor::Backend backend) {
    Solver svd(cufactor::Options{backend});
    const auto all = Eigen::MatrixX<Scalar>::Map(x.onHost.data(), x.rows, x.cols * count);
    return timeOf([&] { succeed(svd.compute(all, count, Eigen::ComputeThinU | Eigen::ComputeThinV)); }, 3);
  };

  Solver svd;
  const double ourValues = timeOf([&] { succeed(svd.compute(a, count, values)); });
  const double ours = timeOf([&] { succeed(svd.compute(a, count, values, u, v)); });
  const SvdErrors ourErrors = x.takeErrors(x.shortSide(), x.shortSide());
  const double theirValues = timeCusolver<CudaScalar>(x, CUSOLVER_EIG_MODE_NOVECTOR, query, solve);
  const double theirs = timeCusolver<CudaScalar>(x, CUSOLVER_EIG_MODE_VECTOR, query, solve);
  const SvdErrors theirErrors = x.takeErrors(x.rows, x.cols);
  std::printf("%s\t%.3f\t%.2f\t%.1f\t%.3f\t%.2f\t%.1f\t%.1f\t%.1f\t%.1f\t%.2f\t%.2f\n", name.c_str(), ours, theirs,
              theirs / ours, ourValues, theirValues, ourErrors.reconstruction, ourErrors.orthogonality,
              theirErrors.reconstruction, theirErrors.orthogonality, fromHost(cufactor::Backend::Cuda),
              fromHost(cufactor::Backend::Host));
  std::fflush(stdout);
}

void measure(const std::string& name) {
  char type = 0;
  Case sizes{};
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  if (std::sscanf(name.c_str(), "%c:%dx%d:%d", &type, &sizes.rows, &sizes.cols, &sizes.count) != 4 ||
      std::min(sizes.shortSide(), sizes.count) < 1) {
    type = 0;
  }
  switch (type) {
    case 's':
      return measure<float, float>(name, sizes, cusolverDnSgesvdjBatched_bufferSize, cusolverDnSgesvdjBatched);
    case 'd':
      return measure<double, double>(name, sizes, cusolverDnDgesvdjBatched_bufferSize, cusolverDnDgesvdjBatched);
    case 'c':
      return measure<std::complex<float>, cuComplex>(name, sizes, cusolverDnCgesvdjBatched_bufferSize,
                                                     cusolverDnCgesvdjBatched);
    case 'z':
      return measure<std::complex<double>, cuDoubleComplex>(name, sizes, cusolverDnZgesvdjBatched_bufferSize,
                                                            cusolverDnZgesvdjBatched);
    default:
      throw std::runtime_error(name + " is not a case such as s:4x4:2000000");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> names(argv + 1, argv + argc);
  if (names.empty()) names = {"s:3x3:2000000", "s:4x4:2000000", "s:8x8:500000", "s:16x16:100000", "s:32x32:20000"};
  std::puts(
      "case\tms\tcusolver\tratio\tvalues\tcusolver_values\tresidual\torthogonality\tcusolver_residual\t"
      "cusolver_orthogonality\tfrom_host\thost_backend");
  for (const std::string& name : names) measure(name);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

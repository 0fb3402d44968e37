// Device memory, and cuSOLVER as a careful user would call it: handles and workspace are made ahead of the timing.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufactor/DeviceViews.h>
#include <curand.h>
#include <cusolverDn.h>

#include <Eigen/Core>
#include <cstdint>
#include <memory>
#include <string>

#include "Timing.h"

namespace bench {

using Index = std::int64_t;

inline void require(int status, const char* call) {
  if (status != 0) throw cufactor::Error(std::string(call) + " returned " + std::to_string(status));
}
#define REQUIRE(call) ::bench::require(call, #call)

template <class Scalar>
class DeviceMatrix {
 public:
  using OnHost = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

  explicit DeviceMatrix(Index rows, Index cols = 1) : m_rows(rows), m_cols(cols) {
    void* memory = nullptr;
    REQUIRE(cudaMalloc(&memory, bytes() + sizeof(Scalar)));
    m_memory.reset(memory);
  }

  Scalar* data() const { return static_cast<Scalar*>(m_memory.get()); }
  std::size_t bytes() const { return m_rows * m_cols * sizeof(Scalar); }
  cufactor::DeviceDense<Scalar> view() const { return cufactor::deviceDense(data(), m_rows, m_cols); }
  void copyFrom(const Scalar* source) const { REQUIRE(cudaMemcpy(data(), source, bytes(), cudaMemcpyDefault)); }
  OnHost download() const {
    OnHost result(m_rows, m_cols);
    REQUIRE(cudaMemcpy(result.data(), data(), bytes(), cudaMemcpyDefault));
    return result;
  }

  /// Standard normal entries.
  void randomize() const {
    static curandGenerator_t generator = nullptr;
    if (generator == nullptr) REQUIRE(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    const std::size_t even = (m_rows * m_cols + 1) / 2 * 2;
    if constexpr (sizeof(Scalar) == 4) {
      REQUIRE(curandGenerateNormal(generator, data(), even, 0, 1));
    } else {
      REQUIRE(curandGenerateNormalDouble(generator, data(), even, 0, 1));
    }
  }

 private:
  Index m_rows;
  Index m_cols;
  std::unique_ptr<void, cudaError_t (*)(void*)> m_memory{nullptr, cudaFree};
};

/// The median time of `work`, until the device is idle, after one call that is not timed. `prepare` precedes each.
template <class Prepare, class Work>
double deviceMilliseconds(const Prepare& prepare, const Work& work) {
  constexpr std::size_t kRuns = 9;
  constexpr double kEnoughMilliseconds = 200;
  const auto once = [&] {
    prepare();
    REQUIRE(cudaDeviceSynchronize());
    return milliseconds([&] {
      work();
      REQUIRE(cudaDeviceSynchronize());
    });
  };
  once();
  return medianOf(once, kRuns, kEnoughMilliseconds);
}

template <class Work>
double deviceMilliseconds(const Work& work) {
  return deviceMilliseconds([] {}, work);
}

struct Libraries {
  Libraries() {
    REQUIRE(cublasCreate(&blas));
    REQUIRE(cusolverDnCreate(&solver));
    REQUIRE(cusolverDnCreateParams(&parameters));
    REQUIRE(cusolverDnCreateGesvdjInfo(&jacobi));
  }

  /// c = op(a) b
  void multiply(cublasOperation_t op, const DeviceMatrix<double>& a, const DeviceMatrix<double>& b,
                const DeviceMatrix<double>& c) const {
    const double one = 1;
    const double zero = 0;
    REQUIRE(cublasDgemm(blas, op, CUBLAS_OP_N, c.view().rows, c.view().cols, b.view().rows, &one, a.data(),
                        a.view().rows, b.data(), b.view().rows, &zero, c.data(), c.view().rows));
  }

  cublasHandle_t blas = nullptr;
  cusolverDnHandle_t solver = nullptr;
  cusolverDnParams_t parameters = nullptr;
  gesvdjInfo_t jacobi = nullptr;
  DeviceMatrix<int> info{1};
};

/// The times of the ways to an SVD of doubles, with U and V or without. Those that cuSOLVER refuses are NaN.
class BareSvd {
 public:
  BareSvd(const Libraries& libraries, const DeviceMatrix<double>& matrix, bool vectors)
      : m_with(libraries),
        m_matrix(matrix),
        m_rows(static_cast<int>(matrix.view().rows)),
        m_cols(static_cast<int>(matrix.view().cols)),
        m_job(vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR),
        m_a(m_rows, m_cols),
        m_u(m_rows, m_cols),
        m_v(m_cols, m_cols),
        m_values(m_cols) {}

  double jacobi() const { return jacobi(m_a, m_matrix); }

  /// geqrf, the fastest of gesvdj, gesvd and gesvdp on R, and for U orgqr and a product. They are timed one by one.
  double throughQr() const {
    const DeviceMatrix<double> tau(m_cols);
    int length = 0;
    int forQ = 0;
    REQUIRE(cusolverDnDgeqrf_bufferSize(m_with.solver, m_rows, m_cols, m_a.data(), m_rows, &length));
    REQUIRE(cusolverDnDorgqr_bufferSize(m_with.solver, m_rows, m_cols, m_cols, m_a.data(), m_rows, tau.data(), &forQ));
    const DeviceMatrix<double> work(std::max(length, forQ));
    double time = deviceMilliseconds([&] { m_a.copyFrom(m_matrix.data()); },
                                     [&] {
                                       REQUIRE(cusolverDnDgeqrf(m_with.solver, m_rows, m_cols, m_a.data(), m_rows,
                                                                tau.data(), work.data(), length, m_with.info.data()));
                                     });
    Eigen::MatrixXd r = Eigen::MatrixXd::Zero(m_cols, m_cols);
    for (Index col = 0; col < m_cols; ++col) {
      REQUIRE(cudaMemcpy(&r(0, col), m_a.data() + col * m_rows, (col + 1) * sizeof(double), cudaMemcpyDefault));
    }
    const DeviceMatrix<double> triangle(m_cols, m_cols);
    const DeviceMatrix<double> copy(m_cols, m_cols);
    triangle.copyFrom(r.data());
    time += std::min({polar(copy, triangle), jacobi(copy, triangle), bidiagonal(copy, triangle)});
    if (m_job == CUSOLVER_EIG_MODE_NOVECTOR) return time;
    return time + deviceMilliseconds([&] {
             REQUIRE(cusolverDnDorgqr(m_with.solver, m_rows, m_cols, m_cols, m_a.data(), m_rows, tau.data(),
                                      work.data(), forQ, m_with.info.data()));
             m_with.multiply(CUBLAS_OP_N, m_a, m_v, m_u);
           });
  }

  /// Of the last way.
  Eigen::MatrixXd values() const { return m_values.download(); }

 private:
  double jacobi(const DeviceMatrix<double>& a, const DeviceMatrix<double>& source) const {
    const auto rows = static_cast<int>(a.view().rows);
    int length = 0;
    const int refused =
        cusolverDnDgesvdj_bufferSize(m_with.solver, m_job, 1, rows, m_cols, a.data(), rows, m_values.data(), m_u.data(),
                                     rows, m_v.data(), m_cols, &length, m_with.jacobi);
    if (refused != 0 || length < 0) return NAN;
    const DeviceMatrix<double> work(length);
    return deviceMilliseconds(
        [&] { a.copyFrom(source.data()); },
        [&] {
          REQUIRE(cusolverDnDgesvdj(m_with.solver, m_job, 1, rows, m_cols, a.data(), rows, m_values.data(), m_u.data(),
                                    rows, m_v.data(), m_cols, work.data(), length, m_with.info.data(), m_with.jacobi));
        });
  }

  double bidiagonal(const DeviceMatrix<double>& a, const DeviceMatrix<double>& source) const {
    const signed char job = m_job == CUSOLVER_EIG_MODE_VECTOR ? 'A' : 'N';
    int length = 0;
    REQUIRE(cusolverDnDgesvd_bufferSize(m_with.solver, m_cols, m_cols, &length));
    const DeviceMatrix<double> work(length);
    return deviceMilliseconds([&] { a.copyFrom(source.data()); },
                              [&] {
                                REQUIRE(cusolverDnDgesvd(m_with.solver, job, job, m_cols, m_cols, a.data(), m_cols,
                                                         m_values.data(), m_u.data(), m_cols, m_v.data(), m_cols,
                                                         work.data(), length, nullptr, m_with.info.data()));
                              });
  }

  double polar(const DeviceMatrix<double>& a, const DeviceMatrix<double>& source) const {
    const auto call = [&](auto routine, auto... rest) {
      REQUIRE(routine(m_with.solver, m_with.parameters, m_job, 1, m_cols, m_cols, CUDA_R_64F, a.data(), m_cols,
                      CUDA_R_64F, m_values.data(), CUDA_R_64F, m_u.data(), m_cols, CUDA_R_64F, m_v.data(), m_cols,
                      CUDA_R_64F, rest...));
    };
    std::size_t onDevice = 0;
    std::size_t onHost = 0;
    call(cusolverDnXgesvdp_bufferSize, &onDevice, &onHost);
    const DeviceMatrix<char> work(static_cast<Index>(onDevice));
    std::vector<char> hostWork(onHost);
    double perturbation = 0;
    return deviceMilliseconds([&] { a.copyFrom(source.data()); },
                              [&] {
                                call(cusolverDnXgesvdp, work.data(), onDevice, hostWork.data(), onHost,
                                     m_with.info.data(), &perturbation);
                              });
  }

  const Libraries& m_with;
  const DeviceMatrix<double>& m_matrix;
  int m_rows;
  int m_cols;
  cusolverEigMode_t m_job;
  DeviceMatrix<double> m_a;
  DeviceMatrix<double> m_u;
  DeviceMatrix<double> m_v;
  DeviceMatrix<double> m_values;
};

}  // namespace bench

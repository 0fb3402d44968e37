// Every call of cuBLAS and cuSOLVER, checked. Neither uses TF32 in its default math mode, and both repeat their bits.
#include <cublas_v2.h>
#include <cufactor/Error.h>
#include <cusolverDn.h>

#include <string>
#include <tuple>

#include "cuda/Context.h"
#include "dense/engine/Routines.h"

namespace cufactor::dense {
namespace {

void check(cublasStatus_t status, const char* routine) {
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw OutOfMemory("device (cuBLAS)", 1, gpu::runtime::freeBytes());
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw Error(std::string("cuBLAS failed in ") + routine + ": " + cublasGetStatusString(status));
  }
}

void check(cusolverStatus_t status, const char* routine) {
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) throw OutOfMemory("device (cuSOLVER)", 1, gpu::runtime::freeBytes());
  if (status != CUSOLVER_STATUS_SUCCESS) {
    throw Error(std::string("cuSOLVER failed in ") + routine + " with status " + std::to_string(status));
  }
}

cudaDataType typeOf(const Block& block) {
  return choiceFor(block.scalar, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
}

cublasOperation_t operationOf(Form form, ScalarType scalar) {
  if (form == Form::Plain) return CUBLAS_OP_N;
  return realTypeOf(scalar) == scalar ? CUBLAS_OP_T : CUBLAS_OP_C;
}

/// Converts to whichever scalar's pointer a routine takes.
struct Untyped {
  const void* address;

  template <class Scalar>
  operator Scalar*() const {  // NOLINT(google-explicit-constructor)
    return static_cast<Scalar*>(const_cast<void*>(address));
  }
};

template <class S, class D, class C, class Z, class... Arguments>
auto callFor(ScalarType scalar, S s, D d, C c, Z z, Arguments... arguments) {
  if (scalar == ScalarType::Float) return s(arguments...);
  if (scalar == ScalarType::Double) return d(arguments...);
  return scalar == ScalarType::ComplexFloat ? c(arguments...) : z(arguments...);
}

template <auto Destroy>
struct Destroyer {
  template <class Object>
  void operator()(Object* object) const noexcept {
    Destroy(object);
  }
};

class Vendor final : public Routines {
 public:
  explicit Vendor(gpu::Context& context) : m_context(context) {}

  void factorLu(const Block& a, Index* swaps) override {
    withWorkspace("getrf", cusolverDnXgetrf_bufferSize,
                  std::tuple(a.rows, a.cols, typeOf(a), a.data, a.stride, typeOf(a)), cusolverDnXgetrf,
                  std::tuple(a.rows, a.cols, typeOf(a), a.data, a.stride, swaps, typeOf(a)));
  }

  void solveLu(Form form, const Block& lu, const Index* swaps, const Block& b) override {
    cusolverDnHandle_t handle = solver();
    check(cusolverDnXgetrs(handle, m_parameters.get(), operationOf(form, b.scalar), b.rows, b.cols, typeOf(b), lu.data,
                           lu.stride, swaps, typeOf(b), b.data, b.stride, info()),
          "getrs");
  }

  void factorQr(const Block& a, const Block& coefficients) override {
    const std::tuple arguments(a.rows, a.cols, typeOf(a), a.data, a.stride, typeOf(a), coefficients.data, typeOf(a));
    withWorkspace("geqrf", cusolverDnXgeqrf_bufferSize, arguments, cusolverDnXgeqrf, arguments);
  }

  void applyQ(Form form, const Block& qr, const Block& coefficients, const Block& b) override {
    const auto call = [&](auto s, auto d, auto c, auto z, auto... rest) {
      check(callFor(b.scalar, s, d, c, z, solver(), CUBLAS_SIDE_LEFT, operationOf(form, b.scalar), b.rows, b.cols,
                    coefficients.rows, Untyped{qr.data}, qr.stride, Untyped{coefficients.data}, Untyped{b.data},
                    b.stride, rest...),
            "ormqr");
    };
    int length = 0;
    call(cusolverDnSormqr_bufferSize, cusolverDnDormqr_bufferSize, cusolverDnCunmqr_bufferSize,
         cusolverDnZunmqr_bufferSize, &length);
    m_context.reserve(m_workspace, length * bytesOf(b.scalar));
    call(cusolverDnSormqr, cusolverDnDormqr, cusolverDnCunmqr, cusolverDnZunmqr, Untyped{m_workspace.get()}, length,
         info());
  }

  void solveTriangular(Triangle triangle, Form form, const Block& t, const Block& b) override {
    const bool upper = triangle == Triangle::Upper;
    check(callFor(b.scalar, cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm, blas(), CUBLAS_SIDE_LEFT,
                  upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER, operationOf(form, b.scalar),
                  upper ? CUBLAS_DIAG_NON_UNIT : CUBLAS_DIAG_UNIT, b.rows, b.cols, Untyped{Coefficient(1).as(b.scalar)},
                  Untyped{t.data}, t.stride, Untyped{b.data}, b.stride),
          "trsm");
  }

  void multiply(double alpha, Form form, const Block& a, const Block& b, double beta, const Block& c) override {
    check(callFor(c.scalar, cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm, blas(), operationOf(form, c.scalar),
                  CUBLAS_OP_N, c.rows, c.cols, b.rows, Untyped{Coefficient(alpha).as(c.scalar)}, Untyped{a.data},
                  a.stride, Untyped{b.data}, b.stride, Untyped{Coefficient(beta).as(c.scalar)}, Untyped{c.data},
                  c.stride),
          "gemm");
  }

  void subtract(const Block& c, const Block& a) override {
    check(callFor(c.scalar, cublasSgeam, cublasDgeam, cublasCgeam, cublasZgeam, blas(), CUBLAS_OP_N, CUBLAS_OP_N,
                  c.rows, c.cols, Untyped{Coefficient(1).as(c.scalar)}, Untyped{c.data}, c.stride,
                  Untyped{Coefficient(-1).as(c.scalar)}, Untyped{a.data}, a.stride, Untyped{c.data}, c.stride),
          "geam");
  }

  bool svd(const Block& a, const SvdBlocks& result) override {
    const signed char job = result.vectors ? 'A' : 'N';
    const auto arguments = std::tuple_cat(std::tuple(job, job), svdArguments(a, result));
    withWorkspace("gesvd", cusolverDnXgesvd_bufferSize, arguments, cusolverDnXgesvd, arguments);
    return succeeded();
  }

  bool polarSvd(const Block& a, const SvdBlocks& result) override {
    const auto job = result.vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    const auto arguments = std::tuple_cat(std::tuple(job, 1), svdArguments(a, result));
    double perturbation = 0;
    withWorkspace("gesvdp", cusolverDnXgesvdp_bufferSize, arguments, cusolverDnXgesvdp, arguments, &perturbation);
    return succeeded() && perturbation == 0;
  }

 private:
  using SvdArguments = std::tuple<Index, Index, cudaDataType, void*, Index, cudaDataType, void*, cudaDataType, void*,
                                  Index, cudaDataType, void*, Index, cudaDataType>;

  static SvdArguments svdArguments(const Block& a, const SvdBlocks& result) {
    const cudaDataType type = typeOf(a);
    return {
        a.rows, a.cols, type,          a.data, a.stride, typeOf(result.values), result.values.data, type, result.u.data,
        a.rows, type,   result.v.data, a.rows, type};
  }

  /// Calls one of cuSOLVER's 64-bit routines, which all begin and end alike.
  template <class Query, class QueryArguments, class Routine, class Arguments, class... Last>
  void withWorkspace(const char* name, Query query, const QueryArguments& queryArguments, Routine routine,
                     const Arguments& arguments, Last... last) {
    cusolverDnHandle_t handle = solver();
    const std::tuple first(handle, m_parameters.get());
    std::size_t onDevice = 0;
    std::size_t onHost = 0;
    check(std::apply(query, std::tuple_cat(first, queryArguments, std::tuple(&onDevice, &onHost))), name);
    m_context.reserve(m_workspace, onDevice);
    if (m_hostWorkspace.size() < onHost) {
      gpu::runtime::synchronize(m_context.stream());
      m_hostWorkspace.resize(onHost);
    }
    const std::tuple workspace(m_workspace.get(), onDevice, m_hostWorkspace.data(), onHost, info(), last...);
    check(std::apply(routine, std::tuple_cat(first, arguments, workspace)), name);
  }

  cublasHandle_t blas() {
    if (m_blas) return m_blas.get();
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle), "cublasCreate");
    decltype(m_blas) owner(handle);
    check(cublasSetStream(handle, m_context.stream()), "cublasSetStream");
    m_blas = std::move(owner);
    return handle;
  }

  cusolverDnHandle_t solver() {
    if (m_solver) return m_solver.get();
    cusolverDnParams_t parameters = nullptr;
    check(cusolverDnCreateParams(&parameters), "cusolverDnCreateParams");
    m_parameters.reset(parameters);
    cusolverDnHandle_t handle = nullptr;
    check(cusolverDnCreate(&handle), "cusolverDnCreate");
    decltype(m_solver) owner(handle);
    check(cusolverDnSetStream(handle, m_context.stream()), "cusolverDnSetStream");
    m_solver = std::move(owner);
    return handle;
  }

  int* info() {
    m_context.reserve(m_info, sizeof(int));
    return static_cast<int*>(m_info.get());
  }

  bool succeeded() {
    int value = 0;
    gpu::runtime::copy(&value, info(), sizeof value, m_context.stream());
    gpu::runtime::synchronize(m_context.stream());
    return value == 0;
  }

  gpu::Context& m_context;
  std::unique_ptr<cublasContext, Destroyer<cublasDestroy>> m_blas;
  std::unique_ptr<cusolverDnParams, Destroyer<cusolverDnDestroyParams>> m_parameters;
  std::unique_ptr<cusolverDnContext, Destroyer<cusolverDnDestroy>> m_solver;
  Array<char> m_hostWorkspace;
  gpu::Buffer m_workspace;
  gpu::Buffer m_info;
};

}  // namespace

std::unique_ptr<Routines> makeVendorRoutines(gpu::Context& context) { return std::make_unique<Vendor>(context); }

}  // namespace cufactor::dense

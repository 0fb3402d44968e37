#include "host/Blas.h"

#include <complex>
#include <mutex>
#include <tuple>

#include "support/Scalar.h"

namespace {

// Fortran takes everything by address, and the length of each string at the end.
using Text = const char*;
using Int = const int*;
using Length = std::size_t;
template <class T>
using Potrf = void(Text, Int, T*, Int, int*, Length);
template <class T>
using Trsm = void(Text, Text, Text, Text, Int, Int, const T*, const T*, Int, T*, Int, Length, Length, Length, Length);
template <class T>
using Gemm = void(Text, Text, Int, Int, Int, const T*, const T*, Int, const T*, Int, const T*, T*, Int, Length, Length);
template <class T, class Real = cufactor::RealOf<T>>
using Herk = void(Text, Text, Int, Int, const Real*, const T*, Int, const Real*, T*, Int, Length, Length);

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Potrf<float> spotrf_;
Potrf<double> dpotrf_;
Potrf<std::complex<float>> cpotrf_;
Potrf<std::complex<double>> zpotrf_;
Trsm<float> strsm_;
Trsm<double> dtrsm_;
Trsm<std::complex<float>> ctrsm_;
Trsm<std::complex<double>> ztrsm_;
Gemm<float> sgemm_;
Gemm<double> dgemm_;
Gemm<std::complex<float>> cgemm_;
Gemm<std::complex<double>> zgemm_;
Herk<float> ssyrk_;
Herk<double> dsyrk_;
Herk<std::complex<float>> cherk_;
Herk<std::complex<double>> zherk_;
// Null with any other BLAS.
__attribute__((weak, visibility("default"))) int openblas_get_num_threads();
__attribute__((weak, visibility("default"))) void openblas_set_num_threads(int);
}
// NOLINTEND(readability-identifier-naming)

namespace cufactor {
namespace {

template <class Routine, class... Routines>
Routine* pick(Routines*... routines) {
  return std::get<Routine*>(std::tuple(routines...));
}

std::mutex serialMutex;
int serialUsers = 0;
int threadsBefore = 0;

}  // namespace

template <class Scalar>
int Blas<Scalar>::cholesky(int size, Matrix a) {
  int info = 0;
  pick<Potrf<Scalar>>(spotrf_, dpotrf_, cpotrf_, zpotrf_)("L", &size, a.data, &a.stride, &info, 1);
  return info > 0 ? info - 1 : size;
}

template <class Scalar>
void Blas<Scalar>::solveFromRight(Op op, int rows, int cols, Matrix l, Matrix b) {
  const auto transpose = static_cast<char>(op);
  const Scalar one = 1;
  pick<Trsm<Scalar>>(strsm_, dtrsm_, ctrsm_, ztrsm_)("R", "L", &transpose, "N", &rows, &cols, &one, l.data, &l.stride,
                                                     b.data, &b.stride, 1, 1, 1, 1);
}

template <class Scalar>
void Blas<Scalar>::subtractProduct(Op op, int rows, int cols, int depth, Matrix a, Matrix b, int keep, Matrix c) {
  const auto transpose = static_cast<char>(op);
  const Scalar alpha = -1;
  const Scalar beta = static_cast<RealOf<Scalar>>(keep);
  pick<Gemm<Scalar>>(sgemm_, dgemm_, cgemm_, zgemm_)("N", &transpose, &rows, &cols, &depth, &alpha, a.data, &a.stride,
                                                     b.data, &b.stride, &beta, c.data, &c.stride, 1, 1);
}

template <class Scalar>
void Blas<Scalar>::subtractGram(int size, int depth, Matrix a, int keep, Matrix c) {
  const RealOf<Scalar> alpha = -1;
  const auto beta = static_cast<RealOf<Scalar>>(keep);
  pick<Herk<Scalar>>(ssyrk_, dsyrk_, cherk_, zherk_)("L", "N", &size, &depth, &alpha, a.data, &a.stride, &beta, c.data,
                                                     &c.stride, 1, 1);
}

template struct Blas<float>;
template struct Blas<double>;
template struct Blas<std::complex<float>>;
template struct Blas<std::complex<double>>;

SerialBlas::SerialBlas() {
  const std::lock_guard lock(serialMutex);
  if (serialUsers++ > 0 || openblas_set_num_threads == nullptr) return;
  threadsBefore = openblas_get_num_threads();
  openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  const std::lock_guard lock(serialMutex);
  if (--serialUsers == 0 && openblas_set_num_threads != nullptr) openblas_set_num_threads(threadsBefore);
}

}  // namespace cufactor

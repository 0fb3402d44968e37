#include "dense/engine/Lapack.h"

#include <cmath>

namespace cufactor::dense::fortran {

// Fortran takes everything by address, and the length of each string at the end.
using Text = const char*;
using Int = const int&;
using In = const void*;
using Out = void*;
using Length = std::size_t;

using Getrf = void(Int, Int, Out, Int, int*, int&);
using Getrs = void(Text, Int, Int, In, Int, const int*, Out, Int, int&, Length);
using Gecon = void(Text, Int, In, Int, In, Out, Out, Out, int&, Length);
using Geqrf = void(Int, Int, Out, Int, Out, Out, Int, int&);
using Orgqr = void(Int, Int, Int, Out, Int, In, Out, Int, int&);
using Ormqr = void(Text, Text, Int, Int, Int, Out, Int, In, Out, Int, Out, Int, int&, Length, Length);
using Tpqrt = void(Int, Int, Int, Int, Out, Int, Out, Int, Out, Int, Out, int&);
using RealGesdd = void(Text, Int, Int, Out, Int, Out, Out, Int, Out, Int, Out, Int, int*, int&, Length);
using ComplexGesdd = void(Text, Int, Int, Out, Int, Out, Out, Int, Out, Int, Out, Int, Out, int*, int&, Length);
using Lacpy = void(Text, Int, Int, In, Int, Out, Int, Length);
using Trsm = void(Text, Text, Text, Text, Int, Int, In, In, Int, Out, Int, Length, Length, Length, Length);
using Gemm = void(Text, Text, Int, Int, Int, In, In, Int, In, Int, In, Out, Int, Length, Length);

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
Getrs sgetrs_, dgetrs_, cgetrs_, zgetrs_;
Gecon sgecon_, dgecon_, cgecon_, zgecon_;
Geqrf sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_;
Orgqr sorgqr_, dorgqr_, cungqr_, zungqr_;
Ormqr sormqr_, dormqr_, cunmqr_, zunmqr_;
Tpqrt stpqrt_, dtpqrt_, ctpqrt_, ztpqrt_;
RealGesdd sgesdd_, dgesdd_;
ComplexGesdd cgesdd_, zgesdd_;
Lacpy slacpy_, dlacpy_, clacpy_, zlacpy_;
Trsm strsm_, dtrsm_, ctrsm_, ztrsm_;
Gemm sgemm_, dgemm_, cgemm_, zgemm_;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace cufactor::dense::fortran

namespace cufactor::dense {
namespace {

using namespace fortran;

/// A block's sizes as LAPACK counts them. The classes have refused what does not fit.
struct Sizes {
  explicit Sizes(const Block& block)
      : rows(static_cast<int>(block.rows)),
        cols(static_cast<int>(block.cols)),
        stride(static_cast<int>(std::max<Index>(block.stride, 1))) {}

  int rows;
  int cols;
  int stride;
};

bool isReal(ScalarType scalar) { return realTypeOf(scalar) == scalar; }

const char* letterOf(Form form, ScalarType scalar) {
  if (form == Form::Plain) return "N";
  return isReal(scalar) ? "T" : "C";
}

double realAt(const void* address, ScalarType scalar) {
  return realTypeOf(scalar) == ScalarType::Float ? *static_cast<const float*>(address)
                                                 : *static_cast<const double*>(address);
}

template <class T>
T* atLeast(Array<T>& array, Index count) {
  if (static_cast<Index>(array.size()) < count) array = Array<T>(count);
  return array.data();
}

}  // namespace

void* Lapack::scalars(ScalarType scalar, Index count) {
  return atLeast(m_scalars, piecesOf(count * static_cast<Index>(bytesOf(scalar)), sizeof m_scalars[0]));
}

template <class Routine>
void Lapack::withWorkspace(ScalarType scalar, const Routine& routine) {
  void* answer = scalars(scalar, 1);
  routine(answer, -1);
  // A float may have rounded the size down.
  const int size = checkedCount(std::llround(realAt(answer, scalar) * (1 + 1e-6)) + 1, "entries of workspace");
  routine(scalars(scalar, size), size);
}

void Lapack::factorLu(const Block& a, Index* swaps) {
  const Sizes size(a);
  const int count = std::min(size.rows, size.cols);
  int* narrow = atLeast(m_integers, count);
  int info = 0;
  choiceFor(a.scalar, sgetrf_, dgetrf_, cgetrf_, zgetrf_)(size.rows, size.cols, a.data, size.stride, narrow, info);
  std::copy_n(narrow, count, swaps);
}

void Lapack::solveLu(Form form, const Block& lu, const Index* swaps, const Block& b) {
  const Sizes size(b);
  int* narrow = atLeast(m_integers, size.rows);
  std::copy_n(swaps, size.rows, narrow);
  int info = 0;
  choiceFor(b.scalar, sgetrs_, dgetrs_, cgetrs_, zgetrs_)(letterOf(form, b.scalar), size.rows, size.cols, lu.data,
                                                          Sizes(lu).stride, narrow, b.data, size.stride, info, 1);
}

double Lapack::rcond(const Block& lu, double norm) {
  const Sizes size(lu);
  // Real types take integers in the place of the second workspace.
  void* result = atLeast(m_reals, 2 * lu.rows + 1);
  int info = 0;
  choiceFor(lu.scalar, sgecon_, dgecon_, cgecon_, zgecon_)("1", size.rows, lu.data, size.stride,
                                                           Coefficient(norm).as(lu.scalar), result,
                                                           scalars(lu.scalar, 4 * lu.rows), &m_reals[1], info, 1);
  return realAt(result, lu.scalar);
}

void Lapack::factorQr(const Block& a, const Block& coefficients) {
  const Sizes size(a);
  int info = 0;
  withWorkspace(a.scalar, [&](void* work, int length) {
    choiceFor(a.scalar, sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_)(size.rows, size.cols, a.data, size.stride,
                                                            coefficients.data, work, length, info);
  });
}

void Lapack::applyQ(Form form, const Block& qr, const Block& coefficients, const Block& b) {
  const Sizes size(b);
  int info = 0;
  withWorkspace(b.scalar, [&](void* work, int length) {
    choiceFor(b.scalar, sormqr_, dormqr_, cunmqr_, zunmqr_)(
        "L", letterOf(form, b.scalar), size.rows, size.cols, Sizes(coefficients).rows, qr.data, Sizes(qr).stride,
        coefficients.data, b.data, size.stride, work, length, info, 1, 1);
  });
}

void Lapack::formQ(const Block& qr, const Block& coefficients) {
  const Sizes size(qr);
  int info = 0;
  withWorkspace(qr.scalar, [&](void* work, int length) {
    choiceFor(qr.scalar, sorgqr_, dorgqr_, cungqr_, zungqr_)(size.rows, size.cols, size.cols, qr.data, size.stride,
                                                             coefficients.data, work, length, info);
  });
}

void Lapack::absorbRows(const Block& triangle, const Block& rows) {
  const Sizes size(rows);
  const int panel = std::clamp(size.cols / 8, std::min(size.cols, 4), 32);
  const Block work = packed(rows.scalar, scalars(rows.scalar, 2 * panel * rows.cols), panel * rows.cols, 2, false);
  int info = 0;
  choiceFor(rows.scalar, stpqrt_, dtpqrt_, ctpqrt_, ztpqrt_)(size.rows, size.cols, 0, panel, triangle.data,
                                                             Sizes(triangle).stride, rows.data, size.stride, work.data,
                                                             panel, columnsOf(work, 1, 1).data, info);
}

void Lapack::copyUpper(const Block& to, const Block& from) {
  const Sizes size(to);
  choiceFor(to.scalar, slacpy_, dlacpy_, clacpy_, zlacpy_)("U", size.cols, size.cols, from.data, Sizes(from).stride,
                                                           to.data, size.stride, 1);
}

void Lapack::solveTriangular(Triangle triangle, Form form, const Block& t, const Block& b) {
  const Sizes size(b);
  const bool upper = triangle == Triangle::Upper;
  choiceFor(b.scalar, strsm_, dtrsm_, ctrsm_, ztrsm_)(
      "L", upper ? "U" : "L", letterOf(form, b.scalar), upper ? "N" : "U", size.rows, size.cols,
      Coefficient(1).as(b.scalar), t.data, Sizes(t).stride, b.data, size.stride, 1, 1, 1, 1);
}

void Lapack::multiply(double alpha, Form form, const Block& a, const Block& b, double beta, const Block& c) {
  const Sizes size(c);
  choiceFor(c.scalar, sgemm_, dgemm_, cgemm_, zgemm_)(
      letterOf(form, c.scalar), "N", size.rows, size.cols, Sizes(b).rows, Coefficient(alpha).as(c.scalar), a.data,
      Sizes(a).stride, b.data, Sizes(b).stride, Coefficient(beta).as(c.scalar), c.data, size.stride, 1, 1);
}

void Lapack::subtract(const Block& c, const Block& a) {
  withScalar(c.scalar, [&](auto zero) {
    using Scalar = decltype(zero);
    for (Index col = 0; col < c.cols; ++col) {
      for (Index row = 0; row < c.rows; ++row) columnOf<Scalar>(c, col)[row] -= columnOf<Scalar>(a, col)[row];
    }
  });
}

bool Lapack::svd(const Block& a, const SvdBlocks& result) {
  const Sizes size(a);
  int* integers = atLeast(m_integers, 8 * a.rows);
  int info = 0;
  const auto call = [&](auto* routine, void* work, int length, auto... reals) {
    routine(result.vectors ? "S" : "N", size.rows, size.cols, a.data, size.stride, result.values.data, result.u.data,
            Sizes(result.u).stride, result.v.data, Sizes(result.v).stride, work, length, reals..., integers, info, 1);
  };
  withWorkspace(a.scalar, [&](void* work, int length) {
    if (isReal(a.scalar)) return call(a.scalar == ScalarType::Float ? sgesdd_ : dgesdd_, work, length);
    call(a.scalar == ScalarType::ComplexFloat ? cgesdd_ : zgesdd_, work, length,
         atLeast(m_reals, a.rows * (result.vectors ? 5 * a.rows + 7 : 7)));
  });
  return info == 0;
}

bool Lapack::polarSvd(const Block& /*a*/, const SvdBlocks& /*result*/) { return false; }

}  // namespace cufactor::dense

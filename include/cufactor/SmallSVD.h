// The singular value decomposition of one matrix of up to 32 by 32, for use inside kernels and on the host.
// It is the routine behind BatchedSVD. It needs neither Eigen nor a library to link, and allocates nothing.
#pragma once

#include <cufactor/SvdStatus.h>
#include <cufactor/detail/SmallJacobi.h>

namespace cufactor {

/// `Scalar` is float, double, or the complex type of std, cuda::std or Thrust.
template <class Scalar>
using SvdReal = typename detail::small::NumberTraits<Scalar>::Real;

/// A = U diag(values) Vᴴ. Matrices are column major, in any kind of memory. U or V may overwrite A.
template <class Scalar>
struct SvdOperands {
  int rows;
  int cols;
  const Scalar* a;
  int aStride;              ///< From one column to the next, in scalars.
  SvdReal<Scalar>* values;  ///< min(rows, cols) of them, largest first.
  Scalar* u;                ///< Null if it is not wanted.
  int uStride;
  Scalar* v;  ///< Null if it is not wanted.
  int vStride;
  bool full;  ///< Whether U and V are square, rather than min(rows, cols) wide.
};

/// For sizes that are known only at run time: the longer side is at most `MaxLong`, and the shorter at most `MaxShort`.
/// With `full`, both are at most `MaxShort`.
///
/// With one lane, any thread may call it. With more, that many consecutive lanes of a warp share a matrix and pass the
/// same operands. All 32 lanes must then call it together, and a team without a matrix passes no rows. The results are
/// spread over the team's writes, so `__syncwarp()` must come before they are read.
template <int MaxLong, int MaxShort, int Lanes = 1, class Scalar>
CUFACTOR_ANYWHERE SvdStatus smallSvd(const SvdOperands<Scalar>& operands) {
  static_assert(1 <= MaxShort && MaxShort <= MaxLong && MaxLong <= kMaxSmallSize, "the sides must be from 1 to 32");
  // A wide matrix is decomposed as its adjoint, whose U and V have changed places.
  const bool wide = operands.rows < operands.cols;
  const int longSide = wide ? operands.cols : operands.rows;
  const int shortSide = wide ? operands.rows : operands.cols;
  Scalar* const left = wide ? operands.v : operands.u;
  Scalar* const right = wide ? operands.u : operands.v;
  const int leftStride = wide ? operands.vStride : operands.uStride;
  const int rightStride = wide ? operands.uStride : operands.vStride;
  const int leftCols = left == nullptr ? 0 : operands.full ? longSide : shortSide;
  const bool fits = shortSide >= 0 && shortSide <= MaxShort && longSide <= MaxLong && leftCols <= MaxShort &&
                    operands.aStride >= operands.rows && (left == nullptr || leftStride >= longSide) &&
                    (right == nullptr || rightStride >= shortSide);

  detail::small::Jacobi<Scalar, MaxLong, MaxShort, Lanes> jacobi(fits ? longSide : 0, fits ? shortSide : 0,
                                                                 right != nullptr);
  const bool finite = jacobi.load(operands.a, operands.aStride, wide);
  const bool converged = jacobi.orthogonalize(finite);
  const bool inRange = jacobi.normalize();
  jacobi.complete(fits && finite ? leftCols : 0);
  jacobi.store(finite && converged, operands.values, left, leftStride, fits ? leftCols : 0, right, rightStride);
  if (!fits) return SvdStatus::WrongShape;
  if (!finite) return SvdStatus::NotFinite;
  if (!converged) return SvdStatus::NoConvergence;
  return inRange ? SvdStatus::Success : SvdStatus::Overflow;
}

/// For a size that is known at compile time, and matrices without gaps. U and V have min(Rows, Cols) columns.
template <int Rows, int Cols, int Lanes = 1, class Scalar>
CUFACTOR_ANYWHERE SvdStatus smallSvd(const Scalar* a, SvdReal<Scalar>* values, std::common_type_t<Scalar>* u = nullptr,
                                     std::common_type_t<Scalar>* v = nullptr) {
  constexpr int kLong = Rows + (Rows < Cols ? Cols - Rows : 0);
  return smallSvd<kLong, Rows + Cols - kLong, Lanes>(
      SvdOperands<Scalar>{Rows, Cols, a, Rows, values, u, Rows, v, Cols, false});
}

}  // namespace cufactor

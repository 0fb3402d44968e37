// The BLAS and LAPACK calls of the host back end, by scalar type.
#pragma once

#include <cstddef>

namespace cufactor {

/// A column-major matrix that does not know its size.
template <class Scalar>
struct MatrixRef {
  Scalar* data;
  int stride;

  Scalar* column(int index) const { return data + std::ptrdiff_t{stride} * index; }
  Scalar& operator()(int row, int col) const { return column(col)[row]; }
  MatrixRef from(int row, int col) const { return {column(col) + row, stride}; }
};

enum class Op : char { None = 'N', Adjoint = 'C' };

template <class Scalar>
struct Blas {
  using Matrix = MatrixRef<Scalar>;

  /// Factors the lower triangle in place, up to the first pivot that is not positive. Returns how many columns it did.
  static int cholesky(int size, Matrix a);
  /// b = b op(l)⁻¹, for a lower triangular l.
  static void solveFromRight(Op op, int rows, int cols, Matrix l, Matrix b);
  /// c = keep c - a op(b), where `keep` is 0 or 1.
  static void subtractProduct(Op op, int rows, int cols, int depth, Matrix a, Matrix b, int keep, Matrix c);
  /// The lower triangle of c = keep c - a aᴴ.
  static void subtractGram(int size, int depth, Matrix a, int keep, Matrix c);
};

/// While one of these lives, OpenBLAS starts no threads of its own. They would fight ours for the cores, and change
/// the order of summation.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();
};

}  // namespace cufactor

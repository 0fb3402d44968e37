// Untyped views of the user's matrices: what the templates hand to the compiled core.
#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

namespace cufactor::detail {

enum class ScalarType { Float, Double, ComplexFloat, ComplexDouble };

template <class Scalar>
constexpr ScalarType scalarTypeOf() {
  if constexpr (std::is_same_v<Scalar, float>) {
    return ScalarType::Float;
  } else if constexpr (std::is_same_v<Scalar, double>) {
    return ScalarType::Double;
  } else if constexpr (std::is_same_v<Scalar, std::complex<float>>) {
    return ScalarType::ComplexFloat;
  } else {
    static_assert(std::is_same_v<Scalar, std::complex<double>>, "cufactor takes float, double and their complex forms");
    return ScalarType::ComplexDouble;
  }
}

template <class Index>
constexpr bool isSupportedIndex = std::is_signed_v<Index> && (sizeof(Index) == 4 || sizeof(Index) == 8);

/// A compressed matrix, not yet checked. "Outer" is the row of a row-major matrix, else the column.
struct SparseView {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t capacity = 0;  ///< How far `indices` and `values` may be read.
  const void* offsets = nullptr;
  const void* counts = nullptr;  ///< Entries in use for each outer index, if there are gaps; else null.
  const void* indices = nullptr;
  const void* values = nullptr;
  bool wideIndices = false;  ///< 64 bits, not 32.
  bool rowMajor = false;
  bool lower = true;  ///< Which triangle is read.
  bool onDevice = false;
};

enum class Sweeps {
  Both,
  Forward,   ///< With L alone.
  Backward,  ///< With its adjoint alone.
};

/// Column-major right-hand sides and solutions, of equal shape. They are the same memory or do not overlap.
struct SolveView {
  const void* b = nullptr;
  void* x = nullptr;
  std::int64_t bStride = 0;
  std::int64_t xStride = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  bool onDevice = false;
  Sweeps sweeps = Sweeps::Both;
  bool inFactorOrder = false;  ///< Whether rows are numbered as in L, not as in A.
};

/// A column-major matrix whose size is known.
struct DenseView {
  void* data = nullptr;
  std::int64_t stride = 0;
  bool onDevice = false;
};

/// Room for the lower triangles of all fronts, column after column, and for the row of L of each row of A.
struct FactorEntries {
  int* rows = nullptr;
  int* columns = nullptr;
  void* values = nullptr;
  int* positions = nullptr;
  bool onDevice = false;
};

/// The entries of the inverse on a compressed pattern, or without offsets on the diagonal.
struct EntryQuery {
  std::int64_t count = 0;
  void* values = nullptr;
  bool onDevice = false;
  const void* offsets = nullptr;
  const void* indices = nullptr;
  bool wideIndices = false;
  bool rowMajor = false;
};

}  // namespace cufactor::detail

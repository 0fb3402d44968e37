// Parts and sizes of blocks.
#pragma once

#include <cufactor/detail/Dense.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstdint>

#include "support/Scalar.h"

namespace cufactor::dense {

using Index = std::int64_t;

inline Index piecesOf(Index count, Index piece) { return (count + piece - 1) / piece; }

inline bool isEmpty(const Block& block) { return block.rows == 0 || block.cols == 0; }
inline std::size_t bytesOf(const Block& block) { return block.rows * block.cols * cufactor::bytesOf(block.scalar); }
using cufactor::bytesOf;

/// A block without gaps, whose stride BLAS accepts even if it is empty.
inline Block packed(ScalarType scalar, void* data, Index rows, Index cols, bool onDevice) {
  return {scalar, data, rows, cols, std::max<Index>(rows, 1), onDevice};
}

inline Block partOf(Block block, Index row, Index col, Index rows, Index cols) {
  const auto bytes = static_cast<Index>(bytesOf(block.scalar));
  if (rows > 0 && cols > 0)
    block.data = static_cast<char*>(block.data) + (row * block.step + col * block.stride) * bytes;
  block.rows = rows;
  block.cols = cols;
  return block;
}

/// These stop at the end of the block.
inline Block rowsOf(const Block& block, Index first, Index count) {
  return partOf(block, first, 0, std::min(count, block.rows - first), block.cols);
}
inline Block columnsOf(const Block& block, Index first, Index count) {
  return partOf(block, 0, first, block.rows, std::min(count, block.cols - first));
}

template <class Scalar>
Scalar* columnOf(const Block& block, Index col) {
  return static_cast<Scalar*>(block.data) + col * block.stride;
}

/// The choice for a scalar type, in the order of BLAS's letters s, d, c and z.
template <class Choice>
Choice choiceFor(ScalarType scalar, Choice s, Choice d, Choice c, Choice z) {
  return std::array{s, d, c, z}[static_cast<int>(scalar)];
}

inline ScalarType realTypeOf(ScalarType scalar) {
  return choiceFor(scalar, ScalarType::Float, ScalarType::Double, ScalarType::Float, ScalarType::Double);
}

inline double epsilonOf(ScalarType scalar) {
  return realTypeOf(scalar) == ScalarType::Float ? FLT_EPSILON : DBL_EPSILON;
}

/// A real number, laid out as a scalar of any of the four types.
class Coefficient {
 public:
  explicit Coefficient(double value) : m_single{static_cast<float>(value), 0}, m_double{value, 0} {}

  const void* as(ScalarType scalar) const {
    return realTypeOf(scalar) == ScalarType::Float ? static_cast<const void*>(m_single.data()) : m_double.data();
  }

 private:
  alignas(16) std::array<float, 2> m_single;
  alignas(16) std::array<double, 2> m_double;
};

}  // namespace cufactor::dense

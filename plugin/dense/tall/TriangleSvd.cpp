#include "dense/tall/TriangleSvd.h"

#include <cufactor/Error.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>

#include "dense/Tuning.h"
#include "dense/engine/HostCopy.h"

namespace cufactor::dense {
namespace {

/// The input, and the results.
std::pair<Block, SvdBlocks> splitForSvd(const Block& matrices, const Block& values, bool vectors) {
  const Index size = matrices.rows;
  return {columnsOf(matrices, 0, size),
          {values, columnsOf(matrices, size, size), columnsOf(matrices, 2 * size, size), vectors}};
}

/// to = from times a power of two, which may itself be out of range.
void copyScaled(const Block& to, const Block& from, int exponent) {
  withScalar(to.scalar, [&](auto zero) {
    using Scalar = decltype(zero);
    const auto first = std::ldexp(RealOf<Scalar>(1), exponent / 2);
    const auto second = std::ldexp(RealOf<Scalar>(1), exponent - exponent / 2);
    for (Index col = 0; col < to.cols; ++col) {
      std::transform(columnOf<Scalar>(from, col), columnOf<Scalar>(from, col) + to.rows, columnOf<Scalar>(to, col),
                     [&](Scalar value) { return value * first * second; });
    }
  });
}

/// Between the precisions of real scalars, or of complex ones.
void convert(const Block& to, const Block& from) {
  const Index reals = to.rows * static_cast<Index>(bytesOf(to.scalar) / bytesOf(realTypeOf(to.scalar)));
  for (Index col = 0; col < to.cols; ++col) {
    void* target = columnsOf(to, col, 1).data;
    const void* source = columnsOf(from, col, 1).data;
    if (realTypeOf(to.scalar) == ScalarType::Double) {
      std::copy_n(static_cast<const float*>(source), reals, static_cast<double*>(target));
    } else {
      std::copy_n(static_cast<const double*>(source), reals, static_cast<float*>(target));
    }
  }
}

void replaceByAdjoint(const Block& square) {
  withScalar(square.scalar, [&](auto zero) {
    using Scalar = decltype(zero);
    for (Index col = 0; col < square.cols; ++col) {
      for (Index row = 0; row <= col; ++row) {
        Scalar& above = columnOf<Scalar>(square, col)[row];
        Scalar& below = columnOf<Scalar>(square, row)[col];
        above = conjugate(std::exchange(below, conjugate(above)));
      }
    }
  });
}

struct Extremes {
  double largestEntry = 0;
  double leastPivot = std::numeric_limits<double>::infinity();
};

Extremes extremesOf(const Block& triangle) {
  return withEntries(triangle, [&](auto entries) {
    Extremes extremes;
    for (Index col = 0; col < triangle.cols; ++col) {
      for (Index row = 0; row <= col; ++row) {
        extremes.largestEntry = std::max(extremes.largestEntry, entries.magnitude(row, col));
      }
      extremes.leastPivot = std::min(extremes.leastPivot, entries.magnitude(col, col));
    }
    return extremes;
  });
}

}  // namespace

void TriangleSvd::reserve(ScalarType scalar, Index size, bool vectors) {
  std::tie(m_input, m_result) = splitForSvd(reserveOnHost(m_matrices, scalar, size, 3 * size),
                                            reserveOnHost(m_values, realTypeOf(scalar), size, 1), vectors);
}

void TriangleSvd::fail(ScalarType scalar, Index size, bool vectors) {
  reserve(scalar, size, vectors);
  for (const Block& block : {m_result.values, m_result.u, m_result.v}) {
    if (!isEmpty(block)) std::memset(block.data, 0xff, bytesOf(block));
  }
}

bool TriangleSvd::compute(Engine& engine, const Block& triangle, bool vectors) {
  reserve(triangle.scalar, triangle.cols, vectors);
  if (isEmpty(triangle)) return true;
  try {
    if (engine.onDevice() && triangle.cols > kHostSvdColumns && computeOnDevice(engine, triangle)) return true;
  } catch (const OutOfMemory&) {
    m_matrices.onDevice.reset();  // the host does it
  }
  return computeOnHost(triangle);
}

/// LAPACK neglects entries of up to some tens of eps, so it works in double precision for all scalars.
bool TriangleSvd::computeOnHost(const Block& triangle) {
  if (realTypeOf(triangle.scalar) == ScalarType::Double) {
    copyPiece(m_input, triangle);
    if (!m_lapack.svd(m_input, m_result)) return false;
  } else if (!computeWidened(triangle)) {
    return false;
  }
  if (m_result.vectors) replaceByAdjoint(m_result.v);
  return true;
}

bool TriangleSvd::computeWidened(const Block& triangle) {
  const Index size = triangle.cols;
  const ScalarType wide = triangle.scalar == ScalarType::Float ? ScalarType::Double : ScalarType::ComplexDouble;
  const auto [input, result] = splitForSvd(reserveOnHost(m_wideMatrices, wide, size, 3 * size),
                                           reserveOnHost(m_wideValues, ScalarType::Double, size, 1), m_result.vectors);
  convert(input, triangle);
  if (!m_lapack.svd(input, result)) return false;
  convert(m_result.values, result.values);
  if (!m_result.vectors) return true;
  convert(m_result.u, result.u);
  convert(m_result.v, result.v);
  return true;
}

bool TriangleSvd::computeOnDevice(Engine& engine, const Block& triangle) {
  const Index size = triangle.cols;
  const auto [input, result] = splitForSvd(engine.reserve(m_matrices, size, 3 * size),
                                           engine.reserve(m_values, m_result.values.scalar, size, 1), m_result.vectors);
  // Unlike LAPACK, cuSOLVER does not promise to scale.
  const Extremes extremes = extremesOf(triangle);
  int exponent = 0;
  std::frexp(extremes.largestEntry, &exponent);
  copyScaled(m_input, triangle, -exponent);

  // The polar decomposition would refuse a triangle whose diagonal shows it to be nearly singular.
  bool polar = extremes.leastPivot > std::sqrt(epsilonOf(triangle.scalar)) * extremes.largestEntry;
  if (polar) {
    engine.copy(input, m_input);
    polar = engine.routines().polarSvd(input, result);
  }
  if (!polar) {
    engine.copy(input, m_input);
    if (!engine.routines().svd(input, result)) return false;
  }
  engine.copy(m_result.values, result.values);
  copyScaled(m_result.values, m_result.values, exponent);
  if (!m_result.vectors) return true;
  engine.copy(m_result.u, result.u);
  engine.copy(m_result.v, result.v);
  if (!polar) replaceByAdjoint(m_result.v);
  return true;
}

}  // namespace cufactor::dense

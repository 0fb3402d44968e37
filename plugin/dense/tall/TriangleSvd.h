// The SVD of the triangle that a tall matrix was reduced to.
#pragma once

#include "dense/engine/Engine.h"
#include "dense/engine/Lapack.h"

namespace cufactor::dense {

class TriangleSvd {
 public:
  /// The triangle is on the host, and finite. A large one goes to the engine's device. Returns whether it converged.
  bool compute(Engine& engine, const Block& triangle, bool vectors);
  /// Makes results of that size that are all NaN.
  void fail(ScalarType scalar, Index size, bool vectors);

  /// On the host.
  const SvdBlocks& result() const { return m_result; }

 private:
  void reserve(ScalarType scalar, Index size, bool vectors);
  bool computeOnHost(const Block& triangle);
  bool computeWidened(const Block& triangle);
  bool computeOnDevice(Engine& engine, const Block& triangle);

  Lapack m_lapack;
  Storage m_matrices;
  Storage m_values;
  Storage m_wideMatrices;
  Storage m_wideValues;
  Block m_input;
  SvdBlocks m_result;
};

}  // namespace cufactor::dense

// The values of L on the host.
#pragma once

#include <algorithm>
#include <cstdint>

#include "host/Blas.h"
#include "symbolic/SymbolicFactor.h"

namespace cufactor {

/// One column-major panel a front: its pivot columns, at its full height.
template <class Scalar>
class HostFactor {
 public:
  explicit HostFactor(const SymbolicFactor& symbolic) : m_symbolic(symbolic), m_offsets(symbolic.frontCount() + 1) {
    m_offsets[0] = 0;
    std::int64_t largestUpdate = 0;
    for (int index = 0; index < symbolic.frontCount(); ++index) {
      const Front& front = symbolic.fronts[index];
      m_offsets[index + 1] = m_offsets[index] + std::int64_t{front.pivots} * front.height();
      largestUpdate = std::max(largestUpdate, std::int64_t{front.updateRows} * front.updateRows / 2);
    }
    requireHostMemory((m_offsets.back() + 2 * largestUpdate) * sizeof(Scalar));
    m_values.resize(m_offsets.back());
  }

  const SymbolicFactor& symbolic() const { return m_symbolic; }
  std::int64_t storedEntries() const { return m_offsets.back(); }
  MatrixRef<Scalar> panel(int front) const {
    return {m_values.data() + m_offsets[front], m_symbolic.fronts[front].height()};
  }
  /// For a leaf with one pivot, its entries below the diagonal; else null. Such a front's update is not stored, since
  /// its parent multiplies it out as fast as it would read it.
  const Scalar* loneColumn(int front) const {
    const bool lone = m_symbolic.fronts[front].pivots == 1 && m_symbolic.tree.children[front].empty();
    return lone ? m_values.data() + m_offsets[front] + 1 : nullptr;
  }

 private:
  const SymbolicFactor& m_symbolic;
  Array<std::int64_t> m_offsets;
  mutable Array<Scalar> m_values;  // the BLAS wrappers have one matrix type, for reading and writing
};

}  // namespace cufactor

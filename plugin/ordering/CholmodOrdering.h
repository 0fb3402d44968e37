// The cholmod_common that users see, and the orderings that CHOLMOD chooses by it.
#pragma once

#include <cholmod.h>

#include <cstdint>
#include <vector>

#include "ordering/Graph.h"

namespace cufactor {

class CholmodCommon {
 public:
  /// `wideIndices` starts it for the cholmod_l_ functions.
  explicit CholmodCommon(bool wideIndices);
  CholmodCommon(const CholmodCommon&) = delete;
  CholmodCommon& operator=(const CholmodCommon&) = delete;
  ~CholmodCommon();

  cholmod_common& get() { return m_common; }
  /// Whether the user has asked for particular ordering methods.
  bool hasMethods() const { return m_common.nmethods != 0 || m_common.default_nesdis != 0; }
  /// Every setting that bears on the ordering.
  std::vector<double> orderingSettings() const;
  /// What cholmod_analyze chooses for a graph with sorted neighbours.
  VertexOrder order(const Graph& graph);

 private:
  cholmod_common m_common{};
  bool m_wideIndices;
};

/// CHOLMOD's view of a square pattern. `stype` is positive for its upper triangle, and negative for its lower.
template <class Index>
cholmod_sparse cholmodPattern(int size, const Index* offsets, const Index* indices, int stype) {
  cholmod_sparse view{};
  view.nrow = view.ncol = size;
  view.nzmax = offsets[size];
  view.p = const_cast<Index*>(offsets);
  view.i = const_cast<Index*>(indices);
  view.stype = stype;
  view.itype = sizeof(Index) == sizeof(int) ? CHOLMOD_INT : CHOLMOD_LONG;
  view.xtype = CHOLMOD_PATTERN;
  view.dtype = CHOLMOD_DOUBLE;
  view.packed = 1;
  return view;
}

}  // namespace cufactor

// The engine on cuBLAS, cuSOLVER and a few kernels.
#pragma once

#include "dense/engine/CudaStager.h"
#include "dense/engine/Engine.h"
#include "dense/engine/Kernels.h"

namespace cufactor::dense {

class CudaEngine final : public Engine {
 public:
  CudaEngine(ScalarType scalar, const Options& options);

  gpu::Context& context() { return m_context; }
  Stager& stager() { return m_stager; }
  SideStream& uploads() { return m_uploads; }

  std::size_t deviceBytes() const override { return m_context.peakBytes(); }
  using Engine::reserve;
  Block reserve(Storage& storage, ScalarType scalar, Index rows, Index cols) override;
  void copy(const Block& to, const Block& from) override;
  void fill(const Block& block, int byte) override;
  void sumColumns(const Block& matrix, double* sums) override;
  void readPivots(const Block& factors, bool lu, Pivot* pivots) override;
  bool loadAndFactorLu(const Block& lu, const Block& from, double* sums, Index* swaps) override;
  void factorQr(const Block& a, const Block& coefficients) override;
  void applyQ(Form form, const Block& qr, const Block& coefficients, const Block& b) override;
  void solveUpper(Form form, const Block& u, const Block& b) override;
  Routines& routines() override { return *m_vendor; }
  std::unique_ptr<RowReducer> makeReducer() override;

 private:
  /// Runs the kernel with `field` pointing to room for `count` items, and downloads them.
  template <class Item>
  void inspect(InspectArguments arguments, Item* InspectArguments::* field, Item* items, Index count);
  /// Applies swaps on the device to the rows of a block, and leaves a copy of them in m_swaps.
  void swapRows(const Block& block, const Index* swaps, Index count);

  gpu::Context m_context;
  SideStream m_uploads;
  Stager m_stager;
  std::unique_ptr<Routines> m_vendor;
  gpu::Buffer m_findings;
  Array<Index> m_swaps;
  Array<int> m_order;
};

}  // namespace cufactor::dense

// The LU factorization of a large matrix from the host: its first columns are factored while the others arrive.
#include <numeric>

#include "dense/engine/CudaEngine.h"

namespace cufactor::dense {

bool CudaEngine::loadAndFactorLu(const Block& lu, const Block& from, double* sums, Index* swaps) {
  const Index size = lu.rows;
  const Index early = std::min<Index>(bytesOf(lu) / kBytesPerLuColumn, size / 4) / kLuColumnRun * kLuColumnRun;
  const auto sharedBytes = static_cast<Index>(size * bytesOf(lu.scalar));
  if (from.onDevice || early == 0 || sharedBytes > gpu::runtime::limits().sharedBytesPerBlock) {
    return Engine::loadAndFactorLu(lu, from, sums, swaps);
  }
  // The load waits for the stream, so no earlier solve reads the factors when the side stream overwrites them.
  const Block left = columnsOf(lu, 0, early);
  if (!Engine::loadAndFactorLu(left, columnsOf(from, 0, early), sums, swaps)) return false;
  const Block right = columnsOf(lu, early, size);
  m_stager.upload(right, columnsOf(from, early, size), m_uploads.get());
  m_uploads.joinInto(m_context.stream());
  if (!load(right, right, sums + early)) return false;

  const Block upper = rowsOf(right, 0, early);
  const Block lower = rowsOf(left, early, size);
  const Block rest = rowsOf(right, early, size);
  swapRows(right, swaps, early);
  m_vendor->solveTriangular(Triangle::UnitLower, Form::Plain, left, upper);
  m_vendor->multiply(-1, Form::Plain, lower, upper, 1, rest);
  m_vendor->factorLu(rest, swaps + early);
  swapRows(lower, swaps + early, rest.rows);
  for (Index& swap : m_swaps) swap += early;
  gpu::runtime::copy(swaps + early, m_swaps.data(), m_swaps.size() * sizeof(Index), m_context.stream());
  return true;
}

void CudaEngine::swapRows(const Block& block, const Index* swaps, Index count) {
  m_swaps.resize(count);
  gpu::runtime::copy(m_swaps.data(), swaps, count * sizeof(Index), m_context.stream());
  gpu::runtime::synchronize(m_context.stream());
  m_order.resize(block.rows);
  std::ranges::iota(m_order, 0);
  for (Index row = 0; row < count; ++row) std::swap(m_order[row], m_order[m_swaps[row] - 1]);

  m_context.reserve(m_findings, m_order.size() * sizeof(int));
  gpu::runtime::copy(m_findings.get(), m_order.data(), m_order.size() * sizeof(int), m_context.stream());
  const auto words = static_cast<int>(bytesOf(block.scalar) / sizeof(int));
  gpu::runtime::prepare(reorderKernel(), gpu::runtime::limits().sharedBytesPerBlock);
  m_context.launch(reorderKernel(), static_cast<int>(block.cols), static_cast<int>(block.rows * bytesOf(block.scalar)),
                   {block, words, static_cast<const int*>(m_findings.get())});
}

}  // namespace cufactor::dense

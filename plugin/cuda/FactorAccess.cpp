// The members of CudaExecutor that move entries of L, and of the inverse, in and out.
#include <algorithm>
#include <array>

#include "cuda/CudaExecutor.h"

namespace cufactor::gpu {
namespace {

/// Writes L⁻ᴴ above the diagonal of a block that holds L.
template <class Scalar>
void addInverse(Scalar* block) {
  for (int row = 0; row < kBlockSize; ++row) {
    std::array<Scalar, kBlockSize> solved{};
    solved[row] = 1;
    for (int column = row; column < kBlockSize; ++column) {
      const Scalar* l = block + column * kBlockSize;
      for (int k = row; k < column; ++k) solved[column] -= solved[k] * conjugate(l[k]);
      solved[column] /= std::real(l[column]);
    }
    std::copy(solved.begin() + row + 1, solved.end(), block + row * kBlockSize + row + 1);
  }
}

}  // namespace

void CudaExecutor::access(AccessArguments arguments, const DeviceFactor& factor) const {
  arguments.size = factor.size;
  arguments.index = factor.index;
  arguments.fronts = factor.fronts;
  arguments.factor = factor.values;
  arguments.factorBlocksPerMember = factor.blocks;
  m_context.launchOver(accessKernel(factor.scalar), arguments.items, arguments);
}

Array<double> CudaExecutor::diagonal() const {
  const Scope scope(m_context.device(), "cufactor diagonal");
  const std::lock_guard lock(m_mutex);
  Array<double> diagonal(static_cast<std::size_t>(m_factor.size) * m_factor.members);
  AccessArguments arguments{};
  arguments.job = AccessArguments::kDiagonal;
  arguments.items = static_cast<std::int64_t>(diagonal.size());
  arguments.values = m_substituter.stagedColumn();
  access(arguments, m_factor);
  runtime::copy(diagonal.data(), arguments.values, diagonal.size() * sizeof(double), m_context.stream());
  runtime::synchronize(m_context.stream());
  return diagonal;
}

void CudaExecutor::takeKept() {
  AccessArguments arguments{};
  arguments.job = AccessArguments::kTakeKept;
  arguments.items = std::int64_t{kWarpSize} * m_symbolic.keptColumns;
  arguments.values = m_kept;
  access(arguments, m_factor);
}

void CudaExecutor::readKept(const DenseView& target) const {
  const Scope scope(m_context.device(), "cufactor Schur complement");
  if (target.onDevice) requireDeviceMemory(target.data, "the Schur complement");
  const std::int64_t size = m_symbolic.keptColumns;
  m_context.copyColumns(target.data, target.stride, m_kept, size, size, size, m_factor.scalar);
  runtime::synchronize(m_context.stream());
}

/// Calls `visit(stored, listed)` for each entry of L, in an image of its blocks and in a list of its columns.
template <class Scalar, class Listed, class Visit>
void CudaExecutor::forEachEntry(Scalar* image, Listed* list, const Visit& visit) const {
  m_symbolic.forEachColumn([&](int index, int pivot, std::int64_t first) {
    const Front& front = m_symbolic.fronts[index];
    const FrontShape shape(front);
    Scalar* stored = image + std::int64_t{m_factorOffsets[index]} * kBlockEntries;
    for (int row = pivot; row < front.height(); ++row) visit(stored[shape.factorEntry(row, pivot)], list[first++]);
  });
}

void CudaExecutor::copyImage(void* image, bool toHost) const {
  const std::size_t bytes = m_factor.blocks * (kBlockEntries * bytesOf(m_factor.scalar));
  const auto copy = [&](void* own, std::size_t first, std::size_t end) {
    void* part = static_cast<char*>(image) + first;
    runtime::copy(toHost ? part : own, toHost ? own : part, end - first, m_context.stream());
  };
  copy(m_factor.values.spilled, 0, m_spilledBytes);
  copy(m_factor.values.window, m_spilledBytes, bytes);
  runtime::synchronize(m_context.stream());
}

void CudaExecutor::readFactor(const FactorEntries& entries) const {
  const Scope scope(m_context.device(), "cufactor export");
  if (entries.onDevice) return listEntries(entries);
  withScalar(m_factor.scalar, [&](auto zero) {
    using Scalar = decltype(zero);
    Array<Scalar> image(std::int64_t{m_factor.blocks} * kBlockEntries);
    copyImage(image.data(), true);
    forEachEntry(image.data(), static_cast<Scalar*>(entries.values),
                 [](const Scalar& stored, Scalar& listed) { listed = stored; });
  });
}

void CudaExecutor::listEntries(const FactorEntries& entries) const {
  for (const void* array :
       std::array<const void*, 4>{entries.rows, entries.columns, entries.values, entries.positions}) {
    requireDeviceMemory(array, "the factor's new place");
  }
  const std::lock_guard lock(m_mutex);
  const Array<std::int64_t> firstEntries = m_symbolic.firstEntries();
  AccessArguments arguments{};
  arguments.job = AccessArguments::kListEntries;
  arguments.items = std::int64_t{kWarpSize} * m_factor.size;
  arguments.rows = entries.rows;
  arguments.columns = entries.columns;
  arguments.values = entries.values;
  BufferLayout layout;
  layout.addCopy(arguments.firstEntries, firstEntries);
  Buffer buffer;
  layout.place(m_context, buffer);
  access(arguments, m_factor);
  runtime::copy(entries.positions, m_factor.index.positions, m_factor.size * sizeof(int), m_context.stream());
  runtime::synchronize(m_context.stream());
}

void CudaExecutor::writeFactor(const void* values) {
  const Scope scope(m_context.device(), "cufactor import");
  withScalar(m_factor.scalar, [&](auto zero) {
    using Scalar = decltype(zero);
    Array<Scalar> image(std::int64_t{m_factor.blocks} * kBlockEntries, zero);
    forEachEntry(image.data(), static_cast<const Scalar*>(values),
                 [](Scalar& stored, const Scalar& listed) { stored = listed; });
    parallelFor(m_symbolic.frontCount(), 64, [&](int index) {
      const FrontShape shape(m_symbolic.fronts[index]);
      for (int row = 0; row < shape.pivotBlocks; ++row) {
        Scalar* block = image.data() + std::int64_t{m_factorOffsets[index] + triangle(row) + row} * kBlockEntries;
        for (int k = shape.pivots - row * kBlockSize; k < kBlockSize; ++k) block[k * (kBlockSize + 1)] = 1;
        addInverse(block);
      }
    });
    copyImage(image.data(), false);
  });
}

void CudaExecutor::readInverse(const EntryQuery& query) const {
  const Scope scope(m_context.device(), "cufactor inverse");
  const std::lock_guard lock(m_mutex);
  AccessArguments arguments{};
  arguments.job = AccessArguments::kLookUp;
  arguments.items = query.count;
  arguments.query = query;
  arguments.values = query.values;
  const std::size_t valueBytes = query.count * bytesOf(m_factor.scalar);
  if (query.onDevice) {
    requireDeviceMemory(query.values, "the entries of the inverse");
    if (query.offsets != nullptr) requireDeviceMemory(query.offsets, "the offsets");
    if (query.offsets != nullptr) requireDeviceMemory(query.indices, "the column indices");
  } else {
    const std::size_t indexBytes = query.wideIndices ? 8 : 4;
    BufferLayout layout;
    layout.add(arguments.values, valueBytes);
    if (query.offsets != nullptr) {
      layout.addCopy(arguments.query.offsets, query.offsets, (m_factor.size + 1) * indexBytes);
      layout.addCopy(arguments.query.indices, query.indices, query.count * indexBytes);
    }
    layout.place(m_context, m_query);
  }
  if (!m_inverter) m_inverter.emplace(m_context, m_factor, m_symbolic, m_factorOffsets, m_target);
  if (!m_isInverted) m_inverter->invert();
  m_isInverted = true;
  access(arguments, m_inverter->inverse());
  if (!query.onDevice) runtime::copy(query.values, arguments.values, valueBytes, m_context.stream());
  runtime::synchronize(m_context.stream());
}

}  // namespace cufactor::gpu

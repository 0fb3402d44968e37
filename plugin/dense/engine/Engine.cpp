#include "dense/engine/Engine.h"

#include "cuda/DeviceAccess.h"
#include "dense/Tuning.h"
#include "solver/ResolveOptions.h"

namespace cufactor::dense {

Block reserveOnHost(Storage& storage, ScalarType scalar, Index rows, Index cols) {
  Block block = packed(scalar, nullptr, rows, cols, false);
  const std::size_t count = bytesOf(block) / sizeof storage.onHost[0] + 1;
  if (storage.onHost.size() < count) {
    requireHostMemory(bytesOf(block));
    storage.onHost = decltype(storage.onHost)();
    storage.onHost.resize(count);
  }
  block.data = storage.onHost.data();
  return block;
}

void copyOnStream(const Block& to, const Block& from, gpu::Stream stream) {
  const std::size_t bytes = bytesOf(to.scalar);
  gpu::runtime::copyStrided(to.data, to.stride * bytes, from.data, from.stride * bytes, to.rows * bytes, to.cols,
                            stream);
}

std::optional<gpu::Scope> Engine::enter(const char* phase) const {
  return onDevice() ? std::optional<gpu::Scope>(std::in_place, m_options.device, phase) : std::optional<gpu::Scope>();
}

void Engine::checkOperand(const Block& block, const char* name) const {
  if (!block.onDevice || isEmpty(block)) return;
  const gpu::Scope scope(m_options.device, "cufactor check");
  gpu::requireDeviceMemory(block.data, name);
}

bool Engine::load(const Block& to, const Block& from, double* sums) {
  copy(to, from);
  sumColumns(to, sums);
  return std::none_of(sums, sums + to.cols, [](double sum) { return std::isnan(sum); });
}

bool Engine::loadAndFactorLu(const Block& lu, const Block& from, double* sums, Index* swaps) {
  if (!load(lu, from, sums)) return false;
  routines().factorLu(lu, swaps);
  return true;
}

Placement::Placement(const Options& options, const Block& shape, double flops)
    : m_scalar(shape.scalar), m_options(resolveOptions(options, shape.onDevice)) {
  if (m_options.backend != Backend::Auto) return;
  const double work = (realTypeOf(m_scalar) == m_scalar ? 1 : 4) * flops +
                      kFlopsPerEntry * static_cast<double>(shape.rows) * static_cast<double>(shape.cols);
  m_free = work > kGpuFlops && gpu::whyUnusable(m_options).empty();
  m_options.backend = m_free ? Backend::Cuda : Backend::Host;
  if (m_free) m_options = gpu::onCurrentDevice(m_options);
}

bool Placement::isFor(const Engine& engine) const {
  return engine.options().backend == m_options.backend && engine.options().device == m_options.device;
}

std::unique_ptr<Engine> Placement::makeEngine() const {
  return onDevice() ? makeCudaEngine(m_scalar, m_options) : makeHostEngine(m_scalar, m_options);
}

bool Placement::retreat() {
  if (m_free) m_options.backend = Backend::Host;
  return std::exchange(m_free, false);
}

}  // namespace cufactor::dense

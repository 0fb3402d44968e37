#include "cuda/Context.h"

#include <cufactor/Error.h>

#include <algorithm>
#include <limits>
#include <string>

namespace cufactor::gpu {

Scope::Scope(int device, const char* phase) {
  if (const int current = runtime::currentDevice(); device >= 0 && device != current) {
    if (!runtime::setDevice(device)) throw Error("CUDA failed to select device " + std::to_string(device));
    m_restored = current;
  }
  runtime::pushRange(phase);
}

Scope::~Scope() {
  runtime::popRange();
  if (m_restored >= 0) runtime::setDevice(m_restored);
}

void requireDeviceMemory(const void* pointer, const char* name) {
  if (runtime::isDeviceMemory(pointer)) return;
  throw Error(std::string("the pointer to ") + name + " is not to memory of device " +
              std::to_string(runtime::currentDevice()) + "; pass host data as Eigen matrices, or set Options::device");
}

int residentBlocks(const KernelHandle& kernel, int sharedBytes) {
  return runtime::prepare(kernel, sharedBytes) * runtime::limits().multiprocessors;
}

void BufferRelease::operator()(void* memory) const noexcept {
  runtime::release(memory);
  context->m_heldBytes -= bytes;
}

MappedBuffer allocateMapped(std::size_t bytes) {
  requireHostMemory(bytes);
  return {bytes == 0 ? nullptr : runtime::allocateMapped(bytes), runtime::releaseMapped};
}

Context::Context(const Options& options)
    : m_device(options.device),
      m_stream(options.stream),
      m_limit(options.deviceMemoryLimit > 0 ? options.deviceMemoryLimit : std::numeric_limits<std::size_t>::max()) {}

Buffer Context::allocate(std::size_t bytes) {
  if (bytes > m_limit - m_heldBytes) throw OutOfMemory("device (deviceMemoryLimit)", bytes, m_limit - m_heldBytes);
  void* memory = runtime::allocate(bytes);
  if (memory == nullptr) throw OutOfMemory("device", bytes, runtime::freeBytes());
  m_heldBytes += bytes;
  m_peakBytes = std::max<std::size_t>(m_peakBytes, m_heldBytes);
  return Buffer(memory, {this, bytes});
}

bool Context::reserve(Buffer& buffer, std::size_t bytes) {
  if (bytes <= (buffer ? buffer.get_deleter().bytes : 0)) return false;
  buffer.reset();
  buffer = allocate(bytes);
  return true;
}

void Context::copyColumns(void* to, std::int64_t toStride, const void* from, std::int64_t fromStride, std::int64_t rows,
                          std::int64_t columns, ScalarType scalar) const {
  const std::size_t bytes = bytesOf(scalar);
  runtime::copyStrided(to, toStride * bytes, from, fromStride * bytes, rows * bytes, columns, m_stream);
}

void BufferLayout::place(Context& context, Buffer& buffer) const {
  context.reserve(buffer, m_bytes);
  for (const Part& part : m_parts) {
    void* memory = static_cast<char*>(buffer.get()) + part.offset;
    part.assign(memory);
    if (part.source != nullptr) runtime::copy(memory, part.source, part.bytes, context.stream());
    if (part.fill >= 0) runtime::fill(memory, part.fill, part.bytes, context.stream());
  }
}

}  // namespace cufactor::gpu

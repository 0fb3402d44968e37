// A solver's device and stream, and the memory that it holds there.
#pragma once

#include <cufactor/Options.h>

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "cuda/Runtime.h"
#include "support/Array.h"
#include "support/Scalar.h"
#include "support/Shared.h"

namespace cufactor::gpu {

/// Makes a device current, and names a phase for profilers, until the end of the scope.
class Scope {
 public:
  /// -1 keeps the current device.
  Scope(int device, const char* phase);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  int m_restored = -1;
};

/// Throws unless the current device can read the pointer. `name` is for the message.
void requireDeviceMemory(const void* pointer, const char* name);

/// Allows a kernel that much shared memory, and returns how many of its blocks the current device then holds.
int residentBlocks(const KernelHandle& kernel, int sharedBytes);

class Context;

struct BufferRelease {
  Context* context;
  std::size_t bytes;

  void operator()(void* memory) const noexcept;
};

/// It comes from cudaMalloc, since the stream-ordered pool grows 32 MB at a time, which is more than many solvers need.
using Buffer = std::unique_ptr<void, BufferRelease>;

/// Host memory that kernels can address.
using MappedBuffer = std::unique_ptr<void, void (*)(void*)>;
/// Null for no bytes. Throws OutOfMemory.
MappedBuffer allocateMapped(std::size_t bytes);

/// It must outlive its buffers. Calls need a Scope for its device.
class Context {
 public:
  /// The options must name their device.
  explicit Context(const Options& options);

  int device() const { return m_device; }
  Stream stream() const { return m_stream; }
  std::size_t peakBytes() const { return m_peakBytes; }

  /// Throws OutOfMemory, also at the user's limit.
  Buffer allocate(std::size_t bytes);
  /// Replaces the buffer, contents and all, if it is smaller. Returns whether it did.
  bool reserve(Buffer& buffer, std::size_t bytes);

  template <class Arguments>
  void launch(const Kernel<Arguments>& kernel, int blocks, int sharedBytes, const Arguments& arguments) const {
    if (blocks > 0) runtime::launch(kernel, blocks, sharedBytes, &arguments, m_stream);
  }
  /// For a kernel that takes a thread an item.
  template <class Arguments>
  void launchOver(const Kernel<Arguments>& kernel, std::int64_t items, const Arguments& arguments) const {
    launch(kernel, static_cast<int>((items + kernel.threads - 1) / kernel.threads), 0, arguments);
  }

  /// Enqueues the copy of a column-major matrix. The strides count scalars.
  void copyColumns(void* to, std::int64_t toStride, const void* from, std::int64_t fromStride, std::int64_t rows,
                   std::int64_t columns, ScalarType scalar) const;

 private:
  friend BufferRelease;

  int m_device;
  Stream m_stream;
  std::size_t m_limit;
  std::size_t m_heldBytes = 0;
  std::atomic<std::size_t> m_peakBytes = 0;
};

/// Lays out many arrays in one buffer: each allocation takes as long as a small factorization, and is rounded up.
class BufferLayout {
 public:
  static constexpr std::size_t kAlignment = 512;

  /// `pointer` is set by `place`.
  template <class T>
  void add(T*& pointer, std::size_t bytes) {
    addPart(pointer, bytes, nullptr, -1);
  }
  template <class T>
  void addFilled(T*& pointer, std::size_t bytes, int byte) {
    addPart(pointer, bytes, nullptr, byte);
  }
  /// `source` is on the host or the device, and must live until `place`.
  template <class T>
  void addCopy(T*& pointer, const void* source, std::size_t bytes) {
    addPart(pointer, bytes, source, -1);
  }
  template <class T>
  void addCopy(const T*& pointer, const Array<T>& source) {
    addPart(pointer, source.size() * sizeof(T), source.data(), -1);
  }

  std::size_t bytes() const { return m_bytes; }
  /// Grows the buffer if need be, sets the pointers, and enqueues the copies and fills.
  void place(Context& context, Buffer& buffer) const;

 private:
  struct Part {
    std::function<void(void*)> assign;
    std::size_t offset;
    std::size_t bytes;
    const void* source;
    int fill;
  };

  template <class T>
  void addPart(T*& pointer, std::size_t bytes, const void* source, int fill) {
    m_parts.push_back({[&pointer](void* memory) { pointer = static_cast<T*>(memory); }, m_bytes, bytes, source, fill});
    m_bytes += (bytes + kAlignment - 1) / kAlignment * kAlignment;
  }

  std::vector<Part> m_parts;
  std::size_t m_bytes = 0;
};

}  // namespace cufactor::gpu

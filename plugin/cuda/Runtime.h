// Every call of the CUDA runtime, checked. All act on the current device, and throw cufactor::Error on a fault.
#pragma once

#include <cufactor/Options.h>

#include <cstddef>
#include <string>

namespace cufactor::gpu {

using Stream = CUstream_st*;

struct KernelHandle {
  const void* function;
  int threads;
};

template <class Arguments>
struct Kernel : KernelHandle {};

struct DeviceLimits {
  int multiprocessors;
  int sharedBytesPerBlock;
  bool fastDoubleProducts;  ///< Whether it has FP64 tensor cores at full rate.
};

namespace runtime {

/// Empty if the device (-1 for the current one) can run the kernel.
std::string whyUnusable(int device, const KernelHandle& kernel);
int currentDevice();
/// Returns false on a fault.
bool setDevice(int device) noexcept;
DeviceLimits limits();

/// What an allocation may be rounded up to.
constexpr std::size_t kAllocationGranule = std::size_t{2} << 20;
/// Null if there is too little memory.
void* allocate(std::size_t bytes);
/// Waits for the work that may still use the memory.
void release(void* memory) noexcept;
std::size_t freeBytes();
/// Host memory that kernels can address.
void* allocateMapped(std::size_t bytes);
void releaseMapped(void* memory) noexcept;
bool isDeviceMemory(const void* pointer);

/// In stream order. Pageable memory may be reused on return if it is the source, and read after `synchronize`.
void copy(void* to, const void* from, std::size_t bytes, Stream stream);
void fill(void* memory, int byte, std::size_t bytes, Stream stream);
void synchronize(Stream stream);
/// Whether the handle means another stream on each thread.
bool differsByThread(Stream stream);

/// Allows the kernel that much shared memory, and returns how many of its blocks a multiprocessor then holds.
int prepare(const KernelHandle& kernel, int sharedBytes);
void launch(const KernelHandle& kernel, int blocks, int sharedBytes, const void* arguments, Stream stream);

/// Names a phase for profilers.
void pushRange(const char* name) noexcept;
void popRange() noexcept;

}  // namespace runtime
}  // namespace cufactor::gpu

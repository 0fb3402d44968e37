// Every call of the CUDA runtime, checked. All act on the current device, and throw cufactor::Error on a fault.
#pragma once

#include <cufactor/Options.h>

#include <cstddef>
#include <string>

struct CUevent_st;  // cudaEvent_t points to this

namespace cufactor::gpu {

using Stream = CUstream_st*;
using Event = CUevent_st*;

struct KernelHandle {
  const void* function;
  int threads;
};

template <class Arguments>
struct Kernel : KernelHandle {};

KernelHandle probeKernel();

struct DeviceLimits {
  int multiprocessors;
  int sharedBytesPerBlock;
  bool fastDoubleProducts;  ///< Whether it has FP64 tensor cores at full rate.
};

namespace runtime {

/// Unlike all else here, this does not start CUDA.
bool hasDriver();
/// Empty if the device (-1 for the current one) can run the kernels.
std::string whyUnusable(int device);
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
/// The same for `runs` runs of `bytes` each, whose starts are a pitch apart.
void copyStrided(void* to, std::size_t toPitch, const void* from, std::size_t fromPitch, std::size_t bytes,
                 std::size_t runs, Stream stream);
void fill(void* memory, int byte, std::size_t bytes, Stream stream);
void synchronize(Stream stream);
/// Whether the handle means another stream on each thread.
bool differsByThread(Stream stream);

/// Its work is not ordered against that of the default stream.
Stream createStream();
void destroyStream(Stream stream) noexcept;
Event createEvent();
void destroyEvent(Event event) noexcept;
void record(Event event, Stream stream);
/// These two wait for the work before the event's last recording, if any: one on the device, one on the host.
void holdUntil(Stream stream, Event event);
void synchronize(Event event);

/// Allows the kernel that much shared memory, and returns how many of its blocks a multiprocessor then holds.
int prepare(const KernelHandle& kernel, int sharedBytes);
void launch(const KernelHandle& kernel, int blocks, int sharedBytes, const void* arguments, Stream stream);

/// Names a phase for profilers.
void pushRange(const char* name) noexcept;
void popRange() noexcept;

}  // namespace runtime
}  // namespace cufactor::gpu

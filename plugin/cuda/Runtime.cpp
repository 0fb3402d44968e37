#include "cuda/Runtime.h"

#include <cuda_runtime_api.h>
#include <cufactor/Error.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

#include <limits>

#include "support/Array.h"

namespace cufactor::gpu::runtime {
namespace {

/// CUDA keeps a failure as the thread's last error. A program that shares our runtime would take it for its own.
bool failed(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
  return status != cudaSuccess;
}

void check(cudaError_t status, const char* action) {
  if (failed(status)) throw Error(std::string("CUDA failed to ") + action + ": " + cudaGetErrorString(status));
}

/// Returns false if memory ran out.
bool allocated(cudaError_t status, const char* action) {
  if (status != cudaErrorMemoryAllocation) check(status, action);
  return !failed(status);
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, currentDevice()), "describe the device");
  return value;
}

}  // namespace

bool hasDriver() {
  static const bool found = dlopen("libcuda.so.1", RTLD_LAZY) != nullptr;
  return found;
}

std::string whyUnusable(int device) {
  int current = 0;
  cudaError_t status = cudaGetDevice(&current);
  if (failed(status)) return cudaGetErrorString(status);
  const bool other = device >= 0 && device != current;
  if (other) status = cudaSetDevice(device);
  if (failed(status)) return cudaGetErrorString(status);
  cudaFuncAttributes attributes{};
  status = cudaFuncGetAttributes(&attributes, probeKernel().function);
  if (other) setDevice(current);
  return failed(status) ? cudaGetErrorString(status) : "";
}

int currentDevice() {
  int device = 0;
  check(cudaGetDevice(&device), "name the current device");
  return device;
}

bool setDevice(int device) noexcept { return !failed(cudaSetDevice(device)); }

DeviceLimits limits() {
#ifdef CUFACTOR_PLAIN_KERNELS
  return {attribute(cudaDevAttrMultiProcessorCount), 64 * 1024, false};
#endif
  const int major = attribute(cudaDevAttrComputeCapabilityMajor);
  const bool dataCentre = major >= 8 && major <= 10 && attribute(cudaDevAttrComputeCapabilityMinor) == 0;
  return {attribute(cudaDevAttrMultiProcessorCount), attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin), dataCentre};
}

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  return allocated(cudaMalloc(&memory, bytes), "allocate device memory") ? memory : nullptr;
}

void release(void* memory) noexcept { cudaFree(memory); }

std::size_t freeBytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "count the free memory");
  return free;
}

void* allocateMapped(std::size_t bytes) {
  void* memory = nullptr;
  if (!allocated(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "allocate pinned memory")) {
    throwHostOutOfMemory(bytes);
  }
  // The driver cuts small allocations from a chunk that takes a millisecond to pin. This byte keeps it for the next.
  static void* keeper = nullptr;
  [[maybe_unused]] static const cudaError_t kept = cudaHostAlloc(&keeper, 1, cudaHostAllocMapped);
  return memory;
}

void releaseMapped(void* memory) noexcept { cudaFreeHost(memory); }

bool isDeviceMemory(const void* pointer) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "look up a pointer");
  return attributes.type == cudaMemoryTypeManaged ||
         (attributes.type == cudaMemoryTypeDevice && attributes.device == currentDevice());
}

void copy(void* to, const void* from, std::size_t bytes, Stream stream) {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy memory");
}

void copyStrided(void* to, std::size_t toPitch, const void* from, std::size_t fromPitch, std::size_t bytes,
                 std::size_t runs, Stream stream) {
  constexpr std::size_t kLongestPitch = std::numeric_limits<int>::max();  // of a two-dimensional copy
  if (runs == 0 || bytes == 0) return;
  if (toPitch == bytes && fromPitch == bytes) return copy(to, from, bytes * runs, stream);
  const auto suits2d = [&](std::size_t pitch) { return bytes <= pitch && pitch <= kLongestPitch; };
  if (runs > 1 && suits2d(toPitch) && suits2d(fromPitch)) {
    return check(cudaMemcpy2DAsync(to, toPitch, from, fromPitch, bytes, runs, cudaMemcpyDefault, stream),
                 "copy a matrix");
  }
  for (std::size_t run = 0; run < runs; ++run) {
    copy(static_cast<char*>(to) + run * toPitch, static_cast<const char*>(from) + run * fromPitch, bytes, stream);
  }
}

void fill(void* memory, int byte, std::size_t bytes, Stream stream) {
  if (bytes > 0) check(cudaMemsetAsync(memory, byte, bytes, stream), "fill memory");
}

void synchronize(Stream stream) { check(cudaStreamSynchronize(stream), "finish the work on the stream"); }

bool differsByThread(Stream stream) { return stream == cudaStreamPerThread; }

Stream createStream() {
  Stream stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return stream;
}

void destroyStream(Stream stream) noexcept { cudaStreamDestroy(stream); }

Event createEvent() {
  Event event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
  return event;
}

void destroyEvent(Event event) noexcept { cudaEventDestroy(event); }

void record(Event event, Stream stream) { check(cudaEventRecord(event, stream), "record an event"); }

void holdUntil(Stream stream, Event event) { check(cudaStreamWaitEvent(stream, event), "order two streams"); }

void synchronize(Event event) { check(cudaEventSynchronize(event), "finish the work before an event"); }

int prepare(const KernelHandle& kernel, int sharedBytes) {
  check(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes),
        "give a kernel its shared memory");
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel.function, kernel.threads, sharedBytes),
        "compute a kernel's occupancy");
  return blocks;
}

void launch(const KernelHandle& kernel, int blocks, int sharedBytes, const void* arguments, Stream stream) {
  void* parameter = const_cast<void*>(arguments);
  check(cudaLaunchKernel(kernel.function, dim3(blocks), dim3(kernel.threads), &parameter, sharedBytes, stream),
        "launch a kernel");
}

void pushRange(const char* name) noexcept { nvtxRangePushA(name); }

void popRange() noexcept { nvtxRangePop(); }

}  // namespace cufactor::gpu::runtime

// The twin of plugin/cuda/Runtime.cpp: a small device in host memory, on which all work is done when its call returns.
#include "cuda/Runtime.h"

#include <cstring>
#include <map>
#include <mutex>

#include "simulator/Fibres.h"

namespace cufactor::gpu::runtime {
namespace {

constexpr std::size_t kDeviceBytes = std::size_t{1} << 30;
constexpr int kMultiprocessors = 2;
constexpr int kBlocksPerMultiprocessor = 2;

struct Device {
  std::mutex mutex;
  std::map<const char*, std::size_t, std::greater<>> allocations;
  std::size_t usedBytes = 0;
  std::uint32_t launches = 0;
};

/// It is never destroyed, as solvers with static lifetime give their memory back at exit.
Device& device() {
  static Device& instance = *new Device;
  return instance;
}

}  // namespace

bool hasDriver() { return true; }

std::string whyUnusable(int device) { return device > currentDevice() ? "invalid device ordinal" : ""; }

int currentDevice() {
  simulator::cudaStarted = true;
  return 0;
}

bool setDevice(int device) noexcept { return device == 0; }
DeviceLimits limits() { return {kMultiprocessors, 227 * 1024, true}; }

void* allocate(std::size_t bytes) {
  const std::lock_guard lock(device().mutex);
  auto* memory = bytes > kDeviceBytes - device().usedBytes ? nullptr : new (std::nothrow) char[bytes + 1];
  if (memory == nullptr) return nullptr;
  std::memset(memory, 0x7f, bytes);
  const simulator::OwnWork own;
  device().allocations[memory] = bytes;
  device().usedBytes += bytes;
  return memory;
}

void release(void* memory) noexcept {
  const std::lock_guard lock(device().mutex);
  device().usedBytes -= device().allocations.extract(static_cast<char*>(memory)).mapped();
  delete[] static_cast<char*>(memory);
}

std::size_t freeBytes() {
  const std::lock_guard lock(device().mutex);
  return kDeviceBytes - device().usedBytes;
}

void* allocateMapped(std::size_t bytes) { return new char[bytes]; }
void releaseMapped(void* memory) noexcept { delete[] static_cast<char*>(memory); }

bool isDeviceMemory(const void* pointer) {
  const std::lock_guard lock(device().mutex);
  const auto* address = static_cast<const char*>(pointer);
  const auto below = device().allocations.lower_bound(address);
  return below != device().allocations.end() && address < below->first + below->second;
}

void copy(void* to, const void* from, std::size_t bytes, Stream /*stream*/) {
  if (bytes > 0) std::memcpy(to, from, bytes);
}

void copyStrided(void* to, std::size_t toPitch, const void* from, std::size_t fromPitch, std::size_t bytes,
                 std::size_t runs, Stream stream) {
  for (std::size_t run = 0; run < runs; ++run) {
    copy(static_cast<char*>(to) + run * toPitch, static_cast<const char*>(from) + run * fromPitch, bytes, stream);
  }
}

void fill(void* memory, int byte, std::size_t bytes, Stream /*stream*/) {
  if (bytes > 0) std::memset(memory, byte, bytes);
}

void synchronize(Stream /*stream*/) {}
bool differsByThread(Stream /*stream*/) { return false; }

Stream createStream() { return nullptr; }
void destroyStream(Stream /*stream*/) noexcept {}
Event createEvent() { return nullptr; }
void destroyEvent(Event /*event*/) noexcept {}
void record(Event /*event*/, Stream /*stream*/) {}
void holdUntil(Stream /*stream*/, Event /*event*/) {}
void synchronize(Event /*event*/) {}

int prepare(const KernelHandle& /*kernel*/, int /*sharedBytes*/) { return kBlocksPerMultiprocessor; }

/// Each launch has its own order of threads, and often fewer blocks resident than were promised.
void launch(const KernelHandle& kernel, int blocks, int sharedBytes, const void* arguments, Stream /*stream*/) {
  const std::lock_guard lock(device().mutex);
  const simulator::OwnWork own;
  const std::uint32_t seed = ++device().launches;
  const int resident = 1 + static_cast<int>(seed * 2654435761U >> 16) % (kMultiprocessors * kBlocksPerMultiprocessor);
  const auto function = reinterpret_cast<void (*)(const void*)>(const_cast<void*>(kernel.function));
  simulator::runGrid({blocks, kernel.threads, sharedBytes, resident}, seed, [&] { function(arguments); });
}

void pushRange(const char* /*name*/) noexcept {}
void popRange() noexcept {}

}  // namespace cufactor::gpu::runtime

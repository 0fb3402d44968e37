// The runtime of a build without CUDA.
#include <cufactor/Error.h>

#include "cuda/Runtime.h"

namespace cufactor::gpu::runtime {
namespace {

[[noreturn]] void refuse() { throw Error(whyUnusable(-1)); }

}  // namespace

bool hasDriver() { return false; }
std::string whyUnusable(int /*device*/) { return "cufactor was built without CUDA"; }
int currentDevice() { refuse(); }
bool setDevice(int /*device*/) noexcept { return false; }
DeviceLimits limits() { refuse(); }

void* allocate(std::size_t /*bytes*/) { refuse(); }
void release(void* /*memory*/) noexcept {}
std::size_t freeBytes() { refuse(); }
void* allocateMapped(std::size_t /*bytes*/) { refuse(); }
void releaseMapped(void* /*memory*/) noexcept {}
bool isDeviceMemory(const void* /*pointer*/) { refuse(); }

void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/, Stream /*stream*/) { refuse(); }
void copyStrided(void* /*to*/, std::size_t /*toPitch*/, const void* /*from*/, std::size_t /*fromPitch*/,
                 std::size_t /*bytes*/, std::size_t /*runs*/, Stream /*stream*/) {
  refuse();
}
void fill(void* /*memory*/, int /*byte*/, std::size_t /*bytes*/, Stream /*stream*/) { refuse(); }
void synchronize(Stream /*stream*/) { refuse(); }
bool differsByThread(Stream /*stream*/) { refuse(); }

Stream createStream() { refuse(); }
void destroyStream(Stream /*stream*/) noexcept {}
Event createEvent() { refuse(); }
void destroyEvent(Event /*event*/) noexcept {}
void record(Event /*event*/, Stream /*stream*/) { refuse(); }
void holdUntil(Stream /*stream*/, Event /*event*/) { refuse(); }
void synchronize(Event /*event*/) { refuse(); }

int prepare(const KernelHandle& /*kernel*/, int /*sharedBytes*/) { refuse(); }
void launch(const KernelHandle& /*kernel*/, int /*blocks*/, int /*sharedBytes*/, const void* /*arguments*/,
            Stream /*stream*/) {
  refuse();
}

void pushRange(const char* /*name*/) noexcept {}
void popRange() noexcept {}

}  // namespace cufactor::gpu::runtime

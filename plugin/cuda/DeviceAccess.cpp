#include "cuda/DeviceAccess.h"

#include "cuda/Context.h"

namespace cufactor::gpu {
namespace {

void copyAndWait(const Options& options, void* to, const void* from, std::size_t bytes, const void* onDevice) {
  if (bytes == 0) return;
  const Scope scope(options.device, "cufactor copy");
  requireDeviceMemory(onDevice, "a device operand");
  runtime::copy(to, from, bytes, options.stream);
  runtime::synchronize(options.stream);
}

}  // namespace

std::string whyUnusable(const Options& options) { return runtime::whyUnusable(options.device); }

Options onCurrentDevice(Options options) {
  if (options.device < 0) options.device = runtime::currentDevice();
  return options;
}

void download(const Options& options, void* to, const void* from, std::size_t bytes) {
  copyAndWait(options, to, from, bytes, from);
}

void upload(const Options& options, void* to, const void* from, std::size_t bytes) {
  copyAndWait(options, to, from, bytes, to);
}

void fillWithNan(const Options& options, void* memory, std::size_t bytes) {
  const Scope scope(options.device, "cufactor solve");
  requireDeviceMemory(memory, "x");
  runtime::fill(memory, 0xff, bytes, options.stream);
}

}  // namespace cufactor::gpu

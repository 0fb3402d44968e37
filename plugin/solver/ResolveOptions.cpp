#include "solver/ResolveOptions.h"

#include <cufactor/Error.h>

#include <cstdlib>
#include <string>

#include "cuda/DeviceAccess.h"

namespace cufactor {
namespace {

Backend backendFromEnvironment() {
  const char* variable = std::getenv("CUFACTOR_BACKEND");
  const std::string value = variable == nullptr ? "" : variable;
  if (value.empty() || value == "auto") return Backend::Auto;
  if (value == "cuda") return Backend::Cuda;
  if (value == "host") return Backend::Host;
  throw Error("CUFACTOR_BACKEND is \"" + value + "\", and must be cuda, host or auto");
}

}  // namespace

Options resolveOptions(Options options, bool deviceInput) {
  if (options.backend == Backend::Auto) options.backend = backendFromEnvironment();
  if (options.backend == Backend::Auto && deviceInput) options.backend = Backend::Cuda;
  if (options.backend != Backend::Cuda && !deviceInput) return options;
  if (const std::string reason = gpu::whyUnusable(options); !reason.empty()) {
    throw Error("the CUDA back end is needed, but there is no usable GPU: " + reason);
  }
  return gpu::onCurrentDevice(options);
}

}  // namespace cufactor

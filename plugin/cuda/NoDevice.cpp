// The CUDA back end of a build without CUDA.
#include <cufactor/Error.h>

#include "cuda/Device.h"

namespace cufactor::gpu {
namespace {

constexpr const char* kReason = "cufactor was built without CUDA";

}  // namespace

std::string whyUnusable(const Options& /*options*/) { return kReason; }

Options onCurrentDevice(Options /*options*/) { throw Error(kReason); }

std::unique_ptr<Executor> makeExecutor(const Job& /*job*/, const Options& /*options*/) { throw Error(kReason); }

std::unique_ptr<Workspace> makeWorkspace(const Options& /*options*/) { throw Error(kReason); }

void download(const Options& /*options*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) {
  throw Error(kReason);
}

void upload(const Options& /*options*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) {
  throw Error(kReason);
}

void fillWithNan(const Options& /*options*/, void* /*memory*/, std::size_t /*bytes*/) { throw Error(kReason); }

}  // namespace cufactor::gpu

// Whether there is a device, and copies to and from the user's memory on it.
#pragma once

#include <cufactor/Options.h>

#include <cstddef>
#include <string>

namespace cufactor::gpu {

/// Empty if the options name a device that can run the kernels. This starts CUDA.
std::string whyUnusable(const Options& options);

/// The options with their device spelled out, so that it no longer depends on the calling thread.
Options onCurrentDevice(Options options);

/// These three act on the user's device memory, in stream order, and throw for any other. The copies wait.
void download(const Options& options, void* to, const void* from, std::size_t bytes);
void upload(const Options& options, void* to, const void* from, std::size_t bytes);
void fillWithNan(const Options& options, void* memory, std::size_t bytes);

}  // namespace cufactor::gpu

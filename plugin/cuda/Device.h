// All that the solver sees of the CUDA back end. NoDevice.cpp implements it in builds without CUDA.
#pragma once

#include <cufactor/Options.h>

#include <cstddef>
#include <memory>
#include <string>

#include "symbolic/Executor.h"
#include "symbolic/SymbolicFactor.h"
#include "symbolic/Workspace.h"

namespace cufactor::gpu {

/// Empty if the options name a device that can run the kernels. This starts CUDA.
std::string whyUnusable(const Options& options);

/// The options with their device spelled out, so that it no longer depends on the calling thread.
Options onCurrentDevice(Options options);

/// What an executor is made for.
struct Job {
  ScalarType scalar;
  const SymbolicFactor& symbolic;
  int members;
  const Pattern* pattern;    ///< Null for a factor that will be written.
  const SparseView& source;  ///< Of the pattern.
};

/// The pattern is bound on return.
std::unique_ptr<Executor> makeExecutor(const Job& job, const Options& options);
std::unique_ptr<Workspace> makeWorkspace(const Options& options);

/// These three act on the user's device memory, in stream order, and throw for any other. The copies wait.
void download(const Options& options, void* to, const void* from, std::size_t bytes);
void upload(const Options& options, void* to, const void* from, std::size_t bytes);
void fillWithNan(const Options& options, void* memory, std::size_t bytes);

}  // namespace cufactor::gpu

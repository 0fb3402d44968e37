// All that the sparse solver sees of the CUDA back end. NoDevice.cpp implements it in builds without CUDA.
#pragma once

#include <cufactor/Options.h>

#include <memory>

#include "cuda/DeviceAccess.h"
#include "symbolic/Executor.h"
#include "symbolic/SymbolicFactor.h"
#include "symbolic/Workspace.h"

namespace cufactor::gpu {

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

}  // namespace cufactor::gpu

// What a user can set on a solver, and what a solver reports.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

struct CUstream_st;  // cudaStream_t points to this

namespace cufactor {

enum class Backend {
  Auto,  ///< The GPU where one works and is estimated to be faster. CUFACTOR_BACKEND replaces this value.
  Cuda,  ///< The GPU; throws cufactor::Error without a usable one.
  Host,
};

enum class Ordering {
  Auto,        ///< Dissection or AMD, whichever is estimated to be faster on the back end.
  Cholmod,     ///< What cholmod_analyze chooses.
  Amd,         ///< Approximate minimum degree.
  Dissection,  ///< The library's parallel nested dissection.
  Natural,     ///< The matrix's own order.
};

enum class Precision {
  Full,   ///< That of the scalar type.
  Mixed,  ///< Factorize in single precision, and refine each solution to double; or else fall back to `Full`.
};

struct Options {
  Backend backend = Backend::Auto;
  Ordering ordering = Ordering::Auto;
  std::size_t deviceMemoryLimit = 0;  ///< In bytes; 0 for none.
  int device = -1;                    ///< -1 for the device that is current at the analysis.
  CUstream_st* stream = nullptr;      ///< A cudaStream_t that outlives the solver; null for the default stream.
  int threads = 0;                    ///< Host threads; 0 for all cores.
  Precision precision = Precision::Full;
};

struct Stats {
  std::int64_t factorNonZeros = 0;  ///< Stored entries of L, padding included.
  std::int64_t exactNonZeros = 0;   ///< Structural entries of L.
  double flops = 0;                 ///< The sum of the squared column counts of L.
  std::size_t deviceBytes = 0;      ///< The most device memory held since the analysis.
  std::size_t spilledBytes = 0;     ///< The part of L that the GPU keeps in host memory, for lack of its own.
  double analyzeSeconds = 0;        ///< Of the last analysis; 0 if `compute` skipped it.
  double factorizeSeconds = 0;      ///< Of the last factorization.
  double solveSeconds = 0;          ///< Of the last solve; only the time to enqueue it, for device operands.
  bool singlePrecision = false;     ///< Whether `Precision::Mixed` is solving with a factor in single precision.
};

struct Progress {
  enum Phase { Analysis, Factorization };

  Phase phase;
  double fraction;  ///< Of the phase, roughly; from 0 to 1.
};

/// Returns whether to go on. Calls do not overlap, but may come on any of the solver's threads.
using ProgressCallback = std::function<bool(const Progress&)>;

}  // namespace cufactor

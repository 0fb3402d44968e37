// Runs tests on a back end. The same tests are linked with the CUDA runtime, and with the simulator in its place.
#pragma once

#include <cufactor/Options.h>
#include <gtest/gtest.h>

#include <complex>
#include <cstdlib>
#include <optional>
#include <string>

#include "cuda/Device.h"

namespace cufactor::test {

extern const bool kSimulated;

/// Call it from SetUp. Without a GPU it skips the test, or fails it under CUFACTOR_BACKEND=cuda.
inline void requireGpu() {
  const std::string reason = gpu::whyUnusable({});
  if (reason.empty()) return;
  const char* backend = std::getenv("CUFACTOR_BACKEND");
  if (backend != nullptr && std::string(backend) == "cuda") FAIL() << "no usable GPU: " << reason;
  GTEST_SKIP() << "no usable GPU: " << reason;
}

inline Options optionsFor(Backend backend, Ordering ordering = Ordering::Auto) {
  Options options;
  options.backend = backend;
  options.ordering = ordering;
  return options;
}

class GpuTest : public testing::Test {
 protected:
  void SetUp() override { requireGpu(); }
};

class BackendTest : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::Cuda) requireGpu();
  }
  static Options options(Ordering ordering = Ordering::Auto) { return optionsFor(GetParam(), ordering); }
  /// A size for this back end: the simulator is thousands of times slower than the others.
  static int sized(int usual, int simulated) { return kSimulated && GetParam() == Backend::Cuda ? simulated : usual; }
};

#define CUFACTOR_ON_BOTH_BACKENDS(Suite)                                 \
  INSTANTIATE_TEST_SUITE_P(Host, Suite, testing::Values(Backend::Host)); \
  INSTANTIATE_TEST_SUITE_P(Gpu, Suite, testing::Values(Backend::Cuda))

using Scalars = testing::Types<double, float, std::complex<double>, std::complex<float>>;

/// Sets CUFACTOR_BACKEND until the end of the scope.
class BackendVariable {
 public:
  explicit BackendVariable(const char* value) {
    if (const char* before = std::getenv(kName)) m_before = before;
    setenv(kName, value, 1);
  }
  BackendVariable(const BackendVariable&) = delete;
  BackendVariable& operator=(const BackendVariable&) = delete;
  ~BackendVariable() { m_before ? setenv(kName, m_before->c_str(), 1) : unsetenv(kName); }

 private:
  static constexpr const char* kName = "CUFACTOR_BACKEND";
  std::optional<std::string> m_before;
};

}  // namespace cufactor::test

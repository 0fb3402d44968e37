#include "support/Backends.h"

namespace cufactor::test {

const bool kSimulated = CUFACTOR_SIMULATED;

}  // namespace cufactor::test

int main(int argc, char** argv) {
  // The simulator's program has the host's tests too, but need not repeat them.
  if (cufactor::test::kSimulated) GTEST_FLAG_SET(filter, "Gpu*");
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}

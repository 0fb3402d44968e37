// The twin of plugin/dense/engine/Vendor.cpp. The simulated device's memory is the host's, so LAPACK can stand in.
#include "dense/engine/Lapack.h"

namespace cufactor::dense {

std::unique_ptr<Routines> makeVendorRoutines(gpu::Context& /*context*/) { return std::make_unique<Lapack>(); }

}  // namespace cufactor::dense

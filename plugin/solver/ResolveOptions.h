// What the environment and the place of the input add to the options.
#pragma once

#include <cufactor/Options.h>

namespace cufactor {

/// The options with CUFACTOR_BACKEND applied, and `Cuda` for device input unless the host is forced. They name their
/// device if the call needs one, and throw if that is not usable.
Options resolveOptions(Options options, bool deviceInput);

}  // namespace cufactor

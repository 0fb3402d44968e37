#include "Driver.h"

#include <cstdio>
#include <cxxopts.hpp>

namespace bench {

int runDriver(int argc, char** argv, const std::function<void(const Settings&)>& work) {
  try {
    Settings settings;
    cxxopts::Options options(argv[0]);
    options.add_options()                                                                               //
        ("paths", "time other types and layouts, on the device", cxxopts::value(settings.paths))        //
        ("batch", "time batches of this many matrices, on the device", cxxopts::value(settings.batch))  //
        ("cholmod", "time CHOLMOD, on the host", cxxopts::value(settings.cholmod))                      //
        ("memory-limit", "in bytes of device memory", cxxopts::value(settings.memoryLimit));
    settings.problems = options.parse(argc, argv).unmatched();
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    work(settings);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}

}  // namespace bench

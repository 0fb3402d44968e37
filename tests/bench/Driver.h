// The command line of the benchmark's drivers.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace bench {

struct Settings {
  std::vector<std::string> problems;
  bool paths = false;
  int batch = 0;
  bool cholmod = false;
  std::size_t memoryLimit = 0;
};

/// Calls `work` with the command line's settings, and returns the exit status.
int runDriver(int argc, char** argv, const std::function<void(const Settings&)>& work);

}  // namespace bench

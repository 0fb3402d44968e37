#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {

/// The median wall time of up to `runs` calls. It stops early after a second.
template <class Work>
double milliseconds(const Work& work, std::size_t runs = 1) {
  std::vector<double> times;
  for (double total = 0; times.size() < runs && total < 1000; total += times.back()) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[(times.size() - 1) / 2];
}

}  // namespace bench

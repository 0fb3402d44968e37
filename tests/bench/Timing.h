#pragma once

#include <algorithm>
#include <chrono>
#include <numeric>
#include <vector>

namespace bench {

/// The median of up to `runs` times that `timeOnce` returns. It stops early when they add up to `enough`.
template <class TimeOnce>
double medianOf(const TimeOnce& timeOnce, std::size_t runs, double enough) {
  std::vector<double> times;
  while (times.size() < runs && std::reduce(times.begin(), times.end()) < enough) times.push_back(timeOnce());
  std::ranges::sort(times);
  return times[(times.size() - 1) / 2];
}

/// The median wall time of up to `runs` calls. It stops early after a second.
template <class Work>
double milliseconds(const Work& work, std::size_t runs = 1) {
  const auto timeOnce = [&] {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
  return medianOf(timeOnce, runs, 1000);
}

}  // namespace bench

// TEMPORARY tuning aid.
#pragma once
#include <chrono>
#include <cstdio>
#include <cstdlib>
namespace cufactor {
inline double knob(const char* name, double fallback) {
  const char* v = std::getenv(name);
  return v ? std::atof(v) : fallback;
}
inline bool& lapsOn() {
  static bool on = std::getenv("LAPS");
  return on;
}
inline void lap(const char* name) {
  if (!lapsOn()) return;
  static auto last = std::chrono::steady_clock::now();
  auto now = std::chrono::steady_clock::now();
  if (name) std::printf(" %s=%.2f", name, std::chrono::duration<double, std::milli>(now - last).count());
  last = std::chrono::steady_clock::now();
}
}  // namespace cufactor

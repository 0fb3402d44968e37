// A vertex separator and its two sides.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "ordering/Tuning.h"
#include "support/Array.h"

namespace cufactor {

/// Not a character type, as stores through one of those could alias every other array in the loops.
enum Part : std::uint8_t { kLeft, kRight, kSeparator };

constexpr Part opposite(Part side) { return side == kLeft ? kRight : kLeft; }

using PartWeights = std::array<int, 3>;

/// Lower is better. Any cut with too large a side costs more than any without.
inline double costOf(const PartWeights& weights) {
  const double total = static_cast<double>(weights[kLeft]) + weights[kRight] + weights[kSeparator];
  const double imbalance = (weights[kLeft] - weights[kRight]) / total;
  const double excess = std::max(weights[kLeft], weights[kRight]) - dissection::kLargestSide * total;
  return (weights[kSeparator] + 0.01) * (1 + dissection::kImbalancePenalty * imbalance * imbalance) +
         (excess > 0 ? total + excess : 0);
}

struct Cut {
  Array<Part> parts;
  Array<int> separator;
  PartWeights weights{};
  double cost = std::numeric_limits<double>::infinity();
};

inline void keepBetter(Cut& best, Cut&& other) {
  if (other.cost < best.cost) best = std::move(other);
}

}  // namespace cufactor

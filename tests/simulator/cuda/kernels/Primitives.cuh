// The twin of plugin/cuda/kernels/Primitives.cuh, which documents these. It cannot show faults of memory ordering.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "cuda/Runtime.h"
#include "simulator/Fibres.h"

#define CUFACTOR_DEVICE inline
#define CUFACTOR_NOT_INLINED
#define CUFACTOR_KERNEL(threads, blocksPerMultiprocessor)
#define CUFACTOR_ARGUMENTS const
#define CUFACTOR_UNROLL
#define CUFACTOR_UNROLL_TWICE
#define CUFACTOR_NO_UNROLL

namespace cufactor::gpu {

template <class Arguments, void (*Function)(Arguments)>
Kernel<Arguments> kernelOf(int threads) {
  void (*const call)(const void*) = [](const void* arguments) { Function(*static_cast<const Arguments*>(arguments)); };
  return {{reinterpret_cast<const void*>(call), threads}};
}

using simulator::blockCount;
using simulator::blockIndex;
using simulator::closeCopyGroup;
using simulator::sharedMemory;
using simulator::threadIndex;

/// The lanes' values of a meeting, by lane.
template <class Value>
auto exchanged(const Value& value) {
  static_assert(sizeof value <= sizeof(simulator::Offer));
  return [offers = simulator::meetWarp(&value, sizeof value)](int lane) {
    Value result;
    std::memcpy(&result, offers[lane % 32].data(), sizeof result);
    return result;
  };
}

inline void syncWarp() { simulator::meetWarp(nullptr, 0); }
inline void syncBlock() { simulator::meetBlock(false); }
inline void syncRoles() { syncBlock(); }
inline int syncBlockAndCount(bool vote) { return simulator::meetBlock(vote); }

inline unsigned ballot(bool vote) {
  const auto votes = exchanged(vote);
  unsigned bits = 0;
  for (int lane = 0; lane < 32; ++lane) bits |= votes(lane) ? 1U << lane : 0;
  return bits;
}

template <class Number>
Number shuffleNumber(Number value, int lane) {
  return exchanged(value)(lane);
}

inline int atomicFetchAdd(int* counter, int amount) { return (*counter += amount) - amount; }
inline void atomicRaise(int* counter, int value) { *counter = std::max(*counter, value); }
inline int loadAcquire(const int* counter) { return *counter; }
inline void addRelease(int* counter, int amount) {
  *counter += amount;
  simulator::announceChange();
}

struct Patience {
  void (*spend)() = simulator::awaitChange;
};

template <class Word, int Count>
void loadRelaxed(const Word* from, Word (&to)[Count]) {
  std::memcpy(to, from, sizeof to);
}

template <class Word, int Count>
void storeRelaxed(Word* to, const Word (&from)[Count]) {
  std::memcpy(to, from, sizeof from);
  simulator::announceChange();
}

constexpr int kCopyBytes = 16;

inline void startCopy(void* to, const void* from) { simulator::startCopy(to, from, kCopyBytes); }
template <int Pending>
void awaitCopies() {
  simulator::awaitCopies(Pending);
}
inline void prefetch(const void* /*address*/) {}
template <class T>
T* opaque(T* address) {
  return address;
}

inline int popCount(std::uint64_t bits) { return std::popcount(bits); }
inline int lowestBit(unsigned bits) { return std::countr_zero(bits); }
inline double flipSign(double value) { return -value; }

/// No better than the hardware's.
template <class Real>
Real roughened(Real value) {
  return value * Real(sizeof(Real) == 4 ? 1 + 0x1p-23 : 1 + 0x1p-21);
}
template <class Real>
Real roughInverseRoot(Real value) {
  return roughened(1 / std::sqrt(std::fpclassify(value) == FP_SUBNORMAL ? 0 : value));
}
template <class Real>
Real roughInverse(Real value) {
  return roughened(1 / value);
}

constexpr bool kHasTensorCores = true;

inline void tensorProduct(double& c0, double& c1, double a, double b) {
  const int lane = threadIndex() % 32;
  const auto operands = exchanged(std::array{a, b});
  for (int k = 0; k < 4; ++k) {
    const double left = operands(lane / 4 * 4 + k)[0];
    c0 += left * operands(lane % 4 * 8 + k)[1];
    c1 += left * operands(lane % 4 * 8 + 4 + k)[1];
  }
}

template <class Pair>
void tensorProduct(Pair& c, Pair& d, const Pair& a, const Pair& e, const Pair& b) {
  const int lane = threadIndex() % 32;
  const auto operands = exchanged(std::array{a, e, b});
  const auto addTerms = [](double& sum, Pair left, Pair right) { sum += left.x * right.x + left.y * right.y; };
  for (int k = 0; k < 4; ++k) {
    const auto left = operands(lane / 4 * 4 + k);
    const Pair forX = operands(lane % 4 * 8 + k)[2];
    const Pair forY = operands(lane % 4 * 8 + 4 + k)[2];
    addTerms(c.x, left[0], forX);
    addTerms(c.y, left[0], forY);
    addTerms(d.x, left[1], forX);
    addTerms(d.y, left[1], forY);
  }
}

}  // namespace cufactor::gpu

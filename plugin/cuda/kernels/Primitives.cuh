// All inline PTX, barriers and other contact with the hardware. The tests run the kernels on the CPU by putting a twin
// in this header's place.
#pragma once

#include <cstdint>

#include "cuda/Runtime.h"

#define CUFACTOR_DEVICE __device__ __forceinline__
#define CUFACTOR_NOT_INLINED __device__ __noinline__
#define CUFACTOR_KERNEL(threads, blocksPerMultiprocessor) __global__ __launch_bounds__(threads, blocksPerMultiprocessor)
#define CUFACTOR_ARGUMENTS const __grid_constant__
#define CUFACTOR_UNROLL _Pragma("unroll")
#define CUFACTOR_UNROLL_TWICE _Pragma("unroll 2")
#define CUFACTOR_NO_UNROLL _Pragma("unroll 1")

// The older paths are right on every card; CUFACTOR_PLAIN_KERNELS builds them for a new one, to test them there.
#if defined(__CUDA_ARCH__) && !defined(CUFACTOR_PLAIN_KERNELS)
#define CUFACTOR_ARCH __CUDA_ARCH__
#else
#define CUFACTOR_ARCH 750
#endif

namespace cufactor::gpu {

template <class Arguments, void (*Function)(Arguments)>
Kernel<Arguments> kernelOf(int threads) {
  return {{reinterpret_cast<const void*>(Function), threads}};
}

// Where a thread is.

/// Volatile, or the compiler hoists all that follows from it out of the loop over tasks, and runs out of registers.
CUFACTOR_DEVICE int threadIndex() {
  int index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(index >= 0);
  return index;
}
CUFACTOR_DEVICE int blockIndex() { return static_cast<int>(blockIdx.x); }
CUFACTOR_DEVICE int blockCount() { return static_cast<int>(gridDim.x); }

CUFACTOR_DEVICE void* sharedMemory() {
  extern __shared__ __align__(16) unsigned char memory[];
  return memory;
}

// Barriers and exchanges. All lanes of a warp take part.

constexpr unsigned kAllLanes = 0xffffffff;

CUFACTOR_DEVICE void syncWarp() { __syncwarp(); }
CUFACTOR_DEVICE void syncBlock() { __syncthreads(); }
/// The same for warps that are in different parts of the code.
CUFACTOR_DEVICE void syncRoles() { asm volatile("barrier.sync 1;" ::: "memory"); }
CUFACTOR_DEVICE int syncBlockAndCount(bool vote) { return __syncthreads_count(vote); }
CUFACTOR_DEVICE unsigned ballot(bool vote) { return __ballot_sync(kAllLanes, vote); }

template <class Number>
CUFACTOR_DEVICE Number shuffleNumber(Number value, int lane) {
  return __shfl_sync(kAllLanes, value, lane);
}

// Counters.

CUFACTOR_DEVICE int atomicFetchAdd(int* counter, int amount) { return atomicAdd(counter, amount); }
CUFACTOR_DEVICE void atomicRaise(int* counter, int value) { atomicMax(counter, value); }

CUFACTOR_DEVICE int loadAcquire(const int* counter) {
  int value;
  asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
  return value;
}

CUFACTOR_DEVICE void addRelease(int* counter, int amount) {
  asm volatile("red.release.gpu.global.add.s32 [%0], %1;" ::"l"(counter), "r"(amount) : "memory");
}

/// One of these belongs to each loop that polls. Waits are endless, as a GPU may be shared or slow, except in builds
/// for kernel development.
struct Patience {
#ifdef CUFACTOR_BOUNDED_WAITS
  int polls = 0;
  CUFACTOR_DEVICE void spend() {
    if (++polls == 1 << 24) __trap();
  }
#else
  CUFACTOR_DEVICE void spend() {}
#endif
};

// Words that other blocks write or poll. Each word is atomic by itself, and they bypass the L1 cache.

template <class Word, int Count>
CUFACTOR_DEVICE void loadRelaxed(const Word* from, Word (&to)[Count]) {
  CUFACTOR_UNROLL
  for (int k = 0; k < Count; k += 2) {
    if constexpr (Count == 1 && sizeof(Word) == 4) {
      asm volatile("ld.relaxed.gpu.global.b32 %0, [%1];" : "=r"(to[k]) : "l"(from) : "memory");
    } else if constexpr (Count == 1) {
      asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(to[k]) : "l"(from) : "memory");
    } else if constexpr (sizeof(Word) == 4) {
      asm volatile("ld.relaxed.gpu.global.v2.b32 {%0, %1}, [%2];"
                   : "=r"(to[k]), "=r"(to[k + 1])
                   : "l"(from + k)
                   : "memory");
    } else {
      asm volatile("ld.relaxed.gpu.global.v2.b64 {%0, %1}, [%2];"
                   : "=l"(to[k]), "=l"(to[k + 1])
                   : "l"(from + k)
                   : "memory");
    }
  }
}

template <class Word, int Count>
CUFACTOR_DEVICE void storeRelaxed(Word* to, const Word (&from)[Count]) {
  CUFACTOR_UNROLL
  for (int k = 0; k < Count; k += 2) {
    if constexpr (Count == 1 && sizeof(Word) == 4) {
      asm volatile("st.relaxed.gpu.global.b32 [%0], %1;" ::"l"(to), "r"(from[k]) : "memory");
    } else if constexpr (Count == 1) {
      asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(to), "l"(from[k]) : "memory");
    } else if constexpr (sizeof(Word) == 4) {
      asm volatile("st.relaxed.gpu.global.v2.b32 [%0], {%1, %2};" ::"l"(to + k), "r"(from[k]), "r"(from[k + 1])
                   : "memory");
    } else {
      asm volatile("st.relaxed.gpu.global.v2.b64 [%0], {%1, %2};" ::"l"(to + k), "l"(from[k]), "l"(from[k + 1])
                   : "memory");
    }
  }
}

// Copies from global to shared memory, 16 bytes at a time, in groups.

constexpr int kCopyBytes = 16;

CUFACTOR_DEVICE void startCopy(void* to, const void* from) {
#if CUFACTOR_ARCH >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
#else
  *static_cast<int4*>(to) = __ldcg(static_cast<const int4*>(from));
#endif
}

CUFACTOR_DEVICE void closeCopyGroup() {
#if CUFACTOR_ARCH >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits until at most `Pending` of this thread's groups are under way.
template <int Pending>
CUFACTOR_DEVICE void awaitCopies() {
#if CUFACTOR_ARCH >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

CUFACTOR_DEVICE void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

/// Makes the compiler keep an address in global memory, where it would work it out again for each use.
template <class T>
CUFACTOR_DEVICE T* opaque(T* address) {
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
  return address;
}

// Arithmetic.

CUFACTOR_DEVICE int popCount(std::uint64_t bits) { return __popcll(bits); }
CUFACTOR_DEVICE int lowestBit(unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; }

/// On the integer units, which leaves the FP64 pipeline to the products.
CUFACTOR_DEVICE double flipSign(double value) {
  return __hiloint2double(__double2hiint(value) ^ static_cast<int>(0x80000000), __double2loint(value));
}

/// About 22 good bits, for normal numbers.
CUFACTOR_DEVICE double roughInverseRoot(double value) {
  double result;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(value));
  return result;
}
CUFACTOR_DEVICE float roughInverseRoot(float value) {
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}
CUFACTOR_DEVICE double roughInverse(double value) {
  double result;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(value));
  return result;
}
CUFACTOR_DEVICE float roughInverse(float value) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

// The FP64 tensor cores. With g = lane / 4 and t = lane % 4, a lane has c[g][2t] and c[g][2t + 1].

constexpr bool kHasTensorCores = CUFACTOR_ARCH >= 800;

/// c += a bᵀ for 8×4 matrices a and b, of which a lane has entry [g][t].
CUFACTOR_DEVICE void tensorProduct([[maybe_unused]] double& c0, [[maybe_unused]] double& c1, [[maybe_unused]] double a,
                                   [[maybe_unused]] double b) {
#if CUFACTOR_ARCH >= 800
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(c0), "+d"(c1)
               : "d"(a), "d"(b));
#endif
}

/// c += a bᵀ and d += e bᵀ for 8×8 matrices, of which a lane has the same two entries `x` and `y` throughout.
template <class Pair>
CUFACTOR_DEVICE void tensorProduct(Pair& c, Pair& d, const Pair& a, const Pair& e, const Pair& b) {
#if CUFACTOR_ARCH >= 900
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(c.x), "+d"(c.y), "+d"(d.x), "+d"(d.y)
      : "d"(a.x), "d"(e.x), "d"(a.y), "d"(e.y), "d"(b.x), "d"(b.y));
#else
  tensorProduct(c.x, c.y, a.x, b.x);
  tensorProduct(d.x, d.y, e.x, b.x);
  tensorProduct(c.x, c.y, a.y, b.y);
  tensorProduct(d.x, d.y, e.y, b.y);
#endif
}

}  // namespace cufactor::gpu

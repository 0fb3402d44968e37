// Marks for code that is compiled for both the host and the device.
#pragma once

#ifdef __CUDACC__
#define CUFACTOR_ANYWHERE __host__ __device__ __forceinline__
#else
#define CUFACTOR_ANYWHERE inline
#endif

// For loops. On the device an array stays in registers only if every loop that indexes it is unrolled, and nvcc does
// not unroll long range-based loops.
#ifdef __CUDA_ARCH__
#define CUFACTOR_IN_REGISTERS _Pragma("unroll")
#define CUFACTOR_ROLLED _Pragma("unroll 1")
#else
#define CUFACTOR_IN_REGISTERS
#define CUFACTOR_ROLLED
#endif

// The host gains nothing from unrolling a loop over columns, and takes 40% longer to compile.
#if defined(__GNUC__) && !defined(__CUDACC__)
#define CUFACTOR_OVER_COLUMNS _Pragma("GCC unroll 1")
#else
#define CUFACTOR_OVER_COLUMNS CUFACTOR_IN_REGISTERS
#endif

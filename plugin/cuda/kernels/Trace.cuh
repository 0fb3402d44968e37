#pragma once
#ifndef GATHER
#define GATHER 4
#endif
#ifndef AHEAD
#define AHEAD 0
#endif
namespace cufactor::gpu {
#ifdef CUFACTOR_TRACE
static __device__ unsigned long long* g_trace;
static __shared__ int g_ticket;
CUFACTOR_DEVICE void mark(int k) {
  if (g_trace && threadIdx.x == 0) {
    unsigned long long t;
    asm volatile("mov.u64 %0,%%globaltimer;" : "=l"(t));
    g_trace[g_ticket * 16ll + k] = k == 0 || k == 7 ? t : 0;
    g_trace[g_ticket * 16ll + 8 + k] = clock64();
  }
}
#else
CUFACTOR_DEVICE void mark(int) {}
#endif
}  // namespace cufactor::gpu

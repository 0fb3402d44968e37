// Fails the first allocation, then the second, and so on: the library's, the simulated device's and SuiteSparse's.
#include <atomic>
#include <cstdlib>
#include <new>

#include "cuda/Runtime.h"
#include "simulator/Fibres.h"
#include "support/Solving.h"

namespace {

constexpr long kNever = 1L << 60;
std::atomic<long> untilFault = kNever;
std::atomic<long> liveBlocks = 0;

void* allocate(std::size_t bytes, std::size_t alignment = 16) {
  if (!cufactor::simulator::OwnWork::active && untilFault-- == 0) return nullptr;
  ++liveBlocks;
  return std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

void* orThrow(void* block) { return block != nullptr ? block : throw std::bad_alloc(); }

void release(void* block) {
  if (block != nullptr) --liveBlocks;
  std::free(block);
}

void* allocateZeros(std::size_t count, std::size_t bytes) {
  void* block = allocate(count * bytes);
  return block == nullptr ? nullptr : std::memset(block, 0, count * bytes);
}

}  // namespace

void* operator new(std::size_t bytes) { return orThrow(allocate(bytes)); }
void* operator new[](std::size_t bytes) { return orThrow(allocate(bytes)); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return allocate(bytes); }
void* operator new[](std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return allocate(bytes); }
void operator delete(void* block) noexcept { release(block); }
void operator delete[](void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { release(block); }
void operator delete[](void* block, std::size_t /*bytes*/) noexcept { release(block); }

namespace cufactor::test {
namespace {

void takeOverSuiteSparse() {
  void* (*const allocateBytes)(std::size_t) = [](std::size_t bytes) { return allocate(bytes); };
#if SUITESPARSE_MAIN_VERSION < 7
  SuiteSparse_config.malloc_func = allocateBytes;
  SuiteSparse_config.calloc_func = allocateZeros;
  SuiteSparse_config.free_func = release;
#else
  SuiteSparse_config_malloc_func_set(allocateBytes);
  SuiteSparse_config_calloc_func_set(allocateZeros);
  SuiteSparse_config_free_func_set(release);
#endif
}

/// Every `step`th allocation has its turn.
void expectSurvivesFaults(const Shape& shape, const Options& options, long step) {
  takeOverSuiteSparse();
  const Matrix a = lowerMatrix(shape);
  const Matrix subset = lowerMatrix(diagonal(shape.size));
  const Eigen::MatrixXd b = randomDense(shape.size, 2);
  Eigen::MatrixXd x = b;
  const auto work = [&](Solver& solver) {
    solver.compute(a).factorize(subset);
    solver.factorize(a);
    x = solver.solve(b);
    return solver.logDeterminant();
  };
  Solver undisturbed(options);
  const double expected = work(undisturbed);

  int faults = 0;
  for (long turn = 0;; turn += step) {
    const std::size_t freeBefore = gpu::runtime::freeBytes();
    const long blocksBefore = liveBlocks;
    bool reached = false;
    {
      Solver solver(options);
      double actual = 0;
      untilFault = turn;
      try {
        actual = work(solver);
        reached = untilFault.exchange(kNever) < 0;
      } catch (const std::bad_alloc&) {
        reached = untilFault.exchange(kNever) < 0;
        ++faults;
        actual = work(solver);
      }
      ASSERT_NEAR(actual, expected, 1e-8) << "allocation " << turn;
      ASSERT_LE(backwardError(a, x, b), kTolerance) << "allocation " << turn;
    }
    ASSERT_EQ(liveBlocks, blocksBefore) << "allocation " << turn;
    ASSERT_EQ(gpu::runtime::freeBytes(), freeBefore) << "allocation " << turn;
    if (!reached) break;
  }
  EXPECT_GT(faults, 30);
}

TEST(AllocationFaults, OnTheHost) {
  for (const Ordering ordering : {Ordering::Auto, Ordering::Dissection, Ordering::Cholmod}) {
    expectSurvivesFaults(grid(17, 15), optionsFor(Backend::Host, ordering), 1);
  }
}

TEST(AllocationFaults, OnTheHostsThreads) {
  expectSurvivesFaults(grid(110, 100), optionsFor(Backend::Host, Ordering::Dissection), 89);
}

TEST(AllocationFaults, OnTheDevice) { expectSurvivesFaults(grid(6, 5), optionsFor(Backend::Cuda), 1); }

}  // namespace
}  // namespace cufactor::test

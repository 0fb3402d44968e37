// The solver beside the user's own CUDA code: Thrust, streams, graphs, and kernels that hold the card.
#include <cufactor/ThrustFactor.h>

#include <thread>

#include "cuda/DeviceSystem.cuh"
#include "cuda/Runtime.h"

namespace cufactor::test {
namespace {

class OwnStream {
 public:
  OwnStream() { cudaStreamCreateWithFlags(&m_options.stream, cudaStreamNonBlocking); }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;
  ~OwnStream() { cudaStreamDestroy(get()); }

  cudaStream_t get() const { return m_options.stream; }
  const Options& options() const { return m_options; }
  void finish() const { EXPECT_EQ(cudaStreamSynchronize(get()), cudaSuccess); }

 private:
  Options m_options = optionsFor(Backend::Cuda);
};

using GpuNeighbours = GpuTest;

TEST_F(GpuNeighbours, ThrustVectorsOfEveryScalarType) {
  const auto expectSolved = [](auto system) {
    const typename decltype(system)::Solver solver(system.matrix());
    system.solveWith(solver);
    EXPECT_LE(system.error(), kTolerance);
    EXPECT_THROW(deviceDense(system.x, system.rhs.rows(), 4), Error);
  };
  const Shape shape = grid(20, 15, 10);
  expectSolved(DeviceSystem<float>(shape, 3));
  expectSolved(DeviceSystem<double>(shape, 3));
  expectSolved(DeviceSystem<std::complex<float>, thrust::complex<float>>(shape, 3));
  expectSolved(DeviceSystem<std::complex<double>, cuda::std::complex<double>>(shape, 3));
}

TEST_F(GpuNeighbours, TheFactorGoesIntoThrustVectors) {
  const System system(grid(20, 15, 10), 1);
  const System::Solver solver(system.matrix());
  thrust::device_vector<int> offsets;
  thrust::device_vector<int> columns;
  thrust::device_vector<int> permutation;
  thrust::device_vector<double> values;
  exportFactor(solver.matrixL(), offsets, columns, values, permutation);

  const Eigen::SparseMatrix<double, Eigen::RowMajor> l = solver.matrixL();
  const auto holds = [](const auto& vector, const auto* expected, std::size_t count) {
    std::vector<typename std::decay_t<decltype(vector)>::value_type> copy(vector.size());
    thrust::copy(vector.begin(), vector.end(), copy.begin());
    return std::equal(copy.begin(), copy.end(), expected, expected + count);
  };
  EXPECT_TRUE(holds(offsets, l.outerIndexPtr(), l.rows() + 1));
  EXPECT_TRUE(holds(columns, l.innerIndexPtr(), l.nonZeros()));
  EXPECT_TRUE(holds(values, l.valuePtr(), l.nonZeros()));
  EXPECT_TRUE(holds(permutation, solver.permutationP().indices().data(), l.rows()));
}

TEST_F(GpuNeighbours, EightThreadsOnTheirOwnStreams) {
  std::vector<std::thread> threads(8);
  for (int k = 0; k < 8; ++k) {
    threads[k] = std::thread([k] {
      const OwnStream stream;
      System system(grid(30 + k, 25, 12), 1 + k, k);
      System::Solver solver(stream.options());
      for (int round = 0; round < 30; ++round) system.solveWith(solver.compute(system.matrix()));
      stream.finish();
      EXPECT_LE(system.error(), kTolerance);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(GpuNeighbours, EightThreadsShareASolverOnTheirDefaultStreams) {
  const Shape shape = grid(30, 25, 12);
  Options options = optionsFor(Backend::Cuda);
  options.stream = cudaStreamPerThread;
  System::Solver solver(options);
  solver.compute(System(shape, 1).matrix());
  std::vector<std::thread> threads(8);
  for (int k = 0; k < 8; ++k) {
    threads[k] = std::thread([&, k] {
      System system(shape, 1 + 2 * k);
      for (int round = 0; round < 30; ++round) system.solveWith(solver);
      EXPECT_LE(system.error(), kTolerance);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(GpuNeighbours, ASolveIsCapturedInAGraph) {
  for (const int count : {1, 9}) {
    const OwnStream stream;
    System system(grid(30, 25, 12), count);
    System::Solver solver(stream.options());
    system.solveWith(solver.compute(system.matrix()));  // allocates for that many columns

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal), cudaSuccess);
    system.solveWith(solver);
    ASSERT_EQ(cudaStreamEndCapture(stream.get(), &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&executable, graph, 0), cudaSuccess);
    for (int round = 0; round < 3; ++round) {
      solver.factorize(system.matrix());
      cudaMemsetAsync(system.x.data().get(), 0, system.x.size() * sizeof(double), stream.get());
      EXPECT_EQ(cudaGraphLaunch(executable, stream.get()), cudaSuccess);
      stream.finish();
      EXPECT_LE(system.error(), kTolerance);
    }
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
  }
}

TEST_F(GpuNeighbours, AFailureThatIsHandledLeavesNoLastError) {
  EXPECT_EQ(gpu::runtime::allocate(std::size_t{1} << 50), nullptr);
  EXPECT_FALSE(gpu::runtime::whyUnusable(1000).empty());
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
}

#ifdef __CUDACC__
/// Holds a multiprocessor until `flags[0]` is set. It gives up after some seconds, and says so in `flags[1]`.
__global__ void hold(volatile int* flags) {
  for (const long long start = clock64(); flags[0] == 0;) {
    if (clock64() - start > 10'000'000'000) {
      flags[1] = 1;
      flags[0] = 1;
    }
  }
}

TEST_F(GpuNeighbours, OneFreeMultiprocessorIsEnough) {
  const OwnStream ours;
  const OwnStream theirs;
  System system(grid(30, 25, 12), 1);
  System::Solver solver(ours.options());
  system.solveWith(solver.compute(system.matrix()));  // loading a kernel would wait for the others
  cudaMemsetAsync(system.x.data().get(), 0, system.x.size() * sizeof(double), ours.get());
  ours.finish();

  cudaDeviceProp card{};
  cudaGetDeviceProperties(&card, 0);
  int* flags = nullptr;
  cudaMallocHost(&flags, 2 * sizeof(int));
  flags[0] = flags[1] = 0;
  cudaFuncSetAttribute(hold, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       static_cast<int>(card.sharedMemPerBlockOptin));
  hold<<<card.multiProcessorCount - 1, 1, card.sharedMemPerBlockOptin, theirs.get()>>>(flags);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  system.solveWith(solver.compute(system.matrix()));
  ours.finish();
  flags[0] = 1;
  theirs.finish();
  EXPECT_EQ(flags[1], 0);
  EXPECT_LE(system.error(), kTolerance);
  cudaFreeHost(flags);
}
#endif

}  // namespace
}  // namespace cufactor::test

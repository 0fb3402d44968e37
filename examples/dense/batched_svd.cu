// A million elements of a solid are each turned and stretched. The singular values of an element's deformation gradient
// are its stretches. They are found three ways: from host matrices, on the device, and inside a kernel of our own.
#include <cufactor/BatchedSVD.h>
#include <cufactor/SmallSVD.h>
#include <device_launch_parameters.h>

#include <cmath>
#include <cstdio>
#include <memory>

constexpr int kElements = 1000000;
constexpr int kThreads = 128;

/// The squared distance from each gradient to its nearest rotation U Vᵀ. U and V never reach global memory.
__global__ void findEnergies(const float* gradients, float* energies) {
  const unsigned element = blockIdx.x * kThreads + threadIdx.x;
  if (element >= kElements) return;
  const float* gradient = gradients + 9 * element;
  float stretches[3];
  float u[9];
  float v[9];
  cufactor::smallSvd<3, 3>(gradient, stretches, u, v);  // a gradient that is not finite gives NaN
  float energy = 0;
  for (int entry = 0; entry < 9; ++entry) {
    float gap = gradient[entry];
    for (int k = 0; k < 3; ++k) gap -= u[entry % 3 + 3 * k] * v[entry / 3 + 3 * k];
    energy += gap * gap;
  }
  energies[element] = energy;
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

float lastOf(const float* onDevice, int size) {
  float last = 0;
  check(cudaMemcpy(&last, onDevice + size - 1, sizeof last, cudaMemcpyDefault));
  return last;
}

int main() try {
  // A turn about the third axis, and then stretches of 0.5, 2 and 1 along the axes.
  std::vector<Eigen::Matrix3f> onHost(kElements);
  for (int element = 0; element < kElements; ++element) {
    const float cosine = std::cos(static_cast<float>(element));
    const float sine = std::sin(static_cast<float>(element));
    onHost[element] << 0.5F * cosine, -0.5F * sine, 0, 2 * sine, 2 * cosine, 0, 0, 0, 1;
  }

  cufactor::BatchedSVD<Eigen::Matrix3f> svd;
  if (svd.compute(onHost).info() != Eigen::Success) throw std::runtime_error(svd.lastErrorMessage());
  const float largest = svd.singularValues(kElements - 1)[0];

  float* gradients = nullptr;
  check(cudaMalloc(&gradients, (9 + 9 + 3 + 1) * sizeof(float) * kElements));
  const std::unique_ptr<void, cudaError_t (*)(void*)> owner(gradients, cudaFree);
  float* directions = gradients + 9 * kElements;
  float* stretches = directions + 9 * kElements;
  float* energies = stretches + 3 * kElements;
  check(cudaMemcpy(gradients, onHost.data(), 9 * sizeof(float) * kElements, cudaMemcpyDefault));

  // On the device the matrices stand side by side. With <cufactor/Thrust.h>, deviceDense takes device vectors too.
  svd.compute(cufactor::deviceDense(gradients, 3, 3 * kElements), kElements,
              cufactor::deviceDense(stretches, 3, kElements), cufactor::deviceDense(directions, 3, 3 * kElements));
  if (svd.info() != Eigen::Success) throw std::runtime_error(svd.lastErrorMessage());
  const float least = lastOf(stretches, 3 * kElements);

  void* arguments[] = {static_cast<void*>(&gradients), static_cast<void*>(&energies)};
  check(cudaLaunchKernel(findEnergies, (kElements + kThreads - 1) / kThreads, kThreads, arguments));
  const float energy = lastOf(energies, kElements);

  std::printf("last element: largest stretch %.5f, least %.5f, energy %.5f\n", largest, least, energy);
  return std::abs(largest - 2) < 1e-5 && std::abs(least - 0.5) < 1e-5 && std::abs(energy - 1.25) < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

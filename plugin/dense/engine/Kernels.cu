// The checks of a matrix and its factors, and QR factorizations and solves that need no workspace.
#include "dense/engine/Arithmetic.cuh"
#include "dense/engine/Kernels.h"

namespace cufactor::gpu {
namespace {

using dense::Index;
using dense::InspectArguments;
using dense::kEngineThreads;
using dense::QrArguments;

template <class T>
CUFACTOR_KERNEL(kEngineThreads, 1)
void inspect(CUFACTOR_ARGUMENTS InspectArguments arguments) {
  const dense::Block& matrix = arguments.matrix;
  const dense::Entries<Real<T>, kIsComplex<T> ? 2 : 1> entries{static_cast<const Real<T>*>(matrix.data), matrix.stride};
  const int col = blockIndex();
  if (arguments.sums != nullptr) {
    const double sum = sumOverBlock(entries.columnSum(col, matrix.rows, threadIndex(), kEngineThreads), kEngineThreads);
    if (threadIndex() == 0) arguments.sums[col] = sum;
  } else {
    dense::Pivot pivot = entries.pivot(col, arguments.lu, threadIndex(), kEngineThreads);
    pivot.cancellation = sumOverBlock(pivot.cancellation, kEngineThreads);
    if (threadIndex() == 0) arguments.pivots[col] = pivot;
  }
}

template <class T>
CUFACTOR_KERNEL(kEngineThreads, 1)
void copyMatrix(CUFACTOR_ARGUMENTS dense::CopyArguments arguments) {
  constexpr int kEach = dense::kCopyRows / kEngineThreads;
  const Index first = Index{blockIndex() % arguments.runs} * dense::kCopyRows + threadIndex();
  const Index left = arguments.to.rows - first;
  const T* from = entryOf<T>(arguments.from, first, blockIndex() / arguments.runs);
  T* to = entryOf<T>(arguments.to, first, blockIndex() / arguments.runs);
  T values[kEach];
  CUFACTOR_UNROLL
  for (int k = 0; k < kEach; ++k) values[k] = k * kEngineThreads < left ? from[k * kEngineThreads] : T{};
  CUFACTOR_UNROLL
  for (int k = 0; k < kEach; ++k) {
    if (k * kEngineThreads < left) to[k * kEngineThreads] = values[k];
  }
}

CUFACTOR_KERNEL(kEngineThreads, 1) void reorderRows(CUFACTOR_ARGUMENTS dense::ReorderArguments arguments) {
  const int words = arguments.words;
  const auto length = static_cast<int>(arguments.matrix.rows * words);
  int* column = static_cast<int*>(arguments.matrix.data) + blockIndex() * arguments.matrix.stride * words;
  auto* before = static_cast<int*>(sharedMemory());
  for (int word = threadIndex(); word < length; word += kEngineThreads) before[word] = column[word];
  syncBlock();
  for (int word = threadIndex(); word < length; word += kEngineThreads) {
    column[word] = before[arguments.order[word / words] * words + word % words];
  }
}

/// A reflector as LAPACK defines it. Its vector is 1, and then the column's entries times `scale` times `inverse`.
template <class T>
struct ColumnReflector {
  T diagonal;
  T coefficient;
  T inverse;
  Real<T> scale;

  CUFACTOR_DEVICE T entry(T value) const { return times(value * scale, inverse); }
};

/// By a whole warp.
template <class T>
CUFACTOR_DEVICE ColumnReflector<T> reflectorOf(const T* column, int length) {
  const auto tailAt = [&](Real<T> scale) {
    Real<T> sum = 0;
    for (int row = 1 + threadIndex() % 32; row < length; row += 32) sum = addSquare(column[row] * scale, sum);
    return sumOverLanes(sum);
  };
  Real<T> tail = tailAt(1);
  const Real<T> sum = addSquare(column[0], tail);
  const Real<T> scale = needsRescaling(sum) ? rescalingFor(sum) : 1;
  if (scale != 1) tail = tailAt(scale);
  const T head = column[0] * scale;
  if (addSquare(head - fromReal<T>(realPart(head)), tail) == 0) return {column[0], T{}, T{}, scale};
  const Real<T> diagonal = -std::copysign(std::sqrt(addSquare(head, tail)), realPart(head));
  const T difference = head - fromReal<T>(diagonal);
  return {fromReal<T>(diagonal / scale), quotient(difference, fromReal<T>(-diagonal)),
          quotient(fromReal<T>(1), difference), scale};
}

/// Every warp finds each reflector, and applies it to its own columns.
template <class T>
CUFACTOR_KERNEL(kEngineThreads, 1)
void factorSmallQr(CUFACTOR_ARGUMENTS QrArguments arguments) {
  const auto rows = static_cast<int>(arguments.qr.rows);
  const auto cols = static_cast<int>(arguments.qr.cols);
  const int lane = threadIndex() % 32;
  auto* matrix = static_cast<T*>(sharedMemory());
  const auto inMemory = [&](int index) { return entryOf<T>(arguments.qr, index % rows, index / rows); };
  for (int index = threadIndex(); index < rows * cols; index += kEngineThreads) matrix[index] = *inMemory(index);
  syncBlock();
  for (int step = 0; step < lesser(rows, cols); ++step) {
    const int length = rows - step;
    T* column = matrix + step * rows + step;
    const ColumnReflector<T> reflector = reflectorOf(column, length);
    const auto vectorAt = [&](int row) { return row == 0 ? fromReal<T>(1) : reflector.entry(column[row]); };
    for (int col = step + 1 + threadIndex() / 32; col < cols; col += kEngineThreads / 32) {
      T* other = matrix + col * rows + step;
      T sum{};
      for (int row = lane; row < length; row += 32) sum = multiplyAdd(conjugated(vectorAt(row)), other[row], sum);
      sum = times(conjugated(reflector.coefficient), -sumOverLanes(sum));
      for (int row = lane; row < length; row += 32) other[row] = multiplyAdd(vectorAt(row), sum, other[row]);
    }
    syncBlock();
    for (int row = threadIndex(); row < length; row += kEngineThreads) {
      column[row] = row == 0 ? reflector.diagonal : vectorAt(row);
    }
    if (threadIndex() == 0) *entryOf<T>(arguments.coefficients, step, 0) = reflector.coefficient;
  }
  syncBlock();
  for (int index = threadIndex(); index < rows * cols; index += kEngineThreads) *inMemory(index) = matrix[index];
}

/// A row of b belongs to one thread throughout.
template <class T>
CUFACTOR_KERNEL(dense::kMostThreads, 1)
void applyQ(CUFACTOR_ARGUMENTS QrArguments arguments) {
  const Index steps = arguments.coefficients.rows;
  const int threads = arguments.threads;
  T* b = entryOf<T>(arguments.b, 0, blockIndex());
  for (Index count = 0; count < steps; ++count) {
    const Index step = arguments.adjoint ? count : steps - 1 - count;
    const T* column = entryOf<T>(arguments.qr, 0, step);
    const auto vectorAt = [&](Index row) { return row == step ? fromReal<T>(1) : column[row]; };
    const Index first = step + (threadIndex() + threads - step % threads) % threads;
    T sum{};
    for (Index row = first; row < arguments.b.rows; row += threads) {
      sum = multiplyAdd(conjugated(vectorAt(row)), b[row], sum);
    }
    const T coefficient = *entryOf<T>(arguments.coefficients, step, 0);
    sum = times(arguments.adjoint ? conjugated(coefficient) : coefficient, -sumOverBlock(sum, threads));
    for (Index row = first; row < arguments.b.rows; row += threads) b[row] = multiplyAdd(vectorAt(row), sum, b[row]);
  }
}

/// By one warp. A row of b belongs to one lane throughout.
template <class T>
CUFACTOR_KERNEL(32, 1)
void solveSmallUpper(CUFACTOR_ARGUMENTS QrArguments arguments) {
  const auto size = static_cast<int>(arguments.b.rows);
  const bool adjoint = arguments.adjoint;
  const auto entry = [&](int row, int col) {
    return adjoint ? conjugated(*entryOf<T>(arguments.qr, col, row)) : *entryOf<T>(arguments.qr, row, col);
  };
  T* b = entryOf<T>(arguments.b, 0, blockIndex());
  for (int count = 0; count < size; ++count) {
    const int row = adjoint ? count : size - 1 - count;
    T sum{};
    for (int col = threadIndex(); col < size; col += 32) {
      if (adjoint ? col < row : col > row) sum = multiplyAdd(entry(row, col), b[col], sum);
    }
    sum = sumOverLanes(sum);
    if (threadIndex() == row % 32) b[row] = quotient(b[row] - sum, entry(row, row));
  }
}

}  // namespace
}  // namespace cufactor::gpu

namespace cufactor::dense {

gpu::Kernel<InspectArguments> inspectKernel(ScalarType scalar) {
  return gpu::withDeviceScalar(
      scalar, [](auto zero) { return gpu::kernelOf<InspectArguments, gpu::inspect<decltype(zero)>>(kEngineThreads); });
}

gpu::Kernel<CopyArguments> copyKernel(ScalarType scalar) {
  return gpu::withDeviceScalar(
      scalar, [](auto zero) { return gpu::kernelOf<CopyArguments, gpu::copyMatrix<decltype(zero)>>(kEngineThreads); });
}

gpu::Kernel<ReorderArguments> reorderKernel() {
  return gpu::kernelOf<ReorderArguments, gpu::reorderRows>(kEngineThreads);
}

gpu::Kernel<QrArguments> smallQrKernel(ScalarType scalar) {
  return gpu::withDeviceScalar(
      scalar, [](auto zero) { return gpu::kernelOf<QrArguments, gpu::factorSmallQr<decltype(zero)>>(kEngineThreads); });
}

gpu::Kernel<QrArguments> applyQKernel(ScalarType scalar, int threads) {
  return gpu::withDeviceScalar(
      scalar, [&](auto zero) { return gpu::kernelOf<QrArguments, gpu::applyQ<decltype(zero)>>(threads); });
}

gpu::Kernel<QrArguments> smallUpperKernel(ScalarType scalar) {
  return gpu::withDeviceScalar(
      scalar, [](auto zero) { return gpu::kernelOf<QrArguments, gpu::solveSmallUpper<decltype(zero)>>(32); });
}

}  // namespace cufactor::dense

// The kernels of the CUDA engine. Their arguments do not depend on the scalar type.
#pragma once

#include "cuda/Runtime.h"
#include "dense/Block.h"
#include "dense/engine/Inspection.h"

namespace cufactor::dense {

constexpr int kEngineThreads = 256;
constexpr int kMostThreads = 1024;
/// The shared memory for a sum over a block.
constexpr int kSumBytes = kMostThreads / 32 * 16;

/// A block for each column, or each pivot.
struct InspectArguments {
  Block matrix;
  double* sums;
  Pivot* pivots;  ///< Written if `sums` is null.
  bool lu;
};
gpu::Kernel<InspectArguments> inspectKernel(ScalarType scalar);

/// A block for each kCopyRows rows of each column.
struct CopyArguments {
  Block to;
  Block from;
  int runs;  ///< Blocks for one column.
};
constexpr int kCopyRows = 8 * kEngineThreads;
gpu::Kernel<CopyArguments> copyKernel(ScalarType scalar);

/// A block for each column, with shared memory for it.
struct ReorderArguments {
  Block matrix;
  int words;         ///< Of 32 bits, in an entry.
  const int* order;  ///< For each row, the one that goes there.
};
gpu::Kernel<ReorderArguments> reorderKernel();

struct QrArguments {
  Block qr;
  Block coefficients;
  Block b;
  bool adjoint;
  int threads;
};
/// One block, with shared memory for the matrix.
gpu::Kernel<QrArguments> smallQrKernel(ScalarType scalar);
/// These two take a block for each column of b.
gpu::Kernel<QrArguments> applyQKernel(ScalarType scalar, int threads);
gpu::Kernel<QrArguments> smallUpperKernel(ScalarType scalar);

}  // namespace cufactor::dense

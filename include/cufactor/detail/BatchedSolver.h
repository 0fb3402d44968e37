// The compiled core behind BatchedSVD, whose header documents the members.
#pragma once

#include <cufactor/SvdStatus.h>
#include <cufactor/detail/Dense.h>

#include <array>

namespace cufactor::dense {

/// The matrices of a batch side by side, and their results likewise. A result that is not wanted is 0 by 0.
enum BatchPart { kPartA, kPartValues, kPartU, kPartV, kBatchParts };
using BatchBlocks = std::array<Block, kBatchParts>;

enum class Vectors { None, Thin, Full };

/// What is asked for, not yet checked.
struct BatchRequest {
  std::int64_t count = 0;
  int fixedRows = -1;  ///< The sizes that the matrix type fixes, if it does.
  int fixedCols = -1;
  Vectors u = Vectors::None;
  Vectors v = Vectors::None;
};

/// The outcome in its report does not tell whether a matrix failed, as that may not be known yet.
class CUFACTOR_EXPORT BatchedSolver : public Handle {
 public:
  using Handle::Handle;

  /// Into host memory of its own.
  void compute(const Block& a, const BatchRequest& request);
  /// Into the user's device memory. The blocks' shapes say what is wanted of U and V.
  void compute(const BatchBlocks& blocks, BatchRequest request);
  void refuse(const std::string& reason);

  /// Empty unless there is a result.
  BatchRequest request() const;
  /// On the host: of the matrix, or of all if it is null.
  Block result(BatchPart part, const std::int64_t* matrix) const;

  // These wait for the device.
  SvdStatus status(std::int64_t matrix) const;
  /// Empty if all went well.
  std::string failures() const;
};

}  // namespace cufactor::dense

// A checked batch of small matrices and the room for its results, as the host's loop and the kernels see it.
#pragma once

#include <cufactor/SmallSVD.h>
#include <cufactor/detail/BatchedSolver.h>

#include "dense/Block.h"
#include "support/Shared.h"

namespace cufactor::dense {

/// Column-major matrices of one shape, side by side.
struct Strip {
  void* data;  ///< Null without entries, as for a result that is not wanted.
  int rows;
  int cols;  ///< Of one matrix.
  int stride;

  /// `count` must be positive.
  Strip(const Block& block, Index count)
      : data(isEmpty(block) ? nullptr : block.data),
        rows(static_cast<int>(block.rows)),
        cols(static_cast<int>(block.cols / count)),
        stride(block.cols > 1 && block.rows > 0 ? static_cast<int>(block.stride) : rows) {}

  template <class Entry>
  CUFACTOR_SHARED Entry* at(Index matrix) const {
    return data == nullptr ? nullptr : static_cast<Entry*>(data) + matrix * cols * stride;
  }
};

struct Batch {
  ScalarType scalar;
  int count;
  Strip a;
  Strip values;
  Strip u;
  Strip v;

  Batch(const BatchBlocks& blocks, Index matrices)
      : scalar(blocks[kPartA].scalar),
        count(static_cast<int>(matrices)),
        a(blocks[kPartA], matrices),
        values(blocks[kPartValues], matrices),
        u(blocks[kPartU], matrices),
        v(blocks[kPartV], matrices) {}

  CUFACTOR_SHARED int longSide() const { return greater(a.rows, a.cols); }
  CUFACTOR_SHARED int shortSide() const { return lesser(a.rows, a.cols); }
  /// More than the short side if the larger of U and V is square.
  CUFACTOR_SHARED int mostVectors() const { return greater(shortSide(), greater(u.cols, v.cols)); }

  template <class Scalar>
  CUFACTOR_SHARED SvdOperands<Scalar> operands(Index matrix) const {
    return {a.rows,
            a.cols,
            a.at<Scalar>(matrix),
            a.stride,
            values.at<SvdReal<Scalar>>(matrix),
            u.at<Scalar>(matrix),
            u.stride,
            v.at<Scalar>(matrix),
            v.stride,
            mostVectors() > shortSide()};
  }
};

}  // namespace cufactor::dense

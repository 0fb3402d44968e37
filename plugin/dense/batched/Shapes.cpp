#include "dense/batched/Shapes.h"

#include <limits>

#include "dense/State.h"

namespace cufactor::dense {
namespace {

/// The entries of one matrix, or of a warp's matrices of up to 4 by 4, are addressed with an int.
constexpr Index kMaxBatchStride = std::numeric_limits<int>::max() / (4 * kMaxSmallSize);

std::string faultOfMemory(const Block& block, int part) {
  if (isEmpty(block)) return {};
  if (block.data == nullptr) return std::string("the pointer to ") + nameOf(part) + " is null";
  // Other input from the host is copied.
  if (!block.onDevice || (block.stride >= block.rows && block.stride <= kMaxBatchStride)) return {};
  return std::string("the stride of ") + nameOf(part) + " is " + std::to_string(block.stride) + ", and must be from " +
         std::to_string(block.rows) + " to " + std::to_string(kMaxBatchStride);
}

}  // namespace

const char* nameOf(int part) { return std::array{"the matrices", "the singular values", "U", "V"}[part]; }

bool canBeReadInPlace(const Block& block) {
  return block.step == 1 && (block.cols <= 1 || (block.stride >= block.rows && block.stride <= kMaxBatchStride));
}

std::string faultOfInput(const Block& a, const BatchRequest& request) {
  const Index count = request.count;
  const Index cols = count > 0 ? a.cols / count : 0;
  if (count < 0 || a.rows < 0 || a.cols < 0 || cols * count != a.cols) {
    return "a matrix of " + shapeOf(a.rows, a.cols) + " is not " + std::to_string(count) + " matrices side by side";
  }
  if (a.rows > kMaxSmallSize || cols > kMaxSmallSize) {
    return "the matrices are " + shapeOf(a.rows, cols) + ", and can be at most " +
           shapeOf(kMaxSmallSize, kMaxSmallSize);
  }
  const auto differs = [](Index size, int fixed) { return fixed >= 0 && size != fixed; };
  if (count > 0 && (differs(a.rows, request.fixedRows) || differs(cols, request.fixedCols))) {
    return "the matrices are " + shapeOf(a.rows, cols) + ", which is not the size of the solver's matrix type";
  }
  return faultOfMemory(a, kPartA);
}

BatchBlocks blocksFor(const Block& a, const BatchRequest& request) {
  const Index cols = request.count > 0 ? a.cols / request.count : 0;
  const Index shortSide = std::min(a.rows, cols);
  const auto vectors = [&](Vectors wanted, Index side) {
    if (wanted == Vectors::None) return packed(a.scalar, nullptr, 0, 0, false);
    return packed(a.scalar, nullptr, side, (wanted == Vectors::Full ? side : shortSide) * request.count, false);
  };
  return {a, packed(realTypeOf(a.scalar), nullptr, shortSide, request.count, false), vectors(request.u, a.rows),
          vectors(request.v, cols)};
}

Vectors vectorsIn(const Block& view, Index count) {
  if (view.rows == 0 && view.cols == 0) return Vectors::None;
  return count > 0 && view.cols / count == view.rows ? Vectors::Full : Vectors::Thin;
}

std::string faultOfViews(const BatchBlocks& views, const BatchRequest& request) {
  const Block& a = views[kPartA];
  if (std::string fault = faultOfInput(a, request); !fault.empty()) return fault;
  const BatchBlocks needed = blocksFor(a, request);
  for (int part = kPartValues; part < kBatchParts; ++part) {
    const Block& view = views[part];
    if (isEmpty(view) && isEmpty(needed[part])) continue;
    if (view.rows != needed[part].rows || view.cols != needed[part].cols) {
      return std::string("the view of ") + nameOf(part) + " is " + shapeOf(view.rows, view.cols) + ", and must be " +
             shapeOf(needed[part].rows, needed[part].cols);
    }
    if (std::string fault = faultOfMemory(view, part); !fault.empty()) return fault;
    for (int other = kPartValues; other < part; ++other) {
      if (views[other].data == view.data) return "two results are given the same memory";
    }
    if (view.data == a.data && (part == kPartValues || view.cols != a.cols || view.stride != a.stride)) {
      return "only a U or V with the columns and the stride of the input can overwrite it";
    }
  }
  return {};
}

}  // namespace cufactor::dense

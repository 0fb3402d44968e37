// The outcome of a small matrix's singular value decomposition.
#pragma once

namespace cufactor {

/// The most rows, and the most columns, of a small matrix.
constexpr int kMaxSmallSize = 32;

/// The first singular value is finite exactly if the status is `Success`, unless the shape was wrong.
enum class SvdStatus : unsigned char {
  Success,
  NotFinite,      ///< The matrix has a NaN or an infinity. All results are NaN.
  Overflow,       ///< A singular value is beyond the scalar's range, and is infinite. The rest is right.
  NoConvergence,  ///< All results are NaN.
  WrongShape,     ///< The sizes are beyond the template's bounds, or a stride is too short. Nothing was written.
};

}  // namespace cufactor

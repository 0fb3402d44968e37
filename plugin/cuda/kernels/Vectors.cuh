// Right-hand sides in shared memory, one or eight wide, and their products and solves with blocks of L.
#pragma once

#include "cuda/kernels/Mailboxes.cuh"
#include "cuda/kernels/PivotBlock.cuh"

namespace cufactor::gpu {

enum Direction { kForward, kBackward };

/// A block of L going forward, and its adjoint going backward.
template <Direction D, class T>
CUFACTOR_DEVICE Fragment<T> directed(const Block<T>& block, Lane lane) {
  return D == kForward ? block[lane] : block.adjoint(lane);
}

/// The same in two steps, for many blocks: a lane's first entry in any of them, and its fragment from there.
template <Direction D>
CUFACTOR_DEVICE int directedOffset(Lane lane) {
  return D == kForward ? 2 * lane.index : lane.mirrored();
}
template <Direction D, class T>
CUFACTOR_DEVICE Fragment<T> directedAt(const T* entry) {
  return D == kForward ? *reinterpret_cast<const Fragment<T>*>(entry) : adjointAt(entry);
}

/// Eight rows of the vectors are one block, transposed: its row c is right-hand side c. A single right-hand side is
/// stored plainly, and is in every row of the block once loaded.
template <class T, int Width>
class Vectors {
  using Item = Parcel<T, Width>;

 public:
  CUFACTOR_DEVICE explicit Vectors(Block<T>* memory) : m_entries(entriesOf(memory)) {}

  CUFACTOR_DEVICE Fragment<T> load(int block, Lane lane) const { return *fragment(block, lane); }
  CUFACTOR_DEVICE void store(int block, Lane lane, Fragment<T> value) const {
    if (Width == 1) syncWarp();  // other lanes may be reading what the first row overwrites
    if (Width > 1 || lane.row() == 0) *fragment(block, lane) = value;
  }

  CUFACTOR_DEVICE Item get(int row, int parcel) const {
    Item item;
    CUFACTOR_UNROLL
    for (int k = 0; k < Item::kValues; ++k) item.values[k] = entry(row, parcel * Item::kValues + k);
    return item;
  }
  CUFACTOR_DEVICE void set(int row, int parcel, const Item& item) const {
    CUFACTOR_UNROLL
    for (int k = 0; k < Item::kValues; ++k) entry(row, parcel * Item::kValues + k) = item.values[k];
  }

 private:
  CUFACTOR_DEVICE T& entry(int row, int column) const {
    return m_entries[Width == 1 ? row : entryColumnOffset(row) + column * kBlockSize];
  }
  CUFACTOR_DEVICE Fragment<T>* fragment(int block, Lane lane) const {
    return reinterpret_cast<Fragment<T>*>(m_entries) +
           (Width == 1 ? 4 * block + lane.index % 4 : kWarpSize * block + lane.index);
  }

  T* m_entries;
};

/// A sum of products of blocks and eight rows of the vectors.
template <class T, int Width>
class ProductSum {
 public:
  CUFACTOR_DEVICE void add(Fragment<T> block, Fragment<T> vectors, Lane lane) {
    Fragment<T> sum[1] = {m_sum};
    accumulate<kAdd>(sum, {vectors}, Fragment<T>{conjugated(block.x), conjugated(block.y)}, lane);
    m_sum = sum[0];
  }
  CUFACTOR_DEVICE Fragment<T> total(Lane /*lane*/) const { return m_sum; }
  friend CUFACTOR_DEVICE ProductSum operator+(ProductSum a, ProductSum b) {
    a.m_sum = a.m_sum + b.m_sum;
    return a;
  }

 private:
  Fragment<T> m_sum = {};
};

/// With one right-hand side each lane sums its own entries, and the lanes meet only at the end.
template <class T>
class ProductSum<T, 1> {
 public:
  CUFACTOR_DEVICE void add(Fragment<T> block, Fragment<T> vectors, Lane /*lane*/) {
    m_sum = multiplyAdd(block.y, vectors.y, multiplyAdd(block.x, vectors.x, m_sum));
  }
  CUFACTOR_DEVICE Fragment<T> total(Lane lane) const { return rowSums(m_sum, lane); }
  friend CUFACTOR_DEVICE ProductSum operator+(ProductSum a, ProductSum b) {
    a.m_sum = a.m_sum + b.m_sum;
    return a;
  }

 private:
  T m_sum = {};
};

/// One warp solves in place with a triangle of up to eight block rows of L, or with its adjoint. It has
/// synchronized on return.
template <Direction D, class T, int Width>
CUFACTOR_DEVICE void solveTriangle(const Block<T>* blocks, int rows, Vectors<T, Width> vectors, Lane lane) {
  using Sum = ProductSum<T, Width>;
  const auto times = [&](Fragment<T> block, Fragment<T> values) {
    Sum sum;
    sum.add(block, values, lane);
    return sum.total(lane);
  };
  // Steps past the last repeat it, which costs less than a branch for each.
  const auto rowOf = [&](int step) { return D == kForward ? lesser(step, rows - 1) : greater(rows - 1 - step, 0); };
  const auto pivotOf = [&](int step) { return unpack<D == kBackward>(blocks[triangle(rowOf(step) + 1) - 1], lane); };
  Triangles<T> pivot = pivotOf(0);
  Fragment<T> rest = vectors.load(rowOf(0), lane);
  CUFACTOR_NO_UNROLL
  for (int step = 0;; ++step) {
    // What does not depend on this step's result.
    const int next = rowOf(step + 1);
    const auto couplingTo = [&](int row) {
      return directed<D>(blocks[D == kForward ? triangle(next) + row : triangle(row) + next], lane);
    };
    Sum sum;
    CUFACTOR_UNROLL_TWICE
    for (int earlier = 0; earlier < step && step + 1 < rows; ++earlier) {
      sum.add(couplingTo(rowOf(earlier)), vectors.load(rowOf(earlier), lane), lane);
    }
    const Triangles<T> nextPivot = pivotOf(step + 1);
    const Fragment<T> nextValues = vectors.load(next, lane);
    const Fragment<T> coupling = couplingTo(rowOf(step));

    const Fragment<T> rough = times(pivot.inverse, rest);
    const Fragment<T> solved = rough + times(pivot.inverse, rest - times(pivot.triangle, rough));
    vectors.store(rowOf(step), lane, solved);
    syncWarp();
    if (step + 1 == rows) return;
    sum.add(coupling, solved, lane);
    rest = nextValues - sum.total(lane);
    pivot = nextPivot;
  }
}

}  // namespace cufactor::gpu

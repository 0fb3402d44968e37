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
  using Input = Left<T>;

  CUFACTOR_DEVICE static Input input(Fragment<T> vectors, Lane lane) { return Input::of(vectors, lane); }
  CUFACTOR_DEVICE void add(Fragment<T> block, const Input& vectors, Lane lane) {
    accumulate<kAdd>(m_sum, {vectors}, Right<T>::of(Fragment<T>{conjugated(block.x), conjugated(block.y)}, lane));
  }
  CUFACTOR_DEVICE Fragment<T> total(Lane /*lane*/) const { return m_sum[0]; }

 private:
  Fragment<T> m_sum[1] = {};
};

/// With one right-hand side each lane sums its own entries, and the lanes meet only at the end.
template <class T>
class ProductSum<T, 1> {
 public:
  using Input = Fragment<T>;

  CUFACTOR_DEVICE static Input input(Fragment<T> vectors, Lane /*lane*/) { return vectors; }
  CUFACTOR_DEVICE void add(Fragment<T> block, const Input& vectors, Lane /*lane*/) {
    m_sum = multiplyAdd(block.y, vectors.y, multiplyAdd(block.x, vectors.x, m_sum));
  }
  CUFACTOR_DEVICE Fragment<T> total(Lane lane) const { return rowSums(m_sum, lane); }

 private:
  T m_sum = {};
};

/// One warp solves in place with a triangle of up to eight block rows of L, or with its adjoint.
template <Direction D, class T, int Width>
CUFACTOR_DEVICE void solveTriangle(const Block<T>* blocks, int rows, Vectors<T, Width> vectors, Lane lane) {
  using Sum = ProductSum<T, Width>;
  const auto times = [&](Fragment<T> block, Fragment<T> values) {
    Sum sum;
    sum.add(block, Sum::input(values, lane), lane);
    return sum.total(lane);
  };
  const auto rowOf = [&](int step) { return D == kForward ? step : rows - 1 - step; };
  Sum sums[kTileBlocks];
  CUFACTOR_UNROLL
  for (int step = 0; step < kTileBlocks; ++step) {
    if (step == rows) break;
    const int row = rowOf(step);
    const Triangles<T> pivot = unpack<D == kBackward>(blocks[triangle(row) + row], lane);
    Fragment<T> rest = vectors.load(row, lane);
    if (step > 0) rest = rest - sums[step].total(lane);
    const Fragment<T> rough = times(pivot.inverse, rest);
    const Fragment<T> solved = rough + times(pivot.inverse, rest - times(pivot.triangle, rough));
    const typename Sum::Input input = Sum::input(solved, lane);
    CUFACTOR_UNROLL
    for (int later = step + 1; later < kTileBlocks; ++later) {
      if (later >= rows) break;
      const int block = D == kForward ? triangle(rowOf(later)) + row : triangle(row) + rowOf(later);
      sums[later].add(directed<D>(blocks[block], lane), input, lane);
    }
    vectors.store(row, lane, solved);
  }
}

}  // namespace cufactor::gpu

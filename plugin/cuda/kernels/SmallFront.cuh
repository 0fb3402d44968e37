// A whole front in shared memory, by one warp or one thread block. Start reading the kernels here.
#pragma once

#include "cuda/kernels/ChildUpdates.cuh"
#include "cuda/kernels/Panel.cuh"

namespace cufactor::gpu {

/// Subtracts the factored columns from the rest of the front, two by two blocks at a time, and stores the result.
template <class T, int Warps>
CUFACTOR_DEVICE void storeUpdate(const ActiveFront<T>& front, Block<T>* blocks, Team<Warps> team) {
  const int depth = front.shape.pivotBlocks;
  const int last = front.shape.updateBlocks - 1;
  const Lane lane = team.lane;
  Block<T>* update = front.updateAt(front.updateOffset);
  const auto rowOf = [&](int index) { return blocks + triangle(depth + lesser(index, last)); };
  for (int top = 0, left = 2 * team.warp;; left += 2 * Warps) {
    while (left > top) left -= top += 2;
    if (top > last) break;
    const Block<T>* rows[2] = {rowOf(top), rowOf(top + 1)};
    const Block<T>* columns[2] = {rowOf(left), rowOf(left + 1)};
    const auto exists = [&](int i, int j) { return top + i <= last && left + j <= top + i; };
    Fragment<T> sums[2][2];  // by column
    CUFACTOR_UNROLL
    for (int k = 0; k < 4; ++k) {
      sums[k / 2][k % 2] = exists(k % 2, k / 2) ? rows[k % 2][depth + left + k / 2][lane] : Fragment<T>{};
    }
    CUFACTOR_UNROLL_TWICE
    for (int column = 0; column < depth; ++column) {
      const Left<T> operands[2] = {Left<T>::of(rows[0][column], lane), Left<T>::of(rows[1][column], lane)};
      accumulate<kSubtract>(sums[0], operands, Right<T>::of(columns[0][column], lane));
      accumulate<kSubtract>(sums[1], operands, Right<T>::of(columns[1][column], lane));
    }
    CUFACTOR_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (exists(k % 2, k / 2)) update[triangle(top + k % 2) + left + k / 2][lane] = sums[k / 2][k % 2];
    }
  }
}

template <class T, int Warps>
CUFACTOR_DEVICE void factorSmallFront(const FactorArguments& arguments, int index, int member, Block<T>* blocks,
                                      Team<Warps> team) {
  const Bucket bucket = arguments.entryMap.buckets[index];
  const ActiveFront<T> front(arguments, index, member);
  const FrontShape& shape = front.shape;
  ChildUpdates<T, Warps> children(front, team);

  front.loadEntries(blocks, triangle(shape.blocks()), bucket, team);
  front.completeDiagonal(blocks, 0, shape.pivotBlocks, team);
  front.awaitStart(team);
  children.addTo(blocks);
  const Panel<T, Warps> panel(front, blocks, 0, shape.blocks(), team);
  panel.factor(shape.pivotBlocks);
  storeUpdate(front, blocks, team);
  team.sync();
  if (team.thread() == 0 && front.parentCounter >= 0) addRelease(front.counter(front.parentCounter), 1);
  panel.store(shape.pivotBlocks);
}

}  // namespace cufactor::gpu

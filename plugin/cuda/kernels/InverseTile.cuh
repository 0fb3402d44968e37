// One tile of a large front in the selected inversion. Inverse.cu has the formulas.
#pragma once

#include "cuda/kernels/PivotBlock.cuh"
#include "cuda/kernels/TileBase.cuh"

namespace cufactor::gpu {

/// A row's counter has its finished tiles in pivot columns, which finish from the right.
template <class T>
class InverseTile : TileBase<T> {
  using Base = TileBase<T>;
  using Base::columns, Base::firstColumn, Base::firstRow, Base::front, Base::rows, Base::sums, Base::task, Base::team;

 public:
  CUFACTOR_DEVICE InverseTile(const InverseArguments& arguments, const FactorTask& tile, Team<kFactorWarps> warps)
      : Base({arguments, tile.fronts[0], 0}, tile, warps),
        m_factor(blocksAt<T>(arguments.source, front.factorOffset)) {}

  CUFACTOR_DEVICE void run() {
    const typename Base::Spans spans = this->loadSpans(0);
    if (this->isInUpdate()) {
      front.awaitStart(team);
      this->forEachStored([](Fragment<T>& sum, const Fragment<T>& stored) { sum = stored; });
    } else {
      compute();
      this->store();
      syncBlock();
      if (team.thread() == 0) addRelease(front.rowCounter(task.tileRow), 1);
    }
    this->forEachChild(spans, [&](const ChildInTile<T>& child) { handDown(child); });
    syncBlock();
    if (team.thread() == 0) addRelease(front.counter(front.parentCounter), 1);
  }

 private:
  static constexpr int kDepth = kOnTensorCores<T> && !kIsComplex<T> ? 3 : 1;  ///< Block rows of L in one stage.

  CUFACTOR_DEVICE void compute() {
    const FrontShape& shape = front.shape;
    const auto blockAt = [&](int row, int column) -> const Block<T>& { return m_diagonal[triangle(row) + column]; };
    const int width = shape.blocksIn(task.tileColumn);
    startDiagonalCopy(m_diagonal, m_factor, shape, task.tileColumn, team);
    awaitCopies<0>();
    front.awaitStart(team);
    if (this->isDiagonal()) {
      this->forEachBlock([&](int row, int column, Fragment<T>& sum) {
        if (column == this->rowInTile() + row) sum = identity<T>(team.lane);
      });
      divideByTriangle<false>(sums, width, blockAt, team.lane);
    }
    for (int end = shape.tiles(); end > task.tileColumn + 1;) {
      const int begin = end - awaitTerms(end);
      subtractTerms(shape.firstBlockOf(begin), shape.firstBlockOf(end - 1) + shape.blocksIn(end - 1));
      end = begin;
    }
    divideByTriangle<true>(sums, width, blockAt, team.lane);
  }

  /// Returns how many tiles of this tile's row of the inverse are ready, going left from `end`, once some are.
  CUFACTOR_DEVICE int awaitTerms(int end) const {
    unsigned ready = 0;
    if (team.warp == 0) {
      const int term = end - 1 - team.lane.index;
      const int row = greater(term, task.tileRow);
      const int needed = lesser(row + 1, front.shape.pivotTiles()) - lesser(term, task.tileRow);
      const bool exists = term > task.tileColumn;
      const int finished = exists && needed > 0 ? awaitCount(front.rowCounter(row), term == end - 1 ? needed : 0) : 0;
      ready = ballot(exists && finished >= needed);
    }
    return syncBlockAndCount(((ready ^ (ready + 1)) & ready) >> team.lane.index & 1);  // the lowest run of ones
  }

  /// A warp's share of the operands of some terms: its rows of the inverse, and two columns of L, transposed.
  struct Stage {
    Fragment<T> left[kDepth][kWarpRows];
    Fragment<T> right[kDepth][2];
  };

  /// The warp's rows of the inverse go on down its columns, read as adjoints. For its second row that includes the
  /// diagonal block, which is self-adjoint up to rounding. Each address is worked out once, and outside any branch.
  CUFACTOR_DEVICE Stage loadStage(int begin, int end) const {
    const Lane lane = team.lane;
    const FrontShape& shape = front.shape;
    const int ownColumn = 2 * team.warp;
    Stage stage{};
    CUFACTOR_UNROLL
    for (int k = 0; k < kDepth; ++k) {
      const int term = end - 1 - k;
      const bool mirrored = term > firstRow;
      const Block<T>* left = front.blockAt(greater(firstRow, term), lesser(firstRow, term));
      const int toNextRow = mirrored ? 1 : front.rowLength(firstRow, term);
      const T* first = entriesOf(left) + (mirrored ? lane.mirrored() : 2 * lane.index);
      const T* right =
          opaque(entriesOf(m_factor + (shape.factorRow(term) + firstColumn + ownColumn)) + lane.mirrored());
      CUFACTOR_UNROLL
      for (int own = 0; own < 2; ++own) {
        const T* x = opaque(first + own * toNextRow * kBlockEntries);
        const T* y = opaque(x + (mirrored ? kBlockSize : 1));
        if (term >= begin && own < rows) {
          stage.left[k][own] = {mirrored ? conjugated(*x) : *x, mirrored ? conjugated(*y) : *y};
        }
        if (term >= begin && ownColumn + own < shape.blocksIn(task.tileColumn)) {
          stage.right[k][own] = adjointAt(right + own * kBlockEntries);
        }
      }
    }
    return stage;
  }

  /// For block rows of L from `end` down to `begin`. Each stage is loaded while the one before is multiplied.
  CUFACTOR_DEVICE void subtractTerms(int begin, int end) {
    const Lane lane = team.lane;
    Stage next = loadStage(begin, end);
    CUFACTOR_NO_UNROLL
    for (int turn = 0; end > begin; turn ^= 1) {
      Block<T>* rights = m_diagonal + triangle(kTileBlocks) + turn * kDepth * kTileBlocks;
      const Stage stage = next;
      CUFACTOR_UNROLL
      for (int k = 0; k < 2 * kDepth; ++k) {
        rights[k / 2 * kTileBlocks + 2 * team.warp + k % 2][lane] = stage.right[k / 2][k % 2];
      }
      syncBlock();
      next = loadStage(begin, end -= kDepth);
      CUFACTOR_UNROLL
      for (int k = 0; k < kDepth; ++k) {
        Left<T> left[kWarpRows];
        asLeft(left, stage.left[k], lane);
        CUFACTOR_UNROLL
        for (int column = 0; column < kTileBlocks; ++column) {
          accumulate<kSubtract>(sums[column], left, Right<T>::of(rights[k * kTileBlocks + column], lane));
        }
      }
    }
  }

  /// The child's diagonal blocks get both triangles.
  CUFACTOR_DEVICE void handDown(const ChildInTile<T>& child) const {
    CUFACTOR_UNROLL
    for (int column = 0; column < kTileBlocks; ++column) {
      const Fragment<unsigned> offsets = child.offsetsIn(column, team.lane);
      const auto forEachEntry = [&](const auto& visit) {
        CUFACTOR_UNROLL
        for (int row = 0; row < kWarpRows; ++row) {
          visit(row, offsets.x, sums[column][row].x);
          visit(row, offsets.y, sums[column][row].y);
        }
      };
      bool onDiagonal = false;
      const auto isInDiagonalBlock = [&](int row, unsigned offset) {
        return static_cast<int>(offset / kBlockEntries) == child.rows[row] >> 3;
      };
      forEachEntry([&](int row, unsigned offset, T value) {
        if (child.has(row, offset)) child.entries[row][offset] = value;
        onDiagonal |= isInDiagonalBlock(row, offset);
      });
      if (!onDiagonal) continue;
      forEachEntry([&](int row, unsigned offset, T value) {
        const int inBlock = child.rows[row] % kBlockSize;
        const auto place = static_cast<int>(offset % kBlockSize);
        if (isInDiagonalBlock(row, offset) && place < inBlock) {
          (child.entries[row] + offset)[(place - inBlock) * (kBlockSize - 1)] = conjugated(value);
        }
      });
    }
  }

  const Block<T>* m_factor;
  Block<T>* const m_diagonal = static_cast<Block<T>*>(sharedMemory());
};

}  // namespace cufactor::gpu

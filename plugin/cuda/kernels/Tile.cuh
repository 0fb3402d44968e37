// One tile of a large front, in the registers of a thread block.
#pragma once

#include "cuda/kernels/Panel.cuh"
#include "cuda/kernels/PivotBlock.cuh"

namespace cufactor::gpu {

/// The tile takes its entries of A and of the children's updates, and subtracts the products of the tiles of L to its
/// left as they are finished. It ends as a part of the update, a factored diagonal tile, or a tile of L below one.
///
/// Each warp holds `Rows` block rows across the tile's width: 2 for a square tile, 4 for a tall one.
template <class T, int Rows>
class Tile {
  static constexpr int kTileRows = Rows * kFactorWarps / kTileBlocks;

 public:
  CUFACTOR_DEVICE Tile(const FactorArguments& arguments, const FactorTask& task, Team<kFactorWarps> team)
      : m_front(arguments, task.fronts[0]),
        m_task(task),
        m_team(team),
        m_shared(static_cast<Block<T>*>(sharedMemory())),
        m_firstRow(shape().firstBlockOf(ownTileRow()) + rowInTile()),
        m_rows(lesser(Rows, shape().blocksIn(ownTileRow()) - rowInTile())),
        m_firstColumn(shape().firstBlockOf(task.tileColumn)),
        m_columns(m_rows > 0 ? lesser(shape().blocksIn(task.tileColumn), m_firstRow + m_rows - m_firstColumn) : 0) {}

  CUFACTOR_DEVICE void run() {
    Spans spans = loadSpans(0);
    loadEntries();
    mark(1);
    awaitTiles(0);
    mark(2);
    for (int first = 0; first < m_front.children; first += kWarpSize) {
      if (first > 0) spans = loadSpans(first);
      addChildren(spans);
    }
    mark(3);
    subtractColumnsToTheLeft();
    mark(4);

    const bool inUpdate = m_task.tileColumn >= shape().pivotTiles();
    if (inUpdate) {
      storeUpdate();
    } else if (isDiagonal()) {
      factorDiagonal();
    } else {
      solveBelowDiagonal();
    }
    syncBlock();
    mark(6);
    if (const int tile = m_team.thread(); tile < kTileRows) {
      addRelease(
          inUpdate ? m_front.arguments.counters + m_front.parentCounter : m_front.rowCounter(m_task.tileRow + tile), 1);
    }
  }

 private:
  CUFACTOR_DEVICE const FrontShape& shape() const { return m_front.shape; }
  CUFACTOR_DEVICE int ownTileRow() const { return m_task.tileRow + m_team.warp * Rows / kTileBlocks; }
  CUFACTOR_DEVICE int rowInTile() const { return m_team.warp * Rows % kTileBlocks; }
  CUFACTOR_DEVICE bool isDiagonal() const { return kTileRows == 1 && m_task.tileRow == m_task.tileColumn; }

  /// Calls `visit(row, column, sum)` for this warp's blocks that lie in the front's lower triangle.
  template <class Visit>
  CUFACTOR_DEVICE void forEachBlock(const Visit& visit) {
    CUFACTOR_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const int columns = row < m_rows ? lesser(m_columns, m_firstRow + row - m_firstColumn + 1) : 0;
      CUFACTOR_UNROLL
      for (int column = 0; column < kTileBlocks; ++column) {
        if (column < columns) visit(row, column, m_sums[column][row]);
      }
    }
  }

  // Assembly.

  CUFACTOR_DEVICE void loadEntries() {
    if (m_task.bucket < 0) return;
    const bool diagonal = isDiagonal();
    CUFACTOR_NO_UNROLL
    for (int tile = 0; tile < kTileRows; ++tile) {
      const Bucket bucket = m_front.arguments.entryMap.buckets[m_task.bucket + tile];
      if (!diagonal && bucket.begin == bucket.end) continue;
      const int rows = shape().blocksIn(m_task.tileRow + tile);
      m_front.loadEntries(m_shared, diagonal ? triangle(rows) : rows * kTileBlocks, bucket, m_team);
      if (diagonal) {
        m_front.completeDiagonal(m_shared, m_firstColumn * kBlockSize, rows, m_team);
        syncBlock();
      }
      if (ownTileRow() == m_task.tileRow + tile) {
        forEachBlock([&](int row, int column, Fragment<T>& sum) {
          const int inTile = rowInTile() + row;
          sum = m_shared[(diagonal ? triangle(inTile) : inTile * kTileBlocks) + column][m_team.lane];
        });
      }
      if (kTileRows > 1) syncBlock();
    }
  }

  /// A child for each lane.
  struct Spans {
    unsigned rows;  ///< The bits of this warp's rows.
    int firstRow;
    ChildSpan columns;
  };

  CUFACTOR_DEVICE Spans loadSpans(int firstChild) const {
    const int child = firstChild + m_team.lane.index;
    if (child >= m_front.children || m_rows <= 0) return {};
    const ChildSpan* spans = m_front.arguments.childSpans + m_front.firstChild + child;
    const ChildSpan rows = spans[ownTileRow() * m_front.children];
    const int skipped = rowInTile() * kBlockSize;
    const std::uint64_t before = rows.rows & ((std::uint64_t{1} << skipped) - 1);
    return {static_cast<unsigned>(rows.rows >> skipped) & (~0U >> (32 - Rows * kBlockSize)),
            rows.firstRow + popCount(static_cast<unsigned>(before)) + popCount(static_cast<unsigned>(before >> 32)),
            spans[m_task.tileColumn * m_front.children]};
  }

  /// The child's row or column for bit `bit` of a span, or -1.
  CUFACTOR_DEVICE static int childIndex(unsigned bits, int first, int bit) {
    return (bits >> bit & 1) != 0 ? first + popCount(bits & ((1U << bit) - 1)) : -1;
  }

  /// Each lane fetches the entries that it holds, so the children need no barrier between them.
  CUFACTOR_DEVICE void addChildren(const Spans& spans) {
    const Lane lane = m_team.lane;
    for (unsigned waiting = ballot(spans.rows != 0 && spans.columns.rows != 0); waiting != 0; waiting &= waiting - 1) {
      const int holder = lowestBit(waiting);
      const Block<T>* update = m_front.updateAt(shuffle(spans.columns.updateOffset, holder));
      const unsigned rowBits = shuffle(spans.rows, holder);
      const int firstRow = shuffle(spans.firstRow, holder);
      int rows[Rows];
      const T* entries[Rows];
      CUFACTOR_UNROLL
      for (int row = 0; row < Rows; ++row) {
        rows[row] = childIndex(rowBits, firstRow, row * kBlockSize + lane.row());
        entries[row] = entriesOf(update + triangle(rows[row] >> 3)) + (rows[row] & 7) * kBlockSize;
      }

      constexpr int kBatch = sizeof(T) * Rows > 16 ? 2 : GATHER;  // block columns whose loads are in flight together
      const std::uint64_t columnBits = shuffle(spans.columns.rows, holder);
      int firstColumn = shuffle(spans.columns.firstRow, holder);
      CUFACTOR_UNROLL
      for (int batch = 0; batch < kTileBlocks; batch += kBatch) {
        Fragment<T> values[kBatch][Rows];
        CUFACTOR_UNROLL
        for (int k = 0; k < kBatch; ++k) {
          const unsigned bits = static_cast<unsigned>(columnBits >> (batch + k) * kBlockSize) & 255;
          const int x = childIndex(bits, firstColumn, lane.column());
          const int y = childIndex(bits, firstColumn, lane.column() + 1);
          firstColumn += popCount(bits);
          CUFACTOR_UNROLL
          for (int row = 0; row < Rows; ++row) {
            values[k][row] = {x >= 0 && x <= rows[row] ? entries[row][entryColumnOffset(x)] : T{},
                              y >= 0 && y <= rows[row] ? entries[row][entryColumnOffset(y)] : T{}};
          }
        }
        CUFACTOR_UNROLL
        for (int k = 0; k < kBatch * Rows; ++k) {
          m_sums[batch + k / Rows][k % Rows] = m_sums[batch + k / Rows][k % Rows] + values[k / Rows][k % Rows];
        }
      }
    }
  }

  // The product. A stage of shared memory has kDepth blocks of each of the tile's rows, then of its columns' rows.

  static constexpr int kStages = 4;
  static constexpr int kDepth = 1024 / sizeof(Block<T>);
  static constexpr int kStageBlocks = (kTileRows + 1) * kTileBlocks * kDepth;
  static_assert(sizeof(Block<T>) * kStages * kStageBlocks == productSharedBytes(kTileRows));

  CUFACTOR_DEVICE void subtractColumnsToTheLeft() {
    const int tiles = lesser(m_task.tileColumn, shape().pivotTiles());
    for (int done = 0; done < tiles;) {
      if (m_readyTiles == done) awaitTiles(done + 1);
      const int ready = lesser(tiles, m_readyTiles);
      mark(5);
      subtractColumns(done * kTileBlocks, lesser(ready * kTileBlocks, shape().pivotBlocks));
      done = ready;
    }
  }

  /// Waits for that many tile columns of L, as far as this tile needs them, or with 0 for the front's children. Either
  /// way it learns how many are ready. A barrier ends it.
  CUFACTOR_DEVICE void awaitTiles(int count) {
    constexpr int kAll = 1 << 30;
    const int lane = m_team.lane.index;
    int finished = 0;
    if (m_team.warp == 0) {
      const int* counter = m_front.rowCounter(lane < kTileRows ? m_task.tileRow + lane : m_task.tileColumn);
      int awaited = lane < kTileRows ? lesser(count, m_task.tileColumn) : count;
      if (lane > kTileRows) {
        counter = m_front.arguments.counters + m_front.awaitedCounter;
        awaited = m_front.awaitedCount;
      }
      if (lane <= kTileRows + (count == 0 ? 1 : 0)) finished = awaitCount(counter, awaited);
      if (lane < kTileRows && finished >= m_task.tileColumn) finished = kAll;
      finished = lesser(lesser(shuffle(finished, 0), shuffle(finished, 1)), shuffle(finished, kTileRows));
    }
    m_readyTiles = count + syncBlockAndCount(finished > count + lane);
  }

  CUFACTOR_DEVICE void subtractColumns(int begin, int end) {
    // Each warp copies its own rows, and two of the columns' rows unless those are the same.
    constexpr int kCopied = Rows + 2;
    const bool shared = m_task.tileRow == m_task.tileColumn;
    const int columnRows = shared ? 0 : shape().blocksIn(m_task.tileColumn);
    int sources[kCopied];
    CUFACTOR_UNROLL
    for (int k = 0; k < kCopied; ++k) {
      const int column = 2 * m_team.warp + k - Rows;
      const bool exists = k < Rows ? k < m_rows : column < columnRows;
      sources[k] = exists ? shape().factorRow(k < Rows ? m_firstRow + k : m_firstColumn + column) : -1;
    }
    const auto startStage = [&](int first, int stage) {
      const int bytes = (end - first) * static_cast<int>(sizeof(Block<T>));
      CUFACTOR_UNROLL
      for (int k = 0; k < kCopied; ++k) {
        const int row = k < Rows ? m_team.warp * Rows + k : kTileRows * kTileBlocks + 2 * m_team.warp + k - Rows;
        char* to = reinterpret_cast<char*>(m_shared + stage * kStageBlocks + row * kDepth);
        const char* from = reinterpret_cast<const char*>(m_front.factor() + (sources[k] + first));
        CUFACTOR_UNROLL
        for (int half = 0; half < 2; ++half) {
          const int offset = (half * kWarpSize + m_team.lane.index) * kCopyBytes;
          if (sources[k] >= 0 && offset < bytes) startCopy(to + offset, from + offset);
        }
      }
      closeCopyGroup();
    };

    CUFACTOR_UNROLL
    for (int stage = 0; stage < kStages - 1; ++stage) startStage(begin + stage * kDepth, stage);
    CUFACTOR_NO_UNROLL
    for (int first = begin, stage = 0; first < end; first += kDepth, stage = (stage + 1) % kStages) {
      awaitCopies<kStages - 2>();
      syncBlock();
      startStage(first + (kStages - 1) * kDepth, (stage + kStages - 1) % kStages);
      const Block<T>* rows = m_shared + stage * kStageBlocks + m_team.warp * Rows * kDepth;
      const Block<T>* columns = m_shared + stage * kStageBlocks + (shared ? 0 : kTileRows * kTileBlocks * kDepth);
      if (m_columns == kTileBlocks && first + kDepth <= end) {  // without a branch between the products
        CUFACTOR_UNROLL
        for (int k = 0; k < kDepth; ++k) subtractProducts(rows + k, columns + k, kTileBlocks);
      } else if (m_columns > 0) {
        CUFACTOR_NO_UNROLL
        for (int k = 0; k < lesser(kDepth, end - first); ++k) subtractProducts(rows + k, columns + k, m_columns);
      }
    }
  }

  CUFACTOR_DEVICE void subtractProducts(const Block<T>* rows, const Block<T>* columns, int count) {
    Left<T> left[Rows];
    CUFACTOR_UNROLL
    for (int row = 0; row < Rows; ++row) left[row] = Left<T>::of(rows[row * kDepth], m_team.lane);
    CUFACTOR_UNROLL
    for (int pair = 0; pair < kTileBlocks; pair += 2) {
      if (pair >= count) break;
      const Right<T> first = Right<T>::of(columns[pair * kDepth], m_team.lane);
      const Right<T> second = Right<T>::of(columns[(pair + 1) * kDepth], m_team.lane);
      accumulate<kSubtract>(m_sums[pair], left, first);
      accumulate<kSubtract>(m_sums[pair + 1], left, second);
    }
  }

  // The three endings.

  CUFACTOR_DEVICE void storeUpdate() {
    const int corner = shape().pivotBlocks;
    Block<T>* update = m_front.updateAt(m_front.updateOffset + m_firstColumn - corner);
    forEachBlock([&](int row, int column, Fragment<T>& sum) {
      (update + triangle(m_firstRow - corner + row))[column][m_team.lane] = sum;
    });
  }

  CUFACTOR_DEVICE void factorDiagonal() {
    syncBlock();
    forEachBlock([&](int row, int column, Fragment<T>& sum) {
      m_shared[triangle(rowInTile() + row) + column][m_team.lane] = sum;
    });
    syncBlock();
    const int rows = shape().blocksIn(m_task.tileColumn);
    const Panel<T, kFactorWarps> panel(m_front, m_shared, m_firstColumn, rows, m_team);
    panel.factor(rows);
    panel.store(rows);
  }

  CUFACTOR_DEVICE void solveBelowDiagonal() {
    m_readyTiles > m_task.tileColumn ? syncBlock() : awaitTiles(m_task.tileColumn + 1);
    mark(5);
    startDiagonalCopy(m_shared, m_front.factor(), shape(), m_task.tileColumn, m_team);
    Fragment<T>* targets[Rows];
    CUFACTOR_UNROLL
    for (int row = 0; row < Rows; ++row) {
      targets[row] = &(m_front.factor() + shape().factorRow(m_firstRow + row) + m_firstColumn)[0][m_team.lane];
    }
    awaitCopies<0>();
    syncBlock();
    const auto blockAt = [&](int row, int column) -> const Block<T>& { return m_shared[triangle(row) + column]; };
    divideByTriangle(m_sums, m_columns, blockAt, m_team.lane, [&](int column) {
      CUFACTOR_UNROLL
      for (int row = 0; row < Rows; ++row) {
        if (row < m_rows) targets[row][column * kWarpSize] = m_sums[column][row];
      }
    });
  }

  const ActiveFront<T> m_front;
  const FactorTask& m_task;
  const Team<kFactorWarps> m_team;
  Block<T>* const m_shared;
  // This warp's blocks, in the front's block rows and columns. It may have none.
  const int m_firstRow;
  const int m_rows;
  const int m_firstColumn;
  const int m_columns;
  int m_readyTiles = 0;
  Fragment<T> m_sums[kTileBlocks][Rows] = {};  ///< By column.
};

}  // namespace cufactor::gpu

// Householder QR of a triangle above a tile of rows that stays in registers, and the way back from R to Q.
#include "dense/engine/Arithmetic.cuh"
#include "dense/tall/TreeKernels.h"

namespace cufactor::gpu {
namespace {

using dense::Index;
using dense::kSlots;
using dense::TreeLevel;

template <class T>
constexpr int kItems = dense::kStripBytes / sizeof(T);

template <class T>
struct alignas(16) Strip {
  T items[kItems<T>];
};

/// A lane's part of a reflector.
template <class T>
struct SharedStrip {
  Strip<T> vector;
  Real<T> coefficient;
};
static_assert(sizeof(SharedStrip<float>) == dense::kSharedStripBytes);

/// aᴴ b, in `Chains` independent sums.
template <int Chains, class T>
CUFACTOR_DEVICE T dot(const Strip<T>& a, const Strip<T>& b) {
  T sums[Chains] = {};
  CUFACTOR_UNROLL
  for (int item = 0; item < kItems<T>; ++item) {
    sums[item % Chains] = multiplyAdd(conjugated(a.items[item]), b.items[item], sums[item % Chains]);
  }
  if constexpr (Chains == 4) {
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  } else {
    return Chains == 2 ? sums[0] + sums[Chains - 1] : sums[0];
  }
}

template <class T>
CUFACTOR_DEVICE void scaleStrip(Strip<T>& strip, T factor) {
  CUFACTOR_UNROLL
  for (T& item : strip.items) item = times(item, factor);
}

template <class T>
CUFACTOR_DEVICE T phaseOf(T value) {
  if constexpr (kIsComplex<T>) {
    const Real<T> square = addSquare(value);
    return square < kSmallestNormal<T> ? fromReal<T>(1) : value * inverseRoot(square);
  } else {
    return std::copysign(T(1), value);
  }
}

/// The Hermitian reflector for a column with that first entry, and that sum of squares in all.
template <class T>
struct Reflection {
  using R = Real<T>;

  CUFACTOR_DEVICE Reflection(T head, R sum) {
    const T phase = phaseOf(head);
    const R size = realPart(times(conjugated(phase), head));
    const R inverseNorm = inverseRoot(sum);
    // The rough inverse of size + norm need not wait for the exact root.
    const R rough = roughInverse(multiplyAdd(sum, roughInverseRoot(sum), size));
    const R error = multiplyAdd(-multiplyAdd(sum, inverseNorm, size), rough, R(1));
    const R norm = sum * inverseNorm;
    factor = conjugated(phase) * multiplyAdd(multiplyAdd(error, error, error), rough, rough);
    coefficient = multiplyAdd(size, inverseNorm, R(1));
    diagonal = phase * -multiplyAdd(multiplyAdd(-norm, norm, sum), inverseNorm / 2, norm);
  }

  T factor;  ///< Turns the column's other entries into the vector's.
  R coefficient;
  T diagonal;
};

/// One thread's part in a team's work. With two warps for each scheduler, the time of a step is close to the number of
/// instructions in it, so all that can be is worked out ahead.
template <class T>
class Team {
 public:
  CUFACTOR_DEVICE explicit Team(const TreeLevel& level)
      : m_level(level),
        m_warpLane(threadIndex() % 32),
        m_lane(m_warpLane >> (5 - level.shape.laneBits)),
        m_group(threadIndex() / 32 * spacing() + (m_warpLane & (spacing() - 1))),
        m_topColumn(columnIn(m_lane % kSlots)),
        m_lastStoredRow(m_lane < kSlots && m_topColumn < cols() ? m_topColumn : -1),
        m_top(entryOf<T>(level.triangles, blockIndex() * cols(), lesser(m_topColumn, cols() - 1))) {}

  CUFACTOR_DEVICE void reduce() {
    bool fresh = !m_level.continues;
    for (int row = m_topColumn + 1 + m_lane / kSlots; fresh && row < cols(); row += lanes() / kSlots) m_top[row] = T{};
    const Index end = firstRowOf(blockIndex() + 1);
    for (Index row = firstRowOf(blockIndex()); row < end; row += m_level.shape.rows, fresh = false) {
      loadTile(m_level.source, row);
      if (row + m_level.shape.rows < end) prefetchTile(m_level.source, row + m_level.shape.rows);
      syncBlock();
      loadTop(0);
      eliminateFrom<0>(fresh);
      if (m_level.reflectors.data != nullptr) storeTile(row);
    }
  }

  CUFACTOR_DEVICE void expand() {
    const int height = m_level.shape.rows;
    const Index first = firstRowOf(blockIndex());
    for (Index row = firstRowOf(blockIndex() + 1) - height; row >= first; row -= height) {
      loadTile(m_level.reflectors, row);
      if (row > first) prefetchTile(m_level.reflectors, row - height);
      syncBlock();
      loadTop(cols() - 1);
      restoreFrom<kSlots - 1>(row == first && !m_level.continues);
      storeTile(row);
    }
  }

 private:
  CUFACTOR_DEVICE int cols() const { return m_level.shape.cols; }
  CUFACTOR_DEVICE int lanes() const { return m_level.shape.lanes; }
  /// From one lane of a group to the next. A warp's groups are interleaved, so that neighbours read the same address
  /// of shared memory, which takes half the cycles.
  CUFACTOR_DEVICE int spacing() const { return 32 >> m_level.shape.laneBits; }
  CUFACTOR_DEVICE int groups() const { return m_level.shape.groups; }
  /// It is past the last column in a slot that holds none.
  CUFACTOR_DEVICE int columnIn(int slot) const { return m_group < groups() ? m_group + slot * groups() : cols(); }
  CUFACTOR_DEVICE SharedStrip<T>* shared() const { return static_cast<SharedStrip<T>*>(sharedMemory()); }

  CUFACTOR_DEVICE Index firstRowOf(int team) const {
    const Index tiles = (m_level.source.rows + m_level.shape.rows - 1) / m_level.shape.rows;
    return tiles * team / m_level.teams * m_level.shape.rows;
  }

  // The tile.

  /// Calls `work(in the tile, in the block, whether the block has that entry)` for each of the thread's entries.
  template <class Work>
  CUFACTOR_DEVICE void forEntries(const dense::Block& block, Index firstRow, const Work& work) {
    const Index left = block.rows - firstRow;
    const int rows = left < m_level.shape.rows ? static_cast<int>(left) : m_level.shape.rows;
    const int items = (rows - m_lane + lanes() - 1) >> m_level.shape.laneBits;
    CUFACTOR_UNROLL
    for (int slot = 0; slot < kSlots; ++slot) {
      const int count = columnIn(slot) < cols() ? items : 0;
      T* first = entryOf<T>(block, firstRow + m_lane, columnIn(slot));
      if (count == kItems<T>) {
        CUFACTOR_UNROLL
        for (int item = 0; item < kItems<T>; ++item) work(m_tile[slot].items[item], first + item * lanes(), true);
      } else if (count == 0) {
        CUFACTOR_UNROLL
        for (T& item : m_tile[slot].items) work(item, first, false);
      } else {
        CUFACTOR_UNROLL
        for (int item = 0; item < kItems<T>; ++item)
          work(m_tile[slot].items[item], first + item * lanes(), item < count);
      }
    }
  }

  CUFACTOR_DEVICE void loadTile(const dense::Block& block, Index firstRow) {
    forEntries(block, firstRow, [](T& item, const T* entry, bool exists) { item = exists ? *entry : T{}; });
  }

  CUFACTOR_DEVICE void storeTile(Index firstRow) {
    forEntries(m_level.reflectors, firstRow, [](const T& item, T* entry, bool exists) {
      if (exists) *entry = item;
    });
  }

  /// A strip is as long as a cache line.
  CUFACTOR_DEVICE void prefetchTile(const dense::Block& block, Index firstRow) const {
    const Index row = firstRow + m_lane * kItems<T>;
    for (int slot = 0; slot < kSlots; ++slot) {
      if (row < block.rows && columnIn(slot) < cols()) prefetch(entryOf<T>(block, row, columnIn(slot)));
    }
  }

  // The team's triangle stays in global memory. A step needs one row of it, the top, which is loaded a step ahead.
  // Of each four lanes, one looks after the top's entry for each slot.

  /// To save a branch, a lane without an entry loads any other, from which no result follows.
  CUFACTOR_DEVICE void loadTop(int row) { m_nextTop = m_top[lesser(greater(row, 0), cols() - 1)]; }
  CUFACTOR_DEVICE void storeTop(int row, T top) const {
    if (row <= m_lastStoredRow) m_top[row] = top;
  }
  CUFACTOR_DEVICE T fromLaneOf(int slot, T value) const {
    return shuffle(value, (m_warpLane & (spacing() - 1)) + slot * spacing());
  }

  /// Calls `work(entry, slot, whether it is this lane's entry of that row, from the diagonal on)` for a few entries.
  template <int First, class Work>
  CUFACTOR_DEVICE void forRow(int row, const Work& work) {
    constexpr int kRun = 4;
    // A mask, since the compiler turns a comparison of items into a run-time index, and the tile into local memory.
    const unsigned wanted = 1U << (row >> m_level.shape.laneBits);
    const bool holder = (row & (lanes() - 1)) == m_lane;
    CUFACTOR_UNROLL
    for (int run = 0; run < kItems<T> / kRun; ++run) {
      if ((wanted & ((1U << kRun) - 1) << run * kRun) == 0) continue;
      CUFACTOR_UNROLL
      for (int slot = First; slot < kSlots; ++slot) {
        const bool mine = holder && (slot > First || columnIn(slot) >= row);
        CUFACTOR_UNROLL
        for (int item = run * kRun; item < (run + 1) * kRun; ++item) {
          work(m_tile[slot].items[item], slot, mine && (wanted & 1U << item) != 0);
        }
      }
    }
  }

  /// Takes the top out of that row of the tile. A triangle that began as zeros would be rows that the matrix does not
  /// have, and Q would lose part of its norm to them wherever R is singular.
  template <int First>
  CUFACTOR_DEVICE T takeTop(int row) {
    T taken[kSlots] = {};
    forRow<First>(row, [&](T& entry, int slot, bool wanted) {
      taken[slot] = wanted ? entry : taken[slot];
      entry = wanted ? T{} : entry;
    });
    return sumForTop<First>(taken);
  }

  template <int First>
  CUFACTOR_DEVICE void returnTop(int row, T top) {
    T given[kSlots] = {};
    CUFACTOR_UNROLL
    for (int slot = First; slot < kSlots; ++slot) given[slot] = fromLaneOf(slot, top);
    forRow<First>(row, [&](T& entry, int slot, bool wanted) { entry = wanted ? given[slot] : entry; });
  }

  // Sums over a group, which has 8, 16 or 32 lanes.

  template <class Number>
  CUFACTOR_DEVICE Number sumOverFours(Number value) const {
    value = value + shuffle(value, m_warpLane ^ 16);
    if (lanes() == 8) return value;
    value = value + shuffle(value, m_warpLane ^ 8);
    return lanes() == 16 ? value : value + shuffle(value, m_warpLane ^ 4);
  }

  /// Of two lanes, one gets the sum of their `low` and the other that of their `high`.
  template <class Number>
  CUFACTOR_DEVICE Number sumOfPair(Number low, Number high, int distance) const {
    const bool upper = (m_lane & distance) != 0;
    return (upper ? high : low) + shuffle(upper ? low : high, m_warpLane ^ distance * spacing());
  }

  /// A lane gets the sum for its own slot, if that is not before `First`.
  template <int First>
  CUFACTOR_DEVICE T sumForTop(const T (&values)[kSlots]) const {
    static_assert(kSlots == 4);
    const T high = sumOfPair(values[greater(First, 2)], values[3], 1);
    const T low = First >= 2 ? high : sumOfPair(values[First], values[1], 1);
    return sumOverFours(sumOfPair(low, high, 2));
  }

  CUFACTOR_DEVICE Real<T> squaredNorm(const Strip<T>& strip) const {
    const Real<T> own = realPart(dot<4>(strip, strip));
    const Real<T> pair = sumOfPair(own, own, 1);
    return sumOverFours(sumOfPair(pair, pair, 2));
  }

  // Reflectors.

  /// Applies it to the top and the tile, from a column in slot `First` on.
  template <int First>
  CUFACTOR_DEVICE void reflect(const SharedStrip<T>& source, T& top, int firstColumn) {
    constexpr int kChains = First == kSlots - 1 ? 4 : (First == 0 ? 1 : 2);
    const SharedStrip<T> reflector = source;
    T sums[kSlots] = {};
    CUFACTOR_UNROLL
    for (int slot = First; slot < kSlots; ++slot) sums[slot] = dot<kChains>(reflector.vector, m_tile[slot]);
    const T sum = sumForTop<First>(sums);
    const T ownWeight = m_topColumn < firstColumn ? T{} : (top + sum) * -reflector.coefficient;
    T weights[kSlots] = {};
    CUFACTOR_UNROLL
    for (int slot = First; slot < kSlots; ++slot) weights[slot] = fromLaneOf(slot, ownWeight);
    top = top + ownWeight;
    CUFACTOR_UNROLL
    for (int slot = First; slot < kSlots; ++slot) {
      CUFACTOR_UNROLL
      for (int item = 0; item < kItems<T>; ++item) {
        m_tile[slot].items[item] = multiplyAdd(reflector.vector.items[item], weights[slot], m_tile[slot].items[item]);
      }
    }
  }

  /// By a whole warp, for its group that is the `owner`: the column becomes the vector, and R's diagonal entry is
  /// returned. It always reflects, even a column of zeros, so that the coefficient follows from the vector.
  CUFACTOR_DEVICE T makeReflector(Strip<T>& column, T head, bool owner, SharedStrip<T>& target) const {
    Real<T> sum = addSquare(head, squaredNorm(column));
    Real<T> unscale = 1;
    if (ballot(owner && needsRescaling(sum)) != 0) {
      const Real<T> scale = owner ? rescalingFor(sum) : 1;
      scaleStrip(column, fromReal<T>(scale));
      head = head * scale;
      sum = addSquare(head, squaredNorm(column));
      unscale = sum == 0 ? 0 : 1 / scale;
      if (sum == 0) head = fromReal<T>(sum = 1);
    }
    const Reflection<T> reflection(head, sum);
    if (owner) {
      scaleStrip(column, reflection.factor);
      target = {column, reflection.coefficient};
    }
    return reflection.diagonal * unscale;
  }

  /// Slots are unrolled, as registers have no run-time index. Those that are done cost nothing.
  template <int Slot>
  CUFACTOR_DEVICE void eliminateFrom(bool fresh) {
    const int end = lesser((Slot + 1) * groups(), cols());
    const int own = columnIn(Slot);
    CUFACTOR_NO_UNROLL
    for (int col = Slot * groups(); col < end; ++col) {
      T top = fresh ? takeTop<Slot>(col) : m_nextTop;
      // Steps take turns with two buffers, so that one barrier is enough.
      SharedStrip<T>& reflector = shared()[(col & 1) * 32 + m_lane];
      if (ballot(own == col) != 0) {
        const T diagonal = makeReflector(m_tile[Slot], fromLaneOf(Slot, top), own == col, reflector);
        if (m_topColumn == col) top = diagonal;
      }
      syncBlock();
      loadTop(col + 1);
      reflect<Slot>(reflector, top, col + 1);
      storeTop(col, top);
    }
    if constexpr (Slot + 1 < kSlots) eliminateFrom<Slot + 1>(fresh);
  }

  /// Applies the reflectors, the last first. As the top is triangular, a slot is zero until its own reflectors' turn,
  /// and holds them until then.
  template <int Slot>
  CUFACTOR_DEVICE void restoreFrom(bool fresh) {
    const Real<T> coefficient = 2 / (1 + squaredNorm(m_tile[Slot]));
    syncBlock();
    shared()[m_group * lanes() + m_lane] = {m_tile[Slot], coefficient};
    m_tile[Slot] = {};
    syncBlock();
    const int first = Slot * groups();
    CUFACTOR_NO_UNROLL
    for (int col = lesser(first + groups(), cols()) - 1; col >= first; --col) {
      T top = m_nextTop;
      loadTop(col - 1);
      reflect<Slot>(shared()[(col - first) * lanes() + m_lane], top, col);
      fresh ? returnTop<Slot>(col, top) : storeTop(col, top);
    }
    if constexpr (Slot > 0) restoreFrom<Slot - 1>(fresh);
  }

  const TreeLevel& m_level;
  int m_warpLane;
  int m_lane;
  int m_group;
  int m_topColumn;
  int m_lastStoredRow;
  T* m_top;
  T m_nextTop{};
  Strip<T> m_tile[kSlots];
};

template <class T>
CUFACTOR_KERNEL(dense::kTeamThreads, 1)
void reduceRows(CUFACTOR_ARGUMENTS TreeLevel level) {
  Team<T>(level).reduce();
}

template <class T>
CUFACTOR_KERNEL(dense::kTeamThreads, 1)
void expandRows(CUFACTOR_ARGUMENTS TreeLevel level) {
  Team<T>(level).expand();
}

constexpr int kDiagonalThreads = 64;

template <class T>
CUFACTOR_KERNEL(kDiagonalThreads, 1)
void makeInverseFactor(CUFACTOR_ARGUMENTS dense::Block gram) {
  const int col = blockIndex() * kDiagonalThreads + threadIndex();
  if (col >= gram.cols) return;
  T& entry = *entryOf<T>(gram, col, col);
  entry = fromReal<T>((1 + realPart(entry)) / 2);
}

}  // namespace
}  // namespace cufactor::gpu

namespace cufactor::dense {

gpu::Kernel<TreeLevel> reduceKernel(ScalarType scalar, const TileShape& shape) {
  return gpu::withDeviceScalar(
      scalar, [&](auto zero) { return gpu::kernelOf<TreeLevel, gpu::reduceRows<decltype(zero)>>(shape.threads()); });
}

gpu::Kernel<TreeLevel> expandKernel(ScalarType scalar, const TileShape& shape) {
  return gpu::withDeviceScalar(
      scalar, [&](auto zero) { return gpu::kernelOf<TreeLevel, gpu::expandRows<decltype(zero)>>(shape.threads()); });
}

gpu::Kernel<Block> inverseFactorKernel(ScalarType scalar) {
  return gpu::withDeviceScalar(scalar, [](auto zero) {
    return gpu::kernelOf<Block, gpu::makeInverseFactor<decltype(zero)>>(gpu::kDiagonalThreads);
  });
}

}  // namespace cufactor::dense

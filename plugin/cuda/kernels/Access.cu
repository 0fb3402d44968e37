// Small kernels that reach single entries of L, or of the inverse in its place.
#include "cuda/kernels/Blocks.cuh"
#include "symbolic/EntryQuery.h"

namespace cufactor::gpu {
namespace {

template <class T>
class Accessor {
 public:
  CUFACTOR_DEVICE explicit Accessor(const AccessArguments& arguments)
      : m_arguments(arguments), m_values(static_cast<T*>(arguments.values)) {}

  CUFACTOR_DEVICE void readDiagonal(std::int64_t item) const {
    const Column column = columnAt(static_cast<int>(item % m_arguments.size));
    const std::int64_t member = item / m_arguments.size * m_arguments.factorBlocksPerMember * kBlockEntries;
    static_cast<double*>(m_arguments.values)[item] =
        realPart((&entry(column.index, column.pivot, column.pivot))[member]);
  }

  CUFACTOR_DEVICE void listColumn(int number, int lane) const {
    const Column column = columnAt(number);
    const Front& front = column.front;
    const std::int64_t first =
        m_arguments.firstEntries[column.index] + front.entriesBefore(column.pivot) - column.pivot;
    for (int row = column.pivot + lane; row < front.height(); row += kWarpSize) {
      m_arguments.rows[first + row] = front.rowOfFactor(row, m_arguments.index.rows);
      m_arguments.columns[first + row] = number;
      m_values[first + row] = entry(column.index, row, column.pivot);
    }
  }

  /// Columns count from the last.
  CUFACTOR_DEVICE void takeKeptColumn(int fromEnd, int lane) const {
    const Column column = columnAt(m_arguments.size - 1 - fromEnd);
    const std::int64_t size = column.front.pivots;
    for (int row = lane + column.pivot / kBlockSize * kBlockSize; row < size; row += kWarpSize) {
      T& stored = entry(column.index, row, column.pivot);
      if (row >= column.pivot) {
        m_values[column.pivot + row * size] = conjugated(stored);
        m_values[row + column.pivot * size] = stored;
      }
      stored = fromReal<T>(row == column.pivot ? 1 : 0);
    }
  }

  CUFACTOR_DEVICE void lookUp(int item) const {
    const EntryPlace place = locate(m_arguments.query, item, m_arguments.size, m_arguments.index);
    const T value = place.row < 0 ? fromReal<T>(NAN) : entry(place.front, place.row, place.column);
    m_values[item] = place.row == place.column ? fromReal<T>(realPart(value))
                     : place.conjugated        ? conjugated(value)
                                               : value;
  }

 private:
  struct Column {
    int index;
    Front front;
    int pivot;
  };

  CUFACTOR_DEVICE Column columnAt(int number) const {
    const int index = m_arguments.index.frontOfColumn[number];
    const Front front = m_arguments.index.fronts[index];
    return {index, front, number - front.firstPivot};
  }

  CUFACTOR_DEVICE T& entry(int front, int row, int column) const {
    const PlacedFront& placed = m_arguments.fronts[front];
    const T* entries = entriesOf(blocksAt<T>(m_arguments.factor, placed.factorOffset));
    return const_cast<T*>(entries)[FrontShape(placed.front).factorEntry(row, column)];
  }

  const AccessArguments& m_arguments;
  T* m_values;
};

template <class T>
CUFACTOR_KERNEL(kItemThreads, 1)
void access(CUFACTOR_ARGUMENTS AccessArguments arguments) {
  const std::int64_t item = std::int64_t{blockIndex()} * kItemThreads + threadIndex();
  if (item >= arguments.items) return;
  const Accessor<T> accessor(arguments);
  const auto warp = static_cast<int>(item / kWarpSize);
  const auto lane = static_cast<int>(item % kWarpSize);
  if (arguments.job == AccessArguments::kDiagonal) accessor.readDiagonal(item);
  if (arguments.job == AccessArguments::kListEntries) accessor.listColumn(warp, lane);
  if (arguments.job == AccessArguments::kTakeKept) accessor.takeKeptColumn(warp, lane);
  if (arguments.job == AccessArguments::kLookUp) accessor.lookUp(static_cast<int>(item));
}

CUFACTOR_KERNEL(kItemThreads, 1) void refine(CUFACTOR_ARGUMENTS RefinementStep step) {
  if (itemIndex() >= step.items) return;
  step.run(itemIndex(), [](int* largest, int value) {
    if (value > *largest) atomicRaise(largest, value);
  });
}

}  // namespace

Kernel<AccessArguments> accessKernel(detail::ScalarType scalar) {
  return withDeviceScalar(scalar,
                          [](auto zero) { return kernelOf<AccessArguments, access<decltype(zero)>>(kItemThreads); });
}

Kernel<RefinementStep> refinementKernel() { return kernelOf<RefinementStep, refine>(kItemThreads); }

}  // namespace cufactor::gpu

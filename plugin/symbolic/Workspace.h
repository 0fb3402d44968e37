// Memory and arithmetic on a back end, for iterative refinement.
#pragma once

#include <cstddef>

#include "symbolic/RefinementStep.h"

namespace cufactor {

class Workspace {
 public:
  enum Slot { kMatrix, kVectors, kSlots };

  Workspace() = default;
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  virtual ~Workspace() = default;

  /// The slot's contents are lost if it has to grow.
  virtual void* reserve(Slot slot, std::size_t bytes) = 0;
  /// After all earlier steps, and finished on return. Pitches count bytes. `userMemory`, unless null, must be on the
  /// device.
  virtual void copyColumns(void* to, std::size_t toPitch, const void* from, std::size_t fromPitch, std::size_t bytes,
                           int columns, const void* userMemory) = 0;
  void copy(void* to, const void* from, std::size_t bytes, const void* userMemory = nullptr) {
    copyColumns(to, bytes, from, bytes, bytes, 1, userMemory);
  }
  virtual void run(const RefinementStep& step) = 0;
  virtual bool isOnDevice() const = 0;
  virtual std::size_t peakDeviceBytes() const = 0;
};

}  // namespace cufactor

#include <algorithm>
#include <array>

#include "host/HostExecutor.h"

namespace cufactor {
namespace {

class HostWorkspace final : public Workspace {
 public:
  void* reserve(Slot slot, std::size_t bytes) override {
    if (m_slots[slot].size() < bytes) m_slots[slot] = Array<char>(bytes);
    return m_slots[slot].data();
  }

  void copyColumns(void* to, std::size_t toPitch, const void* from, std::size_t fromPitch, std::size_t bytes,
                   int columns, const void* /*userMemory*/) override {
    for (int column = 0; column < columns; ++column) {
      std::copy_n(static_cast<const char*>(from) + column * fromPitch, bytes,
                  static_cast<char*>(to) + column * toPitch);
    }
  }

  void run(const RefinementStep& step) override {
    const auto raise = [](int* largest, int value) {
      const std::atomic_ref shared(*largest);
      int seen = shared.load(std::memory_order_relaxed);
      while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
      }
    };
    parallelFor(step.items, kParallelGrain / 4, [&](int item) { step.run(item, raise); });
  }

  bool isOnDevice() const override { return false; }
  std::size_t peakDeviceBytes() const override { return 0; }

 private:
  std::array<Array<char>, kSlots> m_slots;
};

}  // namespace

std::unique_ptr<Workspace> makeHostWorkspace() { return std::make_unique<HostWorkspace>(); }

}  // namespace cufactor

#include <array>

#include "cuda/Context.h"
#include "cuda/Device.h"
#include "cuda/Kernels.h"

namespace cufactor::gpu {
namespace {

class DeviceWorkspace final : public Workspace {
 public:
  explicit DeviceWorkspace(const Options& options) : m_context(options) {}

  void* reserve(Slot slot, std::size_t bytes) override {
    const Scope scope(m_context.device(), kPhase);
    m_context.reserve(m_slots[slot], bytes);
    return m_slots[slot].get();
  }

  void copyColumns(void* to, std::size_t toPitch, const void* from, std::size_t fromPitch, std::size_t bytes,
                   int columns, const void* userMemory) override {
    const Scope scope(m_context.device(), kPhase);
    if (userMemory != nullptr && bytes > 0) requireDeviceMemory(userMemory, "a device operand");
    runtime::copyStrided(to, toPitch, from, fromPitch, bytes, columns, m_context.stream());
    runtime::synchronize(m_context.stream());
  }

  void run(const RefinementStep& step) override {
    const Scope scope(m_context.device(), kPhase);
    m_context.launchOver(refinementKernel(), step.items, step);
  }

  bool isOnDevice() const override { return true; }
  std::size_t peakDeviceBytes() const override { return m_context.peakBytes(); }

 private:
  static constexpr const char* kPhase = "cufactor refine";

  Context m_context;
  std::array<Buffer, kSlots> m_slots;
};

}  // namespace

std::unique_ptr<Workspace> makeWorkspace(const Options& options) { return std::make_unique<DeviceWorkspace>(options); }

}  // namespace cufactor::gpu

#include "dense/State.h"

namespace cufactor::dense {

Handle::Handle(const Options& options) noexcept : m_options(options) {}
Handle::Handle(Handle&& other) noexcept = default;
Handle& Handle::operator=(Handle&& other) noexcept = default;
Handle::~Handle() = default;

const Report& Handle::report() const noexcept {
  static const Report nothing;
  return m_state ? m_state->report : nothing;
}

Stats Handle::stats() const {
  if (!m_state) return {};
  const std::lock_guard lock(m_state->mutex);
  Stats stats = m_state->stats;
  if (m_state->engine) stats.deviceBytes = m_state->engine->deviceBytes();
  return stats;
}

State& Handle::checkedState(const char* member) const {
  if (report().outcome >= Outcome::Failed) return *m_state;
  throw Error(std::string(member) + ": " +
              (report().outcome == Outcome::Refused ? report().message : "there is no result yet"));
}

}  // namespace cufactor::dense

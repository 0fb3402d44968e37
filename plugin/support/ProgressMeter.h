// Tells the user's callback how far one phase is.
#pragma once

#include <cufactor/Error.h>
#include <cufactor/Options.h>

#include <mutex>

namespace cufactor {

class ProgressMeter {
 public:
  /// The callback may be null or empty, and must outlive the meter.
  ProgressMeter(const ProgressCallback* callback, Progress::Phase phase, double total)
      : m_callback(callback != nullptr && *callback ? callback : nullptr), m_phase(phase), m_total(total) {}

  /// From any thread. Throws Cancelled once the callback has said so.
  void advance(double amount) {
    if (m_callback == nullptr) return;
    const std::lock_guard lock(m_mutex);
    m_done += amount;
    if (!m_cancelled && m_done >= m_nextReport) {
      m_nextReport = m_done + m_total / 200;
      m_cancelled = !(*m_callback)({m_phase, m_done < m_total ? m_done / m_total : 1});
    }
    if (m_cancelled) throw Cancelled();
  }

 private:
  const ProgressCallback* m_callback;
  Progress::Phase m_phase;
  double m_total;
  std::mutex m_mutex;
  double m_done = 0;
  double m_nextReport = 0;
  bool m_cancelled = false;
};

}  // namespace cufactor

#include "dense/tall/RowReducer.h"

#include "dense/Tuning.h"

namespace cufactor::dense {

void RowReducer::start(const Plan& plan) {
  m_plan = plan;
  m_waiting = 0;
  m_chainLength = 0;
  m_hasEarlier = false;
  const Block both = m_engine.reserve(m_triangles, plan.cols, 2 * plan.cols);
  m_engine.fill(both, 0);
  m_recent = columnsOf(both, 0, plan.cols);
  m_earlier = columnsOf(both, plan.cols, plan.cols);
  m_capacity = std::max<Index>(std::min(chooseCapacity(), plan.mostRows), 1);
}

void RowReducer::add(const Block& a, const Block& b) {
  if (b.cols == 0 && a.rows >= m_capacity && absorbsInPlace(a)) return absorb(nextInChain(), a);
  for (Index done = 0; done < a.rows;) {
    const Block target = rowsOf(buffer(), m_waiting, a.rows - done);
    put(columnsOf(target, 0, a.cols), rowsOf(a, done, target.rows));
    if (b.cols > 0) put(columnsOf(target, a.cols, b.cols), rowsOf(b, done, target.rows));
    done += target.rows;
    m_waiting += target.rows;
    if (m_waiting == m_capacity) flush();
  }
}

Block RowReducer::triangle() {
  flush();
  if (!m_hasEarlier) return m_recent;
  closeChain();
  return m_earlier;
}

Block RowReducer::nextInChain() {
  if (m_chainLength == kChainLength) closeChain();
  ++m_chainLength;
  return m_recent;
}

void RowReducer::flush() {
  if (m_waiting == 0) return;
  const Block rows = rowsOf(buffer(), 0, std::exchange(m_waiting, 0));
  absorbBuffer(nextInChain(), rows);
}

void RowReducer::closeChain() {
  if (m_chainLength == 0) return;
  absorb(m_earlier, m_recent);
  m_engine.fill(m_recent, 0);
  m_chainLength = 0;
  m_hasEarlier = true;
}

void RowReducer::multiplyInPlace(double alpha, const Block& u, const Block& x) {
  for (Index first = 0; first < u.rows; first += m_capacity) {
    const Block slice = rowsOf(u, first, m_capacity);
    const Block before = rowsOf(buffer(), 0, slice.rows);
    m_engine.copy(before, slice);
    m_engine.routines().multiply(alpha, Form::Plain, before, x, 0, slice);
  }
}

}  // namespace cufactor::dense

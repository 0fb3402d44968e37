// Reduces the rows of a tall matrix to the triangle R of its QR factorization, in memory that does not grow with them.
#pragma once

#include <memory>

#include "dense/engine/Engine.h"

namespace cufactor::dense {

class CudaEngine;
class Lapack;

/// Triangles are in the engine's memory, may hold anything below their diagonal, and last until the next call.
class RowReducer {
 public:
  /// What is known of the rows to come.
  struct Plan {
    Index cols;
    Index mostRows;
    bool fromDevice;
    std::size_t byteLimit;  ///< Of the device memory that is left to the reducer.
  };

  explicit RowReducer(Engine& engine) : m_engine(engine) {}
  virtual ~RowReducer() = default;

  /// Forgets all rows. Then come either `add` and `triangle` in any order, or `factor` and the two after it.
  void start(const Plan& plan);
  /// Takes the buffer now, which is most of the memory that `add` needs.
  void reserve() { buffer(); }
  /// The rows of [a b].
  void add(const Block& a, const Block& b);
  Block triangle();

  /// Leaves Q in `u`, in a form for `expand`. The two may be the same.
  virtual Block factor(const Block& a, const Block& u) = 0;
  /// Enqueues what `expand` can do without c, to run while the host finds c. The triangle is lost.
  virtual void prepareToExpand() {}
  /// u = Q c, for a square c on the host.
  virtual void expand(const Block& u, const Block& c) = 0;

 protected:
  const Plan& plan() const { return m_plan; }
  /// u = alpha u x, through the buffer.
  void multiplyInPlace(double alpha, const Block& u, const Block& x);

  /// How many rows make a block.
  virtual Index chooseCapacity() = 0;
  Index capacity() const { return m_capacity; }
  /// Where the rows of the current block gather.
  virtual Block buffer() = 0;
  virtual void put(const Block& to, const Block& from) { m_engine.copy(to, from); }
  /// Replaces the triangle by that of itself above the rows, which it may destroy.
  virtual void absorb(const Block& triangle, const Block& rows) = 0;
  virtual void absorbBuffer(const Block& triangle, const Block& rows) { absorb(triangle, rows); }
  /// Whether `absorb` takes the user's block where it is, and leaves it as it is.
  virtual bool absorbsInPlace(const Block& /*block*/) const { return false; }

 private:
  /// The triangle for one more block.
  Block nextInChain();
  void flush();
  void closeChain();

  Engine& m_engine;
  Plan m_plan{};
  Index m_capacity = 0;
  Index m_waiting = 0;  ///< Rows in the buffer.
  int m_chainLength = 0;
  bool m_hasEarlier = false;
  /// The triangles of the current chain of blocks, and of all earlier chains.
  Block m_recent;
  Block m_earlier;
  Storage m_triangles;
};

std::unique_ptr<RowReducer> makeHostReducer(Engine& engine, Lapack& lapack);
std::unique_ptr<RowReducer> makeCudaReducer(CudaEngine& engine);

}  // namespace cufactor::dense

// Where a dense class works: the memory and the routines of the host or of a device.
#pragma once

#include <cufactor/Options.h>

#include <memory>
#include <optional>

#include "cuda/Context.h"
#include "dense/Block.h"
#include "dense/engine/Inspection.h"
#include "dense/engine/Routines.h"

namespace cufactor::dense {

class RowReducer;

/// Memory that only grows. It must not outlive the engine that filled it.
struct Storage {
  Array<std::complex<double>> onHost;
  gpu::Buffer onDevice;
};

/// The contents are lost if the storage grows.
Block reserveOnHost(Storage& storage, ScalarType scalar, Index rows, Index cols);

/// Enqueues a copy between blocks without steps, in any memory.
void copyOnStream(const Block& to, const Block& from, gpu::Stream stream);

/// Work on the device is in the order of the options' stream. All calls but the destructor need the scope from `enter`.
class Engine {
 public:
  /// The options' back end is `Cuda`, with a device, or `Host`.
  Engine(ScalarType scalar, const Options& options) : m_scalar(scalar), m_options(options) {}
  virtual ~Engine() = default;

  ScalarType scalar() const { return m_scalar; }
  const Options& options() const { return m_options; }
  bool onDevice() const { return m_options.backend == Backend::Cuda; }
  std::optional<gpu::Scope> enter(const char* phase) const;
  /// Throws if the block is on the device in name only. `name` is for the message.
  void checkOperand(const Block& block, const char* name) const;

  virtual std::size_t deviceBytes() const = 0;
  virtual Block reserve(Storage& storage, ScalarType scalar, Index rows, Index cols) = 0;
  Block reserve(Storage& storage, Index rows, Index cols) { return reserve(storage, m_scalar, rows, cols); }
  /// To or from any memory, with the engine's on one side. Host memory is free for other use on return.
  virtual void copy(const Block& to, const Block& from) = 0;
  /// For a block without gaps. The byte 0xff makes NaNs.
  virtual void fill(const Block& block, int byte) = 0;

  /// These write an item for each column, or each pivot, to the host.
  virtual void sumColumns(const Block& matrix, double* sums) = 0;
  virtual void readPivots(const Block& factors, bool lu, Pivot* pivots) = 0;

  /// Copies a matrix and sums its columns. Returns whether it is finite: a search for a pivot among NaNs has no answer,
  /// so the libraries never see one.
  bool load(const Block& to, const Block& from, double* sums);
  /// `load`, and then the LU factorization if that succeeds. Otherwise the sums may end at the first NaN.
  virtual bool loadAndFactorLu(const Block& lu, const Block& from, double* sums, Index* swaps);

  /// These three are routines, with the engine's own code where the library's is a poor fit.
  virtual void factorQr(const Block& a, const Block& coefficients) = 0;
  virtual void applyQ(Form form, const Block& qr, const Block& coefficients, const Block& b) {
    routines().applyQ(form, qr, coefficients, b);
  }
  virtual void solveUpper(Form form, const Block& u, const Block& b) {
    routines().solveTriangular(Triangle::Upper, form, u, b);
  }
  virtual Routines& routines() = 0;

  virtual std::unique_ptr<RowReducer> makeReducer() = 0;

 private:
  ScalarType m_scalar;
  Options m_options;
};

std::unique_ptr<Engine> makeHostEngine(ScalarType scalar, const Options& options);
std::unique_ptr<Engine> makeCudaEngine(ScalarType scalar, const Options& options);

/// Where a problem is to be solved.
class Placement {
 public:
  /// `shape` is the problem's, and `flops` its cost. Throws if the GPU is needed and cannot be used.
  Placement(const Options& options, const Block& shape, double flops);

  bool isFor(const Engine& engine) const;
  bool onDevice() const { return m_options.backend == Backend::Cuda; }
  std::unique_ptr<Engine> makeEngine() const;
  /// Call it when memory has run out. It moves to the host and returns true, if the GPU was a free choice.
  bool retreat();

 private:
  ScalarType m_scalar;
  Options m_options;
  bool m_free = false;
};

/// Calls `work` with the entries of a block on the host.
template <class Work>
auto withEntries(const Block& block, const Work& work) {
  return withScalar(block.scalar, [&](auto zero) {
    using Real = RealOf<decltype(zero)>;
    return work(Entries<Real, isComplex<decltype(zero)> ? 2 : 1>{static_cast<const Real*>(block.data), block.stride});
  });
}

}  // namespace cufactor::dense

// The engine on LAPACK.
#include <cstring>

#include "dense/engine/Engine.h"
#include "dense/engine/HostCopy.h"
#include "dense/engine/Lapack.h"
#include "dense/engine/SmallHostQr.h"
#include "dense/tall/RowReducer.h"

namespace cufactor::dense {
namespace {

class HostEngine final : public Engine {
 public:
  HostEngine(ScalarType scalar, const Options& options) : Engine(scalar, options), m_copier(options.threads) {}

  std::size_t deviceBytes() const override { return 0; }

  Block reserve(Storage& storage, ScalarType scalar, Index rows, Index cols) override {
    return reserveOnHost(storage, scalar, rows, cols);
  }

  void copy(const Block& to, const Block& from) override {
    if (!to.onDevice && !from.onDevice) return m_copier.copy(to, from);
    if (isEmpty(to)) return;
    const gpu::Scope scope(options().device, "cufactor copy");
    copyOnStream(to, from, options().stream);
    gpu::runtime::synchronize(options().stream);
  }

  void fill(const Block& block, int byte) override { std::memset(block.data, byte, bytesOf(block)); }

  void sumColumns(const Block& matrix, double* sums) override {
    withEntries(matrix, [&](auto entries) {
      for (Index col = 0; col < matrix.cols; ++col) sums[col] = entries.columnSum(col, matrix.rows, 0, 1);
    });
  }

  void readPivots(const Block& factors, bool lu, Pivot* pivots) override {
    withEntries(factors, [&](auto entries) {
      for (Index col = 0; col < std::min(factors.rows, factors.cols); ++col) pivots[col] = entries.pivot(col, lu, 0, 1);
    });
  }

  void factorQr(const Block& a, const Block& coefficients) override {
    if (!factorSmallQr(a, coefficients)) m_lapack.factorQr(a, coefficients);
  }

  Routines& routines() override { return m_lapack; }

  std::unique_ptr<RowReducer> makeReducer() override { return makeHostReducer(*this, m_lapack); }

 private:
  HostCopier m_copier;
  Lapack m_lapack;
};

}  // namespace

std::unique_ptr<Engine> makeHostEngine(ScalarType scalar, const Options& options) {
  return std::make_unique<HostEngine>(scalar, options);
}

}  // namespace cufactor::dense

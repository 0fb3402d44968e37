// The routines on the host.
#pragma once

#include "dense/engine/Routines.h"
#include "support/Array.h"

namespace cufactor::dense {

/// It keeps its workspace from call to call.
class Lapack final : public Routines {
 public:
  void factorLu(const Block& a, Index* swaps) override;
  void solveLu(Form form, const Block& lu, const Index* swaps, const Block& b) override;
  void factorQr(const Block& a, const Block& coefficients) override;
  void applyQ(Form form, const Block& qr, const Block& coefficients, const Block& b) override;
  void solveTriangular(Triangle triangle, Form form, const Block& t, const Block& b) override;
  void multiply(double alpha, Form form, const Block& a, const Block& b, double beta, const Block& c) override;
  void subtract(const Block& c, const Block& a) override;
  bool svd(const Block& a, const SvdBlocks& result) override;
  bool polarSvd(const Block& a, const SvdBlocks& result) override;

  /// Replaces the reflectors by the leading columns of Q.
  void formQ(const Block& qr, const Block& coefficients);
  /// Replaces the upper triangle by that of the QR factorization of itself above `rows`, which it destroys.
  void absorbRows(const Block& triangle, const Block& rows);
  /// The upper triangle of the first `to.cols` rows.
  void copyUpper(const Block& to, const Block& from);
  double rcond(const Block& lu, double norm);

 private:
  void* scalars(ScalarType scalar, Index count);
  /// Calls `routine(work, &size)` twice: to ask for the size, and to do the work.
  template <class Routine>
  void withWorkspace(ScalarType scalar, const Routine& routine);

  Array<std::complex<double>> m_scalars;
  Array<double> m_reals;
  Array<int> m_integers;
};

}  // namespace cufactor::dense

// The routines of BLAS and LAPACK that the dense classes use, on blocks of one memory space. No block may be empty.
#pragma once

#include <memory>

#include "dense/Block.h"

namespace cufactor::gpu {
class Context;
}

namespace cufactor::dense {

enum class Form { Plain, Adjoint };

enum class Triangle { Upper, UnitLower };

/// The results of a square SVD.
struct SvdBlocks {
  Block values;
  Block u;
  Block v;
  bool vectors = false;  ///< cuSOLVER needs the room for them even without.
};

class Routines {
 public:
  virtual ~Routines() = default;

  /// getrf and getrs. `swaps` are in the blocks' memory space, and count from 1.
  virtual void factorLu(const Block& a, Index* swaps) = 0;
  virtual void solveLu(Form form, const Block& lu, const Index* swaps, const Block& b) = 0;
  /// geqrf, and b = form(Q) b.
  virtual void factorQr(const Block& a, const Block& coefficients) = 0;
  virtual void applyQ(Form form, const Block& qr, const Block& coefficients, const Block& b) = 0;
  /// b = form(t)⁻¹ b, with a triangle of the first `b.rows` rows and columns of t.
  virtual void solveTriangular(Triangle triangle, Form form, const Block& t, const Block& b) = 0;
  /// c = alpha form(a) b + beta c
  virtual void multiply(double alpha, Form form, const Block& a, const Block& b, double beta, const Block& c) = 0;
  /// c = c - a
  virtual void subtract(const Block& c, const Block& a) = 0;

  /// These destroy `a`, and return whether they succeeded. The first gives Vᴴ in the place of V. The second is faster,
  /// and fails where it would lose accuracy.
  virtual bool svd(const Block& a, const SvdBlocks& result) = 0;
  virtual bool polarSvd(const Block& a, const SvdBlocks& result) = 0;
};

/// Those of cuBLAS and cuSOLVER, on the context's stream and within its memory. Handles are made when first needed.
std::unique_ptr<Routines> makeVendorRoutines(gpu::Context& context);

}  // namespace cufactor::dense

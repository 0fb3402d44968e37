// The QR factorization of a small real matrix, where LAPACK spends more time on its calls than on arithmetic.
#pragma once

#include "dense/Block.h"

namespace cufactor::dense {

/// As geqrf. It returns false, with the matrix unchanged, if that is large or complex or would need scaling.
bool factorSmallQr(const Block& a, const Block& coefficients);

}  // namespace cufactor::dense

#include "drop_in/DropIn.h"

namespace cufactor::test {
namespace {

using Matrix = Eigen::SparseMatrix<std::complex<float>, Eigen::RowMajor>;
using Incumbent = Eigen::SimplicialLLT<Matrix, Eigen::Upper>;  // CHOLMOD 3 has no float
using Ours = SupernodalLLT<Matrix, Eigen::Upper>;

}  // namespace

CUFACTOR_TEST_DROP_IN(ComplexFloat, Incumbent, Ours);

}  // namespace cufactor::test

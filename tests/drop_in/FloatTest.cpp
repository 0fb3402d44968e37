#include "drop_in/DropIn.h"

namespace cufactor::test {
namespace {

using Matrix = Eigen::SparseMatrix<float, Eigen::RowMajor, long>;
using Incumbent = Eigen::SimplicialLLT<Matrix, Eigen::Lower>;  // CHOLMOD 3 has no float
using Ours = SupernodalLLT<Matrix, Eigen::Lower>;

}  // namespace

CUFACTOR_TEST_DROP_IN(Float, Incumbent, Ours);

}  // namespace cufactor::test

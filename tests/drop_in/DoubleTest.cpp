#include "drop_in/DropIn.h"

namespace cufactor::test {
namespace {

using Matrix = Eigen::SparseMatrix<double>;
using Incumbent = Eigen::CholmodSupernodalLLT<Matrix, Eigen::Lower>;
using Ours = SupernodalLLT<Matrix, Eigen::Lower>;

}  // namespace

CUFACTOR_TEST_DROP_IN(Double, Incumbent, Ours);

}  // namespace cufactor::test

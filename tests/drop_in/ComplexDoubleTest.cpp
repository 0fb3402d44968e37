#include "drop_in/DropIn.h"

namespace cufactor::test {
namespace {

using Matrix = Eigen::SparseMatrix<std::complex<double>, Eigen::ColMajor, long>;
using Incumbent = Eigen::CholmodSupernodalLLT<Matrix, Eigen::Upper>;
using Ours = SupernodalLLT<Matrix, Eigen::Upper>;

}  // namespace

CUFACTOR_TEST_DROP_IN(ComplexDouble, Incumbent, Ours);

}  // namespace cufactor::test

// Each scalar type comes with another storage order, index type or triangle. CHOLMOD 3 has no float.
#include "drop_in/DropIn.h"

namespace cufactor::test {
namespace {

using Doubles = Eigen::SparseMatrix<double>;
using IncumbentDouble = Eigen::CholmodSupernodalLLT<Doubles, Eigen::Lower>;
using OurDouble = SupernodalLLT<Doubles, Eigen::Lower>;

using Floats = Eigen::SparseMatrix<float, Eigen::RowMajor, long>;
using IncumbentFloat = Eigen::SimplicialLLT<Floats, Eigen::Lower>;
using OurFloat = SupernodalLLT<Floats, Eigen::Lower>;

using ComplexDoubles = Eigen::SparseMatrix<std::complex<double>, Eigen::ColMajor, long>;
using IncumbentComplexDouble = Eigen::CholmodSupernodalLLT<ComplexDoubles, Eigen::Upper>;
using OurComplexDouble = SupernodalLLT<ComplexDoubles, Eigen::Upper>;

using ComplexFloats = Eigen::SparseMatrix<std::complex<float>, Eigen::RowMajor>;
using IncumbentComplexFloat = Eigen::SimplicialLLT<ComplexFloats, Eigen::Upper>;
using OurComplexFloat = SupernodalLLT<ComplexFloats, Eigen::Upper>;

}  // namespace

CUFACTOR_TEST_DROP_IN(Double, IncumbentDouble, OurDouble);
CUFACTOR_TEST_DROP_IN(Float, IncumbentFloat, OurFloat);
CUFACTOR_TEST_DROP_IN(ComplexDouble, IncumbentComplexDouble, OurComplexDouble);
CUFACTOR_TEST_DROP_IN(ComplexFloat, IncumbentComplexFloat, OurComplexFloat);

}  // namespace cufactor::test

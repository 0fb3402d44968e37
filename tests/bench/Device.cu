// Times cufactor, with default options, on data that is on the device.
#include <cufactor/SupernodalLLT.h>
#include <cufactor/Thrust.h>

#include "OnDevice.cuh"

namespace bench {

struct Cufactor : OnDevice {
  using OnDevice::OnDevice;

  cufactor::SupernodalLLT<Eigen::SparseMatrix<double, Eigen::RowMajor>, Eigen::Upper> solver;

  void analyze() {
    solver.analyzePattern(cufactor::deviceCsr(offsets, columns, values[0]));
    finish();
  }
  void factorize(int version) {
    solver.factorize(cufactor::deviceCsr(offsets, columns, values[version]));
    finish();
    check(solver.info(), "factorize");
  }
  void solve(int count) {
    solver.solve(cufactor::deviceDense(b, n, count), cufactor::deviceDense(x, n, count));
    finish();
  }
  double nonZeros() const { return static_cast<double>(solver.stats().factorNonZeros); }
};

}  // namespace bench

int main(int argc, char** argv) { return bench::measureAll<bench::Cufactor>("cufactor", argc, argv); }

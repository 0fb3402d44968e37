// Times cufactor on data that is on the device.
#include <cufactor/BatchedLLT.h>
#include <cufactor/SupernodalLLT.h>
#include <cufactor/Thrust.h>

#include "Paths.cuh"

namespace bench {

template <class Scalar, class Index, Stored S>
class Cufactor : public OnDevice<Scalar, Index> {
 public:
  Cufactor(const Versions<Scalar>& a, const Dense<Scalar>& rhs, std::size_t memoryLimit)
      : OnDevice<Scalar, Index>(a, rhs), m_solver(limitedTo(memoryLimit)) {}

  void analyze() {
    m_solver.analyzePattern(matrix(0));
    this->finish();
  }
  void tryFactorize(int version) {
    m_solver.factorize(matrix(version));
    this->finish();
  }
  void factorize(int version) {
    tryFactorize(version);
    check(m_solver.info(), "factorize");
  }
  void solve(int count) {
    m_solver.solve(cufactor::deviceDense(this->b, this->n, count), cufactor::deviceDense(this->x, this->n, count));
    this->finish();
  }
  double nonZeros() const { return static_cast<double>(m_solver.stats().factorNonZeros); }

 private:
  static cufactor::Options limitedTo(std::size_t bytes) {
    cufactor::Options options;
    options.deviceMemoryLimit = bytes;
    return options;
  }
  auto matrix(int version) const { return cufactor::deviceCsr(this->offsets, this->columns, this->values[version]); }

  cufactor::SupernodalLLT<Eigen::SparseMatrix<Scalar, Eigen::RowMajor, Index>,
                          S == Stored::Lower ? Eigen::Lower : Eigen::Upper>
      m_solver;
};

class CufactorBatch : public OnDevice<double, int> {
 public:
  CufactorBatch(const Versions<>& a, const Eigen::MatrixXd& rhs, int count) : OnDevice(a, rhs), m_count(count) {}

  void analyze() { m_batch.analyzePattern(cufactor::deviceCsr(offsets, columns, values[1]), m_count); }
  void factorize(int version) {
    m_batch.factorize(cufactor::deviceDense(values[version], static_cast<std::int64_t>(columns.size()), m_count));
    finish();
  }
  void solve(int count) {
    m_batch.solve(cufactor::deviceDense(b, n, count), cufactor::deviceDense(x, n, count));
    finish();
  }

 private:
  int m_count;
  cufactor::BatchedLLT<Eigen::SparseMatrix<double, Eigen::RowMajor>, Eigen::Upper> m_batch;
};

}  // namespace bench

int main(int argc, char** argv) {
  return bench::runOnDevice<bench::Cufactor, bench::CufactorBatch>("cufactor", argc, argv);
}

// Times the one-line swap on host matrices: cufactor with default options, or CHOLMOD after --cholmod.
#include <cufactor/SupernodalLLT.h>

#include <Eigen/CholmodSupport>
#include <limits>

#include "Measure.h"

namespace bench {

template <class Solver>
class OnHost {
 public:
  OnHost(const Versions<>& a, const Eigen::MatrixXd& b, std::size_t /*memoryLimit*/) : m_a(a), m_b(b), m_x(b) {}

  void analyze() { m_solver.analyzePattern(m_a[0]); }
  void factorize(int version) { m_solver.factorize(m_a[version]); }
  void solve(int columns) { m_x.leftCols(columns) = m_solver.solve(m_b.leftCols(columns)); }
  void poison() { m_x.setConstant(std::numeric_limits<double>::quiet_NaN()); }
  const Eigen::MatrixXd& solution() const { return m_x; }
  double nonZeros() { return m_solver.cholmod().lnz; }
  static double freeBytes() { return 0; }

 private:
  const Versions<>& m_a;
  const Eigen::MatrixXd& m_b;
  Eigen::MatrixXd m_x;
  Solver m_solver;
};

}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return runDriver(argc, argv, [](const Settings& settings) {
    if (settings.cholmod) return measureAll<OnHost<Eigen::CholmodSupernodalLLT<Sparse>>>("cholmod", settings);
    measureAll<OnHost<cufactor::SupernodalLLT<Sparse>>>("cufactor", settings);
  });
}

// Times cuDSS on data that is on the device. CUDSS_THREADING_LIB must name its threading layer, for a parallel
// ordering.
#include <cudss.h>

#include "OnDevice.cuh"

#if CUDSS_VERSION < 800
#define CUFACTOR_CSR_TYPES CUDA_R_32I, CUDA_R_64F
#define CUFACTOR_VALUE_TYPE CUDA_R_64F
#else
#define CUFACTOR_CSR_TYPES CUDSS_R_32I, CUDSS_R_32I, CUDSS_R_64F
#define CUFACTOR_VALUE_TYPE CUDSS_R_64F
#endif

namespace bench {

/// One for the process, made by the warm-up.
cudssHandle_t handle() {
  static cudssHandle_t instance = [] {
    cudssHandle_t made = nullptr;
    check(cudssCreate(&made), "cudssCreate");
    check(cudssSetThreadingLayer(made, std::getenv("CUDSS_THREADING_LIB")), "cudssSetThreadingLayer");
    return made;
  }();
  return instance;
}

class Cudss : public OnDevice {
 public:
  Cudss(const Versions& a, const Eigen::MatrixXd& rhs) : OnDevice(a, rhs) {
    check(cudssConfigCreate(&m_config), "cudssConfigCreate");
    check(cudssDataCreate(handle(), &m_data), "cudssDataCreate");
    check(cudssMatrixCreateCsr(&m_a, n, n, a[0].nonZeros(), offsets.data().get(), nullptr, columns.data().get(),
                               values[0].data().get(), CUFACTOR_CSR_TYPES, CUDSS_MTYPE_SPD, CUDSS_MVIEW_UPPER,
                               CUDSS_BASE_ZERO),
          "cudssMatrixCreateCsr");
    m_b = {dense(b, 1), dense(b, kColumns)};
    m_x = {dense(x, 1), dense(x, kColumns)};
  }
  Cudss(const Cudss&) = delete;
  Cudss& operator=(const Cudss&) = delete;
  ~Cudss() {
    for (cudssMatrix_t matrix : {m_a, m_b[0], m_x[0], m_b[1], m_x[1]}) cudssMatrixDestroy(matrix);
    cudssDataDestroy(handle(), m_data);
    cudssConfigDestroy(m_config);
  }

  void analyze() { run(CUDSS_PHASE_ANALYSIS); }
  void factorize(int version) {
    check(cudssMatrixSetValues(m_a, values[version].data().get()), "cudssMatrixSetValues");
    run(CUDSS_PHASE_FACTORIZATION);
  }
  void solve(int count) { run(CUDSS_PHASE_SOLVE, count > 1 ? 1 : 0); }
  double nonZeros() const {
    std::int64_t count = 0;
    std::size_t written = 0;
    check(cudssDataGet(handle(), m_data, CUDSS_DATA_LU_NNZ, &count, sizeof count, &written), "cudssDataGet");
    return static_cast<double>(count);
  }

 private:
  cudssMatrix_t dense(thrust::device_vector<double>& vector, int count) const {
    cudssMatrix_t matrix = nullptr;
    check(cudssMatrixCreateDn(&matrix, n, count, n, vector.data().get(), CUFACTOR_VALUE_TYPE, CUDSS_LAYOUT_COL_MAJOR),
          "cudssMatrixCreateDn");
    return matrix;
  }

  void run(int phase, int width = 0) {
    check(cudssExecute(handle(), phase, m_config, m_data, m_a, m_x[width], m_b[width]), "cudssExecute");
    finish();
  }

  cudssConfig_t m_config = nullptr;
  cudssData_t m_data = nullptr;
  cudssMatrix_t m_a = nullptr;
  std::array<cudssMatrix_t, 2> m_b{};  ///< One column, and all.
  std::array<cudssMatrix_t, 2> m_x{};
};

}  // namespace bench

int main(int argc, char** argv) { return bench::measureAll<bench::Cudss>("cudss", argc, argv); }

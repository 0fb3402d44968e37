// Times cuDSS on data that is on the device. CUDSS_THREADING_LIB must name its threading layer, for a parallel
// ordering. The variables in kSettings, if set, give those of its settings that bear on speed.
#include <cudss.h>

#include "Paths.cuh"

// The calls of 0.7 and of 1.0.
#if CUDSS_VERSION < 800
#define CUFACTOR_INDEX_TYPES(type) type
#define CUDSS_CONFIG_HYBRID_MEMORY_MODE CUDSS_CONFIG_HYBRID_MODE
#else
#define CUFACTOR_INDEX_TYPES(type) type, type
#endif

namespace bench {

constexpr std::array kSettings{std::pair("CUDSS_FACTORIZATION_ALG", CUDSS_CONFIG_FACTORIZATION_ALG),
                               std::pair("CUDSS_SOLVE_ALG", CUDSS_CONFIG_SOLVE_ALG),
                               std::pair("CUDSS_USE_SUPERPANELS", CUDSS_CONFIG_USE_SUPERPANELS),
                               std::pair("CUDSS_ND_NLEVELS", CUDSS_CONFIG_ND_NLEVELS)};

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

template <class Scalar, class Index, Stored S>
class Cudss : public OnDevice<Scalar, Index> {
 public:
  Cudss(const Versions<Scalar>& a, const Dense<Scalar>& rhs, std::size_t memoryLimit)
      : OnDevice<Scalar, Index>(a, rhs), m_columns(static_cast<int>(rhs.cols())) {
    check(cudssConfigCreate(&m_config), "cudssConfigCreate");
#if CUDSS_VERSION >= 800
    configure(CUDSS_CONFIG_MATCHING_ALG, CUDSS_MATCHING_ALG_NONE);
#endif
    for (const auto& [name, parameter] : kSettings) {
      if (const char* value = std::getenv(name)) configure(parameter, std::stoi(value));
    }
    if (memoryLimit > 0) {
      configure(CUDSS_CONFIG_HYBRID_MEMORY_MODE, 1);
      configure(CUDSS_CONFIG_HYBRID_DEVICE_MEMORY_LIMIT, static_cast<std::int64_t>(memoryLimit));
    }
    check(cudssDataCreate(m_handle, &m_data), "cudssDataCreate");
    check(
        cudssMatrixCreateCsr(&m_a, this->n, this->n, a[0].nonZeros(), this->offsets.data().get(), nullptr,
                             this->columns.data().get(), this->values[0].data().get(), CUFACTOR_INDEX_TYPES(kIndexType),
                             kValueType, kIsComplex ? CUDSS_MTYPE_HPD : CUDSS_MTYPE_SPD, kView, CUDSS_BASE_ZERO),
        "cudssMatrixCreateCsr");
    m_b = {dense(this->b, 1), dense(this->b, m_columns)};
    m_x = {dense(this->x, 1), dense(this->x, m_columns)};
  }
  Cudss(const Cudss&) = delete;
  Cudss& operator=(const Cudss&) = delete;
  ~Cudss() {
    for (cudssMatrix_t matrix : {m_a, m_b[0], m_x[0], m_b[1], m_x[1]}) cudssMatrixDestroy(matrix);
    cudssDataDestroy(m_handle, m_data);
    cudssConfigDestroy(m_config);
  }

  template <class Value>
  void configure(cudssConfigParam_t parameter, Value value) {
    check(cudssConfigSet(m_config, parameter, &value, sizeof value), "cudssConfigSet");
  }

  void analyze() { runOn(0, CUDSS_PHASE_ANALYSIS); }
  void factorize(int version) { runOn(version, CUDSS_PHASE_FACTORIZATION); }
  void tryFactorize(int version) { factorize(version); }
  void solve(int count) { run(CUDSS_PHASE_SOLVE, count > 1 ? 1 : 0); }
  double nonZeros() const {
    std::int64_t count = 0;
    std::size_t written = 0;
    check(cudssDataGet(m_handle, m_data, CUDSS_DATA_LU_NNZ, &count, sizeof count, &written), "cudssDataGet");
    return static_cast<double>(count);
  }

 private:
  static constexpr bool kIsComplex = Eigen::NumTraits<Scalar>::IsComplex;
  static constexpr bool kIsDouble = std::is_same_v<typename Eigen::NumTraits<Scalar>::Real, double>;
  static constexpr auto kValueType =
      kIsComplex ? (kIsDouble ? CUDA_C_64F : CUDA_C_32F) : (kIsDouble ? CUDA_R_64F : CUDA_R_32F);
  static constexpr auto kIndexType = sizeof(Index) == 8 ? CUDA_R_64I : CUDA_R_32I;
  static constexpr auto kView = S == Stored::Lower ? CUDSS_MVIEW_LOWER : CUDSS_MVIEW_UPPER;

  cudssMatrix_t dense(thrust::device_vector<Scalar>& vector, int count) const {
    cudssMatrix_t matrix = nullptr;
    check(
        cudssMatrixCreateDn(&matrix, this->n, count, this->n, vector.data().get(), kValueType, CUDSS_LAYOUT_COL_MAJOR),
        "cudssMatrixCreateDn");
    return matrix;
  }

  void runOn(int version, int phase) {
    check(cudssMatrixSetValues(m_a, this->values[version].data().get()), "cudssMatrixSetValues");
    run(phase);
  }

  void run(int phase, int width = 0) {
    check(cudssExecute(m_handle, phase, m_config, m_data, m_a, m_x[width], m_b[width]), "cudssExecute");
    this->finish();
  }

  int m_columns;
  cudssHandle_t m_handle = handle();
  cudssConfig_t m_config = nullptr;
  cudssData_t m_data = nullptr;
  cudssMatrix_t m_a = nullptr;
  std::array<cudssMatrix_t, 2> m_b{};  ///< One column, and all.
  std::array<cudssMatrix_t, 2> m_x{};
};

/// The uniform batch takes one column, which stands for that of each matrix.
struct CudssBatch : Cudss<double, int, Stored::Upper> {
  CudssBatch(const Versions<>& a, const Eigen::MatrixXd& rhs, int count) : Cudss(a, rhs, 0) {
    configure(CUDSS_CONFIG_UBATCH_SIZE, count);
  }
  void solve(int /*count*/) { Cudss::solve(1); }  // NOLINT(bugprone-derived-method-shadowing-base-method)
};

}  // namespace bench

int main(int argc, char** argv) { return bench::runOnDevice<bench::Cudss, bench::CudssBatch>("cudss", argc, argv); }

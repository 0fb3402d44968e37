// cufactor-solve: solves a system from Matrix Market files.
#include <cufactor/SupernodalLLT.h>

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cxxopts.hpp>
#include <memory>
#include <optional>

#include "BackwardError.h"
#include "MatrixMarket.h"
#include "Picture.h"

namespace {

struct Job {
  std::string matrixPath;
  std::string rhsPath;
  std::string outputPath;
  std::string picturePath;
};

constexpr const char* kEraseBar = "\033[K";

/// Draws at the cursor, which stays where it is.
bool drawBar(const cufactor::Progress& progress) {
  constexpr int kWidth = 40;
  const std::string bar(static_cast<std::size_t>(progress.fraction * kWidth), '#');
  std::printf("\0337[%-*s] %3.0f%%\0338", kWidth, bar.c_str(), 100 * progress.fraction);
  std::fflush(stdout);
  return true;
}

bool hasTerminal() { return isatty(STDOUT_FILENO) != 0; }

/// The name is out before the work starts, so that a long phase shows.
template <class Work>
void phase(const char* name, const Work& work) {
  std::printf("%s: ", name);
  std::fflush(stdout);
  const auto start = std::chrono::steady_clock::now();
  try {
    work();
  } catch (...) {
    std::printf("%sfailed\n", hasTerminal() ? kEraseBar : "");
    throw;
  }
  std::printf("%s%.2f ms\n", hasTerminal() ? kEraseBar : "",
              std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
}

template <class Scalar>
Eigen::SparseMatrix<Scalar> laplacianPlusIdentity(const MatrixMarket& file) {
  const Eigen::SparseMatrix<Scalar> stored =
      file.matrix<Scalar>().unaryExpr([](Scalar /*value*/) { return Scalar(-1); });
  Eigen::SparseMatrix<Scalar> identity(stored.rows(), stored.cols());
  identity.setIdentity();
  Eigen::SparseMatrix<Scalar> matrix = stored + identity;
  matrix.diagonal().setZero();
  const Eigen::VectorX<Scalar> ones = Eigen::VectorX<Scalar>::Ones(matrix.cols());
  matrix.diagonal() = (ones - matrix * ones).eval();
  return matrix;
}

/// Mirrored entries may differ by what printing them with twelve digits could cause.
template <class Scalar>
void requireSelfAdjoint(const Eigen::SparseMatrix<Scalar>& a, const std::string& path) {
  const Eigen::SparseMatrix<Scalar> difference = a - Eigen::SparseMatrix<Scalar>(a.adjoint());
  const Eigen::VectorXd scales = a.diagonal().cwiseAbs().cwiseSqrt();
  for (int column = 0; column < a.cols(); ++column) {
    for (typename Eigen::SparseMatrix<Scalar>::InnerIterator entry(difference, column); entry; ++entry) {
      if (!(std::abs(entry.value()) > 1e-11 * scales[entry.row()] * scales[column])) continue;
      throw std::runtime_error(path + ": the matrix is not " +
                               (Eigen::NumTraits<Scalar>::IsComplex ? "Hermitian" : "symmetric") + ": see row " +
                               std::to_string(entry.row() + 1) + ", column " + std::to_string(column + 1));
    }
  }
}

template <class Scalar>
void solve(const Job& job, const MatrixMarket& file, const std::optional<MatrixMarket>& rhs) {
  using Sparse = Eigen::SparseMatrix<Scalar>;
  if (file.isPattern()) std::puts("the file is a pattern: solving with its graph Laplacian plus the identity");
  const Sparse a = file.isPattern() ? laplacianPlusIdentity<Scalar>(file) : file.matrix<Scalar>();
  requireSelfAdjoint(a, job.matrixPath);
  using Dense = Eigen::MatrixX<Scalar>;
  const Dense b = rhs ? Dense(rhs->matrix<Scalar>())
                      : Dense(a * Eigen::VectorXd::LinSpaced(a.rows(), 1, 2).template cast<Scalar>());
  std::printf("size: %td rows, %td entries, %td right-hand side%s\n", a.rows(), a.nonZeros(), b.cols(),
              b.cols() == 1 ? "" : "s");

  cufactor::SupernodalLLT<Sparse> solver;
  if (hasTerminal()) solver.setProgressCallback(drawBar);
  const auto check = [&] {
    if (solver.info() != Eigen::Success) throw std::runtime_error(job.matrixPath + ": " + solver.lastErrorMessage());
  };
  phase("analyze", [&] {
    solver.analyzePattern(a);
    check();
  });
  std::printf("back end: %s\n", solver.backend() == cufactor::Backend::Cuda ? "cuda" : "host");
  std::printf("factor: %.3g entries, %.3g flops\n", static_cast<double>(solver.stats().exactNonZeros),
              solver.stats().flops);
  phase("factorize", [&] {
    solver.factorize(a);
    check();
  });
  Dense x;
  phase("solve", [&] {
    x = solver.solve(b);
    if (!x.allFinite())
      throw std::runtime_error("the solution is not finite: check the right-hand sides, and the scale");
  });
  std::printf("backward error: %.2e\n", backwardError<Scalar>(a, x, b));
  if (!job.picturePath.empty()) {
    phase("draw", [&] {
      Picture picture(a.rows());
      picture.draw(0, Sparse(solver.permutationP() * a * solver.permutationPinv()));
      picture.draw(1, Sparse(solver.matrixL()));
      picture.write(job.picturePath);
    });
  }
  if (job.outputPath.empty()) return;
  phase("write", [&] {
    MatrixMarket::write(job.outputPath, x.data(), x.rows(), x.cols(), Eigen::NumTraits<Scalar>::IsComplex);
  });
}

void run(const Job& job) {
  std::unique_ptr<MatrixMarket> file;
  std::optional<MatrixMarket> rhs;
  phase("read", [&] {
    file = std::make_unique<MatrixMarket>(job.matrixPath);
    if (!job.rhsPath.empty()) rhs.emplace(job.rhsPath);
  });
  const std::string rows = std::to_string(file->rows());
  if (file->rows() != file->cols()) {
    throw std::runtime_error(job.matrixPath + ": the matrix is " + rows + " by " + std::to_string(file->cols()) +
                             ", and must be square");
  }
  if (!file->isPattern() && file->storedEntries() < static_cast<std::size_t>(file->rows())) {
    throw std::runtime_error(job.matrixPath + ": the matrix is not positive definite: it has fewer entries than its " +
                             rows + " rows");
  }
  if (rhs && (rhs->rows() != file->rows() || rhs->isPattern())) {
    throw std::runtime_error(job.rhsPath + ": the right-hand sides must have values, in " + rows + " rows");
  }
  file->isComplex() || (rhs && rhs->isComplex()) ? solve<std::complex<double>>(job, *file, rhs)
                                                 : solve<double>(job, *file, rhs);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    Job job;
    cxxopts::Options options("cufactor-solve",
                             "Solves A x = b for a positive definite A. All files are Matrix Market.");
    options.add_options()("matrix", "A", cxxopts::value(job.matrixPath))                                         //
        ("b,rhs", "Right-hand sides, one a column (default: made from A)", cxxopts::value(job.rhsPath), "FILE")  //
        ("o,output", "Where to write x", cxxopts::value(job.outputPath), "FILE")                                 //
        ("picture", "Where to write a PNG of the reordered A and its factor", cxxopts::value(job.picturePath),
         "FILE")  //
        ("h,help", "Show this");
    options.positional_help("MATRIX.mtx [RHS.mtx]").show_positional_help().parse_positional({"matrix", "rhs"});
    const cxxopts::ParseResult parsed = options.parse(argc, argv);
    const bool help = parsed.count("help") > 0;
    if (help || job.matrixPath.empty() || !parsed.unmatched().empty()) {
      std::fputs(options.help().c_str(), help ? stdout : stderr);
      return help ? 0 : 2;
    }
    run(job);
    return 0;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "cufactor-solve: %s\n", error.what());
    return 1;
  }
}

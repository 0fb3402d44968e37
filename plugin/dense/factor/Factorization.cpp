// The state behind PartialPivLU and HouseholderQR.
#include <cmath>
#include <numeric>

#include "dense/State.h"
#include "dense/engine/Lapack.h"
#include "support/Stopwatch.h"

namespace cufactor::dense {
namespace {

/// A pivot under this many eps of the terms that made it counts as zero.
constexpr double kNoiseMultiple = 4;

void multiplyBy(Determinant& determinant, std::complex<double> factor) {
  const auto normalize = [&](std::complex<double> value) {
    int exponent = 0;
    std::frexp(std::max(std::abs(value.real()), std::abs(value.imag())), &exponent);
    determinant.exponent += exponent;
    return std::complex(std::ldexp(value.real(), -exponent), std::ldexp(value.imag(), -exponent));
  };
  determinant.fraction = normalize(determinant.fraction * normalize(factor));
}

class FactorizationState final : public State {
 public:
  using State::State;

  void compute(Method method, const Block& matrix) {
    const Stopwatch stopwatch;
    m_method = method;
    m_hasHostCopy = false;
    report.rows = matrix.rows;
    report.cols = matrix.cols;
    conclude(Outcome::Nothing);
    if (!accepts(matrix)) return;
    const auto shorter = static_cast<double>(steps());
    const double longer = static_cast<double>(std::max(matrix.rows, matrix.cols));
    const Placement placement(options, matrix, (isLu() ? 1 : 2) * shorter * shorter * (longer - shorter / 3));
    runAt(placement, isLu() ? "cufactor LU" : "cufactor QR", true, [&] { m_storage = {}; }, [&] { factor(matrix); });
    stats.factorizeSeconds = stopwatch.seconds();
  }

  void checkSolvable(Index rows, bool adjoint) const { checkHeight(rows, adjoint ? report.cols : report.rows); }

  void solve(const Block& b, const Block& x, bool adjoint) {
    checkSolvable(b.rows, adjoint);
    checkShape("solve: x", x.rows, x.cols, adjoint ? report.rows : report.cols, b.cols);
    if (!fitsBlas(b)) throw Error("solve: b has 2³¹ columns or more");
    if (isEmpty(x)) return;
    const std::lock_guard lock(mutex);
    const Stopwatch stopwatch;
    const auto scope = engine->enter("cufactor dense solve");
    engine->checkOperand(b, "b");
    engine->checkOperand(x, "x");
    const Block work = engine->reserve(m_storage.work, std::max(b.rows, x.rows), b.cols);
    if (report.outcome == Outcome::Failed) {
      engine->fill(work, 0xff);
    } else {
      if (work.rows > b.rows) engine->fill(work, 0);
      engine->copy(rowsOf(work, 0, b.rows), b);
      if (steps() > 0) solveInPlace(work, adjoint ? Form::Adjoint : Form::Plain);
    }
    engine->copy(x, rowsOf(work, 0, x.rows));
    // The next solve uses the same workspace, and may come on another thread's stream.
    if (engine->onDevice() && gpu::runtime::differsByThread(options.stream)) gpu::runtime::synchronize(options.stream);
    stats.solveSeconds = stopwatch.seconds();
  }

  Block factors(bool onDevice) {
    if (onDevice && !engine->onDevice()) throw Error("the factors are on the host; see backend()");
    // LAPACK writes to the diagonal of a QR while it solves, so readers on other threads need a copy there too.
    if (onDevice || (!engine->onDevice() && isLu())) return m_factors;
    const std::lock_guard lock(mutex);
    const Block copy = reserveOnHost(m_storage.hostCopy, engine->scalar(), report.rows, report.cols);
    if (m_hasHostCopy) return copy;
    const auto scope = engine->enter("cufactor dense download");
    engine->copy(copy, m_factors);
    m_hasHostCopy = true;
    return copy;
  }

  /// The swaps or the coefficients.
  const Block& companion() const { return m_companionOnHost; }

  Determinant determinant() const {
    if (report.rows != report.cols) throw Error("determinant: the matrix is " + shapeOf(report.rows, report.cols));
    Determinant result{1, 0};
    for (Index step = 0; step < steps(); ++step) {
      multiplyBy(result, determinantOfStep(step) * std::complex(m_pivots[step].re, m_pivots[step].im));
    }
    return result;
  }

  double rcond() {
    if (steps() == 0) return std::numeric_limits<double>::infinity();
    if (report.outcome == Outcome::Failed) return 0;
    return Lapack().rcond(factors(false), std::ranges::max(m_columnSums));
  }

 private:
  struct Storages {
    Storage factors;
    Storage companion;
    Storage work;
    Storage hostCopy;
  };

  bool isLu() const { return m_method == Method::Lu; }
  Index steps() const { return std::min(report.rows, report.cols); }

  bool accepts(const Block& matrix) {
    const char* fault = nullptr;
    if (isLu() && matrix.rows != matrix.cols) fault = ", and must be square; HouseholderQR takes any shape";
    if (!fitsBlas(matrix)) fault = ", and must have fewer than 2³¹ rows and columns";
    if (fault != nullptr) conclude(Outcome::Refused, "the matrix is " + shapeOf(matrix.rows, matrix.cols) + fault);
    return fault == nullptr;
  }

  void factor(const Block& matrix) {
    engine->checkOperand(matrix, "the matrix");
    // A swap takes as much room as a double.
    const ScalarType companionType = isLu() ? ScalarType::Double : engine->scalar();
    m_factors = engine->reserve(m_storage.factors, matrix.rows, matrix.cols);
    m_companion = engine->reserve(m_storage.companion, companionType, steps(), 1);
    m_companionOnHost = reserveOnHost(m_storage.companion, companionType, steps(), 1);
    m_columnSums.resize(matrix.cols);
    m_pivots.resize(steps());
    if (steps() == 0) return conclude(Outcome::Success);

    if (isLu()) {
      if (!engine->loadAndFactorLu(m_factors, matrix, m_columnSums.data(), columnOf<Index>(m_companion, 0)))
        return fail();
    } else {
      if (!engine->load(m_factors, matrix, m_columnSums.data())) return fail();
      engine->factorQr(m_factors, m_companion);
    }
    engine->readPivots(m_factors, isLu(), m_pivots.data());
    if (engine->onDevice()) engine->copy(m_companionOnHost, m_companion);
    judgePivots();
  }

  void fail() {
    const auto bad = std::ranges::find_if(m_columnSums, [](double sum) { return std::isnan(sum); });
    const double nan = std::numeric_limits<double>::quiet_NaN();
    engine->fill(m_factors, 0xff);
    std::ranges::fill(m_pivots, Pivot{nan, 0, nan});
    if (isLu()) {
      std::iota(columnOf<Index>(m_companionOnHost, 0), columnOf<Index>(m_companionOnHost, 1), 1);
    } else {
      std::fill_n(columnOf<char>(m_companionOnHost, 0), bytesOf(m_companionOnHost), 0);
    }
    conclude(Outcome::Failed, "the matrix has a NaN or an Inf in column " + std::to_string(bad - m_columnSums.begin()));
  }

  void judgePivots() {
    const double noise = kNoiseMultiple * epsilonOf(engine->scalar());
    conclude(Outcome::Success);
    for (Index step = 0; step < steps(); ++step) {
      const Pivot& pivot = m_pivots[step];
      const auto dependence = [&](const char* how) {
        return std::string("the matrix is singular") + how + ": column " + std::to_string(step) +
               " is zero or depends on those before it";
      };
      if (!std::isfinite(pivot.re) || !std::isfinite(pivot.im) || std::isnan(pivot.cancellation)) {
        return conclude(Outcome::Failed,
                        "the factors overflow in column " + std::to_string(step) + "; scale the matrix");
      }
      if (pivot.re == 0 && pivot.im == 0) return conclude(Outcome::Failed, dependence(""));
      if (report.outcome == Outcome::Success && pivot.cancellation * noise * noise >= 1) {
        conclude(Outcome::Singular, dependence(" to working precision"));
      }
    }
  }

  /// `work` has b at its top, zeros below, and gets x at its top.
  void solveInPlace(const Block& work, Form form) {
    if (isLu()) return engine->routines().solveLu(form, m_factors, static_cast<Index*>(m_companion.data), work);
    const auto applyQ = [&](Form how) { engine->applyQ(how, m_factors, m_companion, rowsOf(work, 0, report.rows)); };
    if (form == Form::Plain) applyQ(Form::Adjoint);
    engine->solveUpper(form, m_factors, rowsOf(work, 0, steps()));
    if (form == Form::Adjoint) applyQ(Form::Plain);
  }

  /// Of a swap or a reflector.
  std::complex<double> determinantOfStep(Index step) const {
    if (isLu()) return columnOf<Index>(m_companionOnHost, 0)[step] == step + 1 ? 1 : -1;
    const std::complex<double> coefficient = withScalar(engine->scalar(), [&](auto zero) {
      return std::complex<double>(columnOf<decltype(zero)>(m_companionOnHost, 0)[step]);
    });
    return coefficient == 0.0 ? 1 : -coefficient / std::conj(coefficient);
  }

  Method m_method = Method::Lu;
  Storages m_storage;
  Block m_factors;
  Block m_companion;
  Block m_companionOnHost;
  bool m_hasHostCopy = false;
  Array<double> m_columnSums;
  Array<Pivot> m_pivots;
};

}  // namespace

void Factorization::compute(Method method, const Block& matrix) { state<FactorizationState>().compute(method, matrix); }

void Factorization::checkSolvable(Index rows, bool adjoint) const {
  computed<FactorizationState>("solve").checkSolvable(rows, adjoint);
}

void Factorization::solve(const Block& b, const Block& x, bool adjoint) const {
  computed<FactorizationState>("solve").solve(b, x, adjoint);
}

Block Factorization::factors(bool onDevice) const {
  return computed<FactorizationState>("the factors").factors(onDevice);
}

const Index* Factorization::swaps() const {
  return columnOf<Index>(computed<FactorizationState>("permutationP").companion(), 0);
}

Block Factorization::coefficients() const { return computed<FactorizationState>("hCoeffs").companion(); }

Determinant Factorization::determinant() const { return computed<FactorizationState>("determinant").determinant(); }

double Factorization::rcond() const { return computed<FactorizationState>("rcond").rcond(); }

}  // namespace cufactor::dense

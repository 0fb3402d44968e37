// The four scalar types, on the host.
#pragma once

#include <cufactor/detail/Views.h>

#include <complex>
#include <cstddef>

namespace cufactor {

using detail::DenseView;
using detail::EntryQuery;
using detail::FactorEntries;
using detail::ScalarType;
using detail::SolveView;
using detail::SparseView;
using detail::Sweeps;

/// Calls `work` with a zero of the scalar type.
template <class Work>
auto withScalar(ScalarType type, const Work& work) {
  if (type == ScalarType::Float) return work(float{});
  if (type == ScalarType::Double) return work(double{});
  if (type == ScalarType::ComplexFloat) return work(std::complex<float>{});
  return work(std::complex<double>{});
}

inline std::size_t bytesOf(ScalarType type) {
  return withScalar(type, [](auto zero) { return sizeof zero; });
}

template <class Scalar>
using RealOf = decltype(std::real(Scalar{}));

template <class Scalar>
constexpr bool isComplex = !std::is_same_v<Scalar, RealOf<Scalar>>;

/// Unlike std::conj, this keeps real numbers real.
template <class Scalar>
Scalar conjugate(Scalar value) {
  if constexpr (isComplex<Scalar>) {
    return std::conj(value);
  } else {
    return value;
  }
}

}  // namespace cufactor

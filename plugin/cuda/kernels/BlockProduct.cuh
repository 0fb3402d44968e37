// The product of 8×8 blocks, a bᴴ: the one operation that differs by scalar type and architecture.
#pragma once

#include "cuda/kernels/Blocks.cuh"

namespace cufactor::gpu {

/// Float stays off the tensor cores, which would round it to TF32.
template <class T>
constexpr bool kOnTensorCores = (kHasTensorCores && std::is_same_v<Real<T>, double>);

/// What a lane needs of an operand for its two entries of a product: with plain arithmetic, `Rows` whole rows.
template <class T, int Rows, bool Tensor = kOnTensorCores<T>>
struct Operand {
  Fragment<T> rows[Rows][kBlockSize / 2];

  CUFACTOR_DEVICE static Operand of(const Block<T>& block, Lane lane) {
    return gathered(lane, [&](int holder) { return block.fragments[holder]; });
  }
  CUFACTOR_DEVICE static Operand ofAdjoint(const Block<T>& block, Lane lane) {
    return gathered(lane, [&](int holder) { return block.adjoint({holder}); });
  }
  CUFACTOR_DEVICE static Operand of(Fragment<T> fragment, Lane lane) {
    return gathered(lane,
                    [&](int holder) { return Fragment<T>{shuffle(fragment.x, holder), shuffle(fragment.y, holder)}; });
  }

 private:
  template <class FragmentOf>
  CUFACTOR_DEVICE static Operand gathered(Lane lane, const FragmentOf& fragmentOf) {
    Operand operand;
    const int first = Lane::holding(Rows == 1 ? lane.row() : lane.column(), 0);
    CUFACTOR_UNROLL
    for (int k = 0; k < Rows * kBlockSize / 2; ++k) operand.rows[k / 4][k % 4] = fragmentOf(first + k);
    return operand;
  }
};

template <class T, int Rows>
struct Operand<T, Rows, true> {
  Fragment<T> fragment;

  CUFACTOR_DEVICE static Operand of(const Block<T>& block, Lane lane) { return {block[lane]}; }
  CUFACTOR_DEVICE static Operand ofAdjoint(const Block<T>& block, Lane lane) { return {block.adjoint(lane)}; }
  CUFACTOR_DEVICE static Operand of(Fragment<T> fragment, Lane /*lane*/) { return {fragment}; }
};

template <class T>
using Left = Operand<T, 1>;
template <class T>
using Right = Operand<T, 2>;

enum Sign { kAdd, kSubtract };

namespace tensor {

using Pair = Fragment<double>;

template <bool Flip>
CUFACTOR_DEVICE Pair flipped(Pair pair) {
  return Flip ? Pair{flipSign(pair.x), flipSign(pair.y)} : pair;
}

/// c[k] ±= a[k] bᵀ
template <Sign S, int Count>
CUFACTOR_DEVICE void product(Pair (&c)[Count], const Pair (&a)[Count], Pair b) {
  constexpr bool kFlip = S == kSubtract;
  if constexpr (Count == 1) {
    tensorProduct(c[0].x, c[0].y, flipped<kFlip>(a[0]).x, b.x);
    tensorProduct(c[0].x, c[0].y, flipped<kFlip>(a[0]).y, b.y);
  } else {
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; k += 2) tensorProduct(c[k], c[k + 1], flipped<kFlip>(a[k]), flipped<kFlip>(a[k + 1]), b);
  }
}

}  // namespace tensor

/// c[k] ±= a[k] bᴴ, for one block or an even number of them.
template <Sign S, class T, int Count>
CUFACTOR_DEVICE void accumulate(Fragment<T> (&c)[Count], const Left<T> (&a)[Count], const Right<T>& b) {
  if constexpr (!kOnTensorCores<T>) {
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; ++k) {
      const auto addTerm = [](T left, T right, T& sum) {
        sum = multiplyAdd(S == kAdd ? left : -left, conjugated(right), sum);
      };
      CUFACTOR_UNROLL
      for (int pair = 0; pair < kBlockSize / 2; ++pair) {
        const Fragment<T> left = a[k].rows[0][pair];
        addTerm(left.x, b.rows[0][pair].x, c[k].x);
        addTerm(left.x, b.rows[1][pair].x, c[k].y);
        addTerm(left.y, b.rows[0][pair].y, c[k].x);
        addTerm(left.y, b.rows[1][pair].y, c[k].y);
      }
    }
  } else if constexpr (!kIsComplex<T>) {
    tensor::Pair left[Count];
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; ++k) left[k] = a[k].fragment;
    tensor::product<S>(c, left, b.fragment);
  } else {
    // Each block is a pair of real ones: (re, im) ±= (a.re, a.im) b.reᵀ + (a.im, -a.re) b.imᵀ.
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; ++k) {
      const Fragment<T> left = a[k].fragment;
      const tensor::Pair re{left.x.re, left.y.re};
      const tensor::Pair im{left.x.im, left.y.im};
      tensor::Pair parts[2] = {{c[k].x.re, c[k].y.re}, {c[k].x.im, c[k].y.im}};
      tensor::product<S>(parts, {re, im}, {b.fragment.x.re, b.fragment.y.re});
      tensor::product<S>(parts, {im, tensor::flipped<true>(re)}, {b.fragment.x.im, b.fragment.y.im});
      c[k] = {{parts[0].x, parts[1].x}, {parts[0].y, parts[1].y}};
    }
  }
}

template <class T, int Count>
CUFACTOR_DEVICE void asLeft(Left<T> (&operands)[Count], const Fragment<T> (&fragments)[Count], Lane lane) {
  CUFACTOR_UNROLL
  for (int k = 0; k < Count; ++k) operands[k] = Left<T>::of(fragments[k], lane);
}

template <class T, int Count>
struct Fragments {
  Fragment<T> blocks[Count];
};

/// Without tensor cores, operands in registers take dozens of shuffles, and inlining them all takes the compiler
/// minutes.
template <Sign S, class T, int Count>
CUFACTOR_NOT_INLINED Fragments<T, Count> plainProduct(Fragments<T, Count> c, Fragments<T, Count> a, Fragment<T> b,
                                                      Lane lane) {
  Left<T> left[Count];
  asLeft(left, a.blocks, lane);
  accumulate<S>(c.blocks, left, Right<T>::of(b, lane));
  return c;
}

/// c[k] ±= a[k] bᴴ, with all operands in registers.
template <Sign S, class T, int Count>
CUFACTOR_DEVICE void accumulate(Fragment<T> (&c)[Count], const Fragment<T> (&a)[Count], Fragment<T> b, Lane lane) {
  if constexpr (kOnTensorCores<T>) {
    Left<T> left[Count];
    asLeft(left, a, lane);
    accumulate<S>(c, left, Right<T>::of(b, lane));
  } else {
    Fragments<T, Count> sums;
    Fragments<T, Count> left;
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; ++k) {
      sums.blocks[k] = c[k];
      left.blocks[k] = a[k];
    }
    sums = plainProduct<S>(sums, left, b, lane);
    CUFACTOR_UNROLL
    for (int k = 0; k < Count; ++k) c[k] = sums.blocks[k];
  }
}

/// Each lane has a part of the sum of its row. Returns the eight sums as a block whose rows all hold them.
template <class T>
CUFACTOR_DEVICE Fragment<T> rowSums(T part, Lane lane) {
  if constexpr (!kOnTensorCores<T>) {
    part = part + shuffle(part, lane.index ^ 1);
    part = part + shuffle(part, lane.index ^ 2);
    return {shuffle(part, Lane::holding(lane.column(), 0)), shuffle(part, Lane::holding(lane.column() + 1, 0))};
  } else if constexpr (kIsComplex<T>) {
    const Fragment<double> re = rowSums(part.re, lane);
    const Fragment<double> im = rowSums(part.im, lane);
    return {{re.x, im.x}, {re.y, im.y}};
  } else {
    Fragment<T> sums{};
    tensorProduct(sums.x, sums.y, 1.0, part);
    return sums;
  }
}

}  // namespace cufactor::gpu

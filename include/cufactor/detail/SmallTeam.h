// The consecutive lanes of a warp that share a small matrix. A team of one needs no warp, and also runs on the host.
#pragma once

#include <cufactor/detail/SmallNumbers.h>
#include <cufactor/detail/Warp.h>

namespace cufactor::detail::small {

/// Rows, columns and pairs of columns are dealt round the team: item k is in slot k / Lanes of member k % Lanes.
template <int Lanes>
struct Team {
  static_assert(Lanes >= 1 && Lanes <= 32 && (Lanes & (Lanes - 1)) == 0, "a team has 1, 2, 4, 8, 16 or 32 lanes");

  template <int Items>
  static constexpr int kSlots = (Items + Lanes - 1) / Lanes;

  static CUFACTOR_ANYWHERE int member() {
    if constexpr (Lanes > 1) return warp::lane() & (Lanes - 1);
    return 0;
  }
  static CUFACTOR_ANYWHERE int itemIn(int slot) { return slot * Lanes + member(); }

  /// An item's value, for all members.
  template <class Value>
  static CUFACTOR_ANYWHERE Value fetch(const Value* slots, int item) {
    const Value value = slots[item / Lanes];
    if constexpr (Lanes == 1) {
      return value;
    } else if constexpr (std::is_arithmetic_v<Value>) {
      return warp::from(value, item % Lanes, Lanes);
    } else {
      return {warp::from(value.re, item % Lanes, Lanes), warp::from(value.im, item % Lanes, Lanes)};
    }
  }

  /// Every member gets the same bits.
  template <class Number>
  static CUFACTOR_ANYWHERE Number sum(Number term) {
    CUFACTOR_IN_REGISTERS
    for (int bit = 1; bit < Lanes; bit *= 2) term = term + across(term, bit);
    return term;
  }

  static CUFACTOR_ANYWHERE int max(int value) {
    CUFACTOR_IN_REGISTERS
    for (int bit = 1; bit < Lanes; bit *= 2) {
      const int other = across(value, bit);
      value = other > value ? other : value;
    }
    return value;
  }

  /// Sums the members' terms of each item, and leaves the sum in the item's slot. That takes about one exchange an
  /// item.
  template <int Items, int Bit = 1, class Number>
  static CUFACTOR_ANYWHERE void dealSums([[maybe_unused]] Number* terms) {
    if constexpr (Bit < Lanes) {
      const bool odd = (member() & Bit) != 0;
      CUFACTOR_IN_REGISTERS
      for (int item = 0; item < Items; item += 2) {
        const Number first = terms[item];
        const Number second = terms[item + 1 < Items ? item + 1 : item];
        terms[item / 2] = pick(odd, second, first) + across(pick(odd, first, second), Bit);
      }
      dealSums<(Items + 1) / 2, 2 * Bit>(terms);
    }
  }

  static CUFACTOR_ANYWHERE bool any(bool vote) {
    if constexpr (Lanes > 1) return (warp::votes(vote) >> (warp::lane() - member()) << (32 - Lanes)) != 0;
    return vote;
  }

  /// For loops with exchanges in them, which the teams of a warp must leave together.
  static CUFACTOR_ANYWHERE bool anyInWarp(bool vote) {
    if constexpr (Lanes > 1) return warp::votes(vote) != 0;
    return vote;
  }

 private:
  template <class Value>
  static CUFACTOR_ANYWHERE Value across(Value value, [[maybe_unused]] int bit) {
    if constexpr (Lanes == 1) {
      return value;
    } else if constexpr (std::is_arithmetic_v<Value>) {
      return warp::across(value, bit);
    } else {
      return {warp::across(value.re, bit), warp::across(value.im, bit)};
    }
  }
};

}  // namespace cufactor::detail::small

#pragma once

#include <stdexcept>

namespace cufactor {

/// Unwinds to the solver, which reports it through `info()`; users never see it.
class InvalidInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cufactor

// The exceptions that cufactor throws.
#pragma once

#include <cufactor/detail/Export.h>

#include <array>
#include <cstddef>
#include <new>
#include <stdexcept>

namespace cufactor {

/// A CUDA fault, or a call that cannot be carried out as it was made.
class CUFACTOR_EXPORT Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The progress callback said to stop. The solver stays usable.
class CUFACTOR_EXPORT Cancelled : public Error {
 public:
  Cancelled() : Error("the progress callback cancelled the work") {}
};

/// Host or device memory ran out. The solver stays usable.
class CUFACTOR_EXPORT OutOfMemory : public std::bad_alloc {
 public:
  /// `kind` names the memory; `needed` is a lower bound.
  OutOfMemory(const char* kind, std::size_t needed, std::size_t available) noexcept;

  const char* what() const noexcept override { return m_message.data(); }
  std::size_t bytesNeeded() const noexcept { return m_needed; }
  std::size_t bytesFree() const noexcept { return m_free; }

 private:
  std::size_t m_needed;
  std::size_t m_free;
  std::array<char, 160> m_message{};  // in place, as there may be no memory left for a string
};

}  // namespace cufactor

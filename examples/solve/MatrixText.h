// CHOLMOD's reader takes what it can of each line, and trusts the header: it reads 1.5D+03 as 1.5. So it gets text that
// has been checked, in one spelling.
#pragma once

#include <string>
#include <string_view>

struct MatrixText {
  /// Takes any line ends and letter case, a byte-order mark, blank lines, comments of any length and Fortran's
  /// exponents. Throws std::runtime_error with the cause.
  explicit MatrixText(std::string_view content);

  bool bannerHas(std::string_view word) const { return banner.find(word) != std::string::npos; }

  std::string banner;  ///< In lower case.
  std::string text;
};

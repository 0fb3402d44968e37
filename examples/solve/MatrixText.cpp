#include "MatrixText.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>
#include <vector>

namespace {

constexpr std::string_view kBanner = "%%matrixmarket";

bool startsWith(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

constexpr auto isBlank = [](char c) { return c == ' ' || c == '\t'; };

/// Cuts off the first characters that are wanted.
template <class Wanted>
std::string_view take(std::string_view& text, const Wanted& wanted) {
  const std::string_view start = text.substr(0, std::ranges::find_if_not(text, wanted) - text.begin());
  text.remove_prefix(start.size());
  return start;
}

class Lines {
 public:
  explicit Lines(std::string_view content) : m_rest(content) {}

  /// The next line that is not blank, without its indent; empty at the end.
  std::string_view next() {
    while (!m_rest.empty()) {
      std::string_view line = take(m_rest, [](char c) { return c != '\n' && c != '\r'; });
      m_rest.remove_prefix(std::min<std::size_t>(m_rest.size(), startsWith(m_rest, "\r\n") ? 2 : 1));
      ++m_number;
      take(line, isBlank);
      if (!line.empty()) return line;
    }
    return {};
  }

  /// Reads the next line that is no comment, and appends it to `text`. Returns false at the end.
  bool nextNumbers(std::vector<double>& numbers, std::string& text) {
    std::string_view line = next();
    while (startsWith(line, "%")) line = next();
    for (numbers.clear(); !line.empty(); take(line, isBlank)) {
      const std::string_view word = take(line, [](char c) { return !isBlank(c); });
      text.append(word).push_back(' ');
      char* const last = &text.back();
      char* const first = last - word.size() + (word.size() > 1 && word[0] == '+' ? 1 : 0);
      std::replace_if(first, last, [](char c) { return c == 'd' || c == 'D'; }, 'e');
      if (std::from_chars(first, last, numbers.emplace_back()).ptr != last || word.size() > kLongestNumber) {
        fail("'" + std::string(word.substr(0, kLongestNumber)) + "' is not a number");
      }
    }
    text.push_back('\n');
    return !numbers.empty();
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error("line " + std::to_string(m_number) + ": " + cause);
  }

 private:
  static constexpr std::size_t kLongestNumber = 250;  // CHOLMOD cuts lines at 1,030 characters

  std::string_view m_rest;
  std::size_t m_number = 0;
};

}  // namespace

MatrixText::MatrixText(std::string_view content) {
  if (startsWith(content, "\xFF\xFE") || startsWith(content, "\xFE\xFF")) {
    throw std::runtime_error("the file is in UTF-16: save it as UTF-8");
  }
  Lines lines(content.substr(startsWith(content, "\xEF\xBB\xBF") ? 3 : 0));
  for (const unsigned char c : lines.next().substr(0, 200)) banner += static_cast<char>(std::tolower(c));
  if (banner.empty()) throw std::runtime_error("the file is empty");
  if (!startsWith(banner, kBanner)) {
    throw std::runtime_error(
        "not a Matrix Market file: it does not start with %%MatrixMarket (unpack a compressed file first)");
  }
  text.reserve(content.size() + content.size() / 8);
  text += "%%MatrixMarket" + banner.substr(kBanner.size()) + "\n";

  const bool sparse = bannerHas("coordinate");
  std::vector<double> sizes;
  lines.nextNumbers(sizes, text);
  if (sizes.size() != (sparse ? 3 : 2)) lines.fail(sparse ? "expected three sizes" : "expected two sizes");
  for (const double size : sizes) {
    if (!(size >= 0 && size <= 2.1e9)) lines.fail("a size is negative or too large");
  }
  const double promised = sparse                 ? sizes[2]
                          : bannerHas("general") ? sizes[0] * sizes[1]
                                                 : sizes[0] * (sizes[0] + (bannerHas("skew") ? -1 : 1)) / 2;
  if (sizes[1] > 1e6 + 100 * promised) lines.fail("the sizes are too large for so few entries");

  const std::size_t width = (sparse ? 2 : 0) + (bannerHas("pattern") ? 0 : bannerHas("complex") ? 2 : 1);
  double entries = 0;
  for (std::vector<double> numbers; lines.nextNumbers(numbers, text); ++entries) {
    if (entries >= promised) lines.fail("it has more entries than its header says");
    if (numbers.size() != width) lines.fail("expected " + std::to_string(width) + " numbers: is it truncated?");
  }
  if (entries < promised) throw std::runtime_error("the file is truncated: it has fewer entries than its header says");
}

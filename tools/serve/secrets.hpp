#pragma once

#include <set>
#include <string>

namespace weir::tools {

/// The tokens and passwords that came over the wire. A program may also print them, or have them in its command.
class Secrets {
 public:
  void add(std::string_view secret);

  [[nodiscard]] std::string hidden_in(std::string text) const { return hide(std::move(text), false); }
  /// Only where one stands as a whole word, since a command has to run again, and a test's password is often "test".
  [[nodiscard]] std::string hidden_in_command(std::string word) const { return hide(std::move(word), true); }
  /// Without secrets, short, and fit for a terminal.
  [[nodiscard]] std::string excerpt_of(std::string text) const;

 private:
  [[nodiscard]] std::string hide(std::string text, bool only_words) const;

  std::set<std::string, std::greater<>> known_;  ///< Each before any that begins it.
};

}  // namespace weir::tools

#pragma once

#include <map>
#include <set>
#include <string>

namespace weir::tools {

/// The tokens and passwords that came over the wire. A program may also print them, or have them in its command.
class Secrets {
 public:
  void add(std::string_view secret);

  /// A short one is hidden only where it is a word of its own. The command has to run again, and a test's password is
  /// often "test".
  [[nodiscard]] std::string hidden_in_command(const std::string& word) const;
  /// Without secrets, short, and fit for a terminal. The text may have been cut already, and then ends in three dots.
  [[nodiscard]] std::string excerpt_of(std::string text) const;

 private:
  [[nodiscard]] std::string hide(std::string_view text, std::size_t least_within_a_word) const;
  /// Of the longest that the text begins with, or 0.
  [[nodiscard]] std::size_t size_at(std::string_view text) const;

  std::set<std::string, std::less<>> known_;
  /// By how they begin, since a program may have a new token for each call.
  std::map<std::string, std::set<std::size_t, std::greater<>>, std::less<>> sizes_;
};

}  // namespace weir::tools

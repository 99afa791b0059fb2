#pragma once

#include <iconv.h>

#include <filesystem>
#include <fstream>

namespace weir::tools {

/// A file piece by piece, as UTF-8 with plain line ends. It is UTF-16 if it has that byte-order mark. Otherwise it is
/// UTF-8, in which a stray byte stands for its Latin-1 letter.
class TextInput {
 public:
  /// "-" is standard input. Throws InputError.
  explicit TextInput(const std::filesystem::path& path);
  TextInput(const TextInput&) = delete;
  TextInput& operator=(const TextInput&) = delete;
  ~TextInput();

  /// Empty at the end.
  std::string next_piece();

 private:
  void read_more();
  std::string decode();
  void unify_line_ends(std::string& text);

  std::string name_;
  std::ifstream file_;
  std::istream* in_;
  std::string bytes_;  ///< Read, but not yet decoded.
  bool is_utf16_ = false;
  iconv_t decoder_{};
  bool after_return_ = false;
};

}  // namespace weir::tools

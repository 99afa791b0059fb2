#include "row_file.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <weir/detail/spelling.hpp>

namespace weir::tools {

RowFile::RowFile(std::filesystem::path path)
    : path_(std::move(path)), writer_(path_, std::ios::binary), reader_(path_, std::ios::binary) {
  // Its space is given back however Weir ends.
  std::filesystem::remove(path_);
}

std::uint32_t RowFile::add(std::string_view json) {
  std::string joined;
  // In JSON a line break can only be white space.
  if (json.find('\n') != std::string_view::npos || json.find('\r') != std::string_view::npos) {
    std::ranges::replace_copy_if(
        json, std::back_inserter(joined), [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    json = joined;
  }
  if (!(writer_ << json << '\n')) {
    detail::refuse(path_.parent_path().string(), "cannot be written; set TMPDIR to a folder with more room");
  }
  ends_.push_back(start_of(size()) + json.size() + 1);
  return size() - 1;
}

std::string RowFile::read(std::uint32_t row) {
  std::ostringstream line;
  copy(row, 1, line);
  return line.str();
}

void RowFile::copy(std::uint32_t first, std::uint32_t count, std::ostream& out) {
  writer_.flush();
  reader_.seekg(static_cast<std::streamoff>(start_of(first)));
  std::array<char, 1U << 16U> piece{};
  for (std::uint64_t left = start_of(first + count) - start_of(first); left > 0;) {
    const auto size = static_cast<std::streamsize>(std::min<std::uint64_t>(left, piece.size()));
    if (!reader_.read(piece.data(), size)) {
      detail::refuse(path_.parent_path().string(), "cannot be written; set TMPDIR to a folder with more room");
    }
    out.write(piece.data(), size);
    left -= static_cast<std::uint64_t>(size);
  }
}

}  // namespace weir::tools

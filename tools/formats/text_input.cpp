#include <algorithm>
#include <cerrno>
#include <iostream>
#include <weir/detail/spelling.hpp>
#include <weir/formats/text_input.hpp>

namespace weir::tools {
namespace {

constexpr std::size_t piece_bytes = 1U << 16U;
constexpr unsigned first_beyond_ascii = 0x80;

bool is_ascii(std::string_view bytes) {
  unsigned char all = 0;
  for (const char byte : bytes) {
    all |= static_cast<unsigned char>(byte);
  }
  return all < first_beyond_ascii;
}

std::string latin1_letter(unsigned char byte) {
  return {static_cast<char>(0xc0U | (byte >> 6U)), static_cast<char>(0x80U | (byte & 0x3fU))};
}

}  // namespace

TextInput::TextInput(const std::filesystem::path& path) : name_(path.string()), in_(path == "-" ? &std::cin : &file_) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    detail::refuse(name_, "this is a folder, not a file");
  }
  if (in_ == &file_) {
    file_.open(path, std::ios::binary);
  }
  if (!*in_) {
    detail::refuse(name_, "cannot be read: " + std::generic_category().message(errno));
  }
  read_more();
  is_utf16_ = bytes_.starts_with("\xff\xfe") || bytes_.starts_with("\xfe\xff");
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; bytes_.starts_with(mark)) {
    bytes_.erase(0, mark.size());
  }
  decoder_ = iconv_open("UTF-8", is_utf16_ ? "UTF-16" : "UTF-8");
  if (reinterpret_cast<std::intptr_t>(decoder_) == -1) {
    detail::refuse(name_, "cannot be decoded: " + std::generic_category().message(errno));
  }
}

TextInput::~TextInput() { iconv_close(decoder_); }

void TextInput::read_more() {
  const std::size_t before = bytes_.size();
  bytes_.resize(before + piece_bytes);
  in_->read(&bytes_[before], piece_bytes);
  bytes_.resize(before + static_cast<std::size_t>(in_->gcount()));
  if (in_->bad()) {
    detail::refuse(name_, "cannot be read to its end");
  }
}

std::string TextInput::decode() {
  if (!is_utf16_ && is_ascii(bytes_)) {
    return std::exchange(bytes_, {});
  }
  std::string text(2 * bytes_.size(), '\0');
  char* from = bytes_.data();
  char* to = text.data();
  std::size_t left = bytes_.size();
  std::size_t room = text.size();
  while (iconv(decoder_, &from, &left, &to, &room) == static_cast<std::size_t>(-1)) {
    const bool ends_within_a_letter = errno == EINVAL;
    if (ends_within_a_letter && *in_) {
      break;
    }
    if (is_utf16_ && !ends_within_a_letter) {
      detail::refuse(name_, "it has the mark of UTF-16, but is not valid UTF-16");
    }
    if (!is_utf16_) {
      to = std::ranges::copy(latin1_letter(static_cast<unsigned char>(*from)), to).out;
      room -= 2;
    }
    ++from;
    --left;
  }
  text.resize(text.size() - room);
  bytes_.erase(0, bytes_.size() - left);
  return text;
}

void TextInput::unify_line_ends(std::string& text) {
  std::erase_if(text, [&](char letter) {
    const bool ends_a_pair = after_return_ && letter == '\n';
    after_return_ = letter == '\r';
    return ends_a_pair;
  });
  std::ranges::replace(text, '\r', '\n');
}

std::string TextInput::next_piece() {
  std::string text;
  while (text.empty() && (*in_ || !bytes_.empty())) {
    if (*in_) {
      read_more();
    }
    text = decode();
    if (after_return_ || text.find('\r') != std::string::npos) {
      unify_line_ends(text);
    }
  }
  return text;
}

}  // namespace weir::tools

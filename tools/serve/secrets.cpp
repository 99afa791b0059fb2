#include "secrets.hpp"

#include <cctype>
#include <weir/detail/spelling.hpp>

namespace weir::tools {
namespace {

constexpr std::string_view mask = "[hidden]";
constexpr std::size_t shortest_secret = 4;
constexpr std::size_t longest_excerpt = 300;

bool is_of_a_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' || letter == '_' || letter == '/';
}

std::string without_colours(std::string text) {
  for (std::size_t at = 0; (at = text.find("\x1b[", at)) != std::string::npos;) {
    const std::size_t end = text.find_first_not_of("0123456789;?", at + 2);
    text.erase(at, end == std::string::npos ? end : end + 1 - at);
  }
  return text;
}

}  // namespace

void Secrets::add(std::string_view secret) {
  if (secret.size() >= shortest_secret) {
    known_.emplace(secret);
  }
}

std::string Secrets::hide(std::string text, bool only_words) const {
  for (const std::string& secret : known_) {
    for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos; ++at) {
      const bool is_word = (at == 0 || !is_of_a_word(text[at - 1])) && !is_of_a_word(text[at + secret.size()]);
      if (is_word || !only_words) {
        text.replace(at, secret.size(), mask);
        at += mask.size() - 1;
      }
    }
  }
  return text;
}

std::string Secrets::excerpt_of(std::string text) const {
  text = hidden_in(without_colours(std::move(text)));
  const std::string_view shown = detail::trim(text);
  return detail::printable(shown.substr(0, longest_excerpt)) + (shown.size() > longest_excerpt ? "..." : "");
}

}  // namespace weir::tools

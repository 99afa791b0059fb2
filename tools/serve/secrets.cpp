#include "secrets.hpp"

#include <cctype>
#include <weir/detail/spelling.hpp>

#include "sayings.hpp"

namespace weir::tools {
namespace {

constexpr std::string_view mask = "[hidden]";
constexpr std::string_view dots = "...";
constexpr std::size_t shortest_secret = 4;
constexpr std::size_t shortest_unmistakable = 8;
constexpr std::size_t longest_excerpt = 300;

bool is_of_a_word(std::string_view text, std::size_t at) {
  return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 ||
                              std::string_view("-_/.").find(text[at]) != std::string_view::npos);
}

}  // namespace

void Secrets::add(std::string_view secret) {
  if (secret.size() >= shortest_secret && known_.emplace(secret).second) {
    sizes_[std::string(secret.substr(0, shortest_secret))].insert(secret.size());
  }
}

std::size_t Secrets::size_at(std::string_view text) const {
  if (const auto sizes = sizes_.find(text.substr(0, shortest_secret)); sizes != sizes_.end()) {
    for (const std::size_t size : sizes->second) {
      if (size <= text.size() && known_.contains(text.substr(0, size))) {
        return size;
      }
    }
  }
  return 0;
}

std::string Secrets::hide(std::string_view text, std::size_t least_within_a_word) const {
  std::string shown;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t size = size_at(text.substr(at));
    const bool is_word = !is_of_a_word(text, at - 1) && !is_of_a_word(text, at + size);
    const bool is_hidden = size > 0 && (is_word || size >= least_within_a_word);
    shown += is_hidden ? mask : text.substr(at, 1);
    at += is_hidden ? size : 1;
  }
  return shown;
}

std::string Secrets::hidden_in_command(const std::string& word) const {
  const std::size_t name_size = word.starts_with("--") ? std::min(word.find_first_of("= "), word.size()) : 0;
  return word.substr(0, name_size) + hide(std::string_view(word).substr(name_size), shortest_unmistakable);
}

std::string Secrets::excerpt_of(std::string text) const {
  text = hide(without_colours(std::move(text)), 0);
  for (std::size_t at = 0; text.ends_with(dots) && at + shortest_secret + dots.size() <= text.size(); ++at) {
    const std::string_view tail = std::string_view(text).substr(at, text.size() - dots.size() - at);
    if (const auto secret = known_.lower_bound(tail); secret != known_.end() && secret->starts_with(tail)) {
      text.replace(at, std::string::npos, mask);
    }
  }
  const std::string_view shown = detail::trim(text);
  return detail::printable(shown.substr(0, longest_excerpt)).append(shown.size() > longest_excerpt ? dots : "");
}

}  // namespace weir::tools

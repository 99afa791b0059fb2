#pragma once

#include <deque>
#include <unordered_map>
#include <weir/kafka/detail/types.hpp>

namespace weir::kafka {

/// The texts that the cluster knows only by a `Name`: those of topics and groups, and the bytes that members exchange.
class NameTable {
 public:
  NameTable() {
    for (const std::string_view text : {"", "__consumer_offsets", "__transaction_state"}) {
      add(text);
    }
  }

  /// The empty text has no name.
  Name add(std::string_view text) {
    if (const auto known = names_.find(text); known != names_.end()) {
      return known->second;
    }
    const Name name{static_cast<std::uint32_t>(texts_.size())};
    names_.emplace(texts_.emplace_back(text), name);
    constexpr std::size_t overhead = 100;
    bytes_ += text.size() + overhead;
    return name;
  }
  /// No name if it has not been added.
  [[nodiscard]] Name find(std::string_view text) const {
    const auto known = names_.find(text);
    return known != names_.end() ? known->second : Name{};
  }
  [[nodiscard]] const std::string& operator[](Name name) const { return texts_.at(name.value); }
  [[nodiscard]] std::optional<std::string> or_null(Name name) const {
    return name == Name{} ? std::nullopt : std::optional((*this)[name]);
  }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, Name> names_;
  std::uint64_t bytes_ = 0;
};

}  // namespace weir::kafka

#pragma once

#include <vector>
#include <weir/ids.hpp>

namespace weir::tools {

/// Tells which of the producers' records a row or a consumer's line holds.
class TokenFinder {
 public:
  /// Each producer has so many records.
  TokenFinder() = default;
  TokenFinder(std::vector<StreamId> producers, std::uint32_t records)
      : producers_(std::move(producers)), records_(records) {}

  [[nodiscard]] const std::vector<StreamId>& producers() const { return producers_; }
  /// Each once, in order, and valid until the next call. If some stand in a field named `id`, only those count.
  std::span<const Records> find(std::string_view text);

 private:
  std::vector<StreamId> producers_;
  std::uint32_t records_;
  // Kept between calls, so that a row costs no allocation.
  std::vector<Records> ids_;
  std::vector<Records> mentions_;
};

}  // namespace weir::tools

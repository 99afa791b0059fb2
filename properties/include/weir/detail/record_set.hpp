#pragma once

#include <algorithm>
#include <optional>
#include <vector>
#include <weir/detail/by_stream.hpp>

namespace weir::detail {

/// A set of record numbers. Nearly always it is a prefix, and then it costs one integer.
struct NumberSet {
  std::uint32_t prefix = 0;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> islands;  ///< Half-open, ascending, apart.

  void insert(std::uint32_t first, std::uint32_t end) {
    if (first <= prefix && islands.empty()) {
      prefix = std::max(prefix, end);
    } else {
      insert_among_islands(first, end);
    }
  }
  /// The least number from `first` on that is not in the set.
  [[nodiscard]] std::uint32_t next_missing(std::uint32_t first) const {
    return islands.empty() ? std::max(first, prefix) : next_missing_among_islands(first);
  }
  [[nodiscard]] bool contains(std::uint32_t number) const { return next_missing(number) != number; }

 private:
  [[nodiscard]] std::uint32_t next_missing_among_islands(std::uint32_t first) const;
  void insert_among_islands(std::uint32_t first, std::uint32_t end);
};
BOOST_DESCRIBE_STRUCT(NumberSet, (), (prefix, islands))

struct RecordSet {
  ByStream<NumberSet> streams;

  [[gnu::always_inline]] void insert(const Records& records) {
    streams[records.stream].insert(records.first, records.end());
  }
  [[nodiscard, gnu::always_inline]] std::optional<std::uint32_t> first_missing(const Records& records) const {
    const NumberSet* const numbers = streams.find(records.stream);
    const std::uint32_t missing = numbers == nullptr ? records.first : numbers->next_missing(records.first);
    return missing < records.end() ? std::optional(missing) : std::nullopt;
  }
  [[nodiscard]] std::optional<std::uint32_t> first_present(const Records& records) const;
  /// The set as unbroken runs.
  [[nodiscard]] std::vector<Records> runs() const;
};
BOOST_DESCRIBE_STRUCT(RecordSet, (), (streams))

}  // namespace weir::detail

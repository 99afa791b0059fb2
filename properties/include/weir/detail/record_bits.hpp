#pragma once

#include <map>
#include <optional>
#include <vector>
#include <weir/ids.hpp>

namespace weir::detail {

/// A set of records, at a bit for each. Partitions deal a stream out like cards, and a `RecordSet` that is filled one
/// partition at a time takes quadratic time.
struct RecordBits {
  std::map<StreamId, std::vector<std::uint64_t>> streams;

  /// Takes one record. False if it was there already.
  bool insert_one(const Records& record);
  void insert(const Records& records);
  [[nodiscard]] bool contains(const Records& record) const;
  [[nodiscard]] std::optional<std::uint32_t> first_missing(const Records& records) const;
};
BOOST_DESCRIBE_STRUCT(RecordBits, (), (streams))

}  // namespace weir::detail

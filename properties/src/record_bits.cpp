#include <algorithm>
#include <weir/detail/record_bits.hpp>

namespace weir::detail {
namespace {

constexpr std::uint32_t word_bits = 64;

std::uint64_t bit_of(const Records& record) { return std::uint64_t{1} << (record.first % word_bits); }

}  // namespace

bool RecordBits::insert_one(const Records& record) {
  std::vector<std::uint64_t>& words = streams[record.stream];
  const std::size_t index = record.first / word_bits;
  words.resize(std::max(words.size(), index + 1));
  const bool is_new = (words[index] & bit_of(record)) == 0;
  words[index] |= bit_of(record);
  return is_new;
}

void RecordBits::insert(const Records& records) {
  for (std::uint32_t number = records.first; number < records.end(); ++number) {
    insert_one({records.stream, number});
  }
}

bool RecordBits::contains(const Records& record) const {
  const auto found = streams.find(record.stream);
  const std::size_t index = record.first / word_bits;
  return found != streams.end() && index < found->second.size() && (found->second[index] & bit_of(record)) != 0;
}

std::optional<std::uint32_t> RecordBits::first_missing(const Records& records) const {
  for (std::uint32_t number = records.first; number < records.end(); ++number) {
    if (!contains({records.stream, number})) {
      return number;
    }
  }
  return std::nullopt;
}

}  // namespace weir::detail

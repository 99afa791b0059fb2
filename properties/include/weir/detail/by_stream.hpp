#pragma once

#include <algorithm>
#include <bit>
#include <vector>
#include <weir/ids.hpp>

namespace weir::detail {

/// A map sorted by stream. Monitors look one up for every fact, mostly the same as last time, so it
/// remembers that one; boost::container::flat_map here took a sixth of a whole simulation.
template <class T>
class ByStream {
 public:
  using key_type = StreamId;
  using mapped_type = T;
  using value_type = std::pair<StreamId, T>;

  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  [[nodiscard, gnu::always_inline]] const T* find(StreamId stream) const {
    const value_type* const last = entries_.data() + hint_;
    return !entries_.empty() && bits(last->first) == bits(stream) ? &last->second : search(bits(stream));
  }

  [[gnu::always_inline]] T& operator[](StreamId stream) {
    const T* const found = find(stream);
    return found != nullptr ? const_cast<T&>(*found) : add(stream);  // NOLINT(*-const-cast): ours
  }

  /// For a stream that is not there yet.
  T& insert(value_type entry) {
    const auto place = std::ranges::lower_bound(entries_, entry.first, {}, &value_type::first);
    return entries_.insert(place, std::move(entry))->second;
  }

  void erase_streams_of(ActorId owner) {
    std::erase_if(entries_, [&](const value_type& entry) { return entry.first.owner == owner; });
    hint_ = 0;
  }

 private:
  static std::uint64_t bits(StreamId stream) { return std::bit_cast<std::uint64_t>(stream); }

  [[gnu::noinline]] T& add(StreamId stream) { return insert({stream, T{}}); }
  [[nodiscard, gnu::noinline]] const T* search(std::uint64_t wanted) const {
    constexpr std::size_t most_scanned = 24;
    const bool scans = size() <= most_scanned;
    auto entry =
        scans ? begin() : std::ranges::lower_bound(entries_, std::bit_cast<StreamId>(wanted), {}, &value_type::first);
    for (const auto last = scans || entry == end() ? end() : entry + 1; entry != last; ++entry) {
      if (bits(entry->first) == wanted) {
        hint_ = static_cast<std::size_t>(entry - begin());
        return &entry->second;
      }
    }
    return nullptr;
  }

  std::vector<value_type> entries_;
  mutable std::size_t hint_ = 0;  ///< Not part of the value.
};

}  // namespace weir::detail

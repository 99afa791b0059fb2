#include "visited.hpp"

#include <algorithm>
#include <vector>

namespace weir::detail {

void Visited::read_file(const std::function<void(std::span<Key>, std::uint64_t)>& visit) const {
  constexpr std::size_t keys_per_read = std::size_t{1} << 15U;
  std::vector<Key> keys;
  for (std::uint64_t offset = 0; offset < bytes_on_disk(); offset += keys.size() * sizeof(Key)) {
    keys.resize(std::min(keys_per_read, (bytes_on_disk() - offset) / sizeof(Key)));
    file_->read(offset, std::as_writable_bytes(std::span(keys)));
    visit(keys, offset);
  }
}

Visited::Keys Visited::stale() const {
  constexpr std::size_t ahead = 16;
  Keys stale;
  if (table_.size() > 0) {
    read_file([&, prefetch = table_.prefetcher()](std::span<const Key> keys, std::uint64_t /*offset*/) {
      for (std::size_t index = 0; index < keys.size(); ++index) {
        prefetch(keys[std::min(index + ahead, keys.size() - 1)]);
        if (table_.contains(keys[index])) {
          stale.insert(keys[index]);
        }
      }
    });
  }
  return stale;
}

bool Visited::flush(const Keys& stale) {
  bool has_room = true;
  std::vector<Key> fresh;
  table_.drain([&](std::span<const Key> keys) {
    fresh.clear();
    std::ranges::copy_if(keys, std::back_inserter(fresh), [&](Key key) { return !stale.contains(key); });
    has_room = has_room && file_->append(std::as_bytes(std::span(fresh)));
  });
  return has_room;
}

void Visited::rekey(const std::function<Key(Key)>& new_key) {
  table_.rekey(new_key);
  read_file([&](std::span<Key> keys, std::uint64_t offset) {
    std::ranges::transform(keys, keys.begin(), new_key);
    file_->overwrite(offset, std::as_bytes(keys));
  });
}

}  // namespace weir::detail

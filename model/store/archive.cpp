#include "archive.hpp"

#include <xxhash.h>

#include <weir/detail/packing.hpp>

namespace weir::detail {
namespace {

std::uint64_t checksum_of(Archive::Kind kind, std::string_view bytes) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), static_cast<std::uint64_t>(kind));
}

std::uint64_t half_of_what_is_free(const std::filesystem::path& file) {
  std::error_code error;
  std::filesystem::path place = std::filesystem::absolute(file, error);
  const std::uintmax_t own = std::filesystem::is_regular_file(place, error) ? file_size(place, error) : 0;
  while (!std::filesystem::exists(place, error) && place.has_relative_path()) {
    place = place.parent_path();
  }
  const std::uintmax_t free = std::filesystem::space(place, error).available;
  return error ? 0 : (own + free) / 2;
}

}  // namespace

Archive::Archive(std::optional<CheckStorage> storage, std::string identity)
    : identity_(std::move(identity)), can_be_resumed_(storage.has_value()) {
  if (storage) {
    storage_ = std::move(*storage);
    room_ = static_cast<std::int64_t>(storage_.max_bytes.value_or(half_of_what_is_free(storage_.file)));
  }
  if (std::error_code ignored; can_be_resumed_ && std::filesystem::is_regular_file(storage_.file, ignored)) {
    open_file();
    scan();
    has_inherited_ = file_ != nullptr;
  }
  keep_first(!entries_.empty() && read(0) == identity_ ? entries_.size() : 0);
}

void Archive::open_file() {
  file_ = File::open(storage_.file, room_);
  can_be_resumed_ = file_ != nullptr;
  if (!file_) {
    const std::string cause =
        errno == EWOULDBLOCK ? "another search is using it" : std::generic_category().message(errno);
    trouble_ = storage_.file.string() + " cannot be written: " + cause;
  }
}

void Archive::scan() {
  std::string bytes;
  for (std::uint64_t offset = sizeof(Header); offset <= bytes_on_disk(); offset += bytes.size() + sizeof(Header)) {
    Header header{};
    file_->read(offset - sizeof header, std::as_writable_bytes(std::span(&header, 1)));
    if (offset + header.size > file_->size()) {
      return;
    }
    bytes.resize(header.size);
    file_->read(offset, std::as_writable_bytes(std::span(bytes)));
    if (checksum_of(header.kind, bytes) != header.checksum) {
      return;
    }
    entries_.push_back({header.kind, header.size, offset});
  }
}

void Archive::keep_first(std::size_t count) {
  entries_.resize(count);
  if (file_) {
    file_->truncate(count == 0 ? 0 : entries_.back().offset + entries_.back().size);
  }
  if (count == 0) {
    add(Kind::identity, identity_);
  }
}

// A disk that has filled up ends the checkpoints, but not the search.
void Archive::write(Entry& entry) {
  const std::string record = pack(Header{entry.kind, entry.size, checksum_of(entry.kind, entry.held)}) + entry.held;
  can_be_resumed_ = can_be_resumed_ && file_->append(std::as_bytes(std::span(record)));
  if (can_be_resumed_) {
    entry.offset = file_->size() - entry.size;
    std::string().swap(entry.held);
  } else {
    trouble_ = storage_.file.string() + " ran out of room";
  }
}

Archive::Record Archive::add(Kind kind, std::string bytes) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_.emplace_back(Entry{kind, static_cast<std::uint32_t>(bytes.size()), 0, std::move(bytes)});
  if (is_on_disk()) {
    write(entry);
  }
  return entries_.size() - 1;
}

std::string Archive::read(Record record) const {
  std::unique_lock lock(mutex_);
  const Entry& entry = entries_[record];
  lock.unlock();
  if (entry.offset == 0) {
    return entry.held;
  }
  std::string bytes(entry.size, '\0');
  file_->read(entry.offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void Archive::release(Record record) {
  const std::scoped_lock lock(mutex_);
  if (!can_be_resumed_) {
    std::string().swap(entries_[record].held);
  }
}

bool Archive::move_to_disk() {
  if (can_be_resumed_ && !file_) {
    open_file();
    if (file_) {
      file_->truncate(0);
      std::ranges::for_each(entries_, [&](Entry& entry) { write(entry); });
    }
  }
  return can_be_resumed_;
}

void Archive::remove_file() {
  if (std::error_code ignored; file_) {
    std::filesystem::remove(storage_.file, ignored);
  }
}

}  // namespace weir::detail

#pragma once

#include <deque>
#include <mutex>
#include <weir/detail/check.hpp>

#include "file.hpp"

namespace weir::detail {

/// What a search writes once and may read later. It is in memory until the search has gone on for a while, and from
/// then on in a file, which is also its checkpoint. Each record there has a checksum, so a file that a kill or a power
/// loss has cut short is good as far as it goes, and nothing needs a sync. Safe for any number of threads.
class Archive {
 public:
  enum class Kind : std::uint32_t { identity, primer, states, origins, checkpoint };
  using Record = std::size_t;

  /// Takes over what an earlier process of the same identity has left. Without storage it stays in memory.
  Archive(std::optional<CheckStorage> storage, std::string identity);

  Record add(Kind kind, std::string bytes);
  [[nodiscard]] std::string read(Record record) const;
  /// It will not be read again, except by a later process.
  void release(Record record);

  /// Whether all records so far are in the file, or can yet go there.
  [[nodiscard]] bool can_be_resumed() const { return can_be_resumed_; }
  [[nodiscard]] bool is_on_disk() const { return file_ && can_be_resumed_; }
  /// Whether there was a file at the start, whatever it held.
  [[nodiscard]] bool has_inherited() const { return has_inherited_; }
  /// Empty unless the file has failed it.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

  // These are for one thread, while no other is at work.
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] Kind kind(Record record) const { return entries_[record].kind; }
  [[nodiscard]] std::uint64_t bytes_on_disk() const { return file_ ? file_->size() : 0; }
  /// False if there is no room, or no way to write.
  bool move_to_disk();
  void give_up_on_disk() { can_be_resumed_ = false; }
  /// Only while it is on disk.
  std::unique_ptr<File> scratch_file() { return File::scratch_in(storage_.file.parent_path(), room_); }
  /// Drops what an earlier process left, but for the first records.
  void keep_first(std::size_t count);
  void remove_file();

 private:
  struct Header {
    Kind kind;
    std::uint32_t size;
    std::uint64_t checksum;
  };
  struct Entry {
    Kind kind;
    std::uint32_t size;
    std::uint64_t offset = 0;  ///< Of its bytes in the file; 0 while they are held.
    std::string held;
  };

  void open_file();
  void scan();
  void write(Entry& entry);

  CheckStorage storage_;
  std::string identity_;
  std::string trouble_;
  DiskRoom room_ = 0;
  std::unique_ptr<File> file_;
  std::atomic<bool> can_be_resumed_;
  bool has_inherited_ = false;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace weir::detail

#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "file.hpp"
#include "key_set.hpp"

namespace weir::detail {

/// The keys of the states seen so far. Once they have spilled into a file, the table has only those that were offered
/// lately, and which of them are new is learnt for all at once, by one pass over the file.
class Visited {
 public:
  using Keys = boost::unordered_flat_set<Key>;

  explicit Visited(std::function<bool(std::uint64_t)> may_take) : table_(std::move(may_take)) {}

  KeySet& table() { return table_; }
  [[nodiscard]] std::size_t size() const { return table_.size(); }
  [[nodiscard]] bool has_spilled() const { return file_ != nullptr; }
  [[nodiscard]] std::uint64_t bytes_on_disk() const { return file_ ? file_->size() : 0; }

  // These are for one thread, while no other is at work.
  void spill_into(std::unique_ptr<File> file) { file_ = std::move(file); }
  /// The keys of the table that the file has too.
  [[nodiscard]] Keys stale() const;
  /// Empties the table into the file, but for these. False if there is no room, and then keys are lost.
  [[nodiscard]] bool flush(const Keys& stale = {});
  void rekey(const std::function<Key(Key)>& new_key);

 private:
  /// Calls `visit(keys, offset)` for each stretch of the file.
  void read_file(const std::function<void(std::span<Key>, std::uint64_t)>& visit) const;

  KeySet table_;
  std::unique_ptr<File> file_;
};

}  // namespace weir::detail

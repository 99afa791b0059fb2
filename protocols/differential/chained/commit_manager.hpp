#pragma once

#include "../options.hpp"

namespace weir::differential {

/// Work finishes out of order, and only its contiguous prefix may be committed. It tracks the offsets that were
/// delivered rather than consecutive numbers, since markers and aborted records leave holes.
struct CommitManager {
  struct Entry {
    Offset offset;
    Duration watermark{};  ///< The latest time of this event and those before it.
    bool is_finished = false;
  };

  std::vector<Entry> entries;  ///< From the first that is unfinished.
  Entry last_finished{kafka::unknown_offset};
  Offset seen;  ///< After the last that was polled, registered or not.

  /// False if it has that offset already.
  bool admit(const Context& ctx, const ConsumerRecord& record);
  /// The offset to commit now, if it has moved.
  std::optional<Offset> finish(Context& ctx, Offset offset);
  [[nodiscard]] Duration watermark_before(Offset offset) const;
};
BOOST_DESCRIBE_STRUCT(CommitManager::Entry, (), (offset, watermark, is_finished))
BOOST_DESCRIBE_STRUCT(CommitManager, (), (entries, last_finished, seen))

}  // namespace weir::differential

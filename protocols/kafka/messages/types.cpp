#include <weir/kafka/detail/types.hpp>

#include <fmt/format.h>

namespace weir::kafka {

std::string ProducerId::text(Names names) const {
  return requester ? fmt::format("{}/{}", requester.text(names), serial) : "none";
}

std::string ConsumerRecord::text(Names names) const {
  return fmt::format("{} at p{}@{}", record.text(names), partition.value, offset.value);
}

std::string PartitionOffset::text(Names /*names*/) const {
  return fmt::format("p{}@{}", partition.value, offset.value);
}

std::string MemberId::text(Names names) const {
  return requester ? fmt::format("{}/{}.{}", requester.text(names), epoch, serial) : "none";
}

std::string GroupMetadata::text(Names names) const {
  return fmt::format("{} in generation {} of group {}{}", member.text(names), generation.value, group.value,
                     instance == Name{} ? "" : fmt::format(", as instance {}", instance.value));
}

std::string RecordBatch::text(Names names) const {
  std::string text;
  if (is_marker()) {
    text = fmt::format("{} marker of {}", kind == BatchKind::commit_marker ? "COMMIT" : "ABORT", producer.text(names));
  } else {
    text = records ? records->text(names) : std::string(content.view().type_name());
  }
  if (producer.requester) {
    text += fmt::format(" (producer epoch {}{})", producer_epoch.value,
                        records ? fmt::format(", sequence {}", sequence.value) : "");
  }
  return base == unknown_offset
             ? text
             : fmt::format("{} at offset {} in leader epoch {}", text, base.value, leader_epoch.value);
}

void set_offset(PartitionOffsets& offsets, PartitionOffset entry) {
  const auto place = std::ranges::lower_bound(offsets, entry.partition, {}, &PartitionOffset::partition);
  if (place != offsets.end() && place->partition == entry.partition) {
    *place = entry;
  } else {
    offsets.insert(place, entry);
  }
}

}  // namespace weir::kafka

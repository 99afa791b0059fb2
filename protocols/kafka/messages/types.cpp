#include <weir/kafka/detail/types.hpp>

#include <fmt/format.h>

namespace weir::kafka {

std::string ProducerId::text(Names names) const {
  return client ? fmt::format("{}/{}", client.text(names), life) : "none";
}

std::string ConsumerRecord::text(Names names) const {
  return fmt::format("{} at p{}@{}", record.text(names), partition.value, offset.value);
}

std::string PartitionOffset::text(Names /*names*/) const {
  return fmt::format("p{}@{}", partition.value, offset.value);
}

std::string MemberId::text(Names names) const {
  return instance ? fmt::format("{}/{}.{}", instance.text(names), incarnation, serial) : "none";
}

std::string RecordBatch::text(Names names) const {
  std::string text = records ? records->text(names)
                             : fmt::format("{} marker of {}", kind == BatchKind::commit_marker ? "COMMIT" : "ABORT",
                                           producer.text(names));
  if (producer.client) {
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

#include "frontier.hpp"

#include <weir/detail/packing.hpp>

namespace weir::detail {

void Frontier::add(Block block, std::uint64_t level, Speaker speaker) {
  const std::scoped_lock lock(mutex_);
  std::string states = pack(Leg{numbered_, level, speaker, {block.size, std::move(block.states)}});
  states.shrink_to_fit();
  places_.push_back({numbered_, archive_->add(Archive::Kind::states, std::move(states)), std::move(block.arrivals)});
  archive_->add(Archive::Kind::origins, std::move(block.origins));
  numbered_ += block.size;
  queued_ += block.size;
}

Frontier::Leg Frontier::read(Archive::Record record) const { return unpack<Leg>(archive_->read(record)); }

std::optional<Frontier::Leg> Frontier::take() {
  std::unique_lock lock(mutex_);
  if (!has_more()) {
    return std::nullopt;
  }
  Place& place = places_[position_.taken++];
  lock.unlock();
  Leg leg = read(place.record);
  leg.block.arrivals.swap(place.arrivals);
  queued_ -= leg.block.size;
  if (!keeps_states_) {
    archive_->release(place.record);
  }
  return leg;
}

void Frontier::resume_at(Position position) {
  position_ = position;
  for (Archive::Record record = 0; record < archive_->size(); ++record) {
    if (archive_->kind(record) == Archive::Kind::states) {
      const std::uint32_t size = read(record).block.size;
      queued_ += places_.size() < position.taken ? 0 : size;
      places_.push_back({std::exchange(numbered_, numbered_ + size), record, {}});
    }
  }
}

Origin Frontier::origin_of(StateNumber state) const {
  const Place& place = *std::prev(std::ranges::upper_bound(places_, state, {}, &Place::first));
  const Block block{.origins = archive_->read(place.record + 1)};
  BlockReader reader(block);
  for (StateNumber before = place.first; before < state; ++before) {
    reader.next_origin();
  }
  return reader.next_origin();
}

}  // namespace weir::detail

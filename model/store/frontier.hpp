#pragma once

#include "archive.hpp"
#include "block.hpp"

namespace weir::detail {

/// The top bits of a state's number are its rank.
constexpr unsigned rank_shift = 48;

/// Names a process: a rank, in one of the lives of a search. Each has ids of its own.
using Speaker = std::uint32_t;

/// The queue of the breadth-first search, and the trail by which any state's path is found again.
class Frontier {
 public:
  /// A block, with where it stands.
  struct Leg {
    StateNumber first = 0;
    std::uint64_t level = 0;
    Speaker speaker = 0;
    Block block;
  };
  /// Counts of legs.
  struct Position {
    std::size_t taken = 0;
    std::size_t level_end = 0;
  };

  /// With `keeps_states`, legs can be read again after they have been taken.
  Frontier(Archive& archive, unsigned rank, bool keeps_states)
      : archive_(&archive), keeps_states_(keeps_states), numbered_(StateNumber{rank} << rank_shift) {}

  /// Adds a block to the next level, and numbers its states.
  void add(Block block, std::uint64_t level, Speaker speaker);
  /// The next of this level, with no origins.
  std::optional<Leg> take();
  [[nodiscard]] std::uint64_t queued() const { return queued_; }

  // These are for the time when no leg is being added.
  [[nodiscard]] bool has_more() const { return position_.taken < position_.level_end; }
  void begin_next_level() { position_.level_end = places_.size(); }
  [[nodiscard]] Position position() const { return position_; }
  /// Takes over the legs that the archive has from an earlier process.
  void resume_at(Position position);
  [[nodiscard]] std::size_t legs() const { return places_.size(); }
  [[nodiscard]] Leg leg(std::size_t index) const { return read(places_[index].record); }
  [[nodiscard]] Origin origin_of(StateNumber state) const;

 private:
  struct Place {
    StateNumber first;
    Archive::Record record;  ///< Of its states. That of its origins is the next.
    std::string arrivals;
  };

  [[nodiscard]] Leg read(Archive::Record record) const;

  Archive* archive_;
  bool keeps_states_;
  std::mutex mutex_;
  std::deque<Place> places_;
  Position position_;
  StateNumber numbered_;
  std::atomic<std::uint64_t> queued_ = 0;
};

}  // namespace weir::detail

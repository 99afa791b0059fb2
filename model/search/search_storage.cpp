// How a search keeps within its memory.
#include <malloc.h>

#include "worker.hpp"

namespace weir::detail {
namespace {

/// Its place in a table that has just doubled, its key, its cells, and its place among the stale.
constexpr std::uint64_t bytes_per_held_state = 72;
/// With less room than this, nearly all the time would go on passes over the disk.
constexpr std::uint64_t fewest_held_states = 4096;

}  // namespace

bool Search::may_grow(std::uint64_t bytes) {
  if (visited_.has_spilled() || bytes <= limits_->easy_room()) {
    return true;
  }
  if (archive_.can_be_resumed()) {
    was_refused_memory_ = true;
    return false;
  }
  if (bytes > limits_->room()) {
    limits_->stop_at_memory_limit();
    throw std::bad_alloc();
  }
  return true;
}

bool Search::is_memory_full() const {
  const bool may_spill = !visited_.has_spilled() && archive_.can_be_resumed();
  return ((visited_.has_spilled() || may_spill) && visited_.size() > max_table_size_) ||
         (may_spill && (was_refused_memory_ || limits_->is_tight()));
}

void Search::make_room() {
  if (!visited_.has_spilled() && archive_.move_to_disk()) {
    visited_.spill_into(archive_.scratch_file());
  }
  if (!visited_.has_spilled()) {
    archive_.give_up_on_disk();
    return;
  }
  const Visited::Keys stale = visited_.stale();
  Tickets jobs(workers_.size());
  const std::size_t held = visited_.size();
  const bool has_room = visited_.flush(stale);
  if (!on_threads(held > fewest_held_states ? workers_.size() : 1, *limits_, [&](std::size_t /*job*/) {
        while (const auto job = jobs.take()) {
          worker(*job).release_held(stale);
          worker(*job).seal();
        }
      })) {
    is_torn_ = true;
  }
  if (!has_room || !archive_.is_on_disk()) {
    limits_->stop("memory ran out, and so did the room on disk");
    is_torn_ = true;
  }
  malloc_trim(0);
  const std::uint64_t fitting = limits_->room() / 10 * 9 / bytes_per_held_state;
  max_table_size_ = options_->storage.value_or(CheckStorage{}).max_states_in_memory.value_or(fitting);
  if (fitting < fewest_held_states) {
    limits_->stop_at_memory_limit();
  }
}

// The states that found no key have waited in the workers' own mail.
void Search::regroup() {
  if (archive_.can_be_resumed() && visited_.size() * sizeof(Key) > limits_->easy_room()) {
    was_refused_memory_ = true;
  }
  if (visited_.has_spilled() || is_memory_full()) {
    make_room();
  }
  visited_.rekey(memo_->keys().regroup());
  std::vector<Block> waiting;
  for (const auto& one : workers_) {
    if (one) {
      one->forget_keys();
      one->mail[ranks_->own()].move_into(waiting);
    }
  }
  std::vector<std::pair<Block, Speaker>> mail(waiting.size());
  std::ranges::transform(waiting, mail.begin(), [&](Block& block) { return std::pair{std::move(block), speaker_}; });
  receive(mail);
}

}  // namespace weir::detail

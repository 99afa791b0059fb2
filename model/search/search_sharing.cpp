// What a search tells other processes: the other ranks, and whoever goes on from its checkpoint.
#include <fmt/format.h>

#include <weir/errors.hpp>

#include "worker.hpp"

namespace weir::detail {
namespace {

/// All else is in the records before it.
struct Checkpoint {
  std::uint64_t job = 0;
  Speaker speaker = 0;
  std::uint64_t level = 0;
  std::uint64_t depth = 0;
  std::uint64_t live_states = 0;
  Frontier::Position position;
  SearchCounts counts;
};

bool has_news(const Primer& primer) {
  return !primer.lessons.empty() || std::ranges::any_of(primer.values, [](const Primer::NewValues& values) {
    return !values.fingerprints.empty();
  });
}

}  // namespace

Primer Search::take_primer() {
  Primer primer{speaker_, values_since(named_, memo_->interner())};
  for (Cell cell = 0; cell < named_.size(); ++cell) {
    named_[cell] += static_cast<Id>(primer.values[cell].fingerprints.size());
  }
  for (const auto& one : workers_) {
    one ? one->lessons.move_into(primer.lessons) : void();
  }
  return primer;
}

// A rehearsal also builds the successors that a bound held back. So a rank rehearses its own lessons too, lest it lack
// a value that the others take for known.
void Search::learn_from(const Primer& primer) {
  if (primer.speaker != speaker_) {
    dialects_.hear(primer);
    dialects_.catch_up();
  }
  Tickets lessons(primer.lessons.size());
  share_out(primer.lessons.empty() ? 0 : primer.lessons.size() * primer.lessons.front().size, [&](Worker& one) {
    while (const auto index = lessons.take()) {
      one.rehearse(primer.lessons[*index], translation_of(primer.speaker));
    }
  });
}

Search::Wishes Search::trade() {
  struct Parcel {
    Wishes wishes;
    std::string primer;  ///< Empty if it has no news.
    std::vector<Block> mail;
  };
  const bool is_due = options_->storage && (limits_->reached() || Clock::now() >= next_checkpoint_);
  const Wishes own{frontier_.has_more(), is_due, limits_->reason()};
  const Primer primer = teaches() ? take_primer() : Primer{};
  const std::string packed = has_news(primer) ? pack(primer) : "";
  std::vector<std::string> parcels(ranks_->count());
  for (unsigned rank = 0; rank < ranks_->count(); ++rank) {
    Parcel parcel{own, packed};
    for (const auto& one : workers_) {
      one&& rank != ranks_->own() ? one->mail[rank].move_into(parcel.mail) : void();
    }
    parcels[rank] = pack(parcel);
  }
  mailed_ = 0;

  Wishes all;
  std::vector<std::pair<Block, Speaker>> mail;
  for (Speaker speaker = speaker_ - ranks_->own(); std::string & bytes : ranks_->exchange(std::move(parcels))) {
    auto parcel = unpack<Parcel>(std::exchange(bytes, {}));
    all = {all.has_more || parcel.wishes.has_more, all.checkpoint || parcel.wishes.checkpoint,
           all.stop.empty() ? parcel.wishes.stop : all.stop};
    if (!parcel.primer.empty() && ranks_->count() > 1) {
      learn_from(unpack<Primer>(parcel.primer));
    }
    if (!parcel.primer.empty() && archive_.can_be_resumed()) {
      archive_.add(Archive::Kind::primer, std::move(parcel.primer));
    }
    for (Block& block : parcel.mail) {
      mail.emplace_back(std::move(block), speaker);
    }
    ++speaker;
  }
  dialects_.catch_up();
  receive(mail);
  return all;
}

void Search::receive(std::span<const std::pair<Block, Speaker>> mail) {
  if (mail.empty() || is_torn_) {
    return;
  }
  Tickets blocks(mail.size());
  share_out(mail.size() * mail.front().first.size, [&](Worker& one) {
    while (const auto index = blocks.take()) {
      one.receive(mail[*index].first, translation_of(mail[*index].second));
    }
  });
}

void Search::save_checkpoint() {
  ++checkpoints_;
  if (archive_.move_to_disk()) {
    // The latest legs may have values that were made since the last primer.
    archive_.add(Archive::Kind::primer, pack(Primer{speaker_, values_since(named_, memo_->interner())}));
    archive_.add(Archive::Kind::checkpoint,
                 pack(Checkpoint{job_, speaker_, level_, depth_, live_states_, frontier_.position(), own_counts()}));
    has_checkpoint_ = has_checkpoint_ || archive_.is_on_disk();
  }
}

// A kill may have come between one rank's checkpoint and another's, and a rank's folder may have another job's.
bool Search::resume() {
  std::vector<Archive::Record> records;
  for (Archive::Record record = 0; record < archive_.size(); ++record) {
    records.insert(records.end(), archive_.kind(record) == Archive::Kind::checkpoint ? 1 : 0, record);
  }
  const std::vector<std::size_t> counts = ranks_->gather(records.size());
  const std::size_t common = std::ranges::min(counts);
  if (common == 0 && std::ranges::max(counts) > 1) {
    throw InputError(fmt::format(
        "rank {} has no checkpoint, but others have. Start it where its file is, or delete theirs to start afresh",
        std::ranges::find(counts, 0U) - counts.begin()));
  }
  auto checkpoint = common > 0 ? unpack<Checkpoint>(archive_.read(records[common - 1])) : Checkpoint{};
  has_checkpoint_ = common > 0 && std::ranges::count(ranks_->gather(checkpoint.job), checkpoint.job) == ranks_->count();
  archive_.keep_first(has_checkpoint_ ? records[common - 1] + 1 : 0);
  if (!has_checkpoint_) {
    return false;
  }
  checkpoints_ = common;
  speaker_ = checkpoint.speaker + ranks_->count();
  level_ = checkpoint.level;
  depth_ = checkpoint.depth;
  live_states_ = checkpoint.live_states;
  inherited_ = std::move(checkpoint.counts);
  std::ranges::for_each(ranks_->gather(inherited_.states), [&](std::uint64_t states) { resumed_states_ += states; });
  states_ = resumed_states_;
  frontier_.resume_at(checkpoint.position);
  if (options_->on_progress) {
    options_->on_progress(progress());
  }
  share_out(0, [&](Worker& /*first*/) { recall_states(); });
  return true;
}

void Search::recall_states() {
  const auto has_time = [&] {
    is_torn_ = is_torn_ || limits_->poll([this] { return progress(); });
    return !is_torn_;
  };
  for (Archive::Record record = 0; record < archive_.size() && has_time(); ++record) {
    if (archive_.kind(record) == Archive::Kind::primer) {
      learn_from(unpack<Primer>(archive_.read(record)));
    }
  }
  dialects_.catch_up();
  for (std::size_t index = 0; index < frontier_.legs() && has_time();) {
    const Frontier::Leg leg = frontier_.leg(index);
    worker(0).recall(leg.block, dialects_.of(leg.speaker));
    const bool has_keys = !memo_->keys().has_run_out();
    index += has_keys ? 1 : 0;
    if (!has_keys) {
      regroup();
    } else if (is_memory_full()) {
      make_room();
    }
  }
  if (visited_.has_spilled()) {
    make_room();
  }
}

}  // namespace weir::detail

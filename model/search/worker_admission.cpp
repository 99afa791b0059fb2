// What becomes of a state that is new, and of those that come in blocks.
#include "worker.hpp"

namespace weir::detail {

void Search::Worker::rehearse(const Block& block, const Translation* translation) {
  SearchCounts ignored;
  EnabledSteps enabled(*search_->memo_, ignored);
  BlockReader reader(block, translation);
  State state(cells_);
  State next(cells_);
  for (std::uint32_t done = 0; done < block.size; ++done) {
    reader.next_state(state);
    enabled.settle();
    is_blank(state) ? enabled.begin(state.data()) : enabled.update(state.data(), all_cells);
    enabled.for_each_active([&](Cell source) {
      for (const EnabledSteps::Item& item : enabled.by_source()[source].items) {
        if (item.outcome == EnabledSteps::StepOutcome::followed) {
          build(item, state.data(), next.data());
        }
      }
    });
    check_slots(state.data());
  }
}

void Search::Worker::receive(const Block& block, const Translation* translation) {
  BlockReader reader(block, translation);
  rewind();
  std::array<std::pair<Key, Origin>, batch_states> offers;
  for (std::uint32_t done = 0; done < block.size;) {
    std::size_t count = 0;
    for (; count < batch_states && done < block.size; ++done) {
      advance(reader);
      if (keys_->has_run_out()) [[unlikely]] {
        mail[search_->ranks_->own()].push(cursor_.row.data(), reader.next_origin());
        continue;
      }
      search_->visited_.table().prefetcher()(cursor_.key);
      std::ranges::copy(cursor_.row, row_of(count));
      offers.at(count++) = {cursor_.key, reader.next_origin()};
    }
    KeySet::Batch batch(search_->visited_.table(), count);
    for (std::size_t index = 0; index < count; ++index) {
      if (const auto& [key, origin] = offers.at(index); batch.insert(key)) {
        search_->visited_.has_spilled() ? hold(row_of(index), origin, key) : admit(row_of(index), origin);
      }
    }
  }
}

void Search::Worker::recall(const Block& block, const Translation& translation) {
  BlockReader reader(block, &translation);
  rewind();
  std::vector<Key> keys(block.size);
  for (Key& key : keys) {
    advance(reader);
    key = cursor_.key;
  }
  if (!keys_->has_run_out()) {
    search_->visited_.table().insert_all(keys);
  }
}

void Search::Worker::hold(const Id* state, Origin origin, Key key) {
  held_.push(state, origin);
  held_keys_.push_back(key);
}

void Search::Worker::release_held(const Visited::Keys& stale) {
  std::vector<Block> blocks;
  held_.move_into(blocks);
  for (Block& kept : blocks) {
    const Block block = std::move(kept);
    BlockReader reader(block);
    State state(cells_);
    for (std::uint32_t done = 0; done < block.size; ++done, held_keys_.pop_front()) {
      reader.next_state(state);
      if (const Origin origin = reader.next_origin(); !stale.contains(held_keys_.front())) {
        admit(state.data(), origin);
      }
    }
  }
}

bool Search::Worker::examine(const Id* state, Origin origin) {
  const auto here = [&] {
    return Discovery{search_->level_, interner_->fingerprint(state), origin.ordinal, origin.parent};
  };
  if (!search_->places_.empty() && std::ranges::count(search_->places_, here().fingerprint) > 0) {
    counts.places.push_back(here());
  }
  if (claims_) {
    const Claims& claims = layout_->claims();
    const Truths truths = claims_->truths_of(state);
    const bool is_followed = truths.is_within_constraints || stages_.is_done(state);
    const ClaimSet exercised = claims.exercised_by(truths, is_followed);
    for_each_bit(exercised, [&](Cell claim) { ++counts.exercised[claims.monitor_of(claim)]; });
    for_each_bit(exercised & claims.of_kind(Claim::Kind::sometimes), [&](Cell claim) {
      if (std::optional<Discovery>& example = counts.examples[claim]; !example || example->length == search_->level_) {
        Discovery::keep(example, here());
      }
    });
    if (claims.broken_by(truths) != 0) {
      Discovery::keep(counts.violation, here());
      return false;
    }
    if (!is_followed) {
      ++counts.cut_off.by_constraints;
      return false;
    }
  }
  if (search_->options_->on_state) {
    show_state(state);
  }
  return true;
}

void Search::Worker::seal_queue() {
  if (!queue_.is_empty()) {
    search_->frontier_.add(queue_.seal(), search_->level_ + 1, search_->speaker_);
  }
}

void Search::Worker::seal() {
  seal_queue();
  enabled_.settle();
  search_->states_.fetch_add(counts.states - std::exchange(states_told_, counts.states), std::memory_order_relaxed);
}

void Search::Worker::show_state(const Id* state) {
  std::vector<Value> actors;
  actors.reserve(layout_->system().actors().size());
  for (Cell cell = 0; cell < layout_->system().actors().size(); ++cell) {
    actors.push_back(interner_->value(cell, state[cell]).as<ActorCell>().state);
  }
  const std::scoped_lock lock(search_->observer_mutex_);
  search_->options_->on_state(actors);
}

}  // namespace weir::detail

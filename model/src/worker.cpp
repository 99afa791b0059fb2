#include "worker.hpp"

namespace weir::detail {

Search::Worker::Worker(Search& search)
    : search_(&search),
      layout_(&search.memo_->layout()),
      cells_(layout_->size()),
      bounds_lateness_(layout_->bounds().late_links != unlimited),
      menu_(*search.memo_, counts),
      states_(std::size_t{batch_states} * cells_),
      next_(cells_),
      last_queued_(cells_),
      changed_(cells_ + 1),
      recent_(recent_prints) {
  recent_.front() = 1;  // No fingerprint that belongs in a place may stand there from the start.
  if (search.mode_.symmetry) {
    symmetry_.emplace(*layout_, search.memo_->interner());
  }
}

void Search::Worker::drain_level() {
  while (!search_->limits_->reached()) {
    const std::optional<Block> block = search_->frontier_.take();
    if (!block) {
      break;
    }
    expand(*block);
  }
  seal();
  menu_.settle();
}

void Search::Worker::expand(const Block& block) {
  const auto progress = [search = search_] {
    return CheckProgress{search->states_, search->frontier_.queued(), search->depth_};
  };
  const std::uint8_t* cursor = block.data();
  State state(cells_);
  CellMask changed = all_cells;
  for (std::size_t done = 0; done < block.size() && !search_->limits_->poll(progress);) {
    std::uint16_t parent = 0;
    for (; parent < batch_states && done < block.size(); ++parent, ++done) {
      const Arrival arrival = Block::pop(cursor, state.data(), changed);
      parents_[parent] = {arrival, block.first + static_cast<StateNumber>(done), changed};
      std::ranges::copy(state, state_of(parent));
      if (search_->level_ == 0) [[unlikely]] {
        menu_.begin(state.data());
      } else {
        menu_.update(state.data(), std::exchange(changed, 0));
        counts.steps += menu_.steps();
      }
      if (search_->mode_.keeps_graph && arrival.healed) {
        collect<true>(parent);
      } else {
        collect<false>(parent);
      }
    }
    const std::uint64_t states_before = counts.states;
    flush(parent);
    search_->states_.fetch_add(counts.states - states_before, std::memory_order_relaxed);
  }
}

bool Search::Worker::is_link(Cell source) const {
  return source < cells_ &&
         (layout_->name(source).kind == CellKind::connection || layout_->name(source).kind == CellKind::datagrams);
}

// With more than k links waiting, one of the first k + 1 has to deliver. So any k can be late, for any time.
std::optional<Cell> Search::Worker::last_prompt_link(std::uint16_t parent) const {
  // The read-back can begin at any later time, so only its own interleavings go unsearched.
  const std::optional<Cell> work = parents_[parent].arrival.healed ? layout_->work() : std::nullopt;
  const bool is_reading_back = work && search_->memo_->interner()
                                           .value(*work, states_[(std::size_t{parent} * cells_) + *work])
                                           .as<WorkCell>()
                                           .reading_back;
  const std::uint32_t late_links = is_reading_back ? 0 : layout_->bounds().late_links;
  std::optional<Cell> last;
  std::uint32_t waiting = 0;
  menu_.for_each_active([&](Cell source) {
    if (is_link(source) && waiting++ == late_links) {
      last = source;
    }
  });
  return last;
}

void Search::Worker::hold_back(GraphPart::Edge* edge) {
  ++counts.cut_off.late_links;
  ++counts.dropped;
  if (edge != nullptr) {
    edge->kind = EdgeKind::cut_off;
  }
}

template <bool KeepsEdges>
void Search::Worker::collect(std::uint16_t parent) {
  const Arrival arrival = parents_[parent].arrival;
  const FingerprintSet::Prefetcher prefetch = search_->prints_.prefetcher();
  if (menu_.steps() > max_steps_per_state) [[unlikely]] {
    throw_too_many_steps();
  }
  counts.dead_ends += menu_.steps() == 0 ? 1U : 0U;
  if (arrival.healed && layout_->system().checks_progress() && !menu_.has_duty()) {
    Sighting::keep(counts.violation, Sighting{search_->level_ - 1, arrival.print, {}, parents_[parent].number});
  }
  std::size_t first_edge = KeepsEdges ? add_vertex(parent) : 0;
  Cell edges_of = 0;
  Ordinal ordinal = 0;
  if (candidates_.size() < candidate_count_ + menu_.steps()) [[unlikely]] {
    candidates_.resize(2 * (candidate_count_ + menu_.steps()));
  }
  Candidate* candidate = candidates_.data() + candidate_count_;
  Fingerprint* const recent = recent_.data();
  const bool filters = !KeepsEdges && !search_->options_->exact;
  const Menu::Offer* const offers = menu_.offers().data();
  const std::optional<Cell> last_prompt = bounds_lateness_ ? last_prompt_link(parent) : std::nullopt;
  menu_.for_each_active([&](Cell source) __attribute__((always_inline)) {
    for (; KeepsEdges && edges_of < source; ++edges_of) {
      first_edge += offers[edges_of].steps;
    }
    const bool is_held = last_prompt && (source > *last_prompt || !is_link(source));
    for (const Menu::Item& item : offers[source].items) {
      if (item.is_notable) [[unlikely]] {
        note(item, parent, ordinal);
      }
      GraphPart::Edge* const edge = KeepsEdges ? &graph.edges[first_edge + item.place] : nullptr;
      if (item.fate != Menu::Fate::followed) {
        if (KeepsEdges && item.fate != Menu::Fate::stays) {
          edge->kind = EdgeKind::cut_off;
        }
      } else if (is_held) [[unlikely]] {
        hold_back(edge);
      } else if (!KeepsEdges && source < arrival.source &&
                 ((item.leaf->reads & arrival.writes) | (item.writes & arrival.reads)) == 0) {
        // This step commutes with the one that led here, and the other order is taken from the parent.
        ++counts.pruned;
      } else {
        if (KeepsEdges && item.leaf->completes) {
          edge->kind = EdgeKind::completes;
        }
        const Fingerprint print = arrival.print ^ item.delta;
        *candidate = {print, item.leaf, item.writes, edge, source, parent, ordinal};
        // Without a branch, which would be wrong half of the time.
        const bool is_repeat = filters && std::exchange(recent[print % recent_prints], print) == print;
        prefetch(is_repeat ? 0 : print);
        candidate += is_repeat ? 0 : 1;
      }
      ++ordinal;
    }
  });
  candidate_count_ = static_cast<std::size_t>(candidate - candidates_.data());
}

// Every edge starts as a loop, and gets its target once that has been looked up.
std::size_t Search::Worker::add_vertex(std::uint16_t parent) {
  const Fingerprint print = parents_[parent].arrival.print;
  const Fingerprint key =
      search_->options_->exact ? search_->exact_.insert(print, {state_of(parent), cells_}).key : print;
  graph.vertices.push_back({key, parents_[parent].number, static_cast<std::uint32_t>(search_->level_), menu_.steps()});
  const std::size_t first = graph.edges.size();
  Ordinal ordinal = 0;
  for (const Menu::Offer& offer : menu_.offers()) {
    for (const Leaf* leaf : offer.leaves) {
      graph.edges.push_back({key, leaf, ordinal++, EdgeKind::inner});
    }
  }
  return first;
}

void Search::Worker::note(const Menu::Item& item, std::uint16_t parent, Ordinal ordinal) {
  const Sighting here{search_->level_, parents_[parent].arrival.print, ordinal, parents_[parent].number};
  if (item.fate == Menu::Fate::violates) {
    Sighting::keep(counts.violation, here);
  }
  counts.witnesses.resize(Probe::count());
  menu_.explorer().for_each_finding(*item.leaf, state_of(parent), [&](const Findings& findings) {
    for (const Probe* probe : findings.probes) {
      Sighting::keep(counts.witnesses[probe->index()], here);
    }
  });
}

void Search::Worker::flush(std::uint16_t parents) {
  if (symmetry_ || search_->options_->exact) {
    flush_slowly();
  } else {
    FingerprintSet::Batch batch(search_->prints_, candidate_count_);
    for (const Candidate& candidate : std::span(candidates_).first(candidate_count_)) {
      if (candidate.edge != nullptr) {
        candidate.edge->target = candidate.print;
      }
      if (batch.insert(candidate.print)) {
        menu_.explorer().apply(*candidate.leaf, state_of(candidate.parent), next_.data());
        admit(candidate, candidate.print);
      }
    }
  }
  candidate_count_ = 0;
  pass_parents(parents);
  parents_passed_ = 0;
}

void Search::Worker::pass_parents(std::uint16_t end) {
  for (; parents_passed_ < end; ++parents_passed_) {
    drift_ |= parents_[parents_passed_].changed;
  }
}

// Here a successor has to be built before it can be looked up.
void Search::Worker::flush_slowly() {
  const bool exact = search_->options_->exact;
  FingerprintSet::Batch batch(search_->prints_, exact ? 0 : candidate_count_);
  for (const Candidate& candidate : std::span(candidates_).first(candidate_count_)) {
    menu_.explorer().apply(*candidate.leaf, state_of(candidate.parent), next_.data());
    Fingerprint print = candidate.print;
    if (symmetry_) {
      symmetry_->canonicalise(next_, print);
    }
    const ExactSet::Found found =
        exact ? search_->exact_.insert(print, next_) : ExactSet::Found{print, batch.insert(print)};
    if (candidate.edge != nullptr) {
      candidate.edge->target = found.key;
    }
    if (found.is_new) {
      admit(candidate, print);
    }
  }
}

void Search::Worker::admit(const Candidate& candidate, Fingerprint print) {
  ++counts.states;
  if (search_->options_->on_state) [[unlikely]] {
    show_state();
  }
  if (candidate.leaf->completes) {
    ++counts.completions;
    return;
  }
  const Parent& parent = parents_[candidate.parent];
  const bool prunes = search_->mode_.reduction && search_->level_ > 0;
  std::size_t count = 0;
  Cell* const changed = changed_.data();
  const Id* const next = next_.data();
  Id* const last = last_queued_.data();
  pass_parents(candidate.parent + 1);
  const CellMask moved = symmetry_ ? all_cells : candidate.writes;
  for_each_bit(std::exchange(drift_, moved) | moved, [&, cells = cells_](Cell cell) {
    for (; cell < cells; cell += mask_bits) {
      changed[count] = cell;
      count += std::exchange(last[cell], next[cell]) != next[cell] ? 1U : 0U;
    }
  });
  const bool healed = parent.arrival.healed || candidate.leaf->heals;
  block_.push({print, healed, prunes ? candidate.source : 0, candidate.leaf->reads, candidate.writes}, next,
              {changed, count});
  origins_.push_back({parent.number, candidate.ordinal});
  if (block_.is_full()) {
    seal();
  }
}

void Search::Worker::seal() {
  if (!origins_.empty()) {
    search_->frontier_.add(std::exchange(block_, {}), origins_);
    origins_.clear();
    std::ranges::fill(last_queued_, 0);
    drift_ = all_cells;
  }
}

void Search::Worker::show_state() {
  std::vector<Value> actors;
  for (Cell cell = 0; cell < layout_->system().actors().size(); ++cell) {
    actors.push_back(search_->memo_->interner().value(cell, next_[cell]).as<ActorCell>().state);
  }
  const std::scoped_lock lock(search_->observer_mutex_);
  search_->options_->on_state(actors);
}

}  // namespace weir::detail

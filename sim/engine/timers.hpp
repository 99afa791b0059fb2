#pragma once

#include <boost/unordered_map.hpp>

#include "event_queue.hpp"

namespace weir::detail {

/// One actor's timers. Most timeouts are put off or cancelled long before they fire, so that only
/// changes a slot; its event checks the slot when it comes up, and goes back in the queue if it is early.
class Timers {
 public:
  /// `delay` is by the node's clock, on which it `takes` longer or shorter if that is off.
  void arm(EventQueue& queue, ActorId owner, Value&& timer, Duration delay, Duration takes) {
    Slot* slot = find(timer.view());
    if (slot == nullptr) {
      slot = &take_slot(std::move(timer));
    }
    slot->armed = true;
    slot->delay = delay;
    set_deadline(queue, owner, *slot, queue.now() + takes);
  }

  void disarm(ValueView timer) {
    if (Slot* const slot = find(timer)) {
      slot->armed = false;
    }
  }

  bool is_armed(ValueView timer) {
    const Slot* const slot = find(timer);
    return slot != nullptr && slot->armed;
  }

  /// True if the timer fires, with its value in the event. Otherwise the event has been disposed of.
  bool expire(EventQueue& queue, Event* event) {
    Slot& slot = slots_[event->subject];
    if (slot.armed && slot.deadline > queue.now()) {
      queue.schedule(event, slot.deadline);
      return false;
    }
    slot.event = nullptr;
    if (!std::exchange(slot.armed, false)) {
      queue.recycle(event);
      return false;
    }
    std::construct_at(&event->input, slot.timer);  // A waiting timer's event holds no value.
    return true;
  }

  void clear() {
    for (const Slot& slot : slots_) {
      if (slot.event != nullptr) {
        slot.event->kind = Event::Kind::cancelled;
      }
    }
    slots_.clear();
    keys_.clear();
    index_.reset();
    hints_ = {};
    recent_ = {};
  }

  /// Gives each armed timer the time left that `adjust` makes of it.
  template <class Adjust>
  void reschedule(EventQueue& queue, ActorId owner, Adjust adjust) {
    for (Slot& slot : slots_) {
      if (slot.armed) {
        set_deadline(queue, owner, slot, queue.now() + std::max(Duration{1}, adjust(slot.deadline - queue.now())));
      }
    }
  }

  /// Leaves no timer with longer to go than it was armed for.
  void end_postponements(EventQueue& queue, ActorId owner) {
    for (Slot& slot : slots_) {
      if (slot.armed) {
        set_deadline(queue, owner, slot, std::min(slot.deadline, queue.now() + slot.delay));
      }
    }
  }

  struct Armed {
    const Value* timer = nullptr;
    std::size_t slot = 0;
    Duration deadline{};
  };
  /// In the order of their digests.
  [[nodiscard]] std::vector<Armed> armed() const {
    std::vector<Armed> all;
    for (std::size_t index = 0; index < slots_.size(); ++index) {
      if (slots_[index].armed) {
        all.push_back({&slots_[index].timer, index, slots_[index].deadline});
      }
    }
    std::ranges::stable_sort(all, {}, [](const Armed& one) { return one.timer->view().digest(); });
    return all;
  }

  /// It stays armed, but has no event until it is resumed.
  void suspend(std::size_t slot) { std::exchange(slots_[slot].event, nullptr)->kind = Event::Kind::cancelled; }
  void resume(EventQueue& queue, ActorId owner, std::size_t slot, Duration deadline) {
    set_deadline(queue, owner, slots_[slot], deadline);
  }

 private:
  static constexpr std::size_t slots_before_reuse = 8;
  /// Beyond this many, as with a timer for each of a long queue's requests, looking at every slot is too slow.
  static constexpr std::size_t slots_before_index = 128;

  static constexpr unsigned recent_shift = 56;

  /// Only ever looked up, so its order decides nothing.
  struct Index {
    boost::unordered_multimap<std::uint64_t, std::size_t> slot_of_key;
    std::size_t next_to_reuse = 0;
  };

  struct Slot {
    Value timer;
    Duration delay{};
    Duration deadline{};
    Event* event = nullptr;
    bool armed = false;
    bool is_reusable = false;  ///< Its type has many values, so this one is unlikely to be armed again.
  };

  std::uint8_t& hint_for(ValueView timer) {
    return hints_[timer.type->row.load(std::memory_order_relaxed) % hints_.size()];
  }

  [[gnu::always_inline]] Slot* find(ValueView timer) {
    const std::uint8_t hint = hint_for(timer);
    if (hint == 0) {
      return nullptr;
    }
    Slot& likely = slots_[hint - 1];
    return timer.type->is_empty && likely.timer.has_type_of(timer) ? &likely : search(timer);
  }

  // Multiplying by an odd number loses nothing, so two small timers of one type are equal if their keys are.
  static std::uint64_t key_of(ValueView timer) {
    const Type& type = *timer.type;
    return type.as_word != nullptr ? (type.as_word(timer.data) + type.identity) * golden_ratio : timer.digest();
  }

  [[gnu::noinline]] Slot* search(ValueView timer) {
    const std::uint64_t key = key_of(timer);
    const std::size_t recent = recent_[key >> recent_shift];
    if (keys_[recent] == key && timer.type->as_word != nullptr && slots_[recent].timer.has_type_of(timer)) [[likely]] {
      return &slots_[recent];
    }
    return scan(timer, key);
  }

  [[gnu::noinline]] Slot* scan(ValueView timer, std::uint64_t key) {
    const auto is_it = [&](std::size_t index) { return keys_[index] == key && slots_[index].timer.view() == timer; };
    if (index_) {
      const auto [first, last] = index_->slot_of_key.equal_range(key);
      const auto found = std::find_if(first, last, [&](const auto& entry) { return is_it(entry.second); });
      return found != last ? &slots_[found->second] : nullptr;
    }
    for (std::size_t index = 0; index < keys_.size(); ++index) {
      if (is_it(index)) {
        recent_[key >> recent_shift] = static_cast<std::uint8_t>(index);
        return &slots_[index];
      }
    }
    return nullptr;
  }

  [[gnu::cold]] Slot& take_indexed_slot(Value&& timer) {
    if (!index_) {
      index_ = std::make_unique<Index>();
      for (std::size_t index = 0; index < keys_.size(); ++index) {
        index_->slot_of_key.emplace(keys_[index], index);
      }
    }
    // Each call looks at a few slots in turn, so idle ones are found faster than new ones are made.
    std::size_t index = slots_.size();
    for (std::size_t tries = 0; tries < slots_before_reuse && index == slots_.size(); ++tries) {
      const std::size_t candidate = index_->next_to_reuse++ % slots_.size();
      index = !slots_[candidate].armed && slots_[candidate].timer.has_type_of(timer.view()) ? candidate : index;
    }
    if (index == slots_.size()) {
      slots_.emplace_back();
      keys_.emplace_back();
    } else {
      const auto [first, last] = index_->slot_of_key.equal_range(keys_[index]);
      index_->slot_of_key.erase(std::find_if(first, last, [&](const auto& entry) { return entry.second == index; }));
    }
    index_->slot_of_key.emplace(key_of(timer.view()), index);
    return fill(index, std::move(timer));
  }

  // A slot of the same type has an event at about the right time, and one of another type would soon be missed.
  [[gnu::noinline]] Slot& take_slot(Value&& timer) {
    if (slots_.size() >= slots_before_index) {
      return take_indexed_slot(std::move(timer));
    }
    const ValueView view = timer.view();
    auto slot = slots_.size() < slots_before_reuse ? slots_.end()
                                                   : std::ranges::find_if(
                                                         slots_,
                                                         [&](const Slot& one) {
                                                           return !one.armed && one.timer.has_type_of(view) &&
                                                                  (one.event == nullptr || one.is_reusable);
                                                         });
    const auto index = static_cast<std::size_t>(slot - slots_.begin());
    if (slot == slots_.end()) {
      const auto is_alike = [&](const Slot& one) { return one.timer.has_type_of(view); };
      const bool has_many = std::cmp_greater_equal(std::ranges::count_if(slots_, is_alike), slots_before_reuse);
      slots_.reserve(slots_before_reuse);
      slots_.push_back({.is_reusable = has_many});
      keys_.emplace_back();
    }
    return fill(index, std::move(timer));
  }

  Slot& fill(std::size_t index, Value&& timer) {
    const ValueView view = timer.view();
    assign_row(*view.type);
    hint_for(view) = static_cast<std::uint8_t>(std::min<std::size_t>(index + 1, UINT8_MAX));
    keys_[index] = key_of(view);
    slots_[index].timer = std::move(timer);
    return slots_[index];
  }

  void set_deadline(EventQueue& queue, ActorId owner, Slot& slot, Duration deadline) {
    slot.deadline = deadline;
    if (slot.event != nullptr) {
      if (slot.event->time <= deadline) {
        return;
      }
      slot.event->kind = Event::Kind::cancelled;
    }
    slot.event = queue.make();
    slot.event->kind = Event::Kind::timer;
    slot.event->to = owner;
    slot.event->from = {};
    slot.event->subject = static_cast<std::uint32_t>(&slot - slots_.data());
    queue.schedule(slot.event, deadline);
  }

  std::vector<Slot> slots_;
  std::vector<std::uint64_t> keys_;  ///< Of each slot's timer.
  std::unique_ptr<Index> index_;
  /// By the row of a timer's type: one more than the slot that it last took, or 0 if it never took one.
  std::array<std::uint8_t, 64> hints_{};
  /// By a key's top bits: the slot in which such a timer was last found.
  std::array<std::uint8_t, (UINT64_MAX >> recent_shift) + 1> recent_{};
};

}  // namespace weir::detail

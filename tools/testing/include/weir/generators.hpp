// RapidCheck generators. Each adds to a trial, and shrinks toward the trial that it was given.
#pragma once

#include <rapidcheck.h>

#include <numeric>
#include <ostream>
#include <weir/errors.hpp>
#include <weir/trial.hpp>

namespace weir {
namespace detail {

inline rc::Gen<std::size_t> index_below(std::size_t bound) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, bound));
}

template <class Item>
rc::Gen<std::vector<Item>> up_to(int count, rc::Gen<Item> item) {
  return rc::gen::resize(count, rc::gen::container<std::vector<Item>>(std::move(item)));
}

inline OpenChoices open_choices_of_accepted(const Trial& trial) {
  std::optional<OpenChoices> choices = open_choices_of(trial);
  if (!choices) {
    throw InputError("a generator was given a trial whose settings the protocol refuses");
  }
  return std::move(*choices);
}

/// A word that seeds draw, or a number that they draw or that lies between two such.
inline rc::Gen<std::string> any_pin(const Setting* setting) {
  std::vector<std::int64_t> values = setting->varied;
  if (setting->words.empty()) {
    for (std::size_t index = 1; index < setting->varied.size(); ++index) {
      values.push_back(std::max(setting->least, std::midpoint(values[index - 1], values[index])));
    }
    values.push_back(setting->usual);
    std::ranges::sort(values);
  } else if (values.empty()) {
    values = {0, setting->words.size() > 1 ? 1 : 0};
  }
  return rc::gen::map(index_below(values.size()), [setting, values](std::size_t index) {
    return "--set " + std::string(setting->name) + "=" + setting->text(values[index]);
  });
}

inline rc::Gen<Trial> with_pins(const Trial& trial, bool of_sizes, int most) {
  std::vector<const Setting*> open = open_choices_of_accepted(trial).open_settings;
  std::erase_if(open, [&](const Setting* setting) { return setting->is_size != of_sizes; });
  if (open.empty()) {
    return rc::gen::just(trial);
  }
  const auto pinned = rc::gen::map(
      up_to(most, rc::gen::mapcat(rc::gen::elementOf(open), any_pin)), [trial](const std::vector<std::string>& pins) {
        return std::accumulate(pins.begin(), pins.end(), trial,
                               [](const Trial& sum, const std::string& pin) { return sum.with(pin); });
      });
  return rc::gen::suchThat(pinned, [](const Trial& candidate) { return open_choices_of(candidate).has_value(); });
}

/// From 8 microseconds to half a minute, each doubling as likely as the next.
inline rc::Gen<Duration> any_time() {
  constexpr std::size_t steps = 8;
  return rc::gen::map(index_below(22 * steps),
                      [](std::size_t index) { return Duration((steps + (index % steps)) << (index / steps)); });
}

}  // namespace detail

namespace gen {

/// Pins some of the settings that count records and actors.
inline rc::Gen<Trial> workload(const Trial& trial) { return detail::with_pins(trial, true, 4); }

/// Pins some of the others, in a way that the protocol accepts.
inline rc::Gen<Trial> settings(const Trial& trial) { return detail::with_pins(trial, false, 14); }

/// Adds faults at set times, of the kinds that the trial allows without a limit.
inline rc::Gen<Trial> fault_plan(const Trial& trial) {
  const detail::OpenChoices choices = detail::open_choices_of_accepted(trial);
  if (choices.faults.empty() || choices.nodes.empty()) {
    return rc::gen::just(trial);
  }
  const auto incident = rc::gen::apply(
      [](FaultKind kind, const std::string& node, Duration at, Duration lasts, Duration shift, std::size_t speed,
         std::size_t direction) {
        return Incident{{kind, {}, at, lasts, shift, 25U << speed, 0, static_cast<Direction>(direction)}, {node}};
      },
      rc::gen::elementOf(choices.faults), rc::gen::elementOf(choices.nodes), detail::any_time(), detail::any_time(),
      detail::any_time(), detail::index_below(5), detail::index_below(3));
  return rc::gen::map(detail::up_to(8, incident), [trial](const std::vector<Incident>& plan) {
    return std::accumulate(plan.begin(), plan.end(), trial,
                           [](const Trial& sum, const Incident& one) { return sum.with(one); });
  });
}

}  // namespace gen
}  // namespace weir

#include "decisions.hpp"

#include <fmt/format.h>

#include <charconv>

namespace weir::detail {
namespace {

constexpr auto purpose_names = std::to_array<std::string_view>(
    {"latency", "choice", "sync", "lost-writes", "lost-messages", "notice", "nature", "variant"});
static_assert(purpose_names.size() == static_cast<std::size_t>(Purpose::faults));

constexpr std::size_t most_listed = 10'000;

// Any odd number unrelated to the generator's own step keeps an actor's streams far apart.
constexpr std::uint64_t stream_distance = 0xd1342543de82ef95;

// The content's digest covers the name of its type.
std::uint64_t hash_of_key(std::string_view component, std::string_view purpose, std::uint32_t content,
                          std::uint32_t occurrence) {
  return scramble(scramble(hash_text(component) + scramble(hash_text(purpose))) ^
                  (std::uint64_t{content} << 32U | occurrence));
}

std::uint32_t number_after(char mark, std::string_view subject, int base) {
  std::uint32_t number = 0;
  std::from_chars(subject.data() + (subject.rfind(mark) + 1), subject.data() + subject.size(), number, base);
  return number;
}

}  // namespace

Decisions::Decisions(const System& system, const FaultRules& rules, const RunOptions& options)
    : system_(&system),
      rules_(&rules),
      script_(options.script),
      recording_(options.recording),
      on_recorded_(options.on_recorded),
      seed_(script_ != nullptr ? script_->seed : options.seed),
      has_turns_(!options.turns.empty()),
      keyed_(script_ != nullptr || recording_ != nullptr),
      actors_(system.actors().size()),
      streams_(actors_ * purpose_of_rule(rules.size()), Random{0}) {
  seed_streams();
  if (recording_ != nullptr) {
    *recording_ = {.drawn = options.recorded_as, .seed = options.recorded_as == Drawn::never ? 0 : seed_};
  }
  if (script_ != nullptr) {
    for (const auto& [key, value] : script_->decisions) {
      scripted_[hash_of_key(key.component, key.purpose, number_after(':', key.subject, 16),
                            number_after('#', key.subject, 10))] = value;
    }
  }
}

void Decisions::seed_streams() {
  for (std::size_t actor = 0; actor < actors_; ++actor) {
    std::uint64_t state = Random(seed_, hash_text(system_->names()[actor])).next();
    for (std::size_t index = actor; index < streams_.size(); index += actors_) {
      streams_[index] = Random(state += stream_distance);
    }
  }
}

void Decisions::take_turn(std::uint64_t seed) {
  for (Random& stream : streams_) {
    stream.shift(seed - shift_);
  }
  shift_ = seed;
}

void Decisions::on_healed() {
  healed_ = true;
  if (shift_ != 0) {
    take_turn(0);
  }
}

void Decisions::draw_from(std::uint64_t seed) {
  script_ = nullptr;
  keyed_ = recording_ != nullptr;
  seed_ = seed;
  seed_streams();
}

bool Decisions::lists(const Script* script, std::size_t purpose) const {
  return script != nullptr && (purpose >= purpose_names.size() || script->drawn == Drawn::never ||
                               (script->drawn == Drawn::after_healing && !healed_));
}

void Decisions::leave_recording_to_seed() {
  std::erase_if(recording_->decisions,
                [](const auto& decision) { return std::ranges::count(purpose_names, decision.first.purpose) > 0; });
  recording_->drawn = Drawn::always;
  recording_->seed = seed_;
}

std::uint32_t Decisions::keyed(std::uint32_t drawn, std::uint32_t bound, ActorId component, std::size_t purpose,
                               ValueView subject) {
  const bool follows = lists(script_, purpose);
  const bool records = lists(recording_, purpose);
  if (follows ? script_->decisions.empty() : !records) {
    return follows ? 0 : drawn;
  }
  const auto content = static_cast<std::uint32_t>(subject.digest());
  const std::uint32_t occurrence = occurrences_[std::uint64_t{content} << 32U | purpose << 16U | component.index]++;
  const std::string_view purpose_name = purpose < purpose_names.size()
                                            ? purpose_names.at(purpose)
                                            : (*rules_)[purpose - purpose_names.size()].fault->name;
  std::uint32_t value = drawn;
  if (follows) {
    const auto found = scripted_.find(hash_of_key(system_->name(component), purpose_name, content, occurrence));
    value = found == scripted_.end() ? 0 : std::min(found->second, bound - 1);
  }
  if (records && value != 0) {
    DecisionKey key{system_->name(component), std::string(purpose_name),
                    fmt::format("{}:{:08x}#{}", subject.type_name(), content, occurrence)};
    on_recorded_ ? on_recorded_(key, value) : void();
    recording_->decisions.emplace(std::move(key), value);
    if (recording_->decisions.size() == most_listed && !has_turns_ &&
        (script_ == nullptr || script_->drawn == Drawn::always)) {
      leave_recording_to_seed();
    }
  }
  return value;
}

}  // namespace weir::detail

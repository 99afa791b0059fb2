#include <weir/trace/trace.hpp>

#include <fmt/format.h>

#include <weir/actor.hpp>
#include <weir/detail/outside.hpp>
#include <weir/facts.hpp>
#include <weir/programs/facts.hpp>

namespace weir::tools {
namespace {

// Taking a large state's digest at every step would make a long run quadratic.
constexpr std::size_t words_for_each_digest = 2048;
// One step can store a million of a real program's records.
constexpr std::size_t most_served_effects = 1000;
// And all of them can be copies of one.
constexpr std::size_t most_copies_followed = 4;

}  // namespace

std::string TraceEntry::label() const {
  if (!is_handler()) {
    return "";
  }
  return call == 0 ? std::to_string(step) : fmt::format("{}.{}", step, call);
}

std::string_view name_of(TraceEntry::Kind kind) {
  return std::array{"handled", "called", "fault", "note", "lost", "fact"}.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Effect::Kind kind) {
  return std::array{"sent", "lost", "fact", "fault"}.at(static_cast<std::size_t>(kind));
}

std::string Trace::text_of(const TraceEvent& event, Words& words) const {
  if (!event.value) {
    return std::string(event.text);
  }
  const Description value = describe_briefly(event.value, names_);
  std::ranges::copy(value.all_records(), std::back_inserter(words.records));
  return event.text.empty() ? value.line() : fmt::format("{} at {}", event.text, value.line());
}

TraceEntry& Trace::add(TraceEntry::Kind kind, const TraceEvent& event) {
  TraceEntry& entry = entries_.emplace_back();
  entry.kind = kind;
  entry.actor = event.actor;
  entry.peer = event.peer;
  entry.step = step_;
  entry.time = event.time;
  if (options_.wants_words && options_.wants_words(last())) {
    entry.words = std::make_unique<Words>();
    entry.words->text = text_of(event, *entry.words);
  }
  return entry;
}

// Of equal messages the latest is taken, since an earlier one that has not come is the late one.
EntryIndex Trace::take_cause(ActorId from, ActorId to, ValueView value) {
  const auto found = in_flight_.find({from, to, value.digest()});
  if (found == in_flight_.end()) {
    return no_entry;
  }
  const EntryIndex cause = found->second.back();
  // The last copy of a datagram stays, as it may arrive again.
  if (found->second.size() > 1) {
    found->second.pop_back();
  }
  return cause;
}

void Trace::begin_handler(const TraceEvent& event) {
  const bool is_call = event.kind == TraceEvent::Kind::called && event.peer;
  if (event.time && !is_call) {
    ++step_;
    calls_ = 0;
  }
  TraceEntry& entry = add(is_call ? TraceEntry::Kind::called : TraceEntry::Kind::handled, event);
  entry.call = calls_++;
  entry.is_start = event.value.get_if<Start>() != nullptr;
  entry.is_announced =
      entry.is_start || event.value.get_if<Stop>() != nullptr || event.value.get_if<FinalRead>() != nullptr;
  entry.cause = take_cause(event.peer, event.actor, event.value);
  entry.is_timer = !event.peer && entry.cause != no_entry;
  // A disk's completion has no cause on record, so it goes with its actor's step before.
  bool& reads_back = actors_[event.actor.index].reads_back;
  reads_back = event.value.get_if<FinalRead>() != nullptr ||
               (entry.cause != no_entry ? entries_[entry.cause].is_of_read_back : reads_back);
  entry.is_of_read_back = reads_back;
  if (options_.is_served) {
    note_served(event.value);
    entry.names_subject = !is_call && names_subject(event.value);
  }
  in_handler_ = true;
  std::optional<Description>& state = actors_[event.actor.index].state;
  if (!entry.words) {
    state.reset();
  } else if (!state) {
    state = options_.wants_cells ? Description{} : describe_briefly(event.state, names_);
  }
}

void Trace::end_handler(const TraceEvent& event) {
  TraceEntry& entry = entries_.back();
  Actor& actor = actors_[event.actor.index];
  in_handler_ = false;
  if (actor.digests_to_skip > 0) {
    --actor.digests_to_skip;
  } else {
    scratch_.clear();
    event.value.type->encode(event.value.data, scratch_);
    entry.state = detail::digest_of(scratch_);
    actor.digests_to_skip = static_cast<std::uint32_t>(scratch_.size() / words_for_each_digest);
  }
  if (entry.words && actor.state) {
    Description now = describe_briefly(event.value, names_);
    if (!entry.is_start) {
      entry.words->changes = changes_between(*actor.state, now);
    }
    for (const Change& change : entry.words->changes) {
      std::ranges::copy(change.records, std::back_inserter(entry.words->records));
    }
    if (options_.wants_cells) {
      entry.words->cells = cells_between(*actor.state, now);
    }
    actor.state = std::move(now);
  }
}

void Trace::add_effect(Effect::Kind kind, const TraceEvent& event, bool is_about_subject) {
  TraceEntry& entry = entries_.back();
  entry.has_facts = entry.has_facts || kind == Effect::Kind::fact;
  entry.has_fault = entry.has_fault || kind == Effect::Kind::fault;
  if (entry.words && in_handler_) {
    entry.words->effects.push_back(
        {kind, event.peer, kind == Effect::Kind::fault ? std::string(event.text) : text_of(event, *entry.words),
         is_about_subject});
  }
}

bool Trace::names_subject(ValueView value) const {
  return options_.subject &&
         (value.holds(*options_.subject) ||
          std::ranges::any_of(carriers_, [&](const Records& carrier) { return value.holds(carrier); }));
}

void Trace::note_served(ValueView value) {
  TraceEntry& entry = entries_.back();
  const auto is_any_of = [&]<class... Type>(Inputs<Type...>) { return (value.get_if<Type>() || ...); };
  entry.is_milestone =
      entry.is_milestone || is_any_of(Inputs<facts::Connected, facts::Ended, detail::Started, detail::Exited>{});
  entry.is_reading = entry.is_reading || is_any_of(Inputs<facts::Read, programs::Stored>{});
  entry.is_printed = entry.is_printed || value.get_if<detail::Printed>() != nullptr;
  const auto* const carried = value.get_if<programs::Carried>();
  if (carried != nullptr && options_.subject && carriers_.size() < most_copies_followed &&
      carried->submissions.stream.owner && carried->originals.contains(*options_.subject)) {
    const auto& [stream, first, count] = carried->submissions;
    const std::uint32_t place = options_.subject->first - carried->originals.first;
    carriers_.push_back({stream, first + (count == 1 ? 0 : place / (carried->originals.count / count))});
  }
}

void Trace::note_fact(const TraceEvent& event) {
  if (!in_handler_) {
    add(TraceEntry::Kind::fact, event);
  }
  if (options_.is_served) {
    note_served(event.value);
  }
  TraceEntry& entry = entries_.back();
  mentions_ = entry.has_facts ? mentions_ : 0;
  const bool is_about_subject = mentions_ < most_copies_followed && names_subject(event.value);
  mentions_ += is_about_subject ? 1 : 0;
  entry.names_subject = entry.names_subject || is_about_subject;
  if (!options_.is_served || is_about_subject || !entry.words || entry.words->effects.size() < most_served_effects) {
    add_effect(Effect::Kind::fact, event, is_about_subject);
  }
  if (options_.on_fact) {
    options_.on_fact(last(), event.value);
  }
}

void Trace::on(const TraceEvent& event) {
  using Kind = TraceEvent::Kind;
  switch (event.kind) {
    case Kind::step:
      step_ += has_begun_ ? 1U : 0U;
      has_begun_ = true;
      calls_ = 0;
      break;
    case Kind::handled:
    case Kind::called:
      begin_handler(event);
      break;
    case Kind::returned:
      end_handler(event);
      break;
    case Kind::armed:
      in_flight_[{ActorId{}, event.actor, event.value.digest()}] = {last()};
      break;
    case Kind::sent:
    case Kind::call:
      in_flight_[{event.actor, event.peer, event.value.digest()}].push_back(last());
      if (event.kind == Kind::sent && event.value.get_if<Disconnected>() == nullptr) {
        add_effect(Effect::Kind::sent, event);
      }
      break;
    case Kind::lost:
      if (const EntryIndex cause = take_cause(event.actor, event.peer, event.value); !in_handler_) {
        add(TraceEntry::Kind::lost, event).cause = cause;
      }
      add_effect(Effect::Kind::lost, event);
      entries_.back().names_subject =
          entries_.back().names_subject || (options_.is_served && names_subject(event.value));
      break;
    case Kind::fact:
      note_fact(event);
      break;
    case Kind::fault:
      if (!in_handler_) {
        add(TraceEntry::Kind::fault, event);
      }
      add_effect(Effect::Kind::fault, event);
      break;
    case Kind::note:
      add(TraceEntry::Kind::note, event);
      break;
  }
}

bool Trace::stops_debugger() {
  const bool is_here = options_.break_at == std::pair(step_, entries_.back().call);
  has_stopped_ = has_stopped_ || is_here;
  return is_here;
}

}  // namespace weir::tools

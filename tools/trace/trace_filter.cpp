#include <weir/trace/trace_filter.hpp>

#include <weir/detail/spelling.hpp>

#include <charconv>
#include <weir/detail/outside.hpp>

namespace weir::tools {

namespace {

/// Takes `prefix` and the number after it off the front of the text.
template <class Integer>
bool take(std::string_view& text, std::string_view prefix, Integer& number) {
  if (!text.starts_with(prefix)) {
    return false;
  }
  const auto [end, error] = std::from_chars(text.data() + prefix.size(), text.data() + text.size(), number);
  if (error == std::errc{}) {
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  }
  return error == std::errc{};
}

bool take_stream(std::string_view& text, Names names, StreamId& stream) {
  const auto owner = std::ranges::find(names, text.substr(0, text.find('/')));
  if (owner == names.end()) {
    return false;
  }
  stream.owner = {static_cast<std::uint16_t>(owner - names.begin())};
  text.remove_prefix(owner->size());
  return take(text, "/", stream.incarnation) && take(text, ".", stream.number);
}

/// "client-0/1.2[5]", or a token: "weir-0-5".
std::optional<Records> parse_record(std::string_view text, Names names) {
  Records record;
  if (std::string_view token = text; take(token, "weir-", record.stream.number) && take(token, "-", record.first)) {
    const auto producer = std::ranges::find(names, "producer-" + std::to_string(record.stream.number));
    record.stream = detail::token_stream({static_cast<std::uint16_t>(producer - names.begin())}, record.stream.number);
    return token.empty() && producer != names.end() ? std::optional(record) : std::nullopt;
  }
  const bool is_whole = take_stream(text, names, record.stream) && take(text, "[", record.first) && text == "]";
  return is_whole ? std::optional(record) : std::nullopt;
}

}  // namespace

TraceFilter::TraceFilter(const FilterOptions& options, Names names, bool is_timed)
    : actors_(names.size(), options.actors.empty()),
      from_(options.from.value_or(Duration{})),
      until_(options.until.value_or(Duration::max())) {
  for (const Sourced& wanted : options.actors) {
    const auto is_named = [&](const std::string& name) { return names_node(wanted.text, name); };
    if (std::ranges::none_of(names, is_named)) {
      detail::refuse_unknown("actor", wanted, {names.begin(), names.end()});
    }
    for (std::size_t index = 0; index < names.size(); ++index) {
      actors_[index] = actors_[index] || is_named(names[index]);
    }
  }
  if (options.record) {
    record_ = parse_record(detail::trim(*options.record), names);
    if (!record_) {
      detail::refuse("--record",
                     "'" + *options.record + "' is not a record of this run, written as in a trace: ACTOR/0.0[3]");
    }
  }
  if (!is_timed && (options.from || options.until)) {
    detail::refuse(options.from ? "--from" : "--until", "the checker's steps have no time");
  }
}

bool TraceFilter::admits(const TraceEntry& entry) const {
  const Duration time = entry.time.value_or(from_);
  const bool is_lost_to_it = entry.kind == TraceEntry::Kind::lost && entry.peer && actors_[entry.peer.index];
  if (time < from_ || time > until_ || (entry.actor && !actors_[entry.actor.index] && !is_lost_to_it)) {
    return false;
  }
  if (!record_ || !entry.words || entry.has_fault) {
    return true;
  }
  return std::ranges::any_of(entry.words->records, [&](const Records& named) { return named.contains(*record_); });
}

}  // namespace weir::tools

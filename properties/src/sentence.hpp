#pragma once

#include <fmt/format.h>

#include <weir/monitor.hpp>

namespace weir::monitors {

/// How every sentence names a record: "record 3 of stream client-0/0.0".
struct RecordName {
  StreamId stream;
  std::uint32_t number;
};

/// "records 0 to 2" for a count of 3.
struct FirstRecords {
  std::uint32_t count;
};

inline std::string phrase(const Judge& judge, RecordName record) {
  if (record.stream.incarnation == StreamId::of_tokens) {
    return "record " + Records{record.stream, record.number}.text(judge.names());
  }
  return fmt::format("record {} of stream {}", record.number, record.stream.text(judge.names()));
}

inline std::string phrase(const Judge& /*judge*/, FirstRecords records) {
  if (records.count <= 1) {
    return records.count == 0 ? "no record" : "record 0";
  }
  return fmt::format("records 0 to {}", records.count - 1);
}

/// "position 3 of log 0".
struct Place {
  LogId log;
  Position position;
};

inline std::string phrase(const Judge& /*judge*/, Place place) {
  return fmt::format("position {} of log {}", place.position.value, place.log.value);
}

inline std::string phrase(const Judge& judge, const Records& records) {
  return records.stream.owner ? phrase(judge, RecordName{records.stream, records.first}) : "a marker";
}

inline std::string phrase(const Judge& judge, StreamId transaction) { return transaction.text(judge.names()); }
inline std::string phrase(const Judge& judge, ActorId actor) { return actor.text(judge.names()); }
inline std::string phrase(const Judge& /*judge*/, std::uint32_t number) { return std::to_string(number); }
inline std::string phrase(const Judge& /*judge*/, std::string_view words) { return std::string(words); }

template <class Part>
using Phrase = std::string;

inline std::optional<Records> subject_of(RecordName record) { return Records{record.stream, record.number}; }
inline std::optional<Records> subject_of(const Records& records) {
  return records.stream.owner ? std::optional(records) : std::nullopt;
}
inline std::optional<Records> subject_of(const auto& /*other*/) { return std::nullopt; }

/// A sentence's pattern, with the place of the check that gives it.
template <class... Part>
struct Accusation {
  template <std::size_t Size>
  // NOLINTNEXTLINE(*-explicit-*): it is written as a string literal
  consteval Accusation(const char (&text)[Size], std::source_location where = std::source_location::current())
      : pattern(text), place(where) {}

  fmt::format_string<Phrase<Part>...> pattern;
  std::source_location place;
};

/// Out of line and with plain arguments, so that a check that passes pays nothing for its sentence. The violation is
/// about the first record among them.
template <class... Part>
[[gnu::cold, gnu::noinline]] void accuse(Judge& judge, std::type_identity_t<Accusation<Part...>> sentence,
                                         Part... parts) {
  std::optional<Records> subject;
  ((subject = subject ? subject : subject_of(parts)), ...);
  judge.violated(fmt::format(sentence.pattern, phrase(judge, parts)...), subject, sentence.place);
}

}  // namespace weir::monitors

// A run written down: what happened in order, what caused what, and on request the words for it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <weir/detail/trace.hpp>

#include <weir/trace/changes.hpp>

namespace weir::tools {

/// The place of an entry in its trace.
using EntryIndex = std::uint32_t;
constexpr EntryIndex no_entry = std::numeric_limits<EntryIndex>::max();

struct Effect {
  enum class Kind : std::uint8_t { sent, lost, fact, fault };

  Kind kind = Kind::sent;
  ActorId peer;
  std::string text;
  bool names_subject = false;
};

struct Words {
  std::string text;
  std::vector<Effect> effects;
  std::vector<Change> changes;
  std::vector<Change> cells;     ///< The same changes, in parts from which the whole state can be put together.
  std::vector<Records> records;  ///< Those that the text, the effects and the changes name.
};

struct TraceEntry {
  /// `lost` and `fact` are those that happen outside any handler, as when a disk syncs.
  enum class Kind : std::uint8_t { handled, called, fault, note, lost, fact };

  Kind kind = Kind::note;
  bool is_start = false;
  bool is_announced = false;     ///< Its input is a start, a stop or the read-back, which a note or a fault also tells.
  bool is_of_read_back = false;  ///< Its chain of causes begins with `FinalRead`.
  bool is_timer = false;
  bool has_facts = false;
  bool has_fault = false;
  bool names_subject = false;  ///< One of its facts names the record that the trace was told of.
  // In a served run.
  bool is_milestone = false;  ///< A call or a program's life begins or ends.
  bool is_printed = false;
  bool is_reading = false;
  ActorId actor;
  ActorId peer;
  /// A step is one delivery, timer or completion, with the calls that follow from it.
  std::uint32_t step = 0;
  std::uint32_t call = 0;
  EntryIndex cause = no_entry;  ///< Where its message was sent, its timer armed or its call made.
  std::optional<Duration> time;
  std::optional<std::uint64_t> state;  ///< A digest of the actor afterwards, unless that was too large to take.
  std::unique_ptr<Words> words;

  [[nodiscard]] bool is_handler() const { return kind == Kind::handled || kind == Kind::called; }
  /// "12", or "12.1" for its first call. Empty for what is no handler.
  [[nodiscard]] std::string label() const;
};

std::string_view name_of(TraceEntry::Kind kind);
std::string_view name_of(Effect::Kind kind);

struct TraceOptions {
  /// Whether to put an entry into words, which costs far more than noting it.
  std::function<bool(EntryIndex)> wants_words;
  bool wants_cells = false;
  std::optional<Records> subject;
  std::optional<std::pair<std::uint32_t, std::uint32_t>> break_at;  ///< A step, and a call within it.
  std::function<void(EntryIndex, ValueView)> on_fact;
  bool is_served = false;
};

class Trace final : public Tracer {
 public:
  Trace(Names names, TraceOptions options) : names_(names), options_(std::move(options)), actors_(names.size()) {}

  void on(const TraceEvent& event) override;
  bool stops_debugger() override;

  [[nodiscard]] const std::vector<TraceEntry>& entries() const { return entries_; }
  [[nodiscard]] Names names() const { return names_; }
  /// The checker's start is step 0, so it does not count.
  [[nodiscard]] std::uint32_t steps() const { return step_; }
  [[nodiscard]] bool has_stopped_debugger() const { return has_stopped_; }

 private:
  struct Actor {
    std::optional<Description> state;  ///< As of its last handler, if that was put into words.
    std::uint32_t digests_to_skip = 0;
    bool reads_back = false;
  };
  /// A message by its ends and contents, or a timer.
  using MessageKey = std::tuple<ActorId, ActorId, std::uint64_t>;

  TraceEntry& add(TraceEntry::Kind kind, const TraceEvent& event);
  void begin_handler(const TraceEvent& event);
  void end_handler(const TraceEvent& event);
  void add_effect(Effect::Kind kind, const TraceEvent& event, bool is_about_subject = false);
  void note_fact(const TraceEvent& event);
  void note_served(ValueView value);
  [[nodiscard]] bool names_subject(ValueView value) const;
  EntryIndex take_cause(ActorId from, ActorId to, ValueView value);
  /// Also notes in `words` the records that it names.
  std::string text_of(const TraceEvent& event, Words& words) const;
  [[nodiscard]] EntryIndex last() const { return static_cast<EntryIndex>(entries_.size() - 1); }

  Names names_;
  TraceOptions options_;
  std::vector<TraceEntry> entries_;
  std::vector<Actor> actors_;
  std::map<MessageKey, std::vector<EntryIndex>> in_flight_;
  std::vector<Records> carriers_;  ///< The submissions that have held the subject, by which the server knows it.
  std::size_t mentions_ = 0;       ///< Of the subject, by the facts of the last entry.
  detail::Words scratch_;
  std::uint32_t step_ = 0;
  std::uint32_t calls_ = 0;
  bool has_begun_ = false;

  bool in_handler_ = false;
  bool has_stopped_ = false;
};

}  // namespace weir::tools

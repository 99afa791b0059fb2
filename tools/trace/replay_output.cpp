#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/errors.hpp>
#include <weir/verify/history.hpp>

#include <weir/formats/files.hpp>
#include <weir/formats/quantities.hpp>
#include <weir/formats/text.hpp>
#include <weir/trace/replay.hpp>
#include <weir/trace/trace_filter.hpp>
#include "trace_formats.hpp"
#include "trace_page.hpp"

namespace weir::tools {
namespace {

constexpr std::uint64_t longest_story = 400;
constexpr std::uint64_t steps_of_a_pass = 40;

std::string settings_text(const Protocol& protocol, const Setup& setup) {
  std::vector<std::string> changed;
  for (std::size_t index = 0; index < protocol.settings.size(); ++index) {
    if (const Setting& setting = protocol.settings[index];
        setup.applies(index) && setup.values()[index] != setup.usual(index)) {
      changed.push_back(fmt::format("{}={}", setting.name, setting.text(setup.values()[index])));
    }
  }
  return changed.empty() ? "" : fmt::format("Settings, where not the default: {}", fmt::join(changed, " "));
}

/// Keeps the faults, and the last so many steps.
Selection last_steps(const Trace& trace, Selection selection, std::uint64_t steps) {
  std::optional<std::uint32_t> counted;
  std::uint64_t seen = 0;
  for (std::size_t index = selection.size(); index-- > 0;) {
    const TraceEntry& entry = trace.entries()[index];
    if (selection[index] && entry.is_handler() && counted != entry.step) {
      counted = entry.step;
      ++seen;
    }
    selection[index] = selection[index] && (seen <= steps || entry.has_fault || entry.kind == TraceEntry::Kind::note);
  }
  return selection;
}

struct FactTaker final : Tracer {
  explicit FactTaker(detail::HistoryWriter into) : writer(std::move(into)) {}
  void on(const TraceEvent& event) override {
    if (event.kind == TraceEvent::Kind::fact) {
      writer.add(event.value, event.time);
    }
  }

  detail::HistoryWriter writer;
};

/// One run, shown in each way that the flags ask for.
class ReplayOutput {
 public:
  ReplayOutput(const ReplayRequest& request, const Replay& replay)
      : request_(&request),
        replay_(&replay),
        target_(&replay.target()),
        filter_(request.filter, target_->system.names(), target_->replayer.is_timed()),
        outline_(target_->replayer.outline(replay.replayed())),
        is_story_(!request.whole_trace && !request.filter.is_given()),
        report_(replay.report(outline_.steps)) {}

  [[nodiscard]] const Report& report() const { return report_; }

  void write_files() const {
    const auto write = [&](const std::optional<std::filesystem::path>& file, bool as_story, auto format) {
      if (file) {
        const auto [trace, selection] = narrate(as_story);
        write_text(*file, format(*trace, selection, ending()));
      }
    };
    write(request_->mermaid, is_story_, mermaid_of);
    write(request_->json_lines, false, json_lines_of);
    write(request_->perfetto, false, chrome_trace_of);
    if (request_->html) {
      write_text(*request_->html, page());
    }
    if (request_->history) {
      write_text(*request_->history, history());
    }
  }

  void print(std::ostream& out) const {
    const std::string settings = settings_text(target_->experiment.protocol(), target_->setup);
    out << title() << '\n' << (settings.empty() ? "" : wrapped(settings)) << '\n';
    const auto [trace, selection] = narrate(is_story_);
    print_trace(out, *trace, selection, is_story_);
    const std::uint64_t shown = steps_in(*trace, selection);
    const std::uint64_t all = steps_in(*trace, Selection(selection.size(), true));
    out << fmt::format("\n{}, digest {}.", counted(all, "step"), digest_text(report_.tally.digest));
    if (is_story_ && shown < all) {
      const bool is_whole_story = shown == steps_in(*trace, outline_.story) && !ending().empty();
      out << fmt::format(is_whole_story ? fmt::runtime(" These {} led to the end; --all shows every one.")
                                        : fmt::runtime(" These {} are the faults and the last; --all shows every one."),
                         grouped(shown));
    }
    out << '\n';
  }

 private:
  [[nodiscard]] std::string title() const {
    const std::optional<std::uint64_t> seed = target_->replayer.seed();
    return report_.scope.subject + (seed ? fmt::format(", {}seed {}", replay_->is_stored() ? "from " : "", *seed)
                                         : ", in the checker's untimed steps");
  }

  [[nodiscard]] std::string ending() const {
    const std::optional<Violation>& violation = outline_.replayed.run.violation;
    return violation ? fmt::format("{} is broken. {}", violation->property, violation->sentence)
                     : outline_.replayed.crash.value_or("");
  }

  [[nodiscard]] std::pair<std::unique_ptr<Trace>, Selection> narrate(bool as_story) const {
    Selection selection = outline_.story;
    if (as_story && target_->replayer.is_timed()) {
      selection = last_steps(*outline_.trace, selection, ending().empty() ? steps_of_a_pass : longest_story);
    }
    const auto apply_filter = [&](const Trace& trace, bool to_all) {
      for (std::size_t index = 0; !as_story && index < selection.size(); ++index) {
        selection[index] = (to_all || selection[index]) && filter_.admits(trace.entries()[index]);
      }
    };
    apply_filter(*outline_.trace, true);
    auto trace =
        go_through({.wants_words = [&](EntryIndex index) { return index < selection.size() && selection[index]; }});
    apply_filter(*trace, false);
    return {std::move(trace), std::move(selection)};
  }

  [[nodiscard]] std::unique_ptr<Trace> go_through(TraceOptions options) const {
    if (target_->system.is_served()) {
      options.is_served = true;
      options.subject = outline_.subject;
    }
    auto trace = std::make_unique<Trace>(target_->system.names(), std::move(options));
    target_->replayer.follow(outline_.replayed, *trace);
    if (trace->entries().size() != outline_.story.size()) {
      throw ModelError("nondeterminism: the run went differently when it was repeated");
    }
    return trace;
  }

  [[nodiscard]] std::string history() const {
    if (target_->system.is_served()) {
      throw InputError(
          "--history: a served run has none, since `weir verify` knows no programs; its file replays as it is");
    }
    const Experiment& experiment = target_->experiment;
    std::map<std::string, std::string> settings;
    for (const auto& [key, value] : experiment.pin(target_->setup).settings) {
      settings[key] = value.text;
    }
    FactTaker taker({target_->system, experiment.protocol().name, settings, experiment.properties()});
    target_->replayer.follow(outline_.replayed, taker);
    return std::move(taker.writer).finish(outline_.replayed.run);
  }

  [[nodiscard]] std::string page() const {
    const Selection& story = outline_.story;
    const std::uint32_t kept = target_->system.is_served() ? served_page_entries : page_entries;
    Positions positions(target_->experiment.protocol().build(target_->setup));
    const auto trace =
        go_through({.wants_words = [&](EntryIndex index) { return index + kept >= story.size() || story[index]; },
                    .wants_cells = true,
                    .on_fact = [&](EntryIndex index, ValueView fact) { positions.add(index, fact); }});
    PageHeading heading{title(), boost::describe::enum_to_string(report_.verdict, ""), ending(), replay_->remarks(),
                        filter_.record() ? filter_.record() : outline_.subject};
    if (heading.sentence.empty()) {
      heading.sentence =
          report_.verdict == Verdict::pass ? "The properties held in this run." : report_.why_inconclusive;
    }
    if (story.size() > kept) {
      heading.remarks.push_back(fmt::format("This page has the story and the last {} events.", grouped(kept)));
    }
    heading.remarks.push_back(settings_text(target_->experiment.protocol(), target_->setup));
    heading.remarks.emplace_back(target_->experiment.protocol().assumptions);
    return page_of(*trace, story, positions, heading);
  }

  const ReplayRequest* request_;
  const Replay* replay_;
  const ReplayTarget* target_;
  TraceFilter filter_;
  Outline outline_;
  bool is_story_;
  Report report_;
};

/// The verdict outlives a story for which there is no time.
Report show_run(const ReplayRequest& request, const Replay& replay, std::ostream* story) {
  try {
    if (!replay.is_stopped()) {
      const ReplayOutput output(request, replay);
      output.write_files();
      if (story != nullptr) {
        output.print(*story);
      }
      return output.report();
    }
  } catch (const Stopped&) {
    if (story != nullptr) {
      *story << fmt::format("The run is not shown: {}.\n", request.search.deadline().reason());
    }
  }
  return replay.report(replay.replayed().run.events);
}

}  // namespace

Report show_replay(const ReplayRequest& request, const Replay& replay, std::ostream* story) {
  Report report = show_run(request, replay, story);
  if (story != nullptr) {
    for (const std::string& remark : replay.remarks()) {
      *story << wrapped(remark);
    }
    *story << report.verdict_text({.is_of_a_replay = true}, replay.covered());
  }
  return report;
}

void run_to_the_break(const ReplayRequest& request, const ReplayTarget& target) {
  Trace trace(target.system.names(), {.break_at = request.break_at});
  target.replayer.follow({}, trace);
  if (!trace.has_stopped_debugger()) {
    throw InputError(fmt::format("--break-at: this run has no such handler; its last step is {}", trace.steps()));
  }
}

}  // namespace weir::tools

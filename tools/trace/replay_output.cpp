#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>
#include <weir/verify/history.hpp>

#include <weir/formats/files.hpp>
#include <weir/formats/quantities.hpp>
#include <weir/formats/text.hpp>
#include <weir/trace/explanation.hpp>
#include <weir/trace/replay.hpp>
#include <weir/trace/trace_filter.hpp>
#include "trace_formats.hpp"
#include "trace_page.hpp"

namespace weir::tools {
namespace {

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
        explanation_(*target_, replay.replayed(), replay.cause()),
        is_story_(!request.whole_trace && !request.filter.is_given()),
        report_(replay.report()) {
    if (!report_.failures.empty()) {
      explanation_.describe(report_.failures.front());
    }
  }

  [[nodiscard]] const Report& report() const { return report_; }

  void write_files() const {
    const auto write = [&](const std::optional<std::filesystem::path>& file, auto format) {
      if (file) {
        const auto [trace, selection] = filtered();
        write_text(*file, format(*trace, selection, ending()));
      }
    };
    if (request_->mermaid && is_story_) {
      write_text(*request_->mermaid, mermaid_of(explanation_.told(), explanation_.story().shown, ending()));
    } else {
      write(request_->mermaid, mermaid_of);
    }
    write(request_->json_lines, json_lines_of);
    write(request_->perfetto, chrome_trace_of);
    if (request_->html) {
      write_text(*request_->html, page());
    }
    if (request_->history) {
      write_text(*request_->history, history());
    }
  }

  void print(std::ostream& out) const {
    out << title() << '\n';
    for (const std::string& description : descriptions()) {
      out << wrapped(description);
    }
    if (!report_.failures.empty()) {
      out << '\n' << summary_text(report_.failures.front().summary);
    }
    out << '\n';
    const Trace& outline = explanation_.outline();
    if (is_story_) {
      print_story(out, explanation_.told(), explanation_.story(), explanation_.wording());
    } else {
      const auto [trace, selection] = filtered();
      print_trace(out, *trace, selection, explanation_.wording());
    }
    const std::uint64_t shown = steps_in(outline, explanation_.story().shown);
    const std::uint64_t all = steps_in(outline, Selection(outline.entries().size(), true));
    out << fmt::format("\n{}, digest {}.", counted(all, "step"), digest_text(report_.tally.digest));
    if (is_story_ && shown < all) {
      out << fmt::format(" These {} {}; --all shows every one.", grouped(shown),
                         ending().empty() ? "are the faults and the last" : "bear on the end");
    }
    const std::string settings = settings_text(target_->experiment.protocol(), target_->setup);
    out << '\n' << (settings.empty() ? "" : wrapped(settings));
  }

 private:
  [[nodiscard]] std::string title() const {
    if (target_->replayer.is_explored()) {
      return report_.scope.subject + ", from an explored run";
    }
    const std::optional<std::uint64_t> seed = target_->replayer.seed();
    return report_.scope.subject + (seed ? fmt::format(", {}seed {}", replay_->is_stored() ? "from " : "", *seed)
                                         : ", in the checker's untimed steps");
  }

  [[nodiscard]] std::vector<std::string> descriptions() const {
    const Experiment& experiment = target_->experiment;
    std::vector<std::string> texts;
    if (const Bug* const bug = experiment.bug();
        bug != nullptr && !bug->summary.empty() && !experiment.scenario().fixed) {
      texts.push_back(fmt::format("The bug: {}.", bug->summary));
    }
    if (const std::string& description = experiment.scenario().description; !description.empty()) {
      texts.push_back("The scenario: " +
                      detail::printable(boost::trim_copy(boost::replace_all_copy(description, "\n", " "))));
    }
    return texts;
  }

  [[nodiscard]] std::string ending() const {
    const std::optional<Violation>& violation = replay_->replayed().run.violation;
    return violation ? fmt::format("{} is broken. {}", violation->property, explanation_.wording()(violation->sentence))
                     : replay_->replayed().crash.value_or("");
  }

  [[nodiscard]] std::pair<std::unique_ptr<Trace>, Selection> filtered() const {
    Selection selection(explanation_.outline().entries().size(), true);
    const auto apply_filter = [&](const Trace& trace) {
      for (std::size_t index = 0; index < selection.size(); ++index) {
        selection[index] = selection[index] && filter_.admits(trace.entries()[index]);
      }
    };
    apply_filter(explanation_.outline());
    auto trace = explanation_.retrace(
        {.wants_words = [&](EntryIndex index) { return index < selection.size() && selection[index]; }});
    apply_filter(*trace);
    return {std::move(trace), std::move(selection)};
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
    target_->replayer.follow(replay_->replayed(), taker);
    return std::move(taker.writer).finish(replay_->replayed().run);
  }

  [[nodiscard]] std::string page() const {
    PageHeading heading{title(), boost::describe::enum_to_string(report_.verdict, ""), ending(), descriptions(),
                        replay_->remarks()};
    if (heading.sentence.empty()) {
      heading.sentence =
          report_.verdict == Verdict::pass ? "The properties held in this run." : report_.why_inconclusive;
    }
    heading.remarks.push_back(settings_text(target_->experiment.protocol(), target_->setup));
    heading.remarks.emplace_back(target_->experiment.protocol().assumptions);
    return page_of(*target_, explanation_, std::move(heading), request_->filter, filter_);
  }

  const ReplayRequest* request_;
  const Replay* replay_;
  const ReplayTarget* target_;
  TraceFilter filter_;
  Explanation explanation_;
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
  return replay.report();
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
  Trace trace(target.system, nullptr, {.break_at = request.break_at});
  target.replayer.follow({}, trace);
  if (!trace.has_stopped_debugger()) {
    throw InputError(fmt::format("--break-at: this run has no such handler; its last step is {}", trace.steps()));
  }
}

}  // namespace weir::tools

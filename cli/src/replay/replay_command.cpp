#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <sstream>
#include <weir/detail/history.hpp>
#include <weir/errors.hpp>

#include "cutoff.hpp"
#include "debugger.hpp"
#include "failures.hpp"
#include "files.hpp"
#include "quantities.hpp"
#include "replay.hpp"
#include "trace_filter.hpp"
#include "trace_formats.hpp"
#include "trace_page.hpp"

namespace weir::cli {
namespace {

constexpr std::uint64_t longest_story = 400;
constexpr std::uint64_t steps_of_a_pass = 40;

std::string settings_text(const Protocol& protocol, const Setup& setup) {
  std::vector<std::string> changed;
  for (std::size_t index = 0; index < protocol.settings.size(); ++index) {
    if (const Setting& setting = protocol.settings[index]; setup.values()[index] != setting.usual) {
      changed.push_back(fmt::format("{}={}", setting.name, setting.text(setup.values()[index])));
    }
  }
  return changed.empty() ? "" : fmt::format("Settings, where not the default: {}", fmt::join(changed, " "));
}

/// Keeps the faults, and the last so many steps.
Selection last_steps(const Chronicle& chronicle, Selection selection, std::uint64_t steps) {
  std::optional<std::uint32_t> counted;
  std::uint64_t seen = 0;
  for (std::size_t index = selection.size(); index-- > 0;) {
    const Moment& moment = chronicle.moments()[index];
    seen += selection[index] && moment.is_handler() && std::exchange(counted, moment.step) != moment.step ? 1U : 0U;
    selection[index] = selection[index] && (seen <= steps || moment.has_fault || moment.kind == Moment::Kind::note);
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
class Showing {
 public:
  Showing(const Arguments& arguments, const Replay& replay)
      : arguments_(&arguments),
        replay_(&replay),
        target_(&replay.target()),
        filter_(arguments, target_->system.names(), target_->replayer.is_timed()),
        outline_(target_->replayer.outline(replay.replayed())),
        is_story_(!arguments_->whole_trace && !filter_.is_given()),
        report_(replay.report(outline_.steps)) {}

  [[nodiscard]] const Report& report() const { return report_; }

  void write_files() const {
    const auto write = [&](const std::optional<std::filesystem::path>& file, bool as_story, auto format) {
      if (file) {
        const auto [chronicle, selection] = narrate(as_story);
        write_text(*file, format(*chronicle, selection, ending()));
      }
    };
    write(arguments_->mermaid, is_story_, mermaid_of);
    write(arguments_->json_lines, false, json_lines_of);
    write(arguments_->perfetto, false, chrome_trace_of);
    if (arguments_->html) {
      write_text(*arguments_->html, page());
    }
    if (arguments_->history) {
      write_text(*arguments_->history, history());
    }
  }

  void print(std::ostream& out) const {
    const std::string settings = settings_text(target_->experiment.protocol(), target_->setup);
    out << title() << '\n' << (settings.empty() ? "" : wrapped(settings)) << '\n';
    const auto [chronicle, selection] = narrate(is_story_);
    print_trace(out, *chronicle, selection, is_story_);
    const std::uint64_t shown = steps_in(*chronicle, selection);
    const std::uint64_t all = steps_in(*chronicle, Selection(selection.size(), true));
    out << fmt::format("\n{}, digest {}.", counted(all, "step"), digest_text(report_.tally.digest));
    if (is_story_ && shown < all) {
      const bool is_whole_story = shown == steps_in(*chronicle, outline_.story) && !ending().empty();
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

  [[nodiscard]] std::pair<std::unique_ptr<Chronicle>, Selection> narrate(bool as_story) const {
    Selection selection = outline_.story;
    if (as_story && target_->replayer.is_timed()) {
      selection = last_steps(*outline_.chronicle, selection, ending().empty() ? steps_of_a_pass : longest_story);
    }
    const auto apply_filter = [&](const Chronicle& chronicle, bool to_all) {
      for (std::size_t index = 0; !as_story && index < selection.size(); ++index) {
        selection[index] = (to_all || selection[index]) && filter_.admits(chronicle.moments()[index]);
      }
    };
    apply_filter(*outline_.chronicle, true);
    auto chronicle =
        go_through({.wants_words = [&](MomentIndex index) { return index < selection.size() && selection[index]; }});
    apply_filter(*chronicle, false);
    return {std::move(chronicle), std::move(selection)};
  }

  [[nodiscard]] std::unique_ptr<Chronicle> go_through(ChronicleOptions options) const {
    auto chronicle = std::make_unique<Chronicle>(target_->system.names(), std::move(options));
    target_->replayer.run(chronicle.get());
    if (chronicle->moments().size() != outline_.story.size()) {
      throw ModelError("nondeterminism: the run went differently when it was repeated");
    }
    return chronicle;
  }

  [[nodiscard]] std::string history() const {
    const Experiment& experiment = target_->experiment;
    std::map<std::string, std::string> settings;
    for (const auto& [key, value] : experiment.pin(target_->setup).settings) {
      settings[key] = value.text;
    }
    FactTaker taker({target_->system, experiment.protocol().name, settings, experiment.properties()});
    const Replayed replayed = target_->replayer.run(&taker);
    return std::move(taker.writer).finish(replayed.run);
  }

  [[nodiscard]] std::string page() const {
    const Selection& story = outline_.story;
    Positions positions(target_->experiment.protocol().build(target_->setup));
    const auto chronicle = go_through(
        {.wants_words = [&](MomentIndex index) { return index + page_moments >= story.size() || story[index]; },
         .wants_cells = true,
         .on_fact = [&](MomentIndex index, ValueView fact) { positions.add(index, fact); }});
    PageHeading heading{title(), boost::describe::enum_to_string(report_.verdict, ""), ending(), replay_->remarks(),
                        filter_.record() ? filter_.record() : outline_.subject};
    if (heading.sentence.empty()) {
      heading.sentence =
          report_.verdict == Verdict::pass ? "The properties held in this run." : report_.why_inconclusive;
    }
    if (story.size() > page_moments) {
      heading.remarks.push_back(fmt::format("This page has the story and the last {} events.", grouped(page_moments)));
    }
    heading.remarks.push_back(settings_text(target_->experiment.protocol(), target_->setup));
    heading.remarks.emplace_back(target_->experiment.protocol().assumptions);
    return page_of(*chronicle, story, positions, heading);
  }

  const Arguments* arguments_;
  const Replay* replay_;
  const ReplayTarget* target_;
  TraceFilter filter_;
  Outline outline_;
  bool is_story_;
  Report report_;
};

void run_to_the_break(const Invocation& invocation, const ReplayTarget& target) {
  Chronicle chronicle(target.system.names(), {.break_at = invocation.arguments.break_at});
  target.replayer.run(&chronicle);
  if (!chronicle.has_stopped_debugger()) {
    throw InputError(fmt::format("--break-at: this run has no such handler; its last step is {}", chronicle.steps()));
  }
}

/// The verdict outlives a story for which there is no time.
Report show(const Invocation& invocation, const Replay& replay, std::ostream& out) {
  const Arguments& arguments = invocation.arguments;
  try {
    if (!replay.is_stopped()) {
      const Showing showing(arguments, replay);
      showing.write_files();
      if (!arguments.json || arguments.junit) {
        showing.print(out);
      }
      return showing.report();
    }
  } catch (const Stopped&) {
    out << fmt::format("The run is not shown: {}.\n", why_stopped(invocation));
  }
  return replay.report(replay.replayed().run.events);
}

}  // namespace

int replay_command(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (std::error_code ignored;
      !invocation.targets_a_protocol() && std::filesystem::is_directory(arguments.target, ignored)) {
    return replay_folder(invocation);
  }
  const Cutoff cutoff(invocation);
  Replay replay(invocation, invocation.read_target(), arguments.target, cutoff.flag());
  if (arguments.break_at) {
    require_debugger(invocation);
  }
  // Which run a file shows has to be settled first. A seed's goes to the break before it can crash or hang.
  if (arguments.break_at && !replay.is_stored()) {
    run_to_the_break(invocation, replay.target());
  }
  replay.decide();
  if (arguments.break_at && replay.is_stored()) {
    run_to_the_break(invocation, replay.target());
  }
  // A trace can be too long to hold, so it is kept only for the JUnit file.
  std::ostringstream kept;
  std::ostream& out = arguments.junit || arguments.json ? kept : *invocation.console.out;
  Report report = show(invocation, replay, out);
  for (const std::string& remark : replay.remarks()) {
    out << wrapped(remark);
  }
  out << report.verdict_text(arguments, replay.covered());
  if (arguments.junit) {
    publish(invocation, report, kept.str());
  }
  if (arguments.json) {
    Json json = report.json(arguments);
    add_run_keys(json, report);
    replay.add_keys(json);
    print_json(json, invocation.console);
  } else {
    *invocation.console.out << kept.str();
  }
  return report.exit_status();
}

}  // namespace weir::cli

#include "replayer.hpp"

#include <fmt/format.h>

#include <weir/detail/guard.hpp>

#include "cutoff.hpp"
#include "mentions.hpp"

namespace weir::cli {
namespace {

constexpr std::size_t longest_trail = 5000;

class TrailTaker final : public Tracer {
 public:
  explicit TrailTaker(Names names) : names_(names) {}

  void on(const TraceEvent& event) override {
    const bool begins_step =
        event.kind == TraceEvent::Kind::handled || (event.kind == TraceEvent::Kind::called && !event.peer);
    if (begins_step) {
      is_open_ = trail.size() < longest_trail;
      is_full = !is_open_;
      trail.resize(std::min(trail.size() + 1, longest_trail));
      digest_ = 0;
    }
    // What a step sends and reports is part of it, so the handler that has changed is the one that is named.
    if (is_open_ && event.kind != TraceEvent::Kind::returned && event.value) {
      digest_ = detail::fold(detail::fold(digest_, event.value.digest()), detail::hash_text(event.actor.text(names_)));
      trail.back() = static_cast<std::uint16_t>(detail::scramble(digest_));
    }
  }

  std::vector<std::uint16_t> trail;
  std::atomic<bool> is_full = false;

 private:
  Names names_;
  std::uint64_t digest_ = 0;
  bool is_open_ = false;
};

}  // namespace

Replayed Replayer::run_until(const std::atomic<bool>* stop, Tracer* tracer) const {
  Replayed replayed;
  const auto go_through = [&] {
    if (const Path* const path = std::get_if<Path>(&source_)) {
      PathResult result = replay_path(*system_, experiment_->rules(), Bounds::of(*experiment_), *path, tracer, stop);
      replayed = {std::move(result.run), result.diverged_at, result.why_inconclusive};
      return;
    }
    const TimedRun* const timed = std::get_if<TimedRun>(&source_);
    replayed.run = simulate(*system_, experiment_->rules(),
                            {.seed = timed != nullptr ? 0 : seed().value_or(0),
                             .script = timed != nullptr ? &timed->script : nullptr,
                             .tracer = tracer,
                             .stop = stop});
  };
  replayed.crash = detail::run_guarded(go_through, guard_.stall, guard_.stop);
  return replayed;
}

Replayed Replayer::run(Tracer* tracer) const {
  Replayed replayed = run_until(guard_.stop, tracer);
  if (replayed.run.abandoned || (replayed.crash && guard_.stop != nullptr && *guard_.stop)) {
    throw Stopped();
  }
  return replayed;
}

Outline Replayer::outline(Replayed replayed) const {
  Outline outline{std::move(replayed)};
  const std::optional<Violation>& violation = outline.replayed.run.violation;
  outline.subject = violation ? record_in_sentence(violation->sentence, system_->names()) : std::nullopt;
  outline.chronicle = std::make_unique<Chronicle>(system_->names(), ChronicleOptions{.subject = outline.subject});
  run(outline.chronicle.get());
  Ending ending = violation || outline.replayed.crash ? Ending::at_a_step : Ending::well;
  ending = violation && violation->property == progress_property ? Ending::stuck : ending;
  outline.story = story_of(*outline.chronicle, ending);
  outline.steps = is_timed() ? steps_in(*outline.chronicle, outline.story) : outline.chronicle->steps();
  return outline;
}

std::uint64_t Replayer::story_steps(const RunResult& result) const {
  try {
    return outline({result}).steps;
  } catch (const Stopped&) {
    return result.events;
  } catch (const std::bad_alloc&) {
    return result.events;
  }
}

std::vector<std::uint16_t> Replayer::trail() const {
  TrailTaker taker(system_->names());
  run_until(&taker.is_full, &taker);
  return std::move(taker.trail);
}

std::string Replayer::divergence(const Replayed& replayed) const {
  if (replayed.left_path_at) {
    return fmt::format("at step {}", *replayed.left_path_at);
  }
  const TimedRun* const timed = std::get_if<TimedRun>(&source_);
  if (timed == nullptr || timed->digest == replayed.run.digest) {
    return "";
  }
  const std::vector<std::uint16_t> now = trail();
  const auto [ours, theirs] = std::ranges::mismatch(now, timed->trail);
  const auto same = ours - now.begin();
  if (ours != now.end() && theirs != timed->trail.end()) {
    return fmt::format("at step {}", same + 1);
  }
  return now.size() == timed->trail.size() && now.size() < longest_trail ? "in its timing"
                                                                         : fmt::format("after step {}", same);
}

std::optional<std::uint64_t> Replayer::seed() const {
  if (const TimedRun* const timed = std::get_if<TimedRun>(&source_)) {
    return timed->seed;
  }
  const std::uint64_t* const seed = std::get_if<std::uint64_t>(&source_);
  return seed != nullptr ? std::optional(*seed) : std::nullopt;
}

}  // namespace weir::cli

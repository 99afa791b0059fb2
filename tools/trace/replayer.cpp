#include <weir/trace/replayer.hpp>

#include <fmt/format.h>

#include <weir/detail/packing.hpp>

namespace weir::tools {
namespace {

constexpr std::size_t longest_trail = 5000;

/// A tracer throws this when it has seen all that it needs.
struct Halt {};

bool begins_handler(const TraceEvent& event) {
  return event.kind == TraceEvent::Kind::handled || event.kind == TraceEvent::Kind::called;
}

class HandlerCounter final : public Tracer {
 public:
  explicit HandlerCounter(detail::Worker& worker) : worker_(&worker) {}

  void on(const TraceEvent& event) override {
    if (begins_handler(event)) {
      worker_->publish(++handlers_);
    }
  }

 private:
  detail::Worker* worker_;
  std::uint64_t handlers_ = 0;
};

/// Passes a run on to another tracer, and halts it just before the handler that would crash.
class CrashBarrier final : public Tracer {
 public:
  CrashBarrier(Tracer& tracer, std::uint64_t fatal_handler) : tracer_(&tracer), handlers_left_(fatal_handler) {}

  void on(const TraceEvent& event) override {
    tracer_->on(event);
    handlers_left_ -= begins_handler(event) ? 1U : 0U;
    if (handlers_left_ == 0) {
      throw Halt();
    }
  }

 private:
  Tracer* tracer_;
  std::uint64_t handlers_left_;
};

class TrailTaker final : public Tracer {
 public:
  explicit TrailTaker(Names names) : names_(names) {}

  void on(const TraceEvent& event) override {
    const bool begins_step =
        event.kind == TraceEvent::Kind::handled || (event.kind == TraceEvent::Kind::called && !event.peer);
    if (begins_step && trail.size() == longest_trail) {
      throw Halt();
    }
    if (begins_step) {
      trail.emplace_back();
      digest_ = 0;
    }
    // What a step sends and reports is part of it, so the handler that has changed is the one that is named.
    if (!trail.empty() && event.kind != TraceEvent::Kind::returned && event.value) {
      digest_ = detail::fold(detail::fold(digest_, event.value.digest()), detail::hash_text(event.actor.text(names_)));
      trail.back() = static_cast<std::uint16_t>(detail::scramble(digest_));
    }
  }

  std::vector<std::uint16_t> trail;

 private:
  Names names_;
  std::uint64_t digest_ = 0;
};

}  // namespace

Replayed Replayer::run(Tracer& tracer, const Deadline& deadline) const {
  if (const Path* const path = std::get_if<Path>(&source_)) {
    PathResult result = replay_path(*system_, experiment_->rules(), Bounds::of(*experiment_), *path, &tracer, deadline);
    return {std::move(result.run), result.diverged_at, result.why_inconclusive};
  }
  const TimedRun* const timed = std::get_if<TimedRun>(&source_);
  return {simulate(*system_, experiment_->rules(),
                   {.seed = timed != nullptr ? 0 : seed().value_or(0),
                    .script = timed != nullptr ? &timed->script : nullptr,
                    .tracer = &tracer,
                    .deadline = deadline,
                    .inputs = timed != nullptr ? timed->inputs.get() : nullptr,
                    .branch = branch_})};
}

Replayed Replayer::try_out() const {
  const auto work = [&](detail::Worker& worker) {
    HandlerCounter counter(worker);
    worker.send(detail::pack(run(counter, worker.deadline())));
  };
  const auto outcome = detail::run_in_worker(limits_.worker, {work});
  if (const auto* const loss = std::get_if<detail::WorkerLoss>(&outcome)) {
    if (loss->cause == detail::WorkerLoss::Cause::memory) {
      throw std::bad_alloc();
    }
    if (loss->cause == detail::WorkerLoss::Cause::stopped) {
      throw Stopped();
    }
    return {.crash = loss->what, .fatal_handler = loss->position};
  }
  auto replayed = detail::unpack<Replayed>(std::get<std::string>(outcome));
  if (replayed.run.abandoned) {
    throw Stopped();
  }
  return replayed;
}

void Replayer::follow(const Replayed& tried, Tracer& tracer) const {
  follow_until(limits_.is_debugged ? Deadline{} : limits_.worker.deadline, tried, tracer);
}

void Replayer::follow_until(const Deadline& deadline, const Replayed& tried, Tracer& tracer) const try {
  const bool is_barred = tried.crash && !limits_.is_debugged;
  if (is_barred && tried.fatal_handler == 0) {
    return;
  }
  CrashBarrier barrier(tracer, tried.fatal_handler);
  if (run(is_barred ? barrier : tracer, deadline).run.abandoned) {
    throw Stopped();
  }
} catch (const Halt&) {
  return;
}

Replayer Replayer::branched(const Branch& branch) const {
  Replayer other = *this;
  other.branch_ = branch;
  return other;
}

std::vector<std::uint16_t> Replayer::trail(const Replayed& tried) const {
  TrailTaker taker(system_->names());
  follow_until({}, tried, taker);
  return std::move(taker.trail);
}

std::string Replayer::divergence(const Replayed& tried) const {
  if (tried.left_path_at) {
    return fmt::format("at step {}", *tried.left_path_at);
  }
  const TimedRun* const timed = std::get_if<TimedRun>(&source_);
  if (timed == nullptr || timed->digest == tried.run.digest) {
    return "";
  }
  const std::vector<std::uint16_t> now = trail(tried);
  const auto [ours, theirs] = std::ranges::mismatch(now, timed->trail);
  const auto same = ours - now.begin();
  if (ours != now.end() && theirs != timed->trail.end()) {
    return fmt::format("at step {}", same + 1);
  }
  return now.size() == timed->trail.size() && now.size() < longest_trail ? "in its timing"
                                                                         : fmt::format("after step {}", same);
}

bool Replayer::is_explored() const {
  const auto* const timed = std::get_if<TimedRun>(&source_);
  return timed != nullptr && timed->is_explored;
}

std::optional<std::uint64_t> Replayer::seed() const {
  if (const TimedRun* const timed = std::get_if<TimedRun>(&source_)) {
    return timed->is_explored ? std::nullopt : std::optional(timed->origin());
  }
  const std::uint64_t* const seed = std::get_if<std::uint64_t>(&source_);
  return seed != nullptr ? std::optional(*seed) : std::nullopt;
}

}  // namespace weir::tools

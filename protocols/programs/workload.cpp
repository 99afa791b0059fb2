#include "workload.hpp"

#include <fmt/format.h>

#include <csignal>
#include <weir/detail/spelling.hpp>

namespace weir::programs {
namespace {

constexpr std::uint32_t failures_to_be_stuck = 3;

const detail::ProgramOptions& options(const Context& ctx) { return ctx.settings<detail::ProgramOptions>(); }

std::vector<Records> unsettled_before(const Workload::Member& producer, std::uint32_t end) {
  std::vector<Records> runs;
  std::uint32_t first = producer.settled.prefix;
  const auto add_up_to = [&](std::uint32_t last_end) {
    if (producer.tokens && first < last_end) {
      runs.push_back({*producer.tokens, first, last_end - first});
    }
  };
  for (const auto& [island, island_end] : producer.settled.islands) {
    add_up_to(island);
    first = island_end;
  }
  add_up_to(end);
  return runs;
}

void report_stuck(Context& ctx, ActorId program, std::string_view what, std::optional<Records> records = std::nullopt) {
  ctx.report(Stuck{fmt::format("{} {}.", program.text(ctx.settings<ProgramNames>().names), what), records});
  ctx.cut_off();
}

}  // namespace

void Workload::on(Context& ctx, const Start& /*start*/) {
  if (options(ctx).token_streams() > 0) {
    on(ctx, Release{});
  }
}

void Workload::on(Context& ctx, const Release& /*release*/) {
  // The host cannot keep a finer pace than this, so faster records go in bursts.
  constexpr Duration tick = std::chrono::milliseconds(1);
  const Duration interval = options(ctx).record_interval;
  const std::uint32_t left = options(ctx).records - released;
  const std::uint32_t count =
      interval == Duration::zero() ? left : std::clamp(static_cast<std::uint32_t>(tick / interval), 1U, left);
  for (const auto& [node, member] : programs) {
    if (member.tokens && member.is_running) {
      ctx.emit(detail::Feed{{*member.tokens, released, count}});
    }
  }
  released += count;
  if (count == left) {
    end_input(ctx);
  } else {
    ctx.after(interval * count, Release{});
  }
}

void Workload::end_input(Context& ctx) {
  has_input_ended = true;
  ctx.cancel(Release{});
  for (const auto& [node, member] : programs) {
    if (member.tokens && member.is_running) {
      ctx.emit(detail::EndInput{node});
    }
    renew_patience(ctx, node);
  }
}

void Workload::on(Context& ctx, const detail::Started& /*started*/) {
  Member& member = programs[ctx.sender()];
  member.is_running = true;
  for (const Records& records : unsettled_before(member, released)) {
    ctx.emit(detail::Feed{records});
  }
  if (has_input_ended || !member.tokens) {
    ctx.emit(detail::EndInput{ctx.sender()});
  }
}

// Of what a producer speaks of, those records that it has been given.
std::optional<Records> Workload::settle(Context& ctx, const Records& records) {
  Member& member = programs[ctx.sender()];
  if (records.stream != member.tokens || records.first >= released) {
    return std::nullopt;
  }
  const Records fed{records.stream, records.first, std::min(records.count, released - records.first)};
  if (member.settled.next_missing(fed.first) < fed.end()) {
    member.settled.insert(fed.first, fed.end());
    note_progress(ctx, ctx.sender());
  }
  return fed;
}

void Workload::vouch(Context& ctx, const Records& records) {
  ctx.report(Vouched{records});
  owe(ctx, records);
}

void Workload::on(Context& ctx, const detail::SaidOk& said) {
  if (const std::optional<Records> records = settle(ctx, said.records)) {
    vouch(ctx, *records);
  }
}

void Workload::on(Context& ctx, const detail::SaidFailed& said) {
  if (const std::optional<Records> records = settle(ctx, said.records)) {
    ctx.report(GivenUp{*records});
  }
}

void Workload::on(Context& ctx, const Covered& covered) {
  const Records& records = covered.originals;
  owe(ctx, records);
  if (detail::NumberSet& known = programs[records.stream.owner].covered;
      known.next_missing(records.first) < records.end()) {
    known.insert(records.first, records.end());
    note_progress(ctx, records.stream.owner);
  }
}

void Workload::note_progress(Context& ctx, ActorId program) {
  programs[program].failures = 0;
  renew_patience(ctx, program);
}

// Only a producer has work with an end that Weir knows of.
void Workload::renew_patience(Context& ctx, ActorId program) {
  if (const Member& member = programs[program];
      member.tokens && !member.is_done && have_faults_stopped && has_input_ended) {
    ctx.after(options(ctx).patience, OutOfPatience{program});
  }
}

void Workload::on(Context& ctx, const OutOfPatience& timeout) {
  const Member& member = programs[timeout.program];
  const std::uint32_t first_open = member.covered.next_missing(member.settled.prefix);
  const bool has_open = first_open < released;
  const Records record{member.tokens.value_or(StreamId{}), first_open};
  report_stuck(
      ctx, timeout.program,
      fmt::format("got nowhere for {} after faults had stopped: {}", detail::duration_text(options(ctx).patience),
                  has_open ? "record " + record.text({}) + " was still not acknowledged"
                           : "it had nothing left to send, but did not end"),
      has_open ? std::optional(record) : std::nullopt);
}

void Workload::retire(Context& ctx, ActorId program) {
  programs[program].is_done = true;
  ctx.cancel(OutOfPatience{program});
  ctx.emit(detail::Done{program});
}

void Workload::on(Context& ctx, const detail::Exited& exited) {
  const ActorId program = ctx.sender();
  Member& member = programs[program];
  member.is_running = false;
  const bool has_succeeded = !exited.was_stopped && exited.signal == 0 && exited.status == 0;
  if (has_succeeded) {
    // To end before the input has is to drop the rest of it.
    for (const Records& records : unsettled_before(member, has_input_ended ? released : options(ctx).records)) {
      vouch(ctx, records);
    }
  }
  ctx.report(LifeEnded{program, has_succeeded});
  const bool is_weirs_signal = exited.was_stopped && (exited.signal == SIGTERM || exited.signal == SIGKILL);
  if (exited.signal != 0 && !is_weirs_signal) {
    report_stuck(ctx, program, fmt::format("died of signal {}, which Weir did not send", exited.signal));
  } else if (has_succeeded || (is_winding_down && !member.tokens)) {
    retire(ctx, program);
    follow_consumers(ctx);
  } else if (!exited.was_stopped && !exited.met_faults && ++member.failures == failures_to_be_stuck) {
    report_stuck(ctx, program,
                 fmt::format("failed {} times in a row, last with status {}, although no fault struck",
                             failures_to_be_stuck, exited.status));
  }
}

void Workload::on(Context& ctx, const detail::Hung& hung) {
  report_stuck(ctx, ctx.sender(), detail::printable(hung.how));
}

void Workload::on(Context& ctx, const detail::FaultsStopped& /*stopped*/) {
  have_faults_stopped = true;
  for (const auto& [node, member] : programs) {
    renew_patience(ctx, node);
  }
  follow_consumers(ctx);
}

// Time goes on for the read-back, but no program is there to be waited for.
void Workload::on(Context& ctx, const detail::OutsideEnded& /*ended*/) {
  stage = Stage::no_consumers;
  drain.end(ctx);
  ctx.cancel(Release{});
  for (auto& [node, member] : programs) {
    member.is_done = true;
    ctx.cancel(OutOfPatience{node});
  }
}

void Workload::on(Context& ctx, const detail::WindDown& /*wind_down*/) {
  end_input(ctx);
  // Consumers, and a pipeline before them, may yet drain in the time that is left.
  if (options(ctx).consumers == 0) {
    stop_all_but_producers(ctx);
  }
}

void Workload::stop_all_but_producers(Context& ctx) {
  is_winding_down = true;
  for (const auto& [node, member] : programs) {
    if (!member.tokens && member.is_running) {
      ctx.emit(detail::Terminate{node});
    } else if (!member.tokens && !member.is_done) {
      retire(ctx, node);
    }
  }
}

}  // namespace weir::programs

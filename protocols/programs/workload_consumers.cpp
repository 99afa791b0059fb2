// How a run with consumers ends: it drains, they close, and only then can a missing effect be held against them.
#include "workload.hpp"

namespace weir::programs {

void Workload::on(Context& ctx, const detail::Consumed& consumed) {
  for (const detail::Consumed::Run& run : consumed.runs) {
    const auto producer = std::ranges::find_if(programs, [&](const auto& entry) {
      return entry.second.tokens == detail::token_stream(entry.first, run.rank);
    });
    if (producer == programs.end()) {
      continue;
    }
    const Records records{detail::token_stream(producer->first, run.rank), run.first, run.count};
    ctx.report(Processed{records});
    if (drain.note_effects(ctx, records)) {
      note_progress(ctx, ctx.sender());
    }
  }
}

void Workload::owe(Context& ctx, const Records& records) {
  if (stage != Stage::no_consumers && records.stream.incarnation == StreamId::of_tokens) {
    drain.owe(ctx, records);
  }
}

void Workload::on(Context& ctx, const Drain::Elapsed& elapsed) {
  is_out_of_patience = elapsed.wait == Drain::Wait::in_any_case;
  close(ctx);
  follow_consumers(ctx);
}

void Workload::close(Context& ctx) {
  stage = Stage::closing;
  drain.end(ctx);
  stop_all_but_producers(ctx);
}

void Workload::follow_consumers(Context& ctx) {
  const auto is_any_left = [&](auto is_of_role) {
    return std::ranges::any_of(
        programs, [&](const auto& entry) { return !entry.second.is_done && std::invoke(is_of_role, entry.second); });
  };
  if (stage == Stage::consuming && have_faults_stopped && !is_any_left(&Member::tokens)) {
    is_any_left(&Member::is_consumer) ? drain.begin(ctx) : close(ctx);
  }
  if (stage == Stage::closing && !is_any_left(&Member::is_consumer)) {
    stage = Stage::no_consumers;
    ctx.report(
        Drained{is_out_of_patience ? std::optional(ctx.settings<detail::ProgramOptions>().patience) : std::nullopt});
  }
}

}  // namespace weir::programs

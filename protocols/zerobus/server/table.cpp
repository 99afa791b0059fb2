#include <weir/zerobus/table.hpp>

#include "../shared.hpp"

namespace weir::zerobus {

void Table::on(Context& ctx, const CommitRows& commit) {
  rows.insert(rows.end(), commit.rows.begin(), commit.rows.end());
  log_position = commit.log_position;
  ctx.call(reader, TableChanged{});
}

void Table::on(Context& ctx, const GetLogPosition& /*get*/) const { ctx.call(ctx.sender(), LogPosition{log_position}); }

void Table::on(Context& ctx, const Query& query) const {
  ctx.call(ctx.sender(), Rows{query.from, {rows.begin() + query.from.value, rows.end()}});
}

void Materialiser::on(Context& ctx, const Start& /*start*/) const { ctx.call(table, GetLogPosition{}); }

void Materialiser::on(Context& ctx, const LogPosition& stored) {
  materialised = std::min(stored.position, ctx.log_end(write_ahead_log));
  durable = materialised;
  // A log that has been lost will be written again from where it now ends.
  if (materialised < stored.position) {
    ctx.call(table, CommitRows{{}, materialised});
  }
}

void Materialiser::on(Context& ctx, const LogDurable& log) {
  durable = log.end;
  carry_on(ctx);
}

void Materialiser::on(Context& ctx, const Materialise& /*materialise*/) {
  ctx.require(durable <= ctx.log_end(write_ahead_log), "Only what the log holds is materialised");
  const std::uint32_t count = decide(ctx, server_options(ctx).materialise_covers, 1, durable - materialised);
  CommitRows commit{{}, materialised + count};
  commit.rows.reserve(count);
  for (; materialised < commit.log_position; ++materialised) {
    const auto entry = ctx.read<WalEntry>(write_ahead_log, materialised);
    commit.rows.push_back({entry.records, entry.payload});
  }
  ctx.call(table, std::move(commit));
  carry_on(ctx);
}

void Materialiser::on(Context& ctx, const AwaitCaughtUp& /*await*/) {
  waiting_reader = ctx.sender();
  carry_on(ctx);
}

void Materialiser::carry_on(Context& ctx) {
  if (materialised < durable) {
    if (!ctx.is_armed(Materialise{})) {
      ctx.after(server_options(ctx).materialise_delay, Materialise{});
    }
  } else if (waiting_reader && materialised == ctx.log_end(write_ahead_log)) {
    ctx.call(std::exchange(waiting_reader, {}), CaughtUp{});
  }
}

void Reader::on(Context& ctx, const TableChanged& /*changed*/) const {
  soon(ctx, *this, application_options(ctx).query_delay, Look{});
}

void Reader::on(Context& ctx, const Look& /*look*/) const { ctx.call(table, Query{next}); }

void Reader::on(Context& ctx, const Rows& answer) {
  const bool is_read_back = reading_back && answer.from == Position{};
  Position position = answer.from;
  for (const Row& row : answer.rows) {
    if (position >= next) {
      ctx.reach(probes::row_read);
      ctx.report(facts::Read{row.records, write_ahead_log, next});
      ++next;
    }
    if (is_read_back) {
      ctx.report(facts::Found{row.records, position, row.payload.originals(row.records.count)});
    }
    ++position;
  }
  if (is_read_back) {
    reading_back = false;
    ctx.finish();
  }
}

void Reader::on(Context& ctx, const FinalRead& /*read*/) const { ctx.call(materialiser, AwaitCaughtUp{}); }

void Reader::on(Context& ctx, const CaughtUp& /*caught_up*/) {
  reading_back = true;
  ctx.call(table, Query{});
}

}  // namespace weir::zerobus

// The gateway as the table's reader, since only its ledger says which records a row holds.
#include <weir/detail/wire.hpp>
#include <weir/programs/facts.hpp>

#include "../shared.hpp"
#include "gateway.hpp"

namespace weir::zerobus {

void Gateway::on(Context& ctx, const TableChanged& /*changed*/) const { ctx.call(peers_.table, Query{next_row_}); }

void Gateway::look_up(std::span<const Row> rows, const std::function<void(const Requests&)>& visit) const {
  while (!rows.empty()) {
    const std::uint32_t payload = rows.front().payload.first;
    const LedgerEntry& entry = *std::prev(std::ranges::upper_bound(ledger_, payload, {}, &LedgerEntry::first_payload));
    const std::uint32_t place = payload - entry.first_payload;
    std::uint32_t count = 1;
    while (count < rows.size() && place + count < entry.requests.count &&
           rows[count].payload.first == payload + count) {
      ++count;
    }
    visit(entry.requests.part(place, count));
    rows = rows.subspan(count);
  }
}

void Gateway::on(Context& ctx, const Rows& answer) {
  const std::span fresh = std::span(answer.rows).subspan(next_row_ - answer.from);
  std::vector<Records> submissions;
  for (const Row& row : fresh) {
    detail::append_run(submissions, row.records);
  }
  for (const Records& run : submissions) {
    ctx.reach(probes::row_read);
    ctx.report(facts::Read{run, write_ahead_log, next_row_});
    next_row_ = next_row_ + run.count;
  }
  std::vector<Records> numbers;
  look_up(fresh, [&](const Requests& held) {
    detail::append_run(numbers, {{}, held.first_row, held.count * held.rows_each});
  });
  for (const Records& run : numbers) {
    ctx.emit(detail::Queryable{run.first, run.count});
  }
  if (is_reading_back_ && answer.from == Position{}) {
    read_back(ctx, answer.rows);
  }
}

void Gateway::read_back(Context& ctx, std::span<const Row> rows) const {
  std::vector<Records> stored;
  look_up(rows, [&](const Requests& held) {
    for (const Records& originals : held.originals) {
      detail::append_run(stored, originals);
    }
  });
  Position position;
  for (const Records& originals : stored) {
    ctx.report(programs::Stored{originals, position});
    position = position + originals.count;
  }
  ctx.finish();
}

void Gateway::on(Context& ctx, const FinalRead& /*read*/) const { ctx.call(peers_.materialiser, AwaitCaughtUp{}); }

void Gateway::on(Context& ctx, const CaughtUp& /*caught_up*/) {
  is_reading_back_ = true;
  ctx.call(peers_.table, Query{});
}

}  // namespace weir::zerobus

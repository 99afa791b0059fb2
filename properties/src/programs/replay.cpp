#include <weir/detail/wire.hpp>
#include <weir/programs/monitors.hpp>

#include "../sentence.hpp"

namespace weir::programs {
namespace {

bool holds(const auto& runs, const Records& record) {
  return std::ranges::any_of(runs, [&](const Records& run) { return run.contains(record); });
}

/// Takes records off the front of the first run, and gives them.
Records take_front(std::deque<Records>& runs, std::uint32_t count) {
  const Records taken{runs.front().stream, runs.front().first, count};
  runs.front().first += count;
  runs.front().count -= count;
  if (runs.front().count == 0) {
    runs.pop_front();
  }
  return taken;
}

std::uint32_t count_before(const Records& record, const Records& run) {
  return run.contains(record) ? record.first - run.first : run.count;
}

}  // namespace

// The call now owes all that the latest one with this record carried, or still owed itself.
void Replay::take_over(Life& life, Call& call, const Records& record) {
  for (auto earlier = life.calls.rbegin(); earlier != life.calls.rend(); ++earlier) {
    Call& old = earlier->second;
    if (holds(old.carried, record) || holds(old.due, record)) {
      call.due.assign(old.carried.begin(), old.carried.end());
      call.due.insert(call.due.end(), old.due.begin(), old.due.end());
      life.calls.erase(earlier->first);
      return;
    }
  }
}

void Replay::see(Judge& judge, Life& life, std::uint32_t number, const Records& record) {
  Call& call = life.calls[number];
  const bool is_new = life.sent.first_missing(record).has_value();
  const bool is_next = !call.due.empty() && count_before(record, call.due.front()) == 0;
  if (!is_new && !is_next && holds(call.carried, record)) {
    monitors::accuse(judge, "The program sent {} a second time on one call.", record);
    return;
  }
  if (!is_new && call.due.empty()) {
    if (call.has_new_records && settled.first_missing(record)) {
      monitors::accuse(judge, "The program sent {} again only after newer records.", record);
    }
    take_over(life, call, record);
  }
  while (!call.due.empty()) {
    judge.exercised();
    const std::uint32_t passed = count_before(record, call.due.front());
    const Records taken = take_front(call.due, std::max(passed, 1U));
    if (passed == 0) {
      break;
    }
    if (const auto owed = settled.first_missing(taken)) {
      life.skips.push_back({{taken.stream, *owed, taken.end() - *owed}, record});
    }
  }
  call.has_new_records = call.has_new_records || is_new;
  life.sent.insert(record);
  detail::append_run(call.carried, record);
}

void Replay::on(Judge& judge, const Carried& carried) {
  Life& life = lives[carried.program];
  const auto& [stream, first, count] = carried.originals;
  for (std::uint32_t place = 0; place < count && !judge.violation(); ++place) {
    see(judge, life, carried.call, {stream, first + place});
  }
}

void Replay::on(Judge& /*judge*/, const GivenUp& fact) {
  settled.insert(fact.originals);
  given_up.insert(fact.originals);
}

void Replay::judge_skips(Judge& judge, const Life& life) const {
  for (const auto& [skipped, instead] : life.skips) {
    if (const auto owed = given_up.first_missing(skipped)) {
      monitors::accuse(judge, "While {} was waiting to be sent again, the program sent {}.",
                       monitors::RecordName{skipped.stream, *owed}, instead);
    }
  }
}

// A crash leaves the outcome of what was sent unknown, and the next life begins where it likes.
void Replay::on(Judge& judge, const LifeEnded& ended) {
  const Life& life = lives[ended.program];
  judge_skips(judge, life);
  if (ended.has_succeeded) {
    for (const Records& sent : life.sent.runs()) {
      judge.exercised();
      if (const auto open = settled.first_missing(sent)) {
        monitors::accuse(judge, "The program ended well, although {} was neither acknowledged nor reported as failed.",
                         monitors::RecordName{sent.stream, *open});
      }
    }
  }
  lives.erase(ended.program);
}

void Replay::on(Judge& judge, const RunFinished& /*finished*/) {
  for (const auto& [program, life] : lives) {
    judge_skips(judge, life);
  }
}

}  // namespace weir::programs

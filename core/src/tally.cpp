#include <weir/detail/tally.hpp>

namespace weir {
namespace {

template <class Counts>
void add_each(std::vector<std::uint64_t>& sums, const Counts& counts) {
  sums.resize(std::max(sums.size(), counts.size()));
  for (std::size_t index = 0; index < counts.size(); ++index) {
    sums[index] += static_cast<std::uint64_t>(counts[index]);
  }
}

void add_by_name(std::vector<PropertyCount>& sums, const std::vector<PropertyCount>& counts) {
  for (const PropertyCount& count : counts) {
    const auto sum = std::ranges::find(sums, count.name, &PropertyCount::name);
    if (sum == sums.end()) {
      sums.push_back(count);
    } else {
      sum->exercised += count.exercised;
    }
  }
}

void add_programs(std::optional<ProgramTally>& sum, const std::optional<ProgramTally>& later) {
  if (later) {
    (sum ? *sum : sum.emplace()).add(*later);
  }
}

}  // namespace

void ProgramTally::add_remark(const std::string& sentence) {
  constexpr std::size_t most_remarks = 16;
  if (remarks.size() < most_remarks && std::ranges::count(remarks, sentence) == 0) {
    remarks.push_back(sentence);
  }
}

void ProgramTally::add(const ProgramTally& later) {
  records += later.records;
  calls += later.calls;
  idle_runs += later.idle_runs;
  for (const auto& [name, more] : later.by_name) {
    Counts& sum = by_name[name];
    sum = {sum.lives + more.lives, sum.failures + more.failures, sum.given_up + more.given_up,
           sum.effects + more.effects};
  }
  watched.resize(std::max(watched.size(), later.watched.size()));
  for (auto sum = watched.begin(); const auto& [count, broken] : later.watched) {
    *sum = {{count.name, sum->count.exercised + count.exercised}, sum->broken ? sum->broken : broken};
    ++sum;
  }
  for (const std::string& sentence : later.remarks) {
    add_remark(sentence);
  }
  doubt = doubt.empty() ? later.doubt : doubt;
  idleness = idleness.empty() ? later.idleness : idleness;
  difference = difference.empty() ? later.difference : difference;
}

void Gauge::add_to(std::vector<Gauge>& gauges) const {
  const auto place = std::ranges::lower_bound(gauges, name, {}, &Gauge::name);
  if (place == gauges.end() || place->name != name) {
    gauges.insert(place, *this);
  } else {
    *place = {name, place->amount + amount, place->per + per, std::max(place->most, most)};
  }
}

void Tally::add(std::uint64_t seed, const RunResult& run) {
  ++runs;
  unfinished_runs += run.finished || run.violation ? 0U : 1U;
  events += run.events;
  digest += detail::scramble(detail::scramble(seed) ^ run.digest);
  simulated += std::chrono::round<std::chrono::milliseconds>(run.simulated);
  add_by_name(properties, run.properties);
  add_each(faults, run.faults);
  add_each(probes, run.probes);
  add_programs(programs, run.programs);
  for (const Gauge& gauge : run.gauges) {
    gauge.add_to(gauges);
  }
}

void Tally::add(const Tally& other) {
  runs += other.runs;
  unfinished_runs += other.unfinished_runs;
  events += other.events;
  digest += other.digest;
  simulated += other.simulated;
  add_by_name(properties, other.properties);
  add_each(faults, other.faults);
  add_each(probes, other.probes);
  add_programs(programs, other.programs);
  for (const Gauge& gauge : other.gauges) {
    gauge.add_to(gauges);
  }
}

std::uint64_t Tally::exercised(std::string_view property) const {
  const auto count = std::ranges::find(properties, property, &PropertyCount::name);
  return count == properties.end() ? 0 : count->exercised;
}

}  // namespace weir

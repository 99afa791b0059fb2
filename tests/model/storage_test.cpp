// Keys, files and ranks change where a search keeps its states, and never what it finds.
#include <fstream>

#include <weir/errors.hpp>

#include "model/searches.hpp"
#include "store/block.hpp"
#include "store/state_keys.hpp"

namespace weir::test::storage {

using namespace std::chrono_literals;

// Each of some actors draws two digits. They need more bits than a key has, since the idle ones have had many values.
System drawing(int busy, int idle) {
  System system;
  for (int index = 0; index < busy + idle; ++index) {
    system.add("actor-" + std::to_string(index), Puppet{}, {.awaited = index == 0});
  }
  system.promise_progress();
  system.configure(Strings([=](Context& ctx, Puppet& self, Cue cue) {
    if (ctx.self().index >= busy) {
      self.count = cue.number;
    } else if (cue.is_start() || ++self.fuel < 2) {
      self.count = cue.is_start() ? 0 : static_cast<int>(ctx.choose(4));
      ctx.after(1s, Tick{});
    } else {
      self.count = (4 * self.count) + static_cast<int>(ctx.choose(4));
      ctx.finish();
    }
    for (int other = busy + ctx.self().index; !cue.is_start() && ctx.self().index < busy && other < busy + idle;
         other += busy) {
      ctx.call(ActorId{static_cast<std::uint16_t>(other)}, Note{self.count + (20 * self.fuel)});
    }
  }));
  return system;
}

/// Each has 21 values; and with the first's 16 last ones, the work is done once more.
constexpr std::uint64_t drawing_states = std::uint64_t{21 + 16} * 21 * 21;

void check_whole(const CheckResult& result) {
  CHECK(result.verdict == Verdict::pass);
  CHECK(result.states == drawing_states);
  CHECK(result.depth == 6);
}

TEST_CASE("no two states share a key however often keys are regrouped") {
  for_all(20, [] {
    const System system = drawing(1, *any_below(150));
    const FaultRules rules = allowing({FaultKind::crash});
    const detail::Layout layout(system, rules, {});
    const detail::Interner interner(layout.blank());
    detail::StateKeys keys(layout, interner, false);
    std::map<detail::State, detail::Key> known;
    const auto key_of = [&](detail::State row) {
      row.resize(keys.row_width());
      return keys.delta(detail::State(row.size()).data(), row.data(), detail::all_cells);
    };
    for (detail::State state(layout.size()); known.size() < 300;) {
      state[static_cast<std::size_t>(*any_below(static_cast<int>(state.size())))] = 1U << *any_below(32);
      for (key_of(state); keys.has_run_out(); key_of(state)) {
        const auto rekey = keys.regroup();
        std::ranges::for_each(known, [&](auto& entry) { entry.second = rekey(entry.second); });
      }
      known[state] = key_of(state);
    }
    RC_ASSERT(!keys.is_flat());
    std::set<detail::Key> distinct;
    for (const auto& [state, key] : known) {
      RC_ASSERT(key_of(state) == key);
      RC_ASSERT(distinct.insert(key).second);
    }
  });
}

TEST_CASE("a state's parent may have a number far beyond 32 bits") {
  const std::vector<detail::StateNumber> parents{(1ULL << 32U) - 1, 1ULL << 32U, (5ULL << 48U) + (1ULL << 40U), 7};
  detail::BlockWriter writer(1);
  for (const detail::Id id = 0; const detail::StateNumber parent : parents) {
    writer.push(&id, {parent, 65'535});
  }
  const detail::Block block = writer.seal();
  detail::BlockReader reader(block);
  for (const detail::StateNumber parent : parents) {
    const detail::Origin origin = reader.next_origin();
    CHECK(origin.parent == parent);
    CHECK(origin.ordinal == 65'535);
  }
}

TEST_CASE_METHOD(Scratch, "a search that spills finds the same on any number of ranks and leaves no file") {
  const unsigned ranks = GENERATE(1U, 3U);
  const int idle = GENERATE(0, 30);
  const CheckResult result =
      check_on_ranks(ranks, drawing(3, idle), no_faults(), {}, {.jobs = 2, .storage = storage(300)});
  check_whole(result);
  CHECK(result.has_spilled);
  CHECK((result.traffic_bytes > 0) == (ranks > 1));
  CHECK(std::filesystem::is_empty(folder));
}

TEST_CASE_METHOD(Scratch, "a search goes on from wherever a kill cut its files short") {
  const System system = drawing(3, 30);
  for_all(12, [&] {
    const auto ranks = static_cast<unsigned>(1 + *any_below(2));
    CheckOptions options{.jobs = 2, .storage = storage(*any_below(2) == 0 ? std::optional(500U) : std::nullopt)};
    for (const std::uint64_t most : {1000U, 8000U}) {
      options.max_states = most;
      RC_ASSERT(check_on_ranks(ranks, system, no_faults(), {}, options).can_be_resumed);
      for (unsigned rank = 0; rank < ranks; ++rank) {
        const std::filesystem::path file = file_of_rank(storage().file, rank);
        resize_file(file, file_size(file) / 100 * static_cast<unsigned>(50 + *any_below(50)));
      }
    }
    options.max_states.reset();
    const CheckResult result = check_on_ranks(ranks, system, no_faults(), {}, options);
    RC_ASSERT(result.resumed_states > 0U);
    check_whole(result);
  });
}

TEST_CASE_METHOD(Scratch, "a checkpoint is trusted only as far as it is sound and of the same search") {
  const System system = drawing(3, 0);
  const CheckResult first =
      check(system, no_faults(), {}, {.max_states = 8000, .identity = "one", .storage = storage()});
  const auto rest = [&](const std::string& identity) {
    const CheckResult result = check(system, no_faults(), {}, {.identity = identity, .storage = storage()});
    check_whole(result);
    CHECK(std::ranges::any_of(result.notes, [](const std::string& note) { return contains(note, "afresh"); }) ==
          (result.resumed_states == 0));
    return result.resumed_states;
  };
  SECTION("whole") { CHECK(rest("one") == first.states); }
  SECTION("of another") { CHECK(rest("other") == 0); }
  SECTION("with a wrong byte") {
    std::fstream(storage().file, std::ios::in | std::ios::out).seekp(static_cast<std::streamoff>(first.disk_bytes / 2))
        << "\xff\xfe";
    CHECK(rest("one") < first.states);
  }
}

TEST_CASE_METHOD(Scratch, "ranks whose checkpoints are of different jobs start afresh") {
  const System system = drawing(3, 0);
  const CheckOptions options{.max_states = 8000, .storage = storage()};
  const std::filesystem::path file = file_of_rank(storage().file, 1);
  CHECK(check_on_ranks(2, system, no_faults(), {}, options).can_be_resumed);
  rename(file, folder / "kept");
  remove(file_of_rank(storage().file, 0));
  CHECK(check_on_ranks(2, system, no_faults(), {}, options).can_be_resumed);
  rename(folder / "kept", file);
  const CheckResult result = check_on_ranks(2, system, no_faults(), {}, {.storage = storage()});
  check_whole(result);
  CHECK(result.resumed_states == 0);
}

TEST_CASE_METHOD(Scratch, "a rank that lacks its checkpoint does not cost the others theirs") {
  const System system = drawing(3, 0);
  const auto search = [&] {
    return check_on_ranks(2, system, no_faults(), {}, {.max_states = 8000, .storage = storage()});
  };
  const std::filesystem::path file = file_of_rank(storage().file, 1);
  const CheckResult first = search();
  CHECK(first.checkpoint_bytes == file_size(file) + file_size(file_of_rank(storage().file, 0)));
  rename(file, folder / "kept");
  CHECK_THROWS_WITH(search(), Catch::Matchers::StartsWith("rank 1 has no checkpoint"));
  rename(folder / "kept", file);
  CHECK(search().resumed_states == first.states);
}

TEST_CASE_METHOD(Scratch, "a lack of disk ends only a search that needs it") {
  CheckStorage small = storage();
  SECTION("too little room") { small.max_bytes = 20'000; }
  SECTION("no way to write") {
    std::ofstream(folder / "file").close();
    small.file = folder / "file" / "below";
  }
  const CheckResult in_memory = check(drawing(3, 0), no_faults(), {}, {.storage = small});
  check_whole(in_memory);
  CHECK_CONTAINS(in_memory.notes.back(), small.max_bytes ? "ran out of room" : "cannot be written: Not a directory");
  small.max_states_in_memory = 300;
  const CheckResult spilled = check(drawing(3, 0), no_faults(), {}, {.storage = small});
  CHECK(spilled.why_inconclusive == (small.max_bytes ? "memory ran out, and so did the room on disk" : ""));
}

}  // namespace weir::test::storage

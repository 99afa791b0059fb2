// Ways to run one search: checked by its replay, over several ranks, and with files.
#pragma once

#include <condition_variable>
#include <future>
#include <weir/detail/check.hpp>
#include <weir/detail/ranks.hpp>

#include "support/puppet.hpp"
#include "support/scratch_folder.hpp"

namespace weir::test {

inline System with_progress(System system) {
  system.promise_progress();
  return system;
}

inline CheckResult search(const System& system, const FaultRules& rules = no_faults(), const Bounds& bounds = {},
                          const CheckOptions& options = {}) {
  CheckResult result = check(system, rules, bounds, options);
  if (result.violation) {
    const PathResult replayed = replay_path(system, rules, bounds, result.counterexample);
    CHECK(replayed.run.violation == result.violation);
    CHECK_FALSE(replayed.diverged_at);
  }
  return result;
}

/// Ranks that are threads. They share nothing but their messages.
class ThreadRanks final : public Ranks {
 public:
  struct Post {
    explicit Post(unsigned ranks) : sent(ranks) {}

    std::vector<std::vector<std::vector<std::string>>> sent;  ///< By sender, then turn, then receiver.
    std::mutex mutex;
    std::condition_variable news;
  };

  ThreadRanks(unsigned rank, Post& post) : Ranks(rank, static_cast<unsigned>(post.sent.size())), post_(&post) {}

 private:
  std::vector<std::string> transfer(std::vector<std::string> messages) override {
    std::unique_lock lock(post_->mutex);
    const std::size_t turn = post_->sent[own()].size();
    post_->sent[own()].push_back(messages);
    post_->news.notify_all();
    post_->news.wait(lock,
                     [&] { return std::ranges::all_of(post_->sent, [&](auto& one) { return one.size() > turn; }); });
    std::ranges::transform(post_->sent, messages.begin(), [&](auto& one) { return std::move(one[turn][own()]); });
    return messages;
  }

  Post* post_;
};

inline std::filesystem::path file_of_rank(const std::filesystem::path& file, unsigned rank) {
  return file.string() + std::to_string(rank);
}

/// What the first rank gets.
inline CheckResult check_on_ranks(unsigned count, const System& system, const FaultRules& rules, const Bounds& bounds,
                                  const CheckOptions& options) {
  ThreadRanks::Post post(count);
  std::vector<std::future<CheckResult>> results;
  results.reserve(count);
  for (unsigned rank = 0; rank < count; ++rank) {
    results.push_back(std::async(std::launch::async, [&, rank, own = options]() mutable {
      ThreadRanks ranks(rank, post);
      own.ranks = &ranks;
      if (own.storage) {
        own.storage->file = file_of_rank(own.storage->file, rank);
      }
      return check(system, rules, bounds, own);
    }));
  }
  return results.front().get();
}

struct Scratch : ScratchFolder {
  /// With a checkpoint after every round.
  [[nodiscard]] CheckStorage storage(std::optional<std::uint64_t> states_in_memory = {}) const {
    return {.file = folder / "search", .checkpoint_interval = {}, .max_states_in_memory = states_in_memory};
  }
};

}  // namespace weir::test

// A campaign's seeds go to its workers in chunks.
#pragma once

#include <weir/detail/campaign.hpp>

namespace weir::detail {

/// Consecutive seeds, run by one worker.
struct Chunk {
  struct Run {
    std::uint64_t seed = 0;
    RunResult result;
    std::vector<Sighting> sightings;
  };

  std::uint64_t index = 0;
  SeedRangeResult result;
  std::vector<Run> runs;  ///< Only for an `on_run`.
  std::optional<WorkerLoss> loss;
  bool is_whole = false;
};

/// The runs that an exploration has chosen in place of some consecutive seeds. Other campaigns have none.
struct Round {
  struct Choice {
    Lineage lineage;
    bool is_scouted = false;
  };

  std::span<const Choice> choices;
  std::uint64_t first_offset = 0;
  std::function<void(Chunk::Run)> on_run;

  /// A worker that is lost after its last run names the offset beyond it.
  [[nodiscard]] const Choice& at(std::uint64_t offset) const {
    return choices[std::min<std::uint64_t>(offset - first_offset, choices.size() - 1)];
  }
};

/// How the seeds that remain are cut up. An offset counts from the campaign's first seed.
struct Chunks {
  explicit Chunks(const CampaignOptions& options);

  [[nodiscard]] std::uint64_t first_offset_of(std::uint64_t chunk) const { return first_offset + (chunk * size); }
  [[nodiscard]] std::uint64_t holding(std::uint64_t offset) const {
    return (std::max(offset, first_offset) - first_offset) / size;
  }

  std::uint64_t first_offset;
  std::uint64_t size;
  std::uint64_t count;
};

/// A worker's part: takes chunks in turn and sends each back, until one is not whole.
void run_chunks(const Experiment& experiment, const CampaignOptions& options, const Round& round, Worker& worker);

CampaignResult run_seeds(const Experiment& experiment, const CampaignOptions& options, const Round& round);

}  // namespace weir::detail

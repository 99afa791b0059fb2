#pragma once

#include <weir/sweep/sweep.hpp>

namespace weir::tools {

/// One cell, made ready to run: once to be measured, and perhaps again to be judged under faults.
class SweepCell {
 public:
  /// Throws InputError for a name or a value that is wrong in itself.
  SweepCell(const SweepRequest& request, Scenario base, const Grid& grid, std::size_t index);

  /// `earlier` is what the seeds before these came to.
  [[nodiscard]] CellResult run(Seeds seeds, const SearchOptions& options, const CellResult& earlier) const;
  /// The scenario of each pass.
  [[nodiscard]] Json plan() const;
  /// Why the protocol refuses these settings together; empty if it does not.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }
  [[nodiscard]] std::string assumptions() const;

 private:
  const Protocol* protocol_;
  std::vector<Experiment> passes_;
  /// How many runs the last pass makes for each seed.
  std::uint64_t depth_ = 1;
  std::string refusal_;
};

}  // namespace weir::tools

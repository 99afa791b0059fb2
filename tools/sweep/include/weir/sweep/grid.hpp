#pragma once

#include <weir/sweep/request.hpp>

namespace weir::tools {

constexpr std::uint64_t max_cells = 1000;
constexpr std::uint64_t max_sweep_runs = 2'000'000;

/// Varying this key compares protocols.
constexpr std::string_view protocol_key = "protocol";
constexpr std::string_view case_axis = "case";

struct Level {
  std::string label;
  std::map<std::string, Sourced> settings;
};

/// One setting with its values, or the file's named cases.
struct Axis {
  std::string name;
  std::vector<Level> levels;
};

/// A level for each axis.
using Coordinates = std::vector<std::size_t>;

/// What a sweep is to run and to show. The last axis changes fastest.
struct Grid {
  std::vector<Axis> axes;
  std::uint64_t first_seed = 1;
  std::uint64_t seeds = 20;
  /// By axis. A cell is compared with the one that differs from it only in those that are given.
  std::vector<std::optional<std::size_t>> baseline;
  std::optional<std::vector<Sourced>> survive;
  std::vector<std::string> metrics;

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Coordinates coordinates(std::size_t cell) const;
  [[nodiscard]] std::size_t cell_at(const Coordinates& coordinates) const;
  [[nodiscard]] std::size_t baseline_of(std::size_t cell) const;
  [[nodiscard]] std::vector<std::string> labels(std::size_t cell) const;
  /// Such as "acks=1, linger.ms=5".
  [[nodiscard]] std::string name_of(std::size_t cell) const;
  [[nodiscard]] std::map<std::string, Sourced> settings(std::size_t cell) const;
};

/// The file's `sweep` table, with the flags laid over it. Throws InputError.
Grid read_grid(const std::optional<Entry>& document, const SweepRequest& request);

}  // namespace weir::tools

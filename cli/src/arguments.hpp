#pragma once

#include <chrono>
#include <filesystem>
#include <iosfwd>
#include <weir/detail/campaign.hpp>

#include "shards/shard.hpp"

namespace weir::cli {

enum class Command : std::uint8_t { run, check, replay, sweep, audit, verify, merge, list };

struct Arguments {
  Command command = Command::run;
  std::string program;
  std::vector<std::string> words;           ///< The whole command line.
  std::vector<std::string> scenario_words;  ///< The flags that make the scenario, to repeat them.
  std::string target;                       ///< For `list`, what to list.
  std::string protocol;                     ///< For `list`.
  std::vector<std::string> reports;         ///< For `merge`.
  /// What the flags say. It is laid over the scenario of the target.
  Scenario overrides;
  std::vector<std::string> configs;
  std::map<std::string, Sourced> hints;  ///< What goes with those files, by flag.
  std::vector<Sourced> harmless;

  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> seeds;
  std::optional<Shard> shard;
  std::optional<std::chrono::milliseconds> time;
  unsigned jobs = 1;
  std::filesystem::path out = "weir-out";
  bool json = false;
  bool verbose = false;
  std::optional<std::filesystem::path> junit;
  std::chrono::milliseconds stall = usual_stall;

  bool keep_going = false;
  std::optional<std::chrono::milliseconds> shrink;

  bool whole_trace = false;
  std::vector<Sourced> actors;
  std::optional<std::string> record;
  std::optional<Duration> from;
  std::optional<Duration> until;
  std::optional<std::filesystem::path> html;
  std::optional<std::filesystem::path> json_lines;
  std::optional<std::filesystem::path> perfetto;
  std::optional<std::filesystem::path> mermaid;
  std::optional<std::filesystem::path> history;
  std::optional<std::pair<std::uint32_t, std::uint32_t>> break_at;  ///< A step, and a call within it.

  bool exact = false;
  bool symmetry = false;
  bool reduction = true;
  std::optional<std::uint64_t> max_memory_bytes;
  std::optional<std::filesystem::path> dot;
  std::optional<std::string> witness;

  std::vector<Sourced> varied;
  std::vector<Sourced> baseline;
  std::vector<Sourced> metrics;
  std::optional<std::vector<Sourced>> survive;
  std::optional<std::filesystem::path> csv;
  std::optional<std::filesystem::path> svg;

  std::optional<Sourced> format;
  bool ww_deps = false;
  std::string id_field;
  std::string order_field;
  std::string stream_field;
};

/// Nothing if the words asked for help, which has then been written. Throws InputError.
std::optional<Arguments> parse_arguments(const std::vector<std::string>& words, std::ostream& out);

}  // namespace weir::cli

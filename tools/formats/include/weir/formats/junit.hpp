#pragma once

#include <weir/run_result.hpp>

namespace weir::tools {

struct TestCase {
  std::string name;
  /// Inconclusive is written as an error, since it must not look like a pass. Nothing: it had nothing to judge.
  std::optional<Verdict> verdict;
  std::string message;
  std::string details;
};

std::string junit_of(std::string_view suite, const std::vector<TestCase>& cases);

}  // namespace weir::tools

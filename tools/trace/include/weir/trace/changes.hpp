// What a step did to an actor's fields.
#pragma once

#include <weir/value.hpp>

namespace weir::tools {

/// A side that is empty is something added or removed.
struct Change {
  std::string field;
  std::string before;
  std::string after;
  std::vector<Records> records;  ///< Those that either side names.

  [[nodiscard]] std::string text() const;
};

/// Of a long list, only both ends.
Description describe_briefly(ValueView value, Names names);

/// As a reader wants them: the innermost fields that differ, and what a list gained or lost.
std::vector<Change> changes_between(const Description& before, const Description& after);

/// A state is cut into cells of about a line each. These are the cells that differ, without their old text.
std::vector<Change> cells_between(const Description& before, const Description& after);

}  // namespace weir::tools

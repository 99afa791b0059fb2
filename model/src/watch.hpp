// Runs a search's threads under guard, so that a handler that never returns cannot hang it.
#pragma once

#include "limits.hpp"

namespace weir::detail {

struct Activity;

/// While it lives, its thread is inside this handler. The search's own work may take any time.
class InHandler {
 public:
  InHandler(std::string_view owner, const Type& input);
  InHandler(const InHandler&) = delete;
  InHandler& operator=(const InHandler&) = delete;
  ~InHandler();

 private:
  friend struct Activity;

  std::string_view owner_;
  const Type* input_;
  const InHandler* outer_ = nullptr;
};

/// Calls `work(job)` on up to `jobs` threads, and throws on what it throws. A handler that dies or stalls is a
/// ModelError, unless a limit was reached first: then it is named in that limit's reason.
void run_watched(std::size_t jobs, const std::function<void(std::size_t job)>& work, Limits& limits,
                 std::chrono::milliseconds stall);

}  // namespace weir::detail

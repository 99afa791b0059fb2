#include <fmt/format.h>

#include <weir/detail/spelling.hpp>
#include <weir/host/kernel.hpp>

namespace weir::host {
namespace {

std::string call_text(const LoggedCall& call) {
  return fmt::format("{} by thread {} of {} at {}", call.name, call.thread, call.program,
                     detail::duration_text(call.at));
}

}  // namespace

// A file that reads differently may do no harm, so only the last one before the runs part is named.
std::string first_difference(const CallLog& one, const CallLog& other) {
  std::string file;
  std::uint64_t alike = 0;
  auto first = one.begin();
  auto second = other.begin();
  while (first != one.end() && second != other.end()) {
    const bool are_both_reads = !first->file.empty() && !second->file.empty();
    if (are_both_reads && first->file == second->file && first->content != second->content) {
      file =
          fmt::format("; before that, {} had read other bytes from {}", first->program, detail::printable(first->file));
    }
    if (first->file.empty() && second->file.empty() && *first != *second) {
      LoggedCall with_same_bytes = *second;
      with_same_bytes.content = first->content;
      return fmt::format(
          "call {} was {}, and {}{}", alike + 1, call_text(*first),
          with_same_bytes == *first ? "had other bytes the second time" : "the second time " + call_text(*second),
          file);
    }
    const bool are_both_calls = first->file.empty() && second->file.empty();
    alike += are_both_calls ? 1 : 0;
    second += are_both_calls || !second->file.empty() ? 1 : 0;
    first += are_both_calls || !first->file.empty() ? 1 : 0;
  }
  return fmt::format("the first {} calls were alike, but not what came of them{}", alike, file);
}

}  // namespace weir::host

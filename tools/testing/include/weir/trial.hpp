// Weir's searches, for a test suite. matchers.hpp and generators.hpp build on this.
#pragma once

#include <iosfwd>
#include <map>
#include <weir/protocol.hpp>
#include <weir/run_result.hpp>

namespace weir {

struct Finding {
  Verdict verdict = Verdict::inconclusive;
  std::string property;  ///< The one that is broken.
  std::string sentence;  ///< How it is, or why the search shows nothing.
  std::map<std::string, std::uint64_t> exercised;
  /// Of a failure: shrinks it, stores it, and gives its story and the command that replays it. Else the sentence.
  std::function<std::string()> explain;
};

class Trial;

namespace detail {

/// What is left for a generator to choose.
struct OpenChoices {
  std::vector<const Setting*> open_settings;
  std::vector<FaultKind> faults;
  std::vector<std::string> nodes;
};
/// Nothing if the protocol refuses the trial's settings together.
std::optional<OpenChoices> open_choices_of(const Trial& trial);

}  // namespace detail

/// A protocol, with flags as the command line takes them. Bad ones throw InputError when it is run.
class Trial {
 public:
  /// The protocol must outlive the trial and its findings.
  explicit Trial(const Protocol& protocol, std::string_view flags = {});

  [[nodiscard]] Trial with(std::string_view flags) const;
  /// A fault at a set time, on top of those that seeds draw.
  [[nodiscard]] Trial with(Incident incident) const;
  /// The program to name in a replay command, which for a protocol of your own is not `weir`.
  [[nodiscard]] Trial replayed_by(std::string program) const;

  [[nodiscard]] Finding run(std::uint64_t seeds) const;
  [[nodiscard]] Finding check() const;

  friend std::ostream& operator<<(std::ostream& out, const Trial& trial);

 private:
  struct Prepared;
  friend std::optional<detail::OpenChoices> detail::open_choices_of(const Trial& trial);

  const Protocol* protocol_;
  std::string program_ = "weir";
  std::vector<std::string> flags_;
  std::vector<Incident> timeline_;
};

}  // namespace weir

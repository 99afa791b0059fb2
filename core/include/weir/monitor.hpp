// A monitor is a copyable struct with a field list, a `name`, the list of facts that it reads, and one
// `void on(Judge&, const Fact&)` for each.
#pragma once

#include <optional>
#include <string>
#include <weir/actor.hpp>

namespace weir {

/// A metric: the ratio of two sums, so that any split of the runs adds up to the same.
struct Gauge {
  std::string_view name;
  std::uint64_t amount = 0;
  std::uint64_t per = 0;
  double most = 0;  ///< The highest ratio of one sample.

  [[nodiscard]] double mean() const { return static_cast<double>(amount) / static_cast<double>(per); }
  /// Adds these samples to the gauge of the same name.
  void add_to(std::vector<Gauge>& gauges) const;
};

/// What a simulation has counted so far.
struct Dials {
  Duration now{};
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
  std::uint64_t syncs = 0;
};

namespace detail {

class DialSource {
 public:
  [[nodiscard]] virtual Dials dials() const = 0;

 protected:
  ~DialSource() = default;
};

}  // namespace detail

/// Takes a monitor's findings. They stay outside the monitor, whose state the checker hashes.
class Judge {
 public:
  explicit Judge(Names names, const detail::DialSource* source = nullptr) : names_(names), source_(source) {}

  /// The property had something to judge.
  void exercised() { ++exercised_; }
  /// The property is broken. Say how, in one plain sentence, and name the records if it is about any.
  void violated(std::string sentence, std::optional<Records> records = std::nullopt,
                std::source_location place = std::source_location::current());

  void reach(const Probe& probe) {
    for (const Probe* known : reached_) {
      if (known == &probe) {
        return;
      }
    }
    reached_.push_back(&probe);
    has_news_ = true;
  }

  /// One sample, of `amount` for every `per`; none if that is 0. `name` must outlive the campaign, as a literal does.
  void measure(std::string_view name, std::uint64_t amount, std::uint64_t per = 1) {
    if (per > 0) {
      Gauge{name, amount, per, static_cast<double>(amount) / static_cast<double>(per)}.add_to(gauges_);
    }
  }
  /// For metrics alone: outside a simulation they all read 0.
  [[nodiscard]] Dials dials() const { return source_ != nullptr ? source_->dials() : Dials{}; }

  [[nodiscard]] std::span<const Gauge> gauges() const { return gauges_; }
  [[nodiscard]] Names names() const { return names_; }
  [[nodiscard]] std::uint64_t times_exercised() const { return exercised_; }
  /// Its property is left for the engine to name.
  [[nodiscard]] const std::optional<Violation>& violation() const { return violation_; }
  [[nodiscard]] std::span<const Probe* const> reached() const { return reached_; }
  /// Whether there has been a violation or a new probe since the last call.
  [[nodiscard]] bool take_news() {
    if (!has_news_) {
      return false;
    }
    has_news_ = false;
    return true;
  }

 private:
  Names names_;
  const detail::DialSource* source_;
  std::uint64_t exercised_ = 0;
  bool has_news_ = false;
  std::optional<Violation> violation_;
  std::vector<const Probe*> reached_;
  std::vector<Gauge> gauges_;
};

}  // namespace weir

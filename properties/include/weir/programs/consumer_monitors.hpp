// The properties of real consumers. Weir sees which record a consumer printed, but not which copy of it.
#pragma once

#include <map>
#include <weir/detail/record_bits.hpp>
#include <weir/monitors/commits.hpp>
#include <weir/monitors/processing.hpp>
#include <weir/programs/facts.hpp>

namespace weir::programs {

struct AtLeastOnce {
  static constexpr std::string_view name = monitors::AtLeastOnce::name;
  static constexpr std::string_view holds_when =
      "Each stored record that was acknowledged or vouched for takes effect, from the subscription's start on";
  using Inputs = weir::Inputs<Covered, Vouched, Excused, Subscribed, Processed, Drained, Stored>;

  detail::RecordBits promised;
  detail::RecordBits excused;
  detail::RecordBits processed;
  std::map<LogId, Position> starts;
  std::optional<Drained> drained;

  void on(Judge& /*judge*/, const Covered& fact) { promised.insert(fact.originals); }
  void on(Judge& /*judge*/, const Vouched& fact) { promised.insert(fact.originals); }
  void on(Judge& /*judge*/, const Excused& fact) { excused.insert(fact.originals); }
  void on(Judge& /*judge*/, const Subscribed& fact) { starts.try_emplace(fact.log, fact.position); }
  void on(Judge& /*judge*/, const Processed& fact) { processed.insert(fact.originals); }
  void on(Judge& /*judge*/, const Drained& fact) { drained = fact; }
  void on(Judge& judge, const Stored& stored);
};
BOOST_DESCRIBE_STRUCT(AtLeastOnce, (), (promised, excused, processed, starts, drained))

struct AtMostOnce {
  static constexpr std::string_view name = monitors::AtMostOnce::name;
  static constexpr std::string_view holds_when = monitors::AtMostOnce::holds_when;
  using Inputs = weir::Inputs<Processed>;

  detail::RecordBits processed;

  void on(Judge& judge, const Processed& fact);
};
BOOST_DESCRIBE_STRUCT(AtMostOnce, (), (processed))

/// A first effect is taken for the earliest copy that keeps the order. One with copies in several logs could be of any,
/// and is not judged.
struct ProcessingOrder {
  static constexpr std::string_view name = monitors::ProcessingOrder::name;
  static constexpr std::string_view holds_when = "Records of one partition first take effect in log order";
  using Inputs = weir::Inputs<Processed, Excused, Stored, RunFinished>;

  detail::RecordBits processed;
  detail::RecordBits excused;
  std::vector<Records> first_effects;
  std::vector<Stored> copies;  ///< Of one record each.

  void on(Judge& judge, const Processed& fact);
  void on(Judge& /*judge*/, const Excused& fact) { excused.insert(fact.originals); }
  void on(Judge& judge, const Stored& stored);
  void on(Judge& judge, const RunFinished& finished);
};
BOOST_DESCRIBE_STRUCT(ProcessingOrder, (), (processed, excused, first_effects, copies))

struct CommitMonotonic {
  static constexpr std::string_view name = monitors::CommitMonotonic::name;
  static constexpr std::string_view holds_when = monitors::CommitMonotonic::holds_when;
  using Inputs = weir::Inputs<Committed>;

  std::map<std::pair<std::string, LogId>, std::int64_t> offsets;

  void on(Judge& judge, const Committed& committed);
};
BOOST_DESCRIBE_STRUCT(CommitMonotonic, (), (offsets))

}  // namespace weir::programs

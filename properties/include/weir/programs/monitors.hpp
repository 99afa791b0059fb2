// The properties, for real programs.
#pragma once

#include <deque>
#include <map>
#include <weir/monitors/cumulative_ack.hpp>
#include <weir/monitors/stream_order.hpp>
#include <weir/programs/facts.hpp>
#include <weir/system.hpp>

namespace weir::programs {

/// Promises `no-loss` and `progress`, and offers the rest. The gateway reports the usual facts too, of submissions.
void add_monitors(System& system, DurabilityRule rule);

struct CumulativeAck {
  static constexpr std::string_view name = monitors::CumulativeAck::name;
  static constexpr std::string_view holds_when = monitors::CumulativeAck::holds_when;
  using Inputs = weir::Inputs<Copy, facts::Sent, facts::Acked, Covered, Vouched>;

  monitors::CumulativeAck of_server;
  detail::RecordSet covered;

  void on(Judge& judge, const Copy& copy) { of_server.on(judge, copy); }
  void on(Judge& judge, const facts::Sent& sent) { of_server.on(judge, sent); }
  void on(Judge& judge, const facts::Acked& acked) { of_server.on(judge, acked); }
  void on(Judge& /*judge*/, const Covered& fact) { covered.insert(fact.originals); }
  void on(Judge& judge, const Vouched& vouched) const;
};
BOOST_DESCRIBE_STRUCT(CumulativeAck, (), (of_server, covered))

/// Nothing on the wire ties a call to the one before it, and an ack that was written may not have been read. So a call
/// is held to an earlier one only from its first record that the earlier one carried too.
struct Replay {
  static constexpr std::string_view name = "replay";
  static constexpr std::string_view holds_when =
      "A call that sends records again sends all that were unconfirmed, in order, before new ones; every record that "
      "was sent ends acknowledged or reported as failed";
  using Inputs = weir::Inputs<Carried, Covered, GivenUp, LifeEnded, RunFinished>;

  struct Call {
    std::vector<Records> carried;
    std::deque<Records> due;
    bool has_new_records = false;
  };
  /// It is excused if the program reports it as failed, which Weir may hear only later.
  struct Skip {
    Records skipped;
    Records instead;
  };
  struct Life {
    std::map<std::uint32_t, Call> calls;
    detail::RecordSet sent;
    std::vector<Skip> skips;
  };

  std::map<ActorId, Life> lives;
  detail::RecordSet settled;
  detail::RecordSet given_up;

  void on(Judge& judge, const Carried& carried);
  void on(Judge& /*judge*/, const Covered& fact) { settled.insert(fact.originals); }
  void on(Judge& judge, const GivenUp& fact);
  void on(Judge& judge, const LifeEnded& ended);
  void on(Judge& judge, const RunFinished& finished);

 private:
  void see(Judge& judge, Life& life, std::uint32_t number, const Records& record);
  static void take_over(Life& life, Call& call, const Records& record);
  void judge_skips(Judge& judge, const Life& life) const;
};
BOOST_DESCRIBE_STRUCT(Replay::Call, (), (carried, due, has_new_records))
BOOST_DESCRIBE_STRUCT(Replay::Skip, (), (skipped, instead))
BOOST_DESCRIBE_STRUCT(Replay::Life, (), (calls, sent, skips))
BOOST_DESCRIBE_STRUCT(Replay, (), (lives, settled, given_up))

/// A producer's records are in the order in which it was fed. But nothing is promised across streams, so once a program
/// is seen to use several at a time, each record is held only to those that the same call carried first.
struct StreamOrder {
  static constexpr std::string_view name = monitors::StreamOrder::name;
  static constexpr std::string_view holds_when = monitors::StreamOrder::holds_when;
  using Inputs = weir::Inputs<Carried, Covered, Stored>;

  struct Sender {
    std::uint32_t newest_call = 0;
    bool has_several_streams = false;
  };
  struct Latest {
    std::uint32_t number = 0;
    Position position;
  };

  std::map<ActorId, Sender> senders;
  /// Where the first carrier changes: each record of a stream goes by the last entry at or before it.
  std::map<Records, std::uint32_t> first_calls;
  detail::RecordSet sent;
  detail::RecordSet covered;
  detail::RecordSet found;
  std::map<std::pair<StreamId, std::uint32_t>, Latest> latest;

  void on(Judge& judge, const Carried& carried);
  void on(Judge& /*judge*/, const Covered& fact) { covered.insert(fact.originals); }
  void on(Judge& judge, const Stored& stored);

 private:
  [[nodiscard]] std::optional<std::uint32_t> first_call_of(const Records& record) const;
};
BOOST_DESCRIBE_STRUCT(StreamOrder::Sender, (), (newest_call, has_several_streams))
BOOST_DESCRIBE_STRUCT(StreamOrder::Latest, (), (number, position))
BOOST_DESCRIBE_STRUCT(StreamOrder, (), (senders, first_calls, sent, covered, found, latest))

struct Progress {
  static constexpr std::string_view name = progress_property;
  static constexpr std::string_view holds_when = "Once faults stop, all work finishes";
  using Inputs = weir::Inputs<LifeEnded, Stuck>;

  static void on(Judge& judge, const LifeEnded& ended);
  static void on(Judge& judge, const Stuck& stuck);
};

}  // namespace weir::programs

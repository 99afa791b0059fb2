#include <weir/programs/monitors.hpp>
#include <weir/properties.hpp>

#include "../sentence.hpp"

namespace weir::programs {
namespace {

/// One of the usual monitors, which is shown the originals in place of the copies.
template <class Monitor>
struct OfOriginals {
  static constexpr std::string_view name = Monitor::name;
  static constexpr std::string_view holds_when = Monitor::holds_when;
  using Inputs = weir::Inputs<Covered, Vouched, Stored, RunFinished>;

  Monitor monitor;

  void on(Judge& judge, const Covered& covered) { show(judge, facts::AckedRange{covered.originals}); }
  void on(Judge& judge, const Vouched& vouched) { show(judge, facts::AckedRange{vouched.originals}); }
  void on(Judge& judge, const RunFinished& finished) { show(judge, finished); }
  void on(Judge& judge, const Stored& stored) {
    const auto& [stream, first, count] = stored.originals;
    for (std::uint32_t place = 0; place < count && !judge.violation(); ++place) {
      show(judge, facts::Found{.records = {stream, first + place}, .position = stored.position + place});
    }
  }

  template <class Fact>
  void show(Judge& judge, const Fact& fact) {
    if constexpr (boost::mp11::mp_contains<typename Monitor::Inputs, Fact>::value) {
      monitor.on(judge, fact);
    }
  }

  BOOST_DESCRIBE_CLASS(OfOriginals, (), (monitor), (), ())
};

}  // namespace

void CumulativeAck::on(Judge& judge, const Vouched& vouched) const {
  judge.exercised();
  if (const auto early = covered.first_missing(vouched.originals)) {
    monitors::accuse(judge, "The program vouched for {}, which no ack had covered.",
                     monitors::RecordName{vouched.originals.stream, *early});
  }
}

void Progress::on(Judge& judge, const LifeEnded& ended) {
  if (ended.has_succeeded) {
    judge.exercised();
  }
}

void Progress::on(Judge& judge, const Stuck& stuck) {
  judge.exercised();
  judge.violated(stuck.sentence, stuck.records);
}

void add_monitors(System& system, DurabilityRule rule) {
  constexpr std::string_view unknown = "Weir cannot know what a program promises";
  system.offer(CumulativeAck{monitors::CumulativeAck(rule), {}}, unknown);
  system.offer(Replay{}, unknown);
  system.offer(StreamOrder{}, unknown);
  system.offer(monitors::DurableBeforeQueryable(rule), unknown);
  system.promise(OfOriginals<monitors::NoLoss>{});
  system.offer(OfOriginals<monitors::StoredOnce>{}, unknown);
  system.promise(Progress{});
  system.observe(monitors::AckObserver{});
}

}  // namespace weir::programs

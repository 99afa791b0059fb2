// The peer: PHOLD on ns-3's event core alone, with its fastest scheduler for this workload.
#include <benchmark/benchmark.h>
#include <ns3/object-factory.h>
#include <ns3/simulator.h>

#include <array>
#include <weir/detail/random.hpp>

namespace weir::bench {

class Ns3Phold {
 public:
  static constexpr std::int64_t events = 5'000'000;

  static void run() {
    remaining_ = events;
    ns3::Simulator::SetScheduler(ns3::ObjectFactory("ns3::PriorityQueueScheduler"));
    for (int message = 0; message < in_flight; ++message) {
      forward();
    }
    ns3::Simulator::Run();
    ns3::Simulator::Destroy();
    benchmark::DoNotOptimize(arrivals_);
  }

 private:
  static constexpr int in_flight = 256;

  static void forward() {
    const std::uint64_t bits = random_.next();
    ns3::Simulator::Schedule(ns3::MicroSeconds(1 + ((bits >> 32U) % 1000)), &arrive, bits % arrivals_.size());
  }
  static void arrive(std::size_t relay) {
    ++arrivals_[relay];
    if (--remaining_ >= in_flight) {
      forward();
    }
  }

  static inline detail::Random random_{1};
  static inline std::int64_t remaining_ = 0;
  static inline std::array<std::uint64_t, 64> arrivals_{};
};

void ns3_phold(benchmark::State& state) {
  while (state.KeepRunning()) {
    Ns3Phold::run();
  }
  state.SetItemsProcessed(state.iterations() * Ns3Phold::events);
  state.counters["seeds"] = 0;  // Every row of the report needs the same columns.
}
BENCHMARK(ns3_phold)->UseRealTime();

}  // namespace weir::bench

#include "served_session.hpp"

namespace weir::tools {
namespace {

constexpr Duration longest_wait = std::chrono::milliseconds(10);
/// If Weir itself is held up for longer, time stands still, or a program would be blamed for its silence.
constexpr Duration longest_turn = std::chrono::seconds(1);

}  // namespace

ServedSession::ServedSession(const ServeRequest& request, const Experiment& experiment, std::uint64_t seed, Site& site,
                             Ports& ports, const TemporaryFolder& folder)
    : Session({&experiment, experiment.setup(seed), seed, nullptr, folder.path(), request.table_out,
               ports.certificate(), ports.descriptors_needed()},
              site),
      request_(&request),
      ports_(&ports) {
  ports.assign(0, system_.find(detail::outsider_name));
  const std::string host = request.host == "0.0.0.0" || request.host == "::" ? "127.0.0.1" : request.host;
  for (const Guest& guest : site.guests()) {
    const ActorId node = system_.find(guest.name);
    ports.assign(runners_.size(), node);
    const host::Command command = site.command_of(guest, {host, ports.port_of(node, 0)}, folder_of(guest),
                                                  ports.certificate_file(), request.uses_tls);
    Runner::Plan plan{.start = [command](std::size_t longest_line) {
      return std::make_unique<host::FreeProcess>(command, longest_line);
    }};
    if (request.output.verbose) {
      plan.on_line = [this, &guest](std::string_view line) {
        request_->search.notices.warn(guest.name + ": " + site_->secrets().excerpt_of(std::string(line)));
      };
    }
    start_program(guest, std::move(plan));
  }
}

void ServedSession::pass_time() {
  sockets_.flush();
  host::Poller poller;
  for (const Runner& runner : runners_) {
    if (auto* const process = static_cast<host::FreeProcess*>(runner.process())) {
      process->watch(poller);
    }
  }
  sockets_.watch(poller, ports_->listeners(), *wire_);
  const auto since_last_turn = [&] { return std::chrono::floor<Duration>(Clock::now() - last_turn_); };
  const Duration until_due = std::min(run_.next_due() - run_.now(), longest_wait) + Duration{1};
  poller.wait(std::max(until_due - since_last_turn(), Duration{}));

  const Duration passed = since_last_turn();
  last_turn_ += passed;
  // A turn ends at a fault, or a short pause could come and go without the process having felt it.
  const Duration owed = std::min(passed, longest_turn);
  const Duration step = std::min(owed, run_.next_fault() - run_.now());
  last_turn_ -= owed - step;
  run_.advance_to(run_.now() + step);
  carry_out_outputs();
  poller.run_actions();
  in_time_until_ = request_->search.deadline().has_passed() ? in_time_until_ : run_.now();
}

// The rest of the time shows whether the program gets back on its feet.
Duration ServedSession::fault_time_of_programs() const {
  const std::optional<std::chrono::milliseconds>& time = request_->search.time;
  return time && request_->seeds.value_or(1) == 1 ? *time * 3 / 4 : Session::fault_time_of_programs();
}

bool ServedSession::is_time_up() const { return request_->search.deadline().has_passed() || has_had_its_share(); }

// A service never ends by itself, and would leave no time for the other seeds. It has its faults in any case, and a
// third as long again to get back on its feet.
bool ServedSession::has_had_its_share() const {
  const SearchOptions& search = request_->search;
  const std::uint64_t seeds = request_->seeds.value_or(1);
  const std::uint64_t earlier_seeds = plan_.seed - request_->seed.value_or(1);
  if (!search.time || earlier_seeds + 1 >= seeds || !faults_stopped_ || !first_connection_) {
    return false;
  }
  const auto can_be_stopped = [](const Runner& one) {
    return one.is_done() || (one.is(Program::Role::program) && one.last_heard());
  };
  const double share = static_cast<double>(earlier_seeds + 1) / static_cast<double>(seeds);
  return Clock::now() - search.began >= *search.time * share && std::ranges::all_of(runners_, can_be_stopped) &&
         run_.now() >= *faults_stopped_ + ((*faults_stopped_ - *first_connection_) / 3) && !awaited_producer_;
}

void ServedSession::on_stopped(bool was_sound) {
  if (!first_connection_) {
    note_trouble(with_warnings((site_->wire().is_http ? "no client opened a stream on " : "no client connected to ") +
                               endpoint_text(ports_->first_endpoint())));
  }
  const Deadline deadline = request_->search.deadline();
  if (was_sound && !why_inconclusive_.empty() && deadline.has_passed() && !deadline.is_interrupted()) {
    cut_off_after_ = in_time_until_;
  }
}

}  // namespace weir::tools

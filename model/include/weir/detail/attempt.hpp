#pragma once

#include <weir/detail/layout.hpp>

namespace weir::detail {

/// A fair run keeps no task waiting for ever: a timer, one direction of a link, a disk, a restart.
using Task = std::uint64_t;

enum class Fairness : std::uint8_t {
  work,        ///< Must happen, and while it can, the system is not idle.
  keep_alive,  ///< Must happen, and goes on in an idle system.
  eventual,    ///< Must happen, but may take longer than any timeout: a restart, a repair, a free timeout.
  optional,    ///< Need never happen: a fault, or news of a silent break.
};

/// What an attempt needs to know about the world that it starts from.
class StateView {
 public:
  virtual const Value& cell(Cell cell) = 0;
  /// Whether only keep-alives remain, none of which resets this timeout.
  virtual bool is_idle(Task timeout) = 0;

 protected:
  ~StateView() = default;
};

/// One way through the steps that a cell offers. Every outcome is a function of the answers to the
/// attempt's questions, which is what lets the search remember it and never run it again.
class Attempt {
 public:
  struct Question {
    enum class Kind : std::uint8_t { read, choose, idle };
    Kind kind;
    std::uint64_t subject;  ///< The cell, the count or the task.
    std::uint32_t answer;   ///< Unused for a read.
  };
  struct Options {
    /// Leaves changes to cells that were not read in `posts`, so the outcome does not depend on those.
    bool defers_posts = false;
    bool names_step = false;
    Tracer* tracer = nullptr;
    bool skips_handlers = false;  ///< To learn only which step it is.
    /// Is told the step's name each time that grows, before any code that could crash.
    const std::function<void(const Step&)>* on_named = nullptr;
  };

  /// Follows `choices`, then takes 0 at every further choice.
  Attempt(const Layout& layout, StateView& view, std::span<const std::uint32_t> choices, const Options& options);
  void run(Cell source);

  template <class T>
  const T& read(Cell cell) {
    return read_value(cell).as<T>();
  }
  template <class T>
  T& write(Cell cell) {
    return write_value(cell).as<T>();
  }
  void post(Cell cell, Value change);
  std::uint32_t choose(std::size_t count);
  bool is_idle(Task timeout);
  /// All that the step has learnt so far is `key`, so attempts that agree on that can share the rest.
  void narrow_to(Value key);

  [[nodiscard]] const Layout& layout() const { return *layout_; }
  [[nodiscard]] const Options& options() const { return options_; }

  std::vector<Question> questions;
  std::optional<std::pair<std::size_t, Value>> junction;  ///< The key, and how many questions came before it.
  bool enabled = false;                                   ///< False if this way leads to no step.
  Fairness fairness = Fairness::optional;
  Task task = 0;
  std::map<Cell, Value> written;
  std::map<Cell, std::vector<Value>> posts;
  Observations observations;
  std::vector<Task> resets;  ///< The timers that the step armed or cancelled, whose wait starts anew.
  bool heals = false;
  bool only_heals = false;  ///< It does not begin the read-back too.
  bool completes = false;
  std::uint32_t handler_calls = 0;
  ActorId first_actor;  ///< With its input: the handler that the step began with.
  const Type* first_input = nullptr;
  std::uint64_t handlers = 0;  ///< A hash of which handler ran first and which last.
  bool has_input = false;      ///< A message, a timer or a sync was handled.
  std::uint64_t digest = 0;
  std::optional<std::size_t> fault_rule;
  Step step;

 private:
  const Value& read_value(Cell cell);
  Value& write_value(Cell cell);

  const Layout* layout_;
  StateView* state_;
  std::span<const std::uint32_t> choices_;
  Options options_;
  std::vector<const Value*> seen_;
  std::uint64_t ways_ = 1;
};

/// The most steps that one state may offer.
constexpr std::size_t max_steps_per_state = 65'535;

/// How far keep-alives are followed. Giving up frees a timeout, and leaves `progress` undecided.
constexpr std::size_t max_idle_states = 10'000;

[[noreturn]] void throw_too_many_steps();

}  // namespace weir::detail

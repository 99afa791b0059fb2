#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <weir/host/descriptor.hpp>

namespace weir::host {

struct Command {
  std::vector<std::string> words;
  std::map<std::string, std::string> variables;  ///< On top of Weir's own environment.
};

/// One life of a real program, with all that it starts. None of them outlives this object, or Weir.
/// Its standard output is a terminal, so that it holds no lines back.
class Process {
 public:
  static constexpr std::size_t usual_longest_line = 16'384;

  struct Line {
    std::string text;
    bool is_of_standard_output = false;
    bool is_whole = true;  ///< It had its line break.
  };
  struct Ending {
    int status = 0;
    int signal = 0;
  };

  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  virtual ~Process() = default;

  /// To the program and those in its process group.
  virtual void signal(int number) = 0;

  void write(std::string_view text);
  /// As much of what was written as the program has made room for.
  void send_input();
  [[nodiscard]] std::size_t unwritten() const { return unwritten_.size(); }
  /// Once what was written has gone out.
  void end_input();

  std::vector<Line> take_lines() { return std::exchange(lines_, {}); }
  /// Once it is there, so are all the lines.
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }

 protected:
  /// A line that is too long is cut.
  explicit Process(std::size_t longest_line) : longest_line_(longest_line) {}

  void take_input(Descriptor input);
  [[nodiscard]] const Descriptor& input() const { return input_; }
  virtual void on_input_sent() {}
  void add_output(bool is_standard_output, std::string_view bytes);
  /// With a status as `wait` gives it.
  void end(int status);

 private:
  std::size_t longest_line_;
  Descriptor input_;
  std::string unwritten_;
  bool input_ends_ = false;
  std::array<std::string, 2> partial_lines_;  ///< That of standard output comes first.
  std::vector<Line> lines_;
  std::optional<Ending> ending_;
};

/// It runs by itself, in real time.
class FreeProcess final : public Process {
 public:
  /// Throws InputError if it cannot be started.
  FreeProcess(const Command& command, std::size_t longest_line);
  FreeProcess(const FreeProcess&) = delete;
  FreeProcess& operator=(const FreeProcess&) = delete;
  ~FreeProcess() override;

  void watch(Poller& poller);
  void signal(int number) override;

 private:
  bool read(Descriptor& output);
  void take_ending();

  pid_t keeper_ = -1;
  Descriptor to_keeper_;
  std::array<Descriptor, 2> outputs_;
};

}  // namespace weir::host

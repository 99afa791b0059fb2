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

  /// Its standard output is a terminal, so that it holds no lines back. Throws InputError if it cannot be started.
  /// A line that is too long is cut.
  explicit Process(const Command& command, std::size_t longest_line = usual_longest_line);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void watch(Poller& poller);
  /// To the program and those in its process group.
  void signal(int number) const;

  void write(std::string_view text);
  [[nodiscard]] std::size_t unwritten() const { return unwritten_.size(); }
  /// Once what was written has gone out.
  void end_input();

  std::vector<Line> take_lines() { return std::exchange(lines_, {}); }
  /// Once it is there, so are all the lines.
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }

 private:
  struct Output {
    Descriptor descriptor;
    bool is_standard_output = false;
    std::string partial;
  };

  bool read(Output& output);
  void send_input();
  void take_ending();

  std::size_t longest_line_;
  pid_t keeper_ = -1;
  Descriptor to_keeper_;
  Descriptor input_;
  std::array<Output, 2> outputs_;
  std::string unwritten_;
  bool input_ends_ = false;
  std::vector<Line> lines_;
  std::optional<Ending> ending_;
};

}  // namespace weir::host

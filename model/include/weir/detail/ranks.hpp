#pragma once

#include <memory>
#include <weir/detail/packing.hpp>

namespace weir {

/// The processes that share one search. They all run the same program, and call the same functions in the same order.
class Ranks {
 public:
  Ranks(unsigned own, unsigned count) : own_(own), count_(count) {}
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  [[nodiscard]] unsigned own() const { return own_; }
  [[nodiscard]] unsigned count() const { return count_; }
  /// To others, so far.
  [[nodiscard]] std::uint64_t bytes_sent() const { return bytes_sent_; }

  /// Gives each rank its message, and returns each one's message for this one.
  std::vector<std::string> exchange(std::vector<std::string> messages) {
    for (unsigned rank = 0; rank < count_; ++rank) {
      bytes_sent_ += rank == own_ ? 0 : messages[rank].size();
    }
    return count_ == 1 ? std::move(messages) : transfer(std::move(messages));
  }

  /// The value of each rank.
  template <class T>
  std::vector<T> gather(const T& value) {
    std::vector<T> all;
    all.reserve(count_);
    for (const std::string& bytes : exchange(std::vector(count_, detail::pack(value)))) {
      all.push_back(detail::unpack<T>(bytes));
    }
    return all;
  }

 private:
  virtual std::vector<std::string> transfer(std::vector<std::string> messages) = 0;

  unsigned own_;
  unsigned count_;
  std::uint64_t bytes_sent_ = 0;
};

/// The ranks of the Open MPI job that started this process. Throws InputError if Open MPI is not installed.
std::unique_ptr<Ranks> join_mpi();

}  // namespace weir

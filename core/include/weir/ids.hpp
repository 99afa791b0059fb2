// The identities and units that actors, facts and the engine share.
#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <chrono>
#include <compare>
#include <concepts>
#include <cstdint>
#include <limits>
#include <span>
#include <string>

namespace weir {

/// Simulated time is a whole number of microseconds, so that no rounding can decide a step.
using Duration = std::chrono::microseconds;

/// A counter with a type of its own: offsets, epochs and positions cannot be mixed up.
template <class Tag, std::integral Rep = std::int32_t>
struct Number {
  using NumberRep = Rep;
  Rep value{};

  auto operator<=>(const Number&) const = default;
  constexpr Number& operator++() {
    ++value;
    return *this;
  }
  constexpr Number operator++(int) { return Number{value++}; }
  constexpr Number operator+(Rep steps) const { return Number{static_cast<Rep>(value + steps)}; }
  constexpr Number operator-(Rep steps) const { return Number{static_cast<Rep>(value - steps)}; }
  constexpr Rep operator-(Number other) const { return static_cast<Rep>(value - other.value); }
};

/// The actors' names, indexed by id.
using Names = std::span<const std::string>;

/// Names an actor. A node (a process with its machine) goes by the id of its first actor.
struct ActorId {
  static constexpr std::uint16_t nobody = std::numeric_limits<std::uint16_t>::max();
  std::uint16_t index = nobody;

  auto operator<=>(const ActorId&) const = default;
  explicit operator bool() const { return index != nobody; }
  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(ActorId, (), (index))

/// Like a file descriptor, the id of a connection is used again once both ends are done with it.
struct ConnectionId {
  ActorId opener;
  ActorId acceptor;
  std::uint16_t slot = 0;

  auto operator<=>(const ConnectionId&) const = default;
  explicit operator bool() const { return static_cast<bool>(opener); }
  [[nodiscard]] ActorId peer_of(ActorId end) const { return end == opener ? acceptor : opener; }
  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(ConnectionId, (), (opener, acceptor, slot))

/// Names a log on a disk. Replicas of one log have the same id on every node.
using LogId = Number<struct LogIdTag, std::uint32_t>;
using Position = Number<struct PositionTag, std::uint32_t>;

/// Where a copy belongs. Replicas of an entry have the same address on every node.
struct Address {
  LogId log;
  Position position;
};
BOOST_DESCRIBE_STRUCT(Address, (), (log, position))

/// One numbered sequence of data: the `number`-th that `owner` made in one life of its process.
struct StreamId {
  /// In place of an incarnation: the records that Weir feeds to the `number`-th of the user's producers.
  static constexpr std::uint16_t of_tokens = std::numeric_limits<std::uint16_t>::max();

  ActorId owner;
  std::uint16_t incarnation = 0;
  std::uint32_t number = 0;

  auto operator<=>(const StreamId&) const = default;
  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(StreamId, (), (owner, incarnation, number))

/// The identity that data carries, by which a disk reports its copies: a run of one stream.
struct Records {
  StreamId stream;
  std::uint32_t first = 0;
  std::uint32_t count = 1;

  auto operator<=>(const Records&) const = default;
  [[nodiscard]] std::uint32_t end() const { return first + count; }
  [[nodiscard]] bool contains(const Records& other) const {
    return stream == other.stream && first <= other.first && std::uint64_t{other.first - first} + other.count <= count;
  }
  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(Records, (), (stream, first, count))

}  // namespace weir

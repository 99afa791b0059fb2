#include <weir/detail/input_codec.hpp>
#include <weir/errors.hpp>

#include "support/test.hpp"

namespace weir::test::input_lines {

struct Nothing {};
enum class Code : std::int8_t { unknown = -1, none = 0, fenced = 47 };
BOOST_DESCRIBE_ENUM(Code, unknown, none, fenced)

template <class T>
T parsed(std::string_view line) {
  detail::InputReader reader(line, {});
  T value{};
  detail::read_input(reader, value);
  CHECK(reader.is_at_end());
  return value;
}

template <class T>
std::string round_trip(const T& value) {
  std::string line;
  detail::write_input(line, value, {});
  line.erase(0, 1);
  CHECK(detail::digest_of(parsed<T>(line)) == detail::digest_of(value));
  return line;
}

TEST_CASE("an input's fields can be of the standard library's types") {
  using Choice = std::variant<Nothing, std::int64_t, std::optional<Duration>>;
  CHECK(round_trip(std::vector<Choice>{Nothing{}, std::int64_t{-5}, std::optional(Duration(7)),
                                       std::optional<Duration>{}}) == "4 0 1 -5 2 1 7 2 0");
  CHECK(round_trip(std::pair(std::numeric_limits<std::uint64_t>::max(), std::numeric_limits<std::int64_t>::min())) ==
        "18446744073709551615 -9223372036854775808");
  CHECK(round_trip(std::pair(Code::fenced, Code::unknown)) == "47 -1");
  CHECK(round_trip(std::pair(std::vector<std::string>{"a b", "", "%"}, std::string("c d"))) == "3 a%20b % %25 c d");
}

TEST_CASE("a damaged field of an input is refused") {
  CHECK_THROWS_AS(parsed<std::uint64_t>("-1"), InputError);
  CHECK_THROWS_AS(parsed<std::uint64_t>("18446744073709551616"), InputError);
  CHECK_THROWS_AS(parsed<std::optional<int>>("2 0"), InputError);
  CHECK_THROWS_AS(parsed<std::optional<int>>("1"), InputError);
  CHECK_THROWS_AS((parsed<std::variant<Nothing, int>>("2")), InputError);
  CHECK_THROWS_AS(parsed<std::vector<Nothing>>("2000000000"), InputError);
  CHECK_THROWS_AS(parsed<Code>("3"), InputError);
  CHECK_THROWS_AS(parsed<Duration>("1s"), InputError);
}

}  // namespace weir::test::input_lines

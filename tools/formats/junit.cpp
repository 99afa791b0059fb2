#include <weir/formats/junit.hpp>

#include <fmt/format.h>

#include <weir/formats/markup.hpp>

namespace weir::tools {

std::string junit_of(std::string_view suite, const std::vector<TestCase>& cases) {
  const auto count = [&](std::optional<Verdict> verdict) {
    return std::ranges::count(cases, verdict, &TestCase::verdict);
  };
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
      escaped(suite), cases.size(), count(Verdict::fail), count(Verdict::inconclusive), count(std::nullopt));
  for (const auto& [name, verdict, message, details] : cases) {
    xml += fmt::format(R"(    <testcase classname="{}" name="{}")", escaped(suite), escaped(name));
    const char* const unless_skipped = verdict == Verdict::fail ? "failure" : "error";
    const char* const element = verdict ? unless_skipped : "skipped";
    xml += verdict == Verdict::pass ? "/>\n"
                                    : fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n", element,
                                                  escaped(message), escaped(details));
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace weir::tools

// For libFuzzer: whatever comes over a socket, the Zerobus front end may only refuse it.
#include "front_end.hpp"
#include "grpc.hpp"
#include "host.hpp"
#include "rows/row_reader.hpp"

namespace {

using namespace weir;
using namespace std::string_literals;

std::string frame(char type, char flags, char stream, std::string_view payload) {
  const std::string head{
      0, static_cast<char>(payload.size() >> 8U), static_cast<char>(payload.size()), type, flags, 0, 0, 0, stream};
  return head + std::string(payload);
}

/// Chance would never get past HTTP/2's greeting and a call's headers.
std::string opening_of(const std::string& method) {
  const auto header = [](const std::string& name, const std::string& value) {
    return "\0"s + static_cast<char>(name.size()) + name + static_cast<char>(value.size()) + value;
  };
  return "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(4, 0, 0, "") +
         frame(1, 4, 1,
               header(":method", "POST") + header(":scheme", "http") + header(":authority", "weir") +
                   header(":path", "/databricks.zerobus.Zerobus/" + method) +
                   header("content-type", "application/grpc"));
}

void talk(const std::string& first, const std::string& second) {
  fuzz::Host host;
  const auto wire = zerobus::make_front_end(host);
  const auto hear = [&](auto output) { wire->on_output(ValueView::of(output)); };
  wire->on_accepted({}, {}, 0);
  for (const std::string& bytes : {first, second}) {
    if (host.is_open) {
      wire->on_bytes({}, bytes);
      hear(zerobus::Respond{0, zerobus::CreateIngestStreamResponse{zerobus::PersistentId{}}});
    }
  }
  hear(zerobus::BreakCall{0, static_cast<zerobus::Breakage>(second.size() % 3)});
  if (host.is_open) {
    wire->on_closed({});
  }
}

}  // namespace

// The first byte says which layer the rest is for, and `||` cuts that in two.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  const std::size_t cut = text.find("||");
  if (cut == std::string::npos || cut == 0) {
    return 0;
  }
  const std::string first = text.substr(1, cut - 1);
  const std::string second = text.substr(cut + 2);
  if (text[0] == 'p' || text[0] == 'a') {
    try {
      zerobus::row_reader(text[0] == 'p' ? zerobus::Encoding::proto : zerobus::Encoding::avro, first)(second);
    } catch (const zerobus::Refusal&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
    }
  } else if (text[0] == 'E' || text[0] == 'P' || text[0] == 'R') {
    const std::string method =
        text[0] == 'R' ? "RetireStream" : (text[0] == 'E' ? "Ephemeral"s : "Persistent"s) + "Stream";
    talk(opening_of(method) + frame(0, 0, 1, zerobus::framed(first)), frame(0, 1, 1, zerobus::framed(second)));
  } else {
    talk(text[0] == '2' ? opening_of("EphemeralStream") + first : first, second);
  }
  return 0;
}

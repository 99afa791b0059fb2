#pragma once

#include <weir/verify/history.hpp>

namespace weir::detail {

Judgement verify_facts(TextSource& source, const VerifyOptions& options);
Judgement verify_jepsen(TextSource& source, const VerifyOptions& options);
Judgement verify_dump(TextSource& source, const VerifyOptions& options);

/// What to say of a text that ends within an operation. Refuses one that began before the last line.
std::string cut_off(const TextSource& source, std::uint64_t first_line, std::uint64_t last_line);

}  // namespace weir::detail

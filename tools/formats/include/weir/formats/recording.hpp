// The inputs of a served run, as a list in its failure file.
#pragma once

#include <weir/detail/script.hpp>
#include <weir/detail/wire.hpp>
#include <weir/formats/document.hpp>
#include <weir/system.hpp>

namespace weir::tools {

std::string recording_text(const Recording& inputs, const detail::WireProtocol& wire, Names names);
/// Throws InputError.
Recording read_recording(const Entry& list, const detail::WireProtocol& wire, const System& system);

}  // namespace weir::tools

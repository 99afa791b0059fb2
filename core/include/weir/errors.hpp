#pragma once

#include <stdexcept>

namespace weir {

/// The user's flags or files are wrong.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Each setting is valid alone, but the protocol refuses them together. A sweep leaves such a cell out.
struct SettingsClash : InputError {
  using InputError::InputError;
};

/// A protocol misuses the engine, or does not repeat itself from the same seed.
struct ModelError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace weir

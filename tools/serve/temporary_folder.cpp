#include "temporary_folder.hpp"

#include <cstdlib>
#include <weir/detail/spelling.hpp>

namespace weir::tools {

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path(error) / "weir-XXXXXX");
  if (error || mkdtemp(name.data()) == nullptr) {
    detail::refuse("TMPDIR", "no temporary folder can be made");
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace weir::tools

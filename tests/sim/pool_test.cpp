#include <dlfcn.h>

#include <bit>
#include <weir/detail/pool.hpp>

#include "support/test.hpp"

namespace weir::test::pool {

TEST_CASE("a freed block is kept for the next except under AddressSanitizer") {
  // Asked of the running program, since it is the compilers' macros that are in doubt.
  const auto is_poisoned = reinterpret_cast<int (*)(const void*)>(dlsym(RTLD_DEFAULT, "__asan_address_is_poisoned"));
  constexpr std::size_t bytes = 48;
  void* const block = detail::Pool::allocate(bytes);
  const auto address = std::bit_cast<std::uintptr_t>(block);
  detail::Pool::release(block, bytes);
  if (is_poisoned != nullptr) {
    CHECK(is_poisoned(std::bit_cast<const void*>(address)) != 0);
    return;
  }
  void* const next = detail::Pool::allocate(bytes);
  CHECK(std::bit_cast<std::uintptr_t>(next) == address);
  detail::Pool::release(next, bytes);
}

}  // namespace weir::test::pool

#include <weir/errors.hpp>
#include <weir/world.hpp>

#include "support/puppet.hpp"
#include "support/test.hpp"

namespace weir::test::settings {

struct Capacity {
  int items = 0;
};

System counting() {
  return two_puppets([](Context& ctx, Puppet& self, Cue /*cue*/) { self.count = ctx.settings<Capacity>().items; });
}

TEST_CASE("an actor's own settings take the place of everyone's whichever came first") {
  System system = counting();
  system.configure(Capacity{1});
  system.configure(bob, Capacity{2});
  system.configure(bob, Capacity{3});
  system.configure(Capacity{4});
  const World world(system);
  CHECK(world.actor<Puppet>(alice).count == 4);
  CHECK(world.actor<Puppet>(bob).count == 3);
}

TEST_CASE("actors with settings of their own are interchangeable only if they share them") {
  System system = counting();
  system.interchangeable({{alice}, {bob}});
  system.configure(std::array{alice, bob}, Capacity{1});
  system.validate();
  system.configure(bob, Capacity{2});
  CHECK_CONTAINS(error_of<ModelError>([&] { system.validate(); }), "alice and bob are interchangeable only if");
}

TEST_CASE("a run of records does not contain the last possible one") {
  const Records few{{alice}, 0, 3};
  CHECK(few.contains({{alice}, 2}));
  CHECK_FALSE(few.contains({{alice}, std::numeric_limits<std::uint32_t>::max()}));
}

}  // namespace weir::test::settings

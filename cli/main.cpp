#include <weir/command_line.hpp>
#include <weir/shipped.hpp>
#include <weir/zerobus/served.hpp>

int main(int argc, char** argv) {
  weir::Protocols protocols = weir::shipped_protocols();
  protocols.push_back(&weir::zerobus::served());
  return weir::run_command_line(argc, argv, protocols);
}

#include <weir/command_line.hpp>
#include <weir/kafka/served.hpp>
#include <weir/shipped.hpp>
#include <weir/zerobus/served.hpp>

int main(int argc, char** argv) {
  weir::Protocols protocols = weir::shipped_protocols();
  protocols.insert(protocols.end(), {&weir::zerobus::served(), &weir::kafka::served()});
  return weir::run_command_line(argc, argv, protocols);
}

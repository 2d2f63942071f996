// The simulated card: the RTL, clocked cycle by cycle, behind an AXI4-Lite manager that takes its
// orders from standard input. The clock runs only while an order is being carried out.
//
// An order is three little-endian 32-bit words: an operation, an address and a count.
//
//   'r'  read `count` consecutive registers and send them to standard output
//   'w'  write the `count` words that follow, all to the one register
//   'i'  let `count` cycles pass
//
// SIGUSR1 pulls the card's reset line before the next transfer. The program ends with its input.

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "Vkemd_card.h"
#include "verilated.h"

namespace {

volatile std::sig_atomic_t reset_wanted = 1;

class Card {
 public:
  explicit Card(VerilatedContext* context) : rtl_(context) {}

  uint32_t Read(uint32_t address) {
    ResetIfWanted();
    rtl_.araddr_i = address;
    rtl_.arvalid_i = 1;
    Handshake(rtl_.arready_o);
    rtl_.arvalid_i = 0;
    while (!rtl_.rvalid_o) Tick();
    const uint32_t word = rtl_.rdata_o;
    Tick();
    return word;
  }

  void Write(uint32_t address, uint32_t word) {
    ResetIfWanted();
    rtl_.awaddr_i = address;
    rtl_.wdata_i = word;
    rtl_.wstrb_i = 0xf;
    rtl_.awvalid_i = rtl_.wvalid_i = 1;
    Handshake(rtl_.awready_o);  // The card takes the address and the data together.
    rtl_.awvalid_i = rtl_.wvalid_i = 0;
    Handshake(rtl_.bvalid_o);
  }

  void Idle(uint32_t cycles) {
    ResetIfWanted();
    while (cycles--) Tick();
  }

 private:
  void Tick() {
    rtl_.clk_i = 0;
    rtl_.eval();
    rtl_.clk_i = 1;
    rtl_.eval();
  }

  void Handshake(const CData& signal) {
    while (!signal) Tick();
    Tick();
  }

  void ResetIfWanted() {
    if (!reset_wanted) return;
    reset_wanted = 0;
    rtl_.awvalid_i = rtl_.wvalid_i = rtl_.arvalid_i = 0;
    rtl_.bready_i = rtl_.rready_i = 1;
    rtl_.rst_ni = 0;
    Tick();
    rtl_.rst_ni = 1;
  }

  Vkemd_card rtl_;
};

uint32_t Receive() {
  uint32_t word;
  if (std::fread(&word, sizeof word, 1, stdin) != 1) std::exit(EXIT_SUCCESS);
  return word;
}

}  // namespace

int main() {
  std::signal(SIGUSR1, [](int) { reset_wanted = 1; });

  // Registers and memories power up holding noise, so that a missing reset shows.
  VerilatedContext context;
  context.randReset(2);
  Card card(&context);

  for (;;) {
    const uint32_t operation = Receive(), address = Receive(), count = Receive();
    if (operation == 'r') {
      for (uint32_t i = 0; i < count; i++) {
        const uint32_t word = card.Read(address + 4 * i);
        std::fwrite(&word, sizeof word, 1, stdout);
      }
      std::fflush(stdout);
    } else if (operation == 'w') {
      for (uint32_t i = 0; i < count; i++) card.Write(address, Receive());
    } else if (operation == 'i') {
      card.Idle(count);
    } else {
      std::fprintf(stderr, "kemd-card-sim: unknown operation %#x\n", operation);
      return EXIT_FAILURE;
    }
  }
}

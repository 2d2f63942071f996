// The simulated card: the RTL, clocked cycle by cycle, behind an AXI4-Lite manager that takes its
// orders from standard input. The clock runs only while an order is being carried out.
//
// An order is three little-endian 32-bit words: an operation, an address and a count.
//
//   'r'  read `count` consecutive registers and send them to standard output
//   'w'  write the `count` words that follow, all to the one register
//   'i'  let `count` cycles pass
//
// The board is two files, named after the path that the program was started by. Links to it make
// different cards.
//
//   PATH.secret   the device secret, 32 bytes. Without it the card seals no keys
//   PATH.entropy  raw samples to repeat, eight to a byte, for tests. Without it they come from the
//                 operating system
//
// SIGUSR1 pulls the card's reset line before the next transfer. The program ends with its input.

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "Vkemd_card.h"
#include "verilated.h"

namespace {

volatile std::sig_atomic_t reset_wanted = 1;

[[noreturn]] void Fail(const std::string& subject, const char* problem) {
  std::fprintf(stderr, "kemd-card-sim: %s: %s\n", subject.c_str(), problem);
  std::exit(EXIT_FAILURE);
}

// Up to 4 KiB of a file, or nothing if it does not exist.
std::vector<uint8_t> ReadIfPresent(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (!file && errno == ENOENT) return {};
  if (!file) Fail(path, std::strerror(errno));
  std::vector<uint8_t> bytes(4096);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  std::fclose(file);
  if (bytes.empty()) Fail(path, "nothing can be read from it");
  return bytes;
}

class NoiseSource {
 public:
  explicit NoiseSource(const std::string& path)
      : bytes_(ReadIfPresent(path)), repeats_(!bytes_.empty()) {
    if (!repeats_) bytes_.resize(256);
  }

  bool Sample() {
    if (next_ == 8 * bytes_.size()) next_ = 0;
    if (next_ == 0 && !repeats_ && getentropy(bytes_.data(), bytes_.size()) != 0) {
      Fail("getentropy", std::strerror(errno));
    }
    const size_t bit = next_++;
    return bytes_[bit / 8] >> bit % 8 & 1;
  }

 private:
  std::vector<uint8_t> bytes_;
  bool repeats_;
  size_t next_ = 0;
};

class Card {
 public:
  Card(VerilatedContext* context, const std::string& path)
      : rtl_(context), noise_(path + ".entropy") {
    const std::vector<uint8_t> secret = ReadIfPresent(path + ".secret");
    rtl_.has_device_secret_i = !secret.empty();
    if (secret.empty()) return;
    if (secret.size() != 32) Fail(path + ".secret", "a device secret is 32 bytes");
    std::memcpy(rtl_.device_secret_i.data(), secret.data(), secret.size());
  }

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
    rtl_.entropy_i = noise_.Sample();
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
    // At power-up, no invariant holds until the reset has taken effect.
    rtl_.contextp()->assertOn(false);
    Tick();
    rtl_.contextp()->assertOn(true);
    rtl_.rst_ni = 1;
  }

  Vkemd_card rtl_;
  NoiseSource noise_;
};

uint32_t Receive() {
  uint32_t word;
  if (std::fread(&word, sizeof word, 1, stdin) != 1) std::exit(EXIT_SUCCESS);
  return word;
}

}  // namespace

int main(int, char** arguments) {
  std::signal(SIGUSR1, [](int) { reset_wanted = 1; });

  // Registers and memories power up holding noise, so that a missing reset shows.
  VerilatedContext context;
  context.randReset(2);
  Card card(&context, arguments[0]);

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

// The edges that vectors rarely reach: reduction beside every multiple of Q, compression and
// decompression of every value, and the health tests on each side of their cutoffs.
module ml_kem_parts_tb;
  import card_pkg::*;
  import ml_kem_pkg::*;

  localparam int Modulus = int'(Q);

  logic clk_i = 0, rst_ni = 0, sample = 0, gather = 0, gathered, failed;
  logic [24:0] value;
  coeff_t residue, coefficient;
  format_e format;
  word_t encoded, packed_word;
  row_t decoded;

  always #1 clk_i = !clk_i;

  ml_kem_reduce u_reduce (.clk_i, .value_i(value), .residue_o(residue));
  // Held at their start, both work on a polynomial's first row for ever.
  ml_kem_encoder u_encoder (
    .clk_i, .start_i(1'b1), .addr_i('0), .format_i(format), .valid_i(1'b1), .last_i(1'b0),
    .row_i({4{coefficient}}), .write_o(), .addr_o(), .word_o(encoded), .done_o()
  );
  ml_kem_decoder u_decoder (
    .clk_i, .start_i(1'b1), .addr_i('0), .format_i(format), .nibbles_i('0), .addrs_o(),
    .words_i('{packed_word, '0}), .candidate_o(), .row_o(decoded)
  );
  card_entropy u_entropy (
    .clk_i, .rst_ni, .sample_i(sample), .gather_i(gather), .gathered_o(gathered),
    .samples_o(), .gathers_o(), .failed_o(failed)
  );

  task automatic check_reduction(int x);
    value = 25'(x);
    repeat (ReduceCycles) @(negedge clk_i);
    if (int'(residue) != x % Modulus) $fatal(1, "%0d reduces to %0d", x, residue);
  endtask

  task automatic check_width(format_e width);
    int d = int'(nibbles_of(width));
    format = width;
    for (int x = 0; x < Modulus; x++) begin
      int y = ((x << d + 1) + Modulus) / (2 * Modulus) % (1 << d);
      coeff_t back = 12'(y * Modulus + (1 << d - 1) >> d);
      coefficient = 12'(x);
      packed_word = 0;
      repeat (4) packed_word = packed_word << d | 64'(y);
      repeat (10) @(negedge clk_i);
      if (encoded != packed_word) $fatal(1, "%0d compresses wrongly to %0d bits", x, d);
      if (decoded != {4{back}}) $fatal(1, "%0d decompresses wrongly from %0d bits", y, d);
    end
  endtask

  // One window: a run of ones, then as many more ones as it takes, spread among zeros.
  task automatic check_health(int run, int ones, bit fails);
    rst_ni = 0;
    @(negedge clk_i) rst_ni = 1;
    for (int i = 0; i < 1024; i++) begin
      int place = i - run, rest = 1024 - run;
      sample = place < 0 || (place + 1) * (ones - run) / rest > place * (ones - run) / rest;
      gather = i % 64 == 0;
      @(negedge clk_i);
      if (i % 64 == 63) @(negedge clk_i);
    end
    repeat (3) @(negedge clk_i);
    if (failed != fails) $fatal(1, "a run of %0d and %0d ones: failed = %b", run, ones, failed);
  endtask

  initial begin
    @(negedge clk_i);
    for (int x = Modulus; x < 2 ** 25; x += Modulus) begin
      check_reduction(x - 1);
      check_reduction(x);
    end
    check_reduction(2 ** 25 - 1);
    for (format_e width = Bits1; width != Bits12; width = width.next()) check_width(width);
    check_health(80, 512, 0);
    check_health(81, 512, 1);
    check_health(1, 823, 0);
    check_health(1, 824, 1);
    $display("ml_kem_parts: reduction, compression and the health tests are exact");
    $finish;
  end

  initial #2_000_000 $fatal(1, "timed out");
endmodule

// Collects raw one-bit samples, 64 at a time, under the health tests of SP 800-90B, section 4.4.
//
// The cutoffs suppose half a bit of min-entropy in a sample, and allow a false alarm with a chance
// of 2^-40. A key takes two whole windows, so every sample has been judged before the key is made.
// A failure stays until a reset.
module card_entropy
  import card_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  // A new sample in every cycle.
  input  logic        sample_i,
  input  logic        gather_i,
  output logic        gathered_o,
  output word_t       samples_o,
  // Since reset.
  output logic [31:0] gathers_o,
  output logic        failed_o
);
  localparam logic [6:0] RepetitionCutoff = 81;
  localparam logic [9:0] ProportionCutoff = 824;  // in a window of 1,024

  logic sample_q, gathering_q, reference_q;
  logic [9:0] place_q, matches_q;
  logic [6:0] run_q;

  always_ff @(posedge clk_i) begin
    sample_q <= sample_i;
    gathered_o <= gathering_q && &place_q[5:0];
    if (gathered_o) gathers_o <= gathers_o + 1;
    if (gather_i) gathering_q <= 1'b1;

    if (gathering_q) begin
      samples_o <= {samples_o[62:0], sample_q};
      place_q <= place_q + 1;
      if (&place_q[5:0]) gathering_q <= 1'b0;

      run_q <= sample_q == samples_o[0] ? run_q + 1 : 1;
      if (place_q == 0) {reference_q, matches_q} <= {sample_q, 10'd1};
      else if (sample_q == reference_q) matches_q <= matches_q + 1;
    end
    if (run_q == RepetitionCutoff || matches_q == ProportionCutoff) failed_o <= 1'b1;

    if (!rst_ni) {gathering_q, samples_o, gathers_o, place_q, matches_q, run_q, failed_o} <= '0;
  end
endmodule

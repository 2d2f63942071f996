// SampleNTT (FIPS 203, algorithm 7), a candidate a cycle. A polynomial takes several blocks of
// candidates; a block that starts after it is full begins the next polynomial.
//
// Its timing depends on the candidates, which come from the public seed of the matrix.
module ml_kem_uniform
  import card_pkg::*;
  import ml_kem_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       block_starts_i,
  input  logic       valid_i,
  input  coeff_t     candidate_i,

  output logic       write_o,
  output logic [5:0] addr_o,
  output row_t       row_o,
  output logic       full_o
);
  logic [7:0] count_q;
  logic in_range_q;
  coeff_t candidate_q;

  always_ff @(posedge clk_i) begin
    in_range_q <= valid_i && candidate_i < Q;
    candidate_q <= candidate_i;

    write_o <= 1'b0;
    addr_o <= count_q[7:2];
    if (in_range_q && !full_o) begin
      row_o <= {candidate_q, row_o[3:1]};
      write_o <= &count_q[1:0];
      {full_o, count_q} <= 9'(count_q) + 1;
    end
    if (block_starts_i) full_o <= 1'b0;
    if (!rst_ni) count_q <= '0;
  end
endmodule

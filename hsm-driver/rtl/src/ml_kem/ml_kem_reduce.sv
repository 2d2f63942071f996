// Barrett reduction of a value below 2^25, in ReduceCycles.
//
// The quotient's estimate is short by less than 2: 0.31 for the ten bits dropped, 0.44 for the
// constant's rounding and 1 for the floor. So the remainder is below 2Q, and 13 bits of it suffice.
module ml_kem_reduce
  import card_pkg::*;
  import ml_kem_pkg::*;
(
  input  logic        clk_i,
  input  logic [24:0] value_i,
  output coeff_t      residue_o
);
  localparam logic [14:0] Reciprocal = 15'(2 ** 26 / int'(Q));

  logic [12:0] quotient_q, multiple_q, remainder_q, low;

  card_delay #(.Width(13)) u_low (.clk_i, .data_i(value_i[12:0]), .data_o(low));

  always_ff @(posedge clk_i) begin
    quotient_q <= 13'(30'(value_i[24:10]) * 30'(Reciprocal) >> 16);
    multiple_q <= quotient_q + (quotient_q << 8) + (quotient_q << 10) + (quotient_q << 11);
    remainder_q <= low - multiple_q;
    residue_o <= fold(remainder_q);
  end
endmodule

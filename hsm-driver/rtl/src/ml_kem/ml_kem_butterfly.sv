// One butterfly a cycle, each taking 3 + ReduceCycles:
//
//   forward   (a + zeta b, a - zeta b)
//   inverse   ((a + b) / 2, zeta (b - a)), where the caller has halved zeta
//
// Halving in each of the seven inverse layers saves the final multiplication by 128^-1.
module ml_kem_butterfly
  import card_pkg::*;
  import ml_kem_pkg::*;
(
  input  logic   clk_i,
  // Steady while any butterfly is under way.
  input  logic   inverse_i,
  input  coeff_t a_i,
  input  coeff_t b_i,
  input  coeff_t zeta_i,
  output coeff_t a_o,
  output coeff_t b_o
);
  coeff_t a_q, b_q, zeta_q, scaled_q, a, twiddled;
  logic [23:0] product_q;

  always_ff @(posedge clk_i) begin
    a_q <= inverse_i ? add(a_i, b_i) : a_i;
    b_q <= inverse_i ? subtract(b_i, a_i) : b_i;
    zeta_q <= zeta_i;

    scaled_q <= inverse_i ? halve(a_q) : a_q;
    product_q <= 24'(b_q) * 24'(zeta_q);

    a_o <= inverse_i ? a : add(a, twiddled);
    b_o <= inverse_i ? twiddled : subtract(a, twiddled);
  end

  ml_kem_reduce u_reduce (.clk_i, .value_i(25'(product_q)), .residue_o(twiddled));
  card_delay #(.Width(12), .Cycles(ReduceCycles)) u_a (.clk_i, .data_i(scaled_q), .data_o(a));
endmodule

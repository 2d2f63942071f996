// The twiddle factors 17^BitRev7(index), or half of each. Data follows its address by two cycles.
module ml_kem_zetas
  import card_pkg::*;
  import ml_kem_pkg::*;
(
  input  logic       clk_i,
  input  logic       halved_i,
  input  logic [6:0] index_i,
  output coeff_t     zeta_o
);
  typedef coeff_t table_t[256];

  function automatic table_t tabulate();
    table_t zetas;
    int power = 1;
    for (int exponent = 0; exponent < 128; exponent++) begin
      int index = 0;
      for (int i = 0; i < 7; i++) index += exponent[i] ? 64 >> i : 0;
      zetas[index] = 12'(power);
      zetas[128+index] = halve(12'(power));
      power = 17 * power % int'(Q);
    end
    return zetas;
  endfunction

  localparam table_t Zetas = tabulate();

  table_t rom = Zetas;
  coeff_t read_q;

  always_ff @(posedge clk_i) begin
    read_q <= rom[{halved_i, index_i}];
    zeta_o <= read_q;
  end
endmodule

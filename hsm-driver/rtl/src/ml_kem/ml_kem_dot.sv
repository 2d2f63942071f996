// The inner product of the working vector with one from the slot, in the NTT domain (FIPS 203,
// algorithms 11 and 12). It multiplies a row a cycle, and sums a row's k terms before the next row.
module ml_kem_dot
  import card_pkg::*;
  import ml_kem_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        start_i,
  input  dot_t        operands_i,
  output logic        done_o,

  output rows_t       read_o,
  input  row_t        row_i,
  // Read data follows its address by ReadCycles.
  output logic [10:0] key_addr_o,
  input  row_t        key_i,
  output row_write_t  write_o
);
  localparam int ProductCycles = 4 + 2 * ReduceCycles;

  typedef struct packed {
    logic       valid, last_term;
    logic [5:0] row;
  } step_t;

  dot_t op_q;
  logic running_q;
  logic [1:0] term_q;
  logic [4:0] key_poly_q;
  logic [5:0] row_q;
  step_t asked, multiplied;

  assign asked = '{valid: running_q, last_term: term_q == op_q.last_term, row: row_q};
  assign read_o = '{poly: poly_t'(term_q), first: row_q, second: '0};
  assign key_addr_o = {key_poly_q, row_q};

  always_ff @(posedge clk_i) begin
    if (running_q && asked.last_term) begin
      {term_q, key_poly_q} <= {2'd0, op_q.key_poly};
      row_q <= row_q + 1;
      if (&row_q) running_q <= 1'b0;
    end else if (running_q) begin
      term_q <= term_q + 1;
      key_poly_q <= key_poly_q + (op_q.down_column ? 4 : 1);
    end
    if (start_i) begin
      {op_q, running_q, key_poly_q} <= {operands_i, 1'b1, operands_i.key_poly};
      {term_q, row_q} <= '0;
    end
    if (!rst_ni) running_q <= 1'b0;
  end

  card_delay #(.Width($bits(step_t)), .Cycles(RowReadCycles + ProductCycles)) u_multiplied (
    .clk_i, .data_i(asked), .data_o(multiplied)
  );

  // A row's two pairs are taken modulo X^2 - gamma and X^2 + gamma.
  logic [5:0] gamma_row;
  coeff_t gamma;
  row_t key, factors_q, product;

  card_delay #(.Width(6), .Cycles(RowReadCycles + ReduceCycles - 1)) u_gamma_row (
    .clk_i, .data_i(row_q), .data_o(gamma_row)
  );
  ml_kem_zetas u_gamma (.clk_i, .halved_i(1'b0), .index_i({1'b1, gamma_row}), .zeta_o(gamma));

  // The multipliers are far from the memories.
  card_delay #(.Width($bits(row_t))) u_key (.clk_i, .data_i(key_i), .data_o(key));
  always_ff @(posedge clk_i) factors_q <= row_i;

  for (genvar pair = 0; pair < 2; pair++) begin : g_pair
    logic [23:0] products_q[2][2], low, wrapped_q;
    logic [24:0] even_q, odd_q;
    coeff_t gamma_q, high, odd;

    always_ff @(posedge clk_i) begin
      foreach (products_q[i, j]) products_q[i][j] <= 24'(factors_q[2*pair+i]) * 24'(key[2*pair+j]);
      gamma_q <= pair == 0 ? gamma : Q - gamma;
      wrapped_q <= 24'(high) * 24'(gamma_q);
      even_q <= 25'(low) + 25'(wrapped_q);
      odd_q <= 25'(products_q[0][1]) + 25'(products_q[1][0]);
    end

    ml_kem_reduce u_high (.clk_i, .value_i(25'(products_q[1][1])), .residue_o(high));
    ml_kem_reduce u_even (.clk_i, .value_i(even_q), .residue_o(product[2*pair]));
    ml_kem_reduce u_odd (.clk_i, .value_i(odd_q), .residue_o(odd));
    card_delay #(.Width(24), .Cycles(ReduceCycles + 1)) u_low (
      .clk_i, .data_i(products_q[0][0]), .data_o(low)
    );
    card_delay #(.Width(12), .Cycles(ReduceCycles + 1)) u_late_odd (
      .clk_i, .data_i(odd), .data_o(product[2*pair+1])
    );
  end

  row_t sum, partial_q;

  always_comb for (int i = 0; i < 4; i++) sum[i] = add(partial_q[i], product[i]);

  always_ff @(posedge clk_i) begin
    partial_q <= multiplied.valid && !multiplied.last_term ? sum : '0;
    write_o <= '{
      first_valid: multiplied.valid && multiplied.last_term,
      rows: '{poly: Accumulator, first: multiplied.row, second: '0},
      first: sum, default: '0
    };
  end

  assign done_o = multiplied.valid && multiplied.last_term && &multiplied.row;
endmodule

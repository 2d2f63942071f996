// Multiplies dense rows by 16 ternary vectors at once, on 64 adders: lane (t, v) adds entry t of
// each row, times its own trit. When a sum ends, the lanes are read out in one of two ways:
//
//   apart     16 rows, one for each vector: four columns of R * A
//   together  4 rows, the four lanes of each vector added up: one row of c1 * S or A * S
//
// The next sum may begin at once, and may end as soon as those rows are out.
module matrix_multiplier
  import card_pkg::*;
  import lizard_pkg::*;
(
  input  logic                     clk_i,
  input  logic                     rst_ni,
  // Steady during a product.
  input  logic                     together_i,

  input  logic                     valid_i,
  input  logic                     sum_ends_i,
  input  logic                     product_ends_i,
  input  row_t                     dense_i,
  input  trit_t [3:0][Vectors-1:0] trits_i,

  output logic                     valid_o,
  // With the last row of a sum, and of a product.
  output logic                     sum_ends_o,
  output logic                     product_ends_o,
  output row_t                     row_o
);
  logic capture, captures_last;
  row_t finished[Vectors+4];

  card_delay #(.Width(2)) u_capture (
    .clk_i, .data_i({valid_i && sum_ends_i, product_ends_i}), .data_o({capture, captures_last})
  );

  for (genvar v = 0; v < Vectors; v++) begin : g_vector
    row_t addend_q, sum_q, finished_q;
    logic [3:0] carry_q;

    // An entry is negated by inverting it, and carrying one into its sum.
    always_ff @(posedge clk_i) begin
      for (int t = 0; t < 4; t++) begin
        {addend_q[t], carry_q[t]} <= valid_i && !trits_i[t][v].zero
            ? {dense_i[t], 1'b0} ^ {13{!trits_i[t][v].positive}} : '0;
        sum_q[t] <= (capture ? '0 : sum_q[t]) + addend_q[t] + 12'(carry_q[t]);
      end
      finished_q <= capture ? sum_q : together_i ? finished[v+4] : finished[v+1];
      if (!rst_ni) sum_q <= '0;
    end
    assign finished[v] = finished_q;
  end

  for (genvar v = Vectors; v < Vectors + 4; v++) begin : g_beyond
    assign finished[v] = '0;
  end

  logic [4:0] rows_left_q;
  logic last_sum_q;
  row_t left_q, right_q;

  always_ff @(posedge clk_i) begin
    if (rows_left_q != 0) rows_left_q <= rows_left_q - 1;
    if (capture) {rows_left_q, last_sum_q} <= {together_i ? 5'd4 : 5'(Vectors), captures_last};
    if (!rst_ni) rows_left_q <= '0;

    for (int i = 0; i < 4; i++) begin
      left_q[i] <= together_i ? finished[i][0] + finished[i][1] : finished[0][i];
      right_q[i] <= together_i ? finished[i][2] + finished[i][3] : '0;
      row_o[i] <= left_q[i] + right_q[i];
    end
  end

  card_delay #(.Width(3)) u_out (
    .clk_i, .data_i({rows_left_q != 0, rows_left_q == 1, rows_left_q == 1 && last_sum_q}),
    .data_o({valid_o, sum_ends_o, product_ends_o})
  );

`ifndef SYNTHESIS
  NoRowIsOverwritten: assert property (@(posedge clk_i) disable iff (!rst_ni)
    capture |-> rows_left_q <= 1);
`endif
endmodule

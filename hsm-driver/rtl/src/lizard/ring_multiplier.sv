// Multiplies a dense polynomial by a sparse ternary one in Z_4096[X]/(X^n + 1).
//
// Each pass yields `Lanes` consecutive coefficients of the product, by adding one window of the
// operand for each term. Every group of four lanes reads its own copy of the operand, so a window
// at any offset costs a 4:1 multiplexer a lane rather than a barrel shifter.
//
//   cycle 0  ask which term is next       cycle 5  address each copy
//   cycle 2  address it                   cycle 8  rows arrive: negate, then align
//   cycle 4  locate its window            cycle 9  accumulate
//
// A pass takes weight + 1 cycles. In the spare one the sums move to a shift register, which
// empties one row a cycle during the next pass.
//
// SEC_CM: CONSTANT_TIME. Terms choose block RAM addresses, which have no effect on timing.
module ring_multiplier
  import card_pkg::*;
  import lizard_pkg::*;
#(
  // A multiple of 4, at most 4 * weight_i.
  parameter int Lanes = 80
) (
  input  logic       clk_i,
  input  logic       rst_ni,
  // Steady during a product.
  input  logic       wide_i,
  input  logic [8:0] weight_i,

  input  logic       operand_write_i,
  input  logic [8:0] operand_addr_i,
  input  row_t       operand_i,
  input  logic       term_write_i,
  input  logic [8:0] term_addr_i,
  input  term_t      term_i,
  // Zeroes one term a cycle, and all of them in 512. Only between products.
  input  logic       scrub_i,

  // Which term to take at each step of a pass, two cycles later.
  output logic [8:0] step_o,
  input  logic [8:0] place_i,

  input  logic       start_i,
  // The product's rows, in order.
  output logic       product_valid_o,
  output logic [8:0] product_addr_o,
  output row_t       product_o
);
  localparam int Groups = Lanes / 4;

  // Cycle 0.
  logic running_q, pass_ends;
  logic [9:0] pass_row_q, pass_end_row_q;

  assign pass_ends = running_q && step_o == weight_i;

  always_ff @(posedge clk_i) begin
    step_o <= running_q && !pass_ends || scrub_i ? step_o + 1 : '0;
    if (start_i) begin
      running_q <= 1'b1;
      pass_row_q <= '0;
      pass_end_row_q <= 10'(Groups - 1);
    end else if (pass_ends) begin
      running_q <= pass_end_row_q < 10'(last_row(wide_i));
      pass_row_q <= pass_row_q + 10'(Groups);
      pass_end_row_q <= pass_end_row_q + 10'(Groups);
    end
    if (!rst_ni) running_q <= 1'b0;
  end

  term_t term;
  card_ram #(.Width($bits(term_t)), .AddrBits(9)) u_terms (
    .clk_i,
    .write_i(term_write_i || scrub_i),
    .write_addr_i(scrub_i ? step_o : term_addr_i), .write_data_i(scrub_i ? '0 : term_i),
    .read_addr_i(place_i), .read_data_o(term)
  );

  // Cycle 4. The window's start counts modulo 2n: from n on, the operand repeats negated.
  logic [9:0] first_row;
  logic [11:0] window_q;
  logic negative_q;

  card_delay #(.Width(10), .Cycles(4)) u_first_row (
    .clk_i, .data_i(pass_row_q), .data_o(first_row)
  );

  always_ff @(posedge clk_i) begin
    window_q <= {first_row, 2'b00} - 12'(term.position);
    negative_q <= term.negative;
  end

  // Cycles 5 to 8. A coefficient is negated by inverting it here and carrying one into its sum.
  typedef struct packed {
    coeff_t value;
    logic   carry;
  } addend_t;

  addend_t window[Lanes+4];

  for (genvar group = 0; group <= Groups; group++) begin : g_copy
    logic [9:0] row_q;
    logic [8:0] addr;
    logic negative_term_q, negate;
    row_t row;

    always_ff @(posedge clk_i) begin
      row_q <= window_q[11:2] + 10'(group);
      negative_term_q <= negative_q;
    end
    assign addr = row_q[8:0] & last_row(wide_i);

    card_ram #(.Width($bits(row_t)), .AddrBits(9)) u_operand (
      .clk_i,
      .write_i(operand_write_i), .write_addr_i(operand_addr_i), .write_data_i(operand_i),
      .read_addr_i(addr), .read_data_o(row)
    );
    card_delay #(.Cycles(2)) u_negate (
      .clk_i, .data_i(negative_term_q ^ (wide_i ? row_q[9] : row_q[8])), .data_o(negate)
    );

    for (genvar i = 0; i < 4; i++) begin : g_coeff
      assign window[4*group+i] = '{value: row[i] ^ {12{negate}}, carry: negate};
    end
  end

  // Cycles 8 and 9.
  logic [1:0] skew;
  logic restart, capture;
  coeff_t finished[Lanes+4];

  card_delay #(.Width(2), .Cycles(3)) u_skew (.clk_i, .data_i(window_q[1:0]), .data_o(skew));
  card_delay #(.Width(2), .Cycles(9)) u_pass (
    .clk_i, .data_i({pass_ends || !running_q, pass_ends}), .data_o({restart, capture})
  );

  for (genvar lane = 0; lane < Lanes; lane++) begin : g_lane
    addend_t addend_q;
    coeff_t sum_q, finished_q;

    always_ff @(posedge clk_i) begin
      addend_q <= skew[1] ? (skew[0] ? window[lane+3] : window[lane+2])
                          : (skew[0] ? window[lane+1] : window[lane]);
      sum_q <= restart ? '0 : sum_q + addend_q.value + 12'(addend_q.carry);
      finished_q <= capture ? sum_q : finished[lane+4];
    end
    assign finished[lane] = finished_q;
  end

  for (genvar i = 0; i < 4; i++) begin : g_product
    assign finished[Lanes+i] = '0;
    assign product_o[i] = finished[i];
  end

  // The last pass may run past the end of the product; those rows are dropped.
  logic [$clog2(Groups+1)-1:0] rows_behind_q;

  always_ff @(posedge clk_i) begin
    rows_behind_q <= capture ? $bits(rows_behind_q)'(Groups - 1) : rows_behind_q - 1;
    if (product_valid_o) product_addr_o <= product_addr_o + 1;
    if (start_i) product_addr_o <= '0;

    if (rows_behind_q == 0 || product_addr_o == last_row(wide_i)) product_valid_o <= 1'b0;
    if (capture) product_valid_o <= 1'b1;
    if (!rst_ni) product_valid_o <= 1'b0;
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni) capture |-> !product_valid_o);
`endif
endmodule

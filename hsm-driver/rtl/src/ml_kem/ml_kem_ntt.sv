// The NTT and its inverse (FIPS 203, algorithms 9 and 10), in place: seven layers of 32 steps, each
// step four butterflies on two rows.
//
// Layers 0 to 5 pair the rows that are 32, 16, ... 1 apart. Layer 6 works within each row of a
// pair. A step needs nothing from the 15 steps before it, and a row is back in memory 14 cycles
// after it was read, so the layers follow one another without a stall.
module ml_kem_ntt
  import card_pkg::*;
  import ml_kem_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       start_i,
  input  ntt_t       operands_i,
  output logic       done_o,

  output rows_t      read_o,
  input  row_t       first_i,
  input  row_t       second_i,
  output row_write_t write_o
);
  localparam int ButterflyCycles = 3 + ReduceCycles;
  localparam logic [2:0] InnerLayer = 6;

  typedef struct packed {
    logic       valid, last, inner;
    logic [5:0] first, second;
  } step_t;

  ntt_t op_q;
  logic running_q, last_layer;
  logic [2:0] layer_q;
  logic [4:0] index_q;
  logic [5:0] distance, first, twiddle;
  step_t asked_q, arrived, finished;

  assign last_layer = layer_q == (op_q.inverse ? '0 : InnerLayer);

  always_ff @(posedge clk_i) begin
    index_q <= index_q + 1;
    if (running_q && &index_q) begin
      layer_q <= op_q.inverse ? layer_q - 1 : layer_q + 1;
      if (last_layer) running_q <= 1'b0;
    end
    if (start_i) begin
      {op_q, running_q, index_q} <= {operands_i, 1'b1, 5'd0};
      layer_q <= operands_i.inverse ? InnerLayer : '0;
    end
    if (!rst_ni) running_q <= 1'b0;
  end

  // The first row is the index with a zero put in at the distance's bit.
  assign distance = layer_q == InnerLayer ? 6'd1 : 6'd32 >> layer_q;
  always_comb begin
    for (int i = 0; i < 6; i++) begin
      first[i] = |(distance >> i + 1) ? 1'(index_q >> i) : !distance[i] && 1'({index_q, 1'b0} >> i);
    end
  end

  // The inverse takes each layer's twiddle factors in reverse order.
  logic [6:0] zeta_index_q[2];
  coeff_t zetas[2], late_zetas[2];

  assign twiddle = {1'b1, op_q.inverse ? ~index_q : index_q};
  assign read_o = '{poly: op_q.poly, first: asked_q.first, second: asked_q.second};

  always_ff @(posedge clk_i) begin
    asked_q <= '{
      valid: running_q, last: running_q && last_layer && &index_q, inner: layer_q == InnerLayer,
      first: first, second: first | distance
    };
  end

  for (genvar i = 0; i < 2; i++) begin : g_zeta
    always_ff @(posedge clk_i) begin
      zeta_index_q[i] <= 7'({twiddle, 1'(i) ^ op_q.inverse} >> InnerLayer - layer_q);
    end
    ml_kem_zetas u_zetas (
      .clk_i, .halved_i(op_q.inverse), .index_i(zeta_index_q[i]), .zeta_o(zetas[i])
    );
    card_delay #(.Width(12), .Cycles(RowReadCycles - 1)) u_late (
      .clk_i, .data_i(zetas[i]), .data_o(late_zetas[i])
    );
  end

  card_delay #(.Width($bits(step_t)), .Cycles(RowReadCycles)) u_arrived (
    .clk_i, .data_i(asked_q), .data_o(arrived)
  );
  card_delay #(.Width($bits(step_t)), .Cycles(1 + ButterflyCycles)) u_finished (
    .clk_i, .data_i(arrived), .data_o(finished)
  );

  // Swapping the first row's upper half with the second's lower half lines the inner layer up.
  function automatic logic [95:0] line_up(logic inner, row_t a, row_t b);
    return inner ? {b[1:0], a[1:0], b[3:2], a[3:2]} : {a, b};
  endfunction

  row_t a_q, b_q, a, b;

  for (genvar i = 0; i < 4; i++) begin : g_butterfly
    ml_kem_butterfly u_butterfly (
      .clk_i, .inverse_i(op_q.inverse),
      .a_i(a_q[i]), .b_i(b_q[i]), .zeta_i(late_zetas[i/2]), .a_o(a[i]), .b_o(b[i])
    );
  end

  always_ff @(posedge clk_i) begin
    {a_q, b_q} <= line_up(arrived.inner, first_i, second_i);
    {write_o.first, write_o.second} <= line_up(finished.inner, a, b);
    {write_o.first_valid, write_o.second_valid} <= {2{finished.valid}};
    write_o.rows <= '{poly: op_q.poly, first: finished.first, second: finished.second};
  end

  assign done_o = finished.last;

`ifndef SYNTHESIS
  RowsAreInDifferentBanks: assert property (@(posedge clk_i) disable iff (!rst_ni)
    asked_q.valid |-> ^asked_q.first != ^asked_q.second);
`endif
endmodule

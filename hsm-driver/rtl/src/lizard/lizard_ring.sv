// RLizard's products. Each loads its dense operand into the multiplier, a row a cycle, while the
// order of the terms is drawn. The two products with r share one order.
//
// Decrypt does not drop a coefficient's unused low bits: if any is set, the comparison fails and
// the message goes unused.
module lizard_ring
  import card_pkg::*;
  import lizard_pkg::*;
#(
  parameter int Lanes = 80,
  parameter hiding_e Hiding = Shuffle
) (
  input  logic            clk_i,
  input  logic            rst_ni,
  input  params_t         params_i,
  // Steady during a product.
  input  product_e        op_i,
  input  logic            start_i,
  output product_t        product_o,

  // The sampler's terms: r, or a new key's s.
  input  logic            term_write_i,
  input  logic [8:0]      term_addr_i,
  input  term_t           term_i,
  input  logic            scrub_i,

  output stream_request_t random_o,
  input  stream_reply_t   random_i,

  // Read data follows its address by ReadCycles.
  output job_addr_t       ciphertext_addr_o,
  input  word_t           ciphertext_i,
  output row_addr_t       public_addr_o,
  input  row_t            public_i,
  output word_addr_t      secret_addr_o,
  input  word_t           secret_i
);
  typedef struct packed {
    logic       load, last;
    logic [8:0] row;
  } step_t;

  step_t asked_q, arrived, unpacked_q;

  always_ff @(posedge clk_i) begin
    asked_q.row <= asked_q.load ? asked_q.row + 1 : '0;
    asked_q.last <= asked_q.load && asked_q.row == last_row(params_i.wide) - 1;
    asked_q.load <= rst_ni && (start_i || asked_q.load && !asked_q.last);
  end

  assign ciphertext_addr_o = job_addr_t'(asked_q.row) >> params_i.byte_coeffs;
  assign public_addr_o = row_addr_t'({op_i == MakeC2, asked_q.row});
  assign secret_addr_o = asked_q.row >> 2;

  card_delay #(.Width($bits(step_t)), .Cycles(ReadCycles)) u_arrived (
    .clk_i, .data_i(asked_q), .data_o(arrived)
  );

  logic [3:0][15:0] received_q;
  logic [15:0] secret_term;
  term_t secret_term_q;
  row_t public_q;

  assign secret_term = be16(secret_i, arrived.row[1:0]);

  always_ff @(posedge clk_i) begin
    received_q <= unpack(ciphertext_i, params_i.byte_coeffs, arrived.row[0]);
    secret_term_q <= '{negative: secret_term[15], position: secret_term[10:0]};
    public_q <= public_i;
    unpacked_q <= arrived;
  end

  // Load the multiplier. s has no more terms than the operand has rows, so they load together.
  logic operand_write_q, term_write_q, loaded_q, ordered, multiply_q;
  logic [8:0] operand_addr_q, term_addr_q, weight_q, step, place, row;
  row_t operand_q;
  term_t term_q;

  always_ff @(posedge clk_i) begin
    operand_write_q <= unpacked_q.load;
    operand_addr_q <= unpacked_q.row;
    for (int i = 0; i < 4; i++) operand_q[i] <= op_i == Decrypt ? received_q[i][15:4] : public_q[i];
    term_write_q <= term_write_i || unpacked_q.load && op_i == Decrypt;
    term_addr_q <= term_write_i ? term_addr_i : unpacked_q.row;
    term_q <= term_write_i ? term_i : secret_term_q;
    weight_q <= op_i == Decrypt ? params_i.secret_weight : params_i.sample_weight;

    loaded_q <= rst_ni && (arrived.last || loaded_q && !ordered);
    multiply_q <= loaded_q && ordered;
  end

  ring_term_order #(.Hiding(Hiding)) u_order (
    .clk_i, .rst_ni, .start_i(start_i && op_i != MakeC2), .weight_i(weight_q), .ready_o(ordered),
    .random_o, .random_i, .step_i(step), .place_o(place)
  );

  ring_multiplier #(.Lanes(Lanes)) u_multiplier (
    .clk_i, .rst_ni, .wide_i(params_i.wide), .weight_i(weight_q),
    .operand_write_i(operand_write_q), .operand_addr_i(operand_addr_q), .operand_i(operand_q),
    .term_write_i(term_write_q), .term_addr_i(term_addr_q), .term_i(term_q), .scrub_i,
    .step_o(step), .place_i(place), .start_i(multiply_q),
    .product_valid_o(product_o.valid), .product_addr_o(row), .product_o(product_o.value)
  );

  // c2 follows c1 directly, and b is at row 512 of the slot.
  logic [9:0] first_place_q;

  always_ff @(posedge clk_i) begin
    first_place_q <= op_i == MakeC1 ? 0 : op_i == MakeB || params_i.wide ? 512 : 256;
  end

  assign product_o.last = row == last_row(params_i.wide);
  assign product_o.place = row_addr_t'(first_place_q) | row_addr_t'(row);
  assign product_o.message_row = row;
endmodule

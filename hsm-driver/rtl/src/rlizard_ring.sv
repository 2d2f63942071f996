// The three ring products of a decapsulation, with the rounding and decoding around them:
//
//   Decrypt   message = Decide(c2 + s * c1)
//   CheckC1   c1 == Round(a * r)
//   CheckC2   c2 == Round(b * r + message * q/2)
//
// Each loads its operand into the multiplier, a row a cycle, then meets every row of the product
// with the matching row of the ciphertext. Decrypt does not drop a coefficient's unused low bits:
// if any is set, the comparison fails and the message goes unused.
module rlizard_ring
  import card_pkg::*;
#(
  parameter int Lanes = 80
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  params_t     params_i,
  // Steady during a product.
  input  ring_op_e    op_i,
  input  logic        start_i,
  output logic        done_o,
  // Secret: a check has failed since the last Decrypt.
  output logic        mismatch_o,

  // The terms of r.
  input  logic        term_write_i,
  input  logic [8:0]  term_addr_i,
  input  term_t       term_i,
  input  logic        scrub_i,

  // Read data follows its address by ReadCycles.
  output logic        ciphertext_read_o,
  output logic [10:0] ciphertext_addr_o,
  input  word_t       ciphertext_i,
  output logic [9:0]  public_addr_o,
  input  row_t        public_i,
  output logic [6:0]  secret_addr_o,
  input  word_t       secret_i,
  output logic [4:0]  message_addr_o,
  input  word_t       message_i,

  output logic        decrypted_write_o,
  output logic [4:0]  decrypted_addr_o,
  output word_t       decrypted_o
);
  localparam coeff_t Quarter = 12'h400;

  // One row is asked for in each cycle of loading, and for each row of the product.
  typedef struct packed {
    logic       load, meet, last;
    logic [8:0] row;
  } step_t;

  step_t asked_q, arrived, unpacked_q;
  logic product_valid, second_half;
  logic [8:0] product_addr;
  logic [9:0] ciphertext_row;

  always_ff @(posedge clk_i) begin
    asked_q.meet <= product_valid;
    asked_q.row <= start_i ? '0 : asked_q.load ? asked_q.row + 1 : product_addr;
    asked_q.last <= !start_i && (asked_q.load ? asked_q.row == last_row(params_i.wide) - 1
                                              : product_addr == last_row(params_i.wide));
    if (asked_q.last) asked_q.load <= 1'b0;
    if (start_i) asked_q.load <= 1'b1;
    if (!rst_ni) asked_q.load <= 1'b0;
  end

  assign second_half = asked_q.meet && op_i != CheckC1;
  assign ciphertext_row = params_i.wide ? {second_half, asked_q.row}
                                        : {1'b0, second_half, asked_q.row[7:0]};
  assign ciphertext_read_o = asked_q.meet || asked_q.load && op_i == Decrypt;
  assign ciphertext_addr_o = {1'b0, ciphertext_row >> params_i.byte_coeffs};
  assign public_addr_o = {op_i == CheckC2, asked_q.row};
  assign secret_addr_o = 7'(asked_q.row[7:2]);
  assign message_addr_o = asked_q.row[8:4];

  card_delay #(.Width($bits(step_t)), .Cycles(ReadCycles)) u_arrived (
    .clk_i, .data_i(asked_q), .data_o(arrived)
  );

  // Unpack what arrived.
  logic [3:0][15:0] received_q;
  logic [3:0] message_bits_q;
  logic [15:0] secret_term;
  term_t secret_term_q;
  row_t public_q;

  assign secret_term = be16(secret_i, arrived.row[1:0]);

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < 4; i++) begin
      received_q[i] <= params_i.byte_coeffs ? {ciphertext_i[32*arrived.row[0]+8*i+:8], 8'h00}
                                            : be16(ciphertext_i, 2'(i));
    end
    message_bits_q <= op_i == CheckC2 ? message_i[4*arrived.row[3:0]+:4] : '0;
    secret_term_q <= '{negative: secret_term[15], position: secret_term[10:0]};
    public_q <= public_i;
    unpacked_q <= arrived;
  end

  // Load the multiplier. s has no more terms than the operand has rows, so they load together.
  logic operand_write_q, term_write_q, multiply_q;
  logic [8:0] operand_addr_q, term_addr_q, weight_q;
  row_t operand_q, product, product_beside_ciphertext;
  term_t term_q;

  always_ff @(posedge clk_i) begin
    operand_write_q <= unpacked_q.load;
    operand_addr_q <= unpacked_q.row;
    for (int i = 0; i < 4; i++) operand_q[i] <= op_i == Decrypt ? received_q[i][15:4] : public_q[i];
    term_write_q <= term_write_i || unpacked_q.load && op_i == Decrypt;
    term_addr_q <= term_write_i ? term_addr_i : unpacked_q.row;
    term_q <= term_write_i ? term_i : secret_term_q;
    weight_q <= op_i == Decrypt ? params_i.secret_weight : params_i.sample_weight;
    multiply_q <= unpacked_q.load && unpacked_q.last;
  end

  ring_multiplier #(.Lanes(Lanes)) u_multiplier (
    .clk_i, .rst_ni, .wide_i(params_i.wide), .weight_i(weight_q),
    .operand_write_i(operand_write_q), .operand_addr_i(operand_addr_q), .operand_i(operand_q),
    .term_write_i(term_write_q), .term_addr_i(term_addr_q), .term_i(term_q), .scrub_i,
    .start_i(multiply_q),
    .product_valid_o(product_valid), .product_addr_o(product_addr), .product_o(product)
  );

  card_delay #(.Width($bits(row_t)), .Cycles(ReadCycles + 1)) u_product (
    .clk_i, .data_i(product), .data_o(product_beside_ciphertext)
  );

  // Meet the product. Decide and Round both add a constant and keep the top bits.
  row_t biased_q, rounded;
  coeff_t bias;
  logic [3:0] differs_q, decided;
  logic compare_q;

  assign bias = op_i == Decrypt ? Quarter : params_i.round_half;

  always_comb begin
    for (int i = 0; i < 4; i++) begin
      decided[i] = 1'((biased_q[i] + received_q[i][15:4]) >> 11);
      rounded[i] = (biased_q[i] & params_i.round_mask) ^ {message_bits_q[i], 11'b0};
    end
  end

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < 4; i++) begin
      biased_q[i] <= product_beside_ciphertext[i] + bias;
      differs_q[i] <= received_q[i] != {rounded[i], 4'b0};
    end

    if (unpacked_q.meet) decrypted_o <= {decided, decrypted_o[63:4]};
    decrypted_write_o <= unpacked_q.meet && op_i == Decrypt && &unpacked_q.row[3:0];
    decrypted_addr_o <= unpacked_q.row[8:4];

    // SEC_CM: CONSTANT_TIME. A difference is remembered, and stops nothing.
    compare_q <= unpacked_q.meet;
    mismatch_o <= op_i != Decrypt && (mismatch_o || compare_q && |differs_q);
    done_o <= unpacked_q.meet && unpacked_q.last;
  end
endmodule

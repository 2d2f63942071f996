// Carries a polynomial between words and rows, a row a cycle, adding another on the way:
//
//   scratch words -> decoder -> + or - a working polynomial -> that polynomial, the slot, encoder
//                           \-> uniform sampler -> the slot
module ml_kem_codec
  import card_pkg::*;
  import ml_kem_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        start_i,
  input  convert_t    operands_i,
  output logic        done_o,
  output logic        uniform_full_o,
  output logic        fault_o,

  output logic [8:0]  scratch_addrs_o[2],
  input  word_t       scratch_i[2],
  output rows_t       read_o,
  input  row_t        row_i,
  output row_write_t  write_o,

  output logic        key_write_o,
  output logic [10:0] key_addr_o,
  output row_t        key_o,

  output logic        encoded_write_o,
  output logic [7:0]  encoded_addr_o,
  output word_t       encoded_o
);
  // A SHAKE128 block holds 112 candidates.
  localparam logic [6:0] LastCandidate = 111, LastRow = 63;

  typedef struct packed {
    logic       valid, last;
    logic [5:0] row;
  } step_t;

  convert_t op_q;
  logic running_q, uniform_q, encoding_q, started_q;
  logic [3:0] nibbles_q;
  logic [6:0] index_q, last_index;
  step_t asked, reading, unpacked, combined;

  assign last_index = uniform_q ? LastCandidate : LastRow;
  assign asked = '{valid: running_q, last: running_q && index_q == last_index, row: index_q[5:0]};

  always_ff @(posedge clk_i) begin
    started_q <= start_i;
    index_q <= index_q + 1;
    if (asked.last) running_q <= 1'b0;
    if (start_i) begin
      {op_q, running_q, index_q} <= {operands_i, 1'b1, 7'd0};
      nibbles_q <= nibbles_of(operands_i.decode);
      uniform_q <= operands_i.decode == Uniform;
      encoding_q <= operands_i.encode != Absent;
    end
    if (!rst_ni) running_q <= 1'b0;
  end

  card_delay #(.Width($bits(step_t))) u_reading (.clk_i, .data_i(asked), .data_o(reading));
  card_delay #(.Width($bits(step_t))) u_unpacked (.clk_i, .data_i(reading), .data_o(unpacked));
  card_delay #(.Width($bits(step_t)), .Cycles(4)) u_combined (
    .clk_i, .data_i(unpacked), .data_o(combined)
  );

  coeff_t candidate;
  row_t decoded, addend_q, sum_q, sampled;
  logic sampled_write, encoded;
  logic [5:0] sampled_addr;

  ml_kem_decoder u_decoder (
    .clk_i, .start_i, .addr_i(operands_i.decode_addr),
    .format_i(op_q.decode), .nibbles_i(nibbles_q),
    .addrs_o(scratch_addrs_o), .words_i(scratch_i), .candidate_o(candidate), .row_o(decoded)
  );

  ml_kem_uniform u_uniform (
    .clk_i, .rst_ni, .block_starts_i(started_q),
    .valid_i(unpacked.valid && uniform_q), .candidate_i(candidate),
    .write_o(sampled_write), .addr_o(sampled_addr), .row_o(sampled), .full_o(uniform_full_o)
  );

  ml_kem_encoder u_encoder (
    .clk_i, .start_i, .addr_i(operands_i.encode_addr), .format_i(op_q.encode),
    .valid_i(combined.valid && encoding_q), .last_i(combined.last && encoding_q), .row_i(sum_q),
    .write_o(encoded_write_o), .addr_o(encoded_addr_o), .word_o(encoded_o), .done_o(encoded)
  );

  assign read_o = '{poly: op_q.poly, first: reading.row, second: '0};
  assign done_o = encoded || combined.last && !encoding_q;
  assign write_o = '{
    first_valid: combined.valid && op_q.to_poly,
    rows: '{poly: op_q.poly, first: combined.row, second: '0},
    first: sum_q, default: '0
  };

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < 4; i++) begin
      addend_q[i] <= op_q.combine == Alone ? '0 : op_q.combine == Minus ? Q - row_i[i] : row_i[i];
      sum_q[i] <= add(decoded[i], addend_q[i]);
    end

    key_write_o <= sampled_write || combined.valid && op_q.to_slot;
    key_addr_o <= {op_q.key_poly, uniform_q ? sampled_addr : combined.row};
    key_o <= uniform_q ? sampled : sum_q;
  end

  // SEC_CM: SAMPLE_COUNT. A fault that cut the noise short would give the key away, so the rows are
  // counted again as they leave.
  logic [6:0] delivered_q;

  always_ff @(posedge clk_i) begin
    delivered_q <= combined.valid ? delivered_q + 1 : '0;
    fault_o <= combined.last && delivered_q != last_index;
  end

`ifndef SYNTHESIS
  RowsAreReduced: assert property (@(posedge clk_i) disable iff (!rst_ni)
    combined.valid |-> sum_q[0] < Q && sum_q[1] < Q && sum_q[2] < Q && sum_q[3] < Q);
`endif
endmodule

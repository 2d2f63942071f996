// The products of lizard-cat1-n536. A is 1024 x 536, S is 536 x 16 and R is 16 x 1024.
//
// A is never stored. It streams from its seed in strips, each four columns wide and read from top
// to bottom. Every product is two nested loops, of one step a cycle at most:
//
//             outer           inner            dense  ternary   a sum ends
//   Decrypt   16 rows of c1   134 strips       c1     S[inner]  with each row of c1
//   MakeC1    134 strips      1024 rows of A   A      R[inner]  with each strip
//   MakeC2    4 strips        1024 rows of B   B      R[inner]  with each strip
//   MakeB     134 strips      1024 rows of A   A      S[outer]  at every step, to be taken from B
//
// SEC_CM: CONSTANT_TIME. Every entry is visited, so no secret chooses even an address here.
module lizard_matrix
  import card_pkg::*;
  import lizard_pkg::*;
(
  input  logic                clk_i,
  input  logic                rst_ni,
  // Steady during a product.
  input  product_e            op_i,
  input  logic                start_i,
  output product_t            product_o,
  // Zeroes the copy of S, in 512 cycles. Only between jobs.
  input  logic                scrub_i,

  output stream_request_t     stream_o,
  input  stream_reply_t       stream_i,
  input  logic [1:0]          seed_addr_i,

  // Read data follows its address by ReadCycles.
  input  logic                ciphertext_free_i,
  output job_addr_t           ciphertext_addr_o,
  input  word_t               ciphertext_i,
  output row_addr_t           public_addr_o,
  input  row_t                public_i,
  output word_addr_t          secret_addr_o,
  input  word_t               secret_i,
  output logic [9:0]          sample_addr_o,
  input  trit_t [Vectors-1:0] sample_i
);
  localparam int Rows = 1024, Strips = 536 / 4;
  localparam row_addr_t C2 = row_addr_t'(Vectors * Strips);
  localparam coeff_t ResidueMask = 12'hffe;

  logic uses_s, uses_s_q, uses_a_q;

  assign uses_s = op_i inside {Decrypt, MakeB};

  // A step needs 128 bits of S and the slot gives 64, so S is first copied into two banks.
  logic copying_q, copied, copy_write;
  logic [8:0] copy_q, copy_addr;
  logic [7:0] strip_q;
  word_t [1:0] strip_of_s;

  assign copied = copying_q && copy_q == 9'(2 * Strips - 1);
  assign secret_addr_o = copying_q ? SecretMatrixWord + copy_q : SeedWord | 9'(seed_addr_i);

  always_ff @(posedge clk_i) begin
    copying_q <= rst_ni && (start_i && uses_s || copying_q && !copied);
    copy_q <= start_i ? '0 : copy_q + 1;
    {uses_s_q, uses_a_q} <= {uses_s, op_i inside {MakeC1, MakeB}};
  end

  card_delay #(.Width(10), .Cycles(ReadCycles)) u_copy (
    .clk_i, .data_i({copying_q, copy_q}), .data_o({copy_write, copy_addr})
  );

  for (genvar bank = 0; bank < 2; bank++) begin : g_bank
    card_ram #(.AddrBits(8)) u_s (
      .clk_i, .write_i(copy_write && copy_addr[0] == bank || scrub_i),
      .write_addr_i(copy_addr[8:1]), .write_data_i(copy_write ? secret_i : '0),
      .read_addr_i(strip_q), .read_data_o(strip_of_s[bank])
    );
  end

  // The loops.
  typedef struct packed {logic valid, sum_ends, product_ends;} step_t;

  logic begin_q, running_q, inner_ends_q, outer_ends_q;
  logic [2:0] resting_q;  // MakeB gives four rows a step
  logic [9:0] inner_q;
  logic [7:0] outer_q;
  step_t asked, arrived, step_q;

  assign asked.valid = running_q && resting_q == 0
      && (uses_a_q ? stream_i.ready : !uses_s_q || ciphertext_free_i);
  assign asked.sum_ends = inner_ends_q || op_i == MakeB;
  assign asked.product_ends = inner_ends_q && outer_ends_q;
  assign stream_o = '{start: begin_q && uses_a_q, ask: asked.valid && uses_a_q};
  assign public_addr_o = {inner_q, outer_q[1:0]};
  assign sample_addr_o = inner_q;

  always_ff @(posedge clk_i) begin
    begin_q <= start_i && !uses_s || copied;
    resting_q <= {resting_q[1:0], asked.valid && op_i == MakeB};
    outer_ends_q <= outer_q == 8'(uses_a_q ? Strips - 1 : uses_s_q ? Vectors - 1 : 3);
    strip_q <= uses_a_q ? outer_q : inner_q[7:0];

    if (asked.valid) begin
      ciphertext_addr_o <= ciphertext_addr_o + 1;
      inner_ends_q <= inner_q == 10'(op_i == Decrypt ? Strips - 2 : Rows - 2);
      inner_q <= inner_ends_q ? '0 : inner_q + 1;
      if (inner_ends_q) outer_q <= outer_q + 1;
      if (asked.product_ends) running_q <= 1'b0;
    end
    if (!running_q) {ciphertext_addr_o, inner_q, outer_q, inner_ends_q} <= '0;
    if (begin_q) running_q <= 1'b1;
    if (!rst_ni) running_q <= 1'b0;
  end

  card_delay #(.Width($bits(step_t)), .Cycles(ReadCycles)) u_arrived (
    .clk_i, .data_i(asked), .data_o(arrived)
  );

  row_t dense_q;
  trit_t [3:0][Vectors-1:0] trits_q;
  logic sum_ends;

  always_ff @(posedge clk_i) begin
    step_q <= arrived;
    dense_q <= uses_a_q ? stream_i.row & {4{ResidueMask}}
        : uses_s_q ? row_of(ciphertext_i) : public_i;
    trits_q <= uses_s_q ? strip_of_s : {4{sample_i}};
  end

  matrix_multiplier u_multiplier (
    .clk_i, .rst_ni, .together_i(uses_s_q),
    .valid_i(step_q.valid), .sum_ends_i(step_q.sum_ends), .product_ends_i(step_q.product_ends),
    .dense_i(dense_q), .trits_i(trits_q),
    .valid_o(product_o.valid), .sum_ends_o(sum_ends), .product_ends_o(product_o.last),
    .row_o(product_o.value)
  );

  // Rows with S come in order. Rows with R come down a strip, and then down the next.
  row_addr_t place_q, next_strip_q, stride_q, first_place;

  assign first_place = op_i inside {Decrypt, MakeC2} ? C2 : '0;

  always_ff @(posedge clk_i) begin
    stride_q <= row_addr_t'(uses_s_q ? 1 : uses_a_q ? Strips : 4);
    if (product_o.valid) place_q <= place_q + stride_q;
    if (sum_ends && !uses_s_q) {place_q, next_strip_q} <= {next_strip_q, next_strip_q + 12'd1};
    if (begin_q) {place_q, next_strip_q} <= {first_place, first_place + 12'd1};
  end

  assign product_o.place = place_q;
  assign product_o.message_row = {3'b0, 6'(place_q - C2)};
endmodule

// Turns a row a cycle into words: Compress and ByteEncode (FIPS 203, algorithm 5).
module ml_kem_encoder
  import card_pkg::*;
  import ml_kem_pkg::*;
(
  input  logic       clk_i,
  input  logic       start_i,
  // With start_i.
  input  logic [7:0] addr_i,
  // Steady afterwards.
  input  format_e    format_i,

  input  logic       valid_i,
  input  logic       last_i,
  input  row_t       row_i,

  output logic       write_o,
  output logic [7:0] addr_o,
  output word_t      word_o,
  output logic       done_o
);
  // x * Reciprocal >> 24 is exactly floor(2^12 x / Q): the error is below 2^-12, and the true
  // quotient is whole or at least 1/Q short of whole. It is split to suit 18-bit multipliers.
  localparam logic [24:0] Reciprocal = 25'(64'd2 ** 36 / 64'(Q) + 1);

  coeff_t half_q;
  logic [3:0] nibbles_q;
  row_t rounded_q, exact;

  always_ff @(posedge clk_i) begin
    nibbles_q <= nibbles_of(format_i);
    half_q <= 12'h800 >> nibbles_q;
  end

  for (genvar i = 0; i < 4; i++) begin : g_coefficient
    logic [23:0] high_q;
    coeff_t low_q, fraction_q;

    always_ff @(posedge clk_i) begin
      high_q <= 24'(row_i[i]) * 24'(Reciprocal[24:12]);
      low_q <= 12'(24'(row_i[i]) * 24'(Reciprocal[11:0]) >> 12);
      fraction_q <= 12'(high_q + 24'(low_q) >> 12);
      rounded_q[i] <= fraction_q + half_q;
    end
  end

  logic valid;

  card_delay #(.Width($bits(row_t)), .Cycles(3)) u_exact (.clk_i, .data_i(row_i), .data_o(exact));
  card_delay #(.Cycles(4)) u_valid (.clk_i, .data_i(valid_i), .data_o(valid));
  card_delay #(.Cycles(6)) u_done (.clk_i, .data_i(last_i), .data_o(done_o));

  // Each row is shifted to its place in the word being built, and may run over into the next.
  logic [47:0] bits_q;
  logic [59:0] fine_q;
  logic [107:0] placed_q;
  logic [3:0] offset_q;
  logic [1:0] coarse_offset_q, completes_q;
  word_t partial_q;

  always_ff @(posedge clk_i) begin
    bits_q <= '0;
    for (int i = 0; i < 4; i++) begin
      case (format_i)
        Bits1:   bits_q[i] <= rounded_q[i][11];
        Bits4:   bits_q[4*i+:4] <= rounded_q[i][11:8];
        Bits5:   bits_q[5*i+:5] <= rounded_q[i][11:7];
        Bits10:  bits_q[10*i+:10] <= rounded_q[i][11:2];
        Bits11:  bits_q[11*i+:11] <= rounded_q[i][11:1];
        default: bits_q[12*i+:12] <= exact[i];
      endcase
    end

    completes_q <= completes_q << 1;
    if (valid) {completes_q[0], offset_q} <= 5'(offset_q) + 5'(nibbles_q);
    fine_q <= valid ? 60'(bits_q) << {offset_q[1:0], 2'd0} : '0;
    coarse_offset_q <= offset_q[3:2];
    placed_q <= 108'(fine_q) << {coarse_offset_q, 4'd0};

    write_o <= completes_q[1];
    word_o <= partial_q | placed_q[63:0];
    partial_q <= completes_q[1] ? 64'(placed_q[107:64]) : partial_q | placed_q[63:0];
    if (write_o) addr_o <= addr_o + 1;

    if (start_i) {addr_o, offset_q, partial_q} <= {addr_i, 68'd0};
  end
endmodule

// Turns words into a row a cycle: ByteDecode and Decompress, or SamplePolyCBD (FIPS 203,
// algorithms 6 and 8). Every row starts on a nibble, and lies within two words.
//
// After the cycle that follows start_i, the first bits take 4 cycles and the first row 7.
module ml_kem_decoder
  import card_pkg::*;
  import ml_kem_pkg::*;
(
  input  logic       clk_i,
  input  logic       start_i,
  // With start_i.
  input  logic [8:0] addr_i,
  // Steady afterwards.
  input  format_e    format_i,
  input  logic [3:0] nibbles_i,

  // Two neighbouring words, which follow their addresses by two cycles.
  output logic [8:0] addrs_o[2],
  input  word_t      words_i[2],

  output coeff_t     candidate_o,
  output row_t       row_o
);
  logic [12:0] nibble_q;
  logic [8:0] next_addr_q;
  logic [3:0] offset;
  logic [1:0] fine_offset_q;
  logic [55:0] coarse_q;
  logic [43:0] bits_q;

  assign addrs_o = '{nibble_q[12:4], next_addr_q};
  assign candidate_o = bits_q[11:0];

  card_delay #(.Width(4)) u_offset (.clk_i, .data_i(nibble_q[3:0]), .data_o(offset));

  always_ff @(posedge clk_i) begin
    nibble_q <= start_i ? {addr_i, 4'd0} : nibble_q + 13'(nibbles_i);
    next_addr_q <= start_i ? addr_i + 1 : 9'({next_addr_q, nibble_q[3:0]} + 13'(nibbles_i) >> 4);

    coarse_q <= 56'({words_i[1], words_i[0]} >> {offset[3:2], 4'd0});
    fine_offset_q <= offset[1:0];
    bits_q <= 44'(coarse_q >> {fine_offset_q, 2'd0});
  end

  function automatic logic [1:0] ones(logic [2:0] bits);
    return {bits[0] & bits[1] | bits[2] & (bits[0] | bits[1]), ^bits};
  endfunction

  logic noisy_q;
  always_ff @(posedge clk_i) noisy_q <= format_i inside {Noise2, Noise3};

  for (genvar i = 0; i < 4; i++) begin : g_coefficient
    // Left-aligned, so that one product and one rounding serve every width.
    logic [10:0] fraction_q;
    logic [12:0] scaled_q;
    logic [1:0] plus_q, minus_q;
    coeff_t noise_q;

    always_ff @(posedge clk_i) begin
      case (format_i)
        Bits1:   fraction_q <= {bits_q[i], 10'd0};
        Bits4:   fraction_q <= {bits_q[4*i+:4], 7'd0};
        Bits5:   fraction_q <= {bits_q[5*i+:5], 6'd0};
        Bits10:  fraction_q <= {bits_q[10*i+:10], 1'd0};
        Bits11:  fraction_q <= bits_q[11*i+:11];
        default: fraction_q <= '0;
      endcase
      plus_q <= ones(format_i == Noise3 ? bits_q[6*i+:3] : 3'(bits_q[4*i+:2]));
      minus_q <= ones(format_i == Noise3 ? bits_q[6*i+3+:3] : 3'(bits_q[4*i+2+:2]));

      scaled_q <= 13'(23'(fraction_q) * 23'(Q) >> 10);
      noise_q <= subtract(12'(plus_q), 12'(minus_q));

      row_o[i] <= noisy_q ? noise_q : scaled_q[12:1] + 12'(scaled_q[0]);
    end
  end
endmodule

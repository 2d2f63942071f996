// The Keccak-f[1600] permutation (FIPS 202), one lane a cycle, with the state in block RAM.
//
// A round reads the lanes from one bank in the order that pi puts them, and writes the other bank.
// The column parities for the next round's theta gather as the lanes are written.
//
//   cycle 0  address a lane        cycles 3, 4  rho            cycle 8  write
//   cycle 2  theta                 cycle 7      chi and iota
//
// A round thus takes 25 + 8 cycles, and a permutation 792.
module keccak_f1600
  import card_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  // While idle. Writes replace the whole state: 25 lanes, in order.
  input  logic       write_i,
  input  word_t      write_data_i,
  input  logic [4:0] read_addr_i,
  output word_t      read_data_o,

  input  logic       start_i,
  output logic       done_o
);
  localparam word_t RoundConstants[24] = '{
    64'h0000000000000001, 64'h0000000000008082, 64'h800000000000808a, 64'h8000000080008000,
    64'h000000000000808b, 64'h0000000080000001, 64'h8000000080008081, 64'h8000000000008009,
    64'h000000000000008a, 64'h0000000000000088, 64'h0000000080008009, 64'h000000008000000a,
    64'h000000008000808b, 64'h800000000000008b, 64'h8000000000008089, 64'h8000000000008003,
    64'h8000000000008002, 64'h8000000000000080, 64'h000000000000800a, 64'h800000008000000a,
    64'h8000000080008081, 64'h8000000000008080, 64'h0000000080000001, 64'h8000000080008008
  };

  // How each lane of a round's result is made: the lane that pi moves there, that lane's column,
  // and its rotation.
  typedef struct packed {
    logic [4:0] lane;
    logic [2:0] column;
    logic [5:0] rotation;
  } source_t;

  localparam source_t Sources[25] = '{
    '{ 0, 0,  0}, '{ 6, 1, 44}, '{12, 2, 43}, '{18, 3, 21}, '{24, 4, 14},
    '{ 3, 3, 28}, '{ 9, 4, 20}, '{10, 0,  3}, '{16, 1, 45}, '{22, 2, 61},
    '{ 1, 1,  1}, '{ 7, 2,  6}, '{13, 3, 25}, '{19, 4,  8}, '{20, 0, 18},
    '{ 4, 4, 27}, '{ 5, 0, 36}, '{11, 1, 10}, '{17, 2, 15}, '{23, 3, 56},
    '{ 2, 2, 62}, '{ 8, 3, 55}, '{14, 4, 39}, '{15, 0, 41}, '{21, 1,  2}
  };

  function automatic word_t rotate_left(word_t lane, logic [5:0] bits);
    return 64'({lane, lane} << bits >> 64);
  endfunction

  logic running_q, round_ends;
  logic [4:0] round_q;
  logic [5:0] step_q;

  assign round_ends = step_q[5];

  always_ff @(posedge clk_i) begin
    done_o <= 1'b0;
    step_q <= running_q && !round_ends ? step_q + 1 : '0;
    if (start_i) running_q <= 1'b1;
    if (round_ends) round_q <= round_q + 1;
    if (round_ends && round_q == 23 || !rst_ni) begin
      running_q <= 1'b0;
      round_q <= '0;
      done_o <= rst_ni;
    end
  end

  // Cycles 0 to 4.
  source_t source;
  logic [2:0] column_q, coarse, fine;
  word_t parity_q[5], effects_q[5], effect_q, theta_q, coarse_q;

  assign source = step_q < 25 ? Sources[step_q[4:0]] : '0;

  card_delay #(.Width(3), .Cycles(3)) u_coarse (
    .clk_i, .data_i(source.rotation[5:3]), .data_o(coarse)
  );
  card_delay #(.Width(3), .Cycles(4)) u_fine (
    .clk_i, .data_i(source.rotation[2:0]), .data_o(fine)
  );

  always_ff @(posedge clk_i) begin
    if (step_q == 0) begin
      for (int x = 0; x < 5; x++) begin
        effects_q[x] <= parity_q[(x+4)%5] ^ rotate_left(parity_q[(x+1)%5], 1);
      end
    end
    column_q <= source.column;
    effect_q <= effects_q[column_q];
    theta_q <= read_data_o ^ effect_q;
    coarse_q <= rotate_left(theta_q, {coarse, 3'b000});
  end

  // Cycle 7. recent_q[2] is the lane in hand; the two after it in its row are newer, or are five
  // places older where the row wraps round.
  word_t recent_q[7], next, after_next, iota_q, written_q;
  logic chi_valid, write_q;
  logic [4:0] chi_column_q;  // one-hot

  card_delay #(.Cycles(7)) u_chi_valid (
    .clk_i, .data_i(running_q && step_q < 25), .data_o(chi_valid)
  );

  assign next = chi_column_q[4] ? recent_q[6] : recent_q[1];
  assign after_next = |chi_column_q[4:3] ? recent_q[5] : recent_q[0];

  always_ff @(posedge clk_i) begin
    recent_q[0] <= rotate_left(coarse_q, {3'b000, fine});
    for (int i = 1; i < 7; i++) recent_q[i] <= recent_q[i-1];
    chi_column_q <= chi_valid ? {chi_column_q[3:0], chi_column_q[4]} : 5'b00001;
    iota_q <= step_q == 6 ? RoundConstants[round_q] : '0;
    written_q <= chi_valid ? recent_q[2] ^ (~next & after_next) ^ iota_q : write_data_i;
    write_q <= chi_valid || write_i;
  end

  // Cycle 8. The parities rotate past the lanes, and are back in place after each row.
  logic [4:0] write_lane_q;
  logic first_row_q;

  always_ff @(posedge clk_i) begin
    if (write_q) begin
      for (int x = 0; x < 4; x++) parity_q[x] <= parity_q[x+1];
      parity_q[4] <= first_row_q ? written_q : written_q ^ parity_q[0];
      write_lane_q <= write_lane_q + 1;
      if (write_lane_q == 4) first_row_q <= 1'b0;
    end
    if (write_q && write_lane_q == 24 || !rst_ni) begin
      write_lane_q <= '0;
      first_row_q <= 1'b1;
    end
  end

  // The number of rounds is even, so the state rests in bank 0.
  card_ram #(.AddrBits(6)) u_state (
    .clk_i,
    .write_i(write_q), .write_addr_i({running_q && !round_q[0], write_lane_q}),
    .write_data_i(written_q),
    .read_addr_i({round_q[0], running_q ? source.lane : read_addr_i}), .read_data_o
  );
endmodule

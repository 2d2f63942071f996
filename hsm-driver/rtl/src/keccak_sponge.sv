// The Keccak-f[1600] state (FIPS 202) that every hash on the card shares.
//
// Each shift moves all 25 lanes one place past a 64-bit port, so 25 shifts absorb or squeeze a
// block, and no lane needs a multiplexer. A round takes two cycles:
//
//   first   theta moves the state to a second register, and zeroes the lanes
//   second  rho, pi, chi and iota move it back, and zero that register
//
// So a lane always takes chi XOR its neighbour, one of which is zero: one 4-input table a bit. And
// only one wire a bit leaves its slice, which is what lets the sponge be routed.
//
// SEC_CM: KEY_WIPE. A reset zeroes the state.
module keccak_sponge
  import card_pkg::*;
(
  input  logic            clk_i,
  input  logic            rst_ni,
  // A permutation may be asked for together with the last shift.
  input  sponge_request_t request_i,
  output sponge_reply_t   reply_o
);
  localparam int Rounds = 24;

  // Bit j of a round's entry belongs at bit 2^j - 1 of the first lane.
  localparam logic [6:0] RoundConstants[Rounds] = '{
    7'h01, 7'h1a, 7'h5e, 7'h70, 7'h1f, 7'h21, 7'h79, 7'h55, 7'h0e, 7'h0c, 7'h35, 7'h26,
    7'h3f, 7'h4f, 7'h5d, 7'h53, 7'h52, 7'h48, 7'h16, 7'h66, 7'h79, 7'h58, 7'h21, 7'h74
  };

  localparam int Rotations[25] = '{
    0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14
  };

  function automatic word_t rotate_left(word_t lane, int bits);
    return lane << bits | lane >> (64 - bits);
  endfunction

  sponge_request_t request_q;
  logic running_q, second_q, keep_q, step_q, zero_lanes_q, zero_theta_q;
  logic [4:0] round_q;
  word_t incoming_q, iota_q, lanes_q[25], theta_q[25], moved[25], parity[5];

  // The controls are worked out a cycle ahead, since each drives 1,600 flip-flops.
  always_ff @(posedge clk_i) begin
    request_q <= request_i;
    reply_o.permuted <= 1'b0;
    second_q <= running_q && !second_q;
    if (request_q.permute) running_q <= 1'b1;
    if (request_q.turbo) round_q <= 5'(Rounds / 2);
    if (second_q) round_q <= round_q + 1;
    if (second_q && round_q == 5'(Rounds - 1) || !rst_ni) begin
      {running_q, second_q, round_q} <= '0;
      reply_o.permuted <= rst_ni;
    end

    zero_lanes_q <= running_q && !second_q || !rst_ni;
    zero_theta_q <= !running_q || second_q;
    step_q <= second_q || request_q.shift;
    iota_q <= '0;
    for (int j = 0; j < 7; j++) iota_q[2**j-1] <= second_q && RoundConstants[round_q][j];

    {keep_q, incoming_q} <= {request_q.keep, request_q.lane};
    reply_o.lane <= lanes_q[0];
  end

  for (genvar x = 0; x < 5; x++) begin : g_column
    assign parity[x] = lanes_q[x] ^ lanes_q[x+5] ^ lanes_q[x+10] ^ lanes_q[x+15] ^ lanes_q[x+20];
  end

  for (genvar i = 0; i < 25; i++) begin : g_lane
    localparam int X = i % 5, Y = i / 5;
    localparam int Source = (X + 3 * Y) % 5 + 5 * X;  // pi

    word_t theta, shifted, chi;

    assign theta = lanes_q[i] ^ parity[(X+4)%5] ^ rotate_left(parity[(X+1)%5], 1);
    assign moved[i] = rotate_left(theta_q[Source], Rotations[Source]);
    assign chi = moved[i] ^ ~moved[(X+1)%5+5*Y] & moved[(X+2)%5+5*Y] ^ (i == 0 ? iota_q : '0);
    assign shifted = i < 24 ? lanes_q[(i+1)%25] : (keep_q ? lanes_q[0] : '0) ^ incoming_q;

    always_ff @(posedge clk_i) begin
      theta_q[i] <= zero_theta_q ? '0 : theta;
      if (zero_lanes_q) lanes_q[i] <= '0;
      else if (step_q) lanes_q[i] <= chi ^ shifted;
    end
  end

`ifndef SYNTHESIS
  NoRequestWhilePermuting: assert property (@(posedge clk_i) disable iff (!rst_ni)
    running_q |-> request_q == '0);
`endif
endmodule

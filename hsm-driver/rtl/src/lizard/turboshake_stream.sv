// TurboSHAKE128 (RFC 9861) of a 32-byte seed, handed out six bytes at a time.
//
// A block waits in a buffer while the sponge makes the next, so a reader that keeps up gets 28
// rows every 51 cycles. Once a reader stops asking, the sponge is free within 60 cycles.
module turboshake_stream
  import card_pkg::*;
  import lizard_pkg::*;
(
  input  logic            clk_i,
  input  logic            rst_ni,
  input  stream_request_t request_i,
  output stream_reply_t   reply_o,
  output logic            fault_o,

  // The seed follows its address by ReadCycles.
  output logic [1:0]      seed_addr_o,
  input  word_t           seed_i,

  output sponge_request_t sponge_o,
  input  sponge_reply_t   sponge_i
);
  localparam logic [4:0] SeedLanes = 4, Rate = 21, LastLane = 24, LastRow = 27;

  // SEC_CM: SPARSE_FSM.
  typedef enum logic [3:0] {
    Idle = 4'b0011, Absorb = 4'b0101, Permute = 4'b0110, Wait = 4'b1001, Squeeze = 4'b1010
  } state_e;

  state_e state_q;
  logic [4:0] lane_q;
  logic ready_q, last_lane;

  assign last_lane = lane_q == LastLane;

  always_ff @(posedge clk_i) begin
    fault_o <= 1'b0;
    lane_q <= state_q inside {Absorb, Squeeze} && !last_lane ? lane_q + 1 : '0;
    unique case (state_q)
      Idle:            if (request_i.start) state_q <= Absorb;
      Absorb, Squeeze: if (last_lane) state_q <= Permute;
      Permute:         if (sponge_i.permuted) state_q <= ready_q ? Wait : Squeeze;
      Wait:            state_q <= request_i.start ? Absorb : ready_q ? Wait : Squeeze;
      default:         fault_o <= 1'b1;
    endcase
    if (!rst_ni) state_q <= Idle;
  end

  // The sponge's side. A lane of the seed arrives as late as a squeezed one.
  logic absorbing, squeezed;
  logic [4:0] lane;
  sponge_request_t absorb_q, squeeze;

  assign seed_addr_o = lane_q[1:0];

  card_delay #(.Width(7), .Cycles(ReadCycles)) u_lane (
    .clk_i, .data_i({state_q == Absorb, state_q == Squeeze && lane_q < Rate, lane_q}),
    .data_o({absorbing, squeezed, lane})
  );

  always_ff @(posedge clk_i) begin
    absorb_q <= '0;
    if (absorbing) begin
      {absorb_q.shift, absorb_q.permute, absorb_q.turbo} <= {1'b1, {2{lane == LastLane}}};
      if (lane < SeedLanes) absorb_q.lane <= seed_i;
      if (lane == SeedLanes) absorb_q.lane <= 64'h1f;
      if (lane == Rate - 1) absorb_q.lane <= 64'h80 << 56;
    end
  end

  assign squeeze = '{shift: 1'b1, keep: 1'b1, permute: last_lane, turbo: last_lane, lane: '0};
  assign sponge_o = absorb_q | (state_q == Squeeze ? squeeze : '0);

  // The reader's side. Three words make four rows.
  logic [4:0] row_q, word_q;
  logic [1:0] quarter;
  logic [31:0] carried_q;
  logic arrived, valid_q;
  word_t word;
  row_t answer_q;

  card_ram #(.AddrBits(5)) u_block (
    .clk_i, .write_i(squeezed), .write_addr_i(lane), .write_data_i(sponge_i.lane),
    .read_addr_i(word_q), .read_data_o(word)
  );
  card_delay #(.Width(3)) u_arrived (
    .clk_i, .data_i({request_i.ask, row_q[1:0]}), .data_o({arrived, quarter})
  );

  always_ff @(posedge clk_i) begin
    if (request_i.ask) begin
      row_q <= row_q + 1;
      if (row_q[1:0] != 2) word_q <= word_q + 1;
      if (row_q == LastRow) ready_q <= 1'b0;
    end
    if (squeezed && lane == 0) {ready_q, row_q, word_q} <= {1'b1, 10'd0};
    if (request_i.start || !rst_ni) ready_q <= 1'b0;

    valid_q <= arrived;
    if (arrived) carried_q <= word[63:32];
    unique case (quarter)
      0: answer_q <= word[47:0];
      1: answer_q <= {word[31:0], carried_q[31:16]};
      2: answer_q <= {word[15:0], carried_q};
      3: answer_q <= word[63:16];
    endcase
  end

  assign reply_o = '{ready: ready_q, valid: valid_q, row: answer_q};

`ifndef SYNTHESIS
  StartsOnlyAtRest: assert property (@(posedge clk_i) disable iff (!rst_ni)
    request_i.start |-> !(state_q inside {Absorb, Permute, Squeeze}));
  AskedOnlyWhenReady: assert property (@(posedge clk_i) disable iff (!rst_ni)
    request_i.ask |-> ready_q);
`endif
endmodule

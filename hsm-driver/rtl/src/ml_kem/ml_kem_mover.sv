// Moves a word a cycle from a source to a sink, either of which may be the sponge.
//
// It knows where in its block the sponge stands. When a word finds the rate used up, it shifts the
// rest of the state round and permutes, so one instruction absorbs or squeezes any length.
//
//   cycle 0   a step is issued, and a squeeze asks the sponge
//   cycle 3   the sources arrive
//   cycle 4   an absorb asks the sponge
//   cycle 5   the sink is written
module ml_kem_mover
  import card_pkg::*;
  import ml_kem_pkg::*;
(
  input  logic            clk_i,
  input  logic            rst_ni,
  input  logic            start_i,
  input  move_t           operands_i,
  output logic            done_o,
  output logic            fault_o,

  // Secret: a Compare has found a difference since forget_i.
  output logic            differs_o,
  input  logic            forget_i,

  // Read data follows its address by ReadCycles.
  output row_addr_t       source_addr_o,
  input  word_t           sources_i[9],
  output logic [8:0]      operand_addr_o,
  input  word_t           operand_i,

  // Zero unless a hash is under way.
  output sponge_request_t sponge_o,
  input  logic            permuted_i,

  output sink_e           sink_o,
  output reply_addr_t     sink_addr_o,
  output word_t           word_o
);
  localparam logic [4:0] LastLane = 24;

  // SEC_CM: SPARSE_FSM.
  typedef enum logic [3:0] {
    Idle = 4'b0011, Move = 4'b0101, Fill = 4'b0110, Permute = 4'b1001, Finish = 4'b1010,
    Error = 4'b1111
  } state_e;

  typedef struct packed {
    logic        word, shift, keep, permute, last_bit, done;
    reply_addr_t sink_addr;
  } step_t;

  state_e state_d, state_q;
  move_t op_q;
  step_t step_d, step_q, arrived_q;
  logic [4:0] lane_q, last_rate_lane_q;
  logic hashing_q, squeezing_q, first_block_q, rate_used_q, moved_q, last_word_q, rate_ends;

  assign rate_ends = lane_q == last_rate_lane_q;

  always_comb begin
    state_d = state_q;
    step_d = '{keep: !first_block_q, sink_addr: op_q.sink_addr, default: '0};

    unique case (state_q)
      Idle: if (start_i) state_d = operands_i.words == 0 ? Fill : Move;
      Move:
      if (hashing_q && rate_used_q) state_d = Fill;
      else begin
        {step_d.word, step_d.shift} = {1'b1, hashing_q};
        step_d.last_bit = op_q.ending == Pad && last_word_q && rate_ends;
        if (last_word_q) state_d = op_q.ending == Continue ? Finish : Fill;
      end
      Fill: begin
        step_d.shift = 1'b1;
        step_d.last_bit = op_q.ending == Pad && moved_q && rate_ends;
        step_d.permute = lane_q == LastLane;
        if (lane_q == LastLane) state_d = Permute;
      end
      Permute: if (permuted_i) state_d = moved_q ? Finish : Move;
      Finish: begin
        step_d.done = 1'b1;
        state_d = Idle;
      end
      default: state_d = Error;
    endcase
  end

  always_ff @(posedge clk_i) begin
    state_q <= rst_ni ? state_d : Idle;
    fault_o <= state_q == Error;

    if (step_d.word) begin
      op_q.source_addr <= op_q.source_addr + 1;
      op_q.sink_addr <= op_q.sink_addr + 1;
      op_q.words <= op_q.words - 1;
      {moved_q, last_word_q} <= {last_word_q, op_q.words == 2};
    end
    if (step_d.shift) {lane_q, rate_used_q} <= {lane_q + 5'd1, rate_ends};
    if (state_q == Permute) {lane_q, rate_used_q, first_block_q} <= '0;

    if (start_i) begin
      {op_q, moved_q, last_word_q} <= {operands_i, operands_i.words == 0, operands_i.words == 1};
      hashing_q <= operands_i.source == FromSponge || operands_i.sink == ToSponge;
      squeezing_q <= operands_i.source == FromSponge;
      if (operands_i.rate != SameHash) begin
        {lane_q, rate_used_q, first_block_q} <= {6'd0, 1'b1};
        last_rate_lane_q <= operands_i.rate == Rate9 ? 8 : operands_i.rate == Rate17 ? 16 : 20;
      end
    end

    step_q <= rst_ni ? step_d : '0;
    source_addr_o <= op_q.source_addr;
  end

  assign operand_addr_o = step_q.sink_addr[8:0];

  step_t arriving, asking;
  word_t source_q, operand_q, lane;
  logic [7:0] unequal_q;

  card_delay #(.Width($bits(step_t)), .Cycles(ReadCycles)) u_arriving (
    .clk_i, .data_i(step_q), .data_o(arriving)
  );

  assign asking = squeezing_q ? step_q : arrived_q;
  assign lane = arrived_q.shift && !squeezing_q ? source_q | {arrived_q.last_bit, 63'd0} : '0;
  assign sponge_o = '{
    shift: asking.shift, keep: asking.shift && asking.keep, permute: asking.permute, turbo: 1'b0,
    lane: lane
  };
  assign done_o = arrived_q.done;

  always_ff @(posedge clk_i) begin
    arrived_q <= arriving;
    source_q <= arriving.word ? sources_i[op_q.source] : '0;
    operand_q <= operand_i;

    sink_o <= arrived_q.word ? op_q.sink : ToNothing;
    sink_addr_o <= arrived_q.sink_addr;
    case (op_q.op)
      Xor:             word_o <= source_q ^ operand_q;
      // SEC_CM: IMPLICIT_REJECTION. In a decapsulation the verdict drives this and nothing else.
      CopyIfDifferent: word_o <= differs_o ? source_q : operand_q;
      default:         word_o <= source_q;
    endcase

    for (int i = 0; i < 8; i++) begin
      unequal_q[i] <= arrived_q.word && op_q.op == Compare && source_q[8*i+:8] != operand_q[8*i+:8];
    end
    differs_o <= !forget_i && (differs_o || |unequal_q);
  end

`ifndef SYNTHESIS
  StartsOnlyWhenIdle: assert property (@(posedge clk_i) disable iff (!rst_ni)
    start_i && state_q != Error |-> state_q == Idle);
  OnlyAHashEndsABlock: assert property (@(posedge clk_i) disable iff (!rst_ni)
    state_q == Fill |-> hashing_q && lane_q <= LastLane);
`endif
endmodule

// Replaces a block of 128 or 256 bytes by its TupleHash256 (SP 800-185) of the same length, taking
// the block as a tuple of one element with an empty customisation string.
//
// The sponge absorbs left_encode(bits) || block || right_encode(bits) || padding. That fills the
// 17-lane rate once for 128 bytes and twice for 256, and the output needs as many squeezes.
module tuplehash256
  import card_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  // 256 bytes rather than 128. Steady during a hash.
  input  logic       wide_i,
  // The block, while idle. Read data follows its address by two cycles.
  input  logic       write_i,
  input  logic [4:0] write_addr_i,
  input  word_t      write_data_i,
  input  logic [4:0] read_addr_i,
  output word_t      read_data_o,

  input  logic       start_i,
  output logic       done_o,
  output logic       fault_o,

  // Zero while idle.
  output sponge_request_t sponge_o,
  input  sponge_reply_t   sponge_i
);
  localparam logic [4:0] Rate = 17;

  // The state once cSHAKE256 has absorbed its name, "TupleHash", and the customisation string.
  localparam word_t NamedState[25] = '{
    64'h43ddf4897fe253b4, 64'hcf151fa97e470211, 64'h05b726419083acc8, 64'hb55f6641dad14d1a,
    64'h2363b48f5fb54122, 64'heca6c2ad86748894, 64'haaf07a0a585a6d49, 64'h1c2e67353e40b576,
    64'hac7b69e6d778a7bc, 64'h2ce6e79a77259dcd, 64'h561f48a864faad41, 64'h0caa2a325aea1981,
    64'h99bb60425775ebf6, 64'hc2f5d4ac67e2a367, 64'h9ac4fdb95430b428, 64'ha2e64dcd5b2c5906,
    64'h9a9c72dc30c60944, 64'ha9e6d5d21f056571, 64'he951de69994fe7c5, 64'hd8e108da8e481650,
    64'hd96757c033521896, 64'h0e7671a7e3e7d015, 64'h22a8ee5f2d01027a, 64'h9c4c747e0ad28e57,
    64'hb466b0a82631015b
  };

  // SEC_CM: SPARSE_FSM.
  typedef enum logic [3:0] {
    Idle = 4'b0011, Absorb = 4'b0101, Permute = 4'b0110, Squeeze = 4'b1001
  } state_e;

  state_e state_q;
  logic [4:0] lane_q;
  logic [5:0] word_q;
  logic second_q;     // this is the second absorb or squeeze of a wide block
  logic squeezing_q;
  logic permute_q, last_of_two;

  assign last_of_two = second_q == wide_i;

  // Absorb and Squeeze run three steps past the last lane, to empty their pipeline.
  always_ff @(posedge clk_i) begin
    {done_o, fault_o} <= '0;
    permute_q <= 1'b0;
    lane_q <= state_q inside {Absorb, Squeeze} ? lane_q + 1 : '0;
    if (state_q inside {Absorb, Squeeze} && lane_q < Rate) word_q <= word_q + 1;

    unique case (state_q)
      Idle: begin
        {word_q, second_q, squeezing_q} <= '0;
        if (start_i) state_q <= Absorb;
      end
      Absorb, Squeeze:
      if (lane_q == 27) begin
        second_q <= !last_of_two;
        if (last_of_two) begin
          word_q <= '0;
          squeezing_q <= 1'b1;
        end
        if (last_of_two && squeezing_q) begin
          done_o <= 1'b1;
          state_q <= Idle;
        end else begin
          permute_q <= 1'b1;
          state_q <= Permute;
        end
      end
      Permute: if (sponge_i.permuted) state_q <= squeezing_q ? Squeeze : Absorb;
      default: fault_o <= 1'b1;
    endcase
    if (!rst_ni) state_q <= Idle;
  end

  // What was asked of the memory, as its data arrives.
  typedef struct packed {
    logic       absorb, rotate, squeeze, in_rate, in_block, trailer, final_lane;
    logic [4:0] lane, word;
  } step_t;

  step_t asked, step;
  logic in_block;

  assign in_block = word_q <= 6'(last_message_word(wide_i));
  assign asked = '{
    absorb: state_q == Absorb && lane_q < 25,
    rotate: state_q == Squeeze && lane_q < 25,
    squeeze: state_q == Squeeze && lane_q < Rate && in_block,
    in_rate: lane_q < Rate,
    in_block: in_block,
    trailer: word_q == (wide_i ? 32 : 16),
    final_lane: lane_q == Rate - 1 && last_of_two,
    lane: lane_q < 25 ? lane_q : '0,
    word: word_q[4:0]
  };
  card_delay #(.Width($bits(step_t))) u_step (.clk_i, .data_i(asked), .data_o(step));

  // left_encode takes three bytes, so each lane is the end of one word and the start of the next.
  logic [7:0] length;  // in units of 256 bits
  logic [23:0] carried_q;
  word_t word, input_q, named_q;
  logic shift_q, keep_q;

  assign length = wide_i ? 8'h08 : 8'h04;
  assign word = step.in_block ? read_data_o : step.trailer ? 64'({24'h04_02_00, length}) : '0;

  always_ff @(posedge clk_i) begin
    if (state_q == Idle) carried_q <= {8'h00, length, 8'h02};
    else if (step.absorb && step.in_rate) carried_q <= word[63:40];
    input_q <= step.absorb && step.in_rate
        ? {word[39:0], carried_q} | {step.final_lane, 63'b0} : '0;
    named_q <= step.absorb && !second_q ? NamedState[step.lane] : '0;
    shift_q <= step.absorb || step.rotate;
    keep_q <= step.absorb && second_q || step.rotate;
  end

  assign sponge_o = '{shift: shift_q, keep: keep_q, permute: permute_q, lane: named_q ^ input_q};

  logic squeezed;
  logic [4:0] squeezed_word;

  card_delay #(.Width(6), .Cycles(1 + ReadCycles)) u_squeezed (
    .clk_i, .data_i({step.squeeze, step.word}), .data_o({squeezed, squeezed_word})
  );

  card_ram #(.AddrBits(5)) u_block (
    .clk_i,
    .write_i(write_i || squeezed),
    .write_addr_i(squeezed ? squeezed_word : write_addr_i),
    .write_data_i(squeezed ? sponge_i.lane : write_data_i),
    .read_addr_i(state_q == Idle ? read_addr_i : word_q[4:0]), .read_data_o
  );
endmodule

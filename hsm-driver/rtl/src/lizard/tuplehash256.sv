// Replaces a block by its TupleHash256 (SP 800-185), taking the block as a tuple of one element
// with an empty customisation string.
//
// The sponge absorbs left_encode(bits) || block || right_encode(bits of output) || padding.
module tuplehash256
  import card_pkg::*;
#(
  parameter int AddrBits = 5
) (
  input  logic                clk_i,
  input  logic                rst_ni,
  // Multiples of four, so that each length is encoded in three bytes. Steady during a hash.
  input  logic [8:0]          input_words_i,
  input  logic [8:0]          output_words_i,
  // The block, while idle. Read data follows its address by two cycles.
  input  logic                write_i,
  input  logic [AddrBits-1:0] write_addr_i,
  input  word_t               write_data_i,
  input  logic [AddrBits-1:0] read_addr_i,
  output word_t               read_data_o,

  input  logic                start_i,
  output logic                done_o,
  output logic                fault_o,

  // Zero while idle.
  output sponge_request_t     sponge_o,
  input  sponge_reply_t       sponge_i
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
  logic [8:0] word_q;
  logic [8:0] last_word_q;  // the trailer that follows the input, or the last word of the output
  logic later_q;            // the sponge has taken a block already
  logic final_q;            // this block holds the last word
  logic squeezing_q, permute_q;

  // Absorb and Squeeze run three steps past the last lane, to empty their pipeline.
  always_ff @(posedge clk_i) begin
    {done_o, fault_o} <= '0;
    permute_q <= 1'b0;
    lane_q <= state_q inside {Absorb, Squeeze} ? lane_q + 1 : '0;
    if (state_q inside {Absorb, Squeeze} && lane_q < Rate) word_q <= word_q + 1;
    last_word_q <= squeezing_q ? output_words_i - 1 : input_words_i;
    if (lane_q == 1) final_q <= last_word_q < word_q + 9'(Rate - 1);

    unique case (state_q)
      Idle: begin
        {word_q, later_q, squeezing_q} <= '0;
        if (start_i) state_q <= Absorb;
      end
      Absorb, Squeeze:
      if (lane_q == 27) begin
        later_q <= 1'b1;
        if (final_q) begin
          word_q <= '0;
          squeezing_q <= 1'b1;
        end
        if (final_q && squeezing_q) begin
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
    logic                absorb, rotate, squeeze, in_rate, in_block, trailer, final_lane;
    logic [4:0]          lane;
    logic [AddrBits-1:0] word;
  } step_t;

  step_t asked, step;

  assign asked = '{
    absorb: state_q == Absorb && lane_q < 25,
    rotate: state_q == Squeeze && lane_q < 25,
    squeeze: state_q == Squeeze && lane_q < Rate && word_q <= last_word_q,
    in_rate: lane_q < Rate,
    in_block: word_q < input_words_i,
    trailer: word_q == input_words_i,
    final_lane: lane_q == Rate - 1 && final_q,
    lane: lane_q < 25 ? lane_q : '0,
    word: AddrBits'(word_q)
  };
  card_delay #(.Width($bits(step_t))) u_step (.clk_i, .data_i(asked), .data_o(step));

  // left_encode takes three bytes, so each lane is the end of one word and the start of the next.
  logic [23:0] carried_q;
  word_t word, input_q, named_q;
  logic shift_q, keep_q;

  assign word = step.in_block ? read_data_o
      : step.trailer ? 64'({24'h04_02_00, 8'(output_words_i >> 2)}) : '0;

  always_ff @(posedge clk_i) begin
    if (state_q == Idle) carried_q <= {8'h00, 8'(input_words_i >> 2), 8'h02};
    else if (step.absorb && step.in_rate) carried_q <= word[63:40];
    input_q <= step.absorb && step.in_rate
        ? {word[39:0], carried_q} | {step.final_lane, 63'b0} : '0;
    named_q <= step.absorb && !later_q ? NamedState[step.lane] : '0;
    shift_q <= step.absorb || step.rotate;
    keep_q <= step.absorb && later_q || step.rotate;
  end

  assign sponge_o = '{
    shift: shift_q, keep: keep_q, permute: permute_q, turbo: 1'b0, lane: named_q ^ input_q
  };

  logic squeezed;
  logic [AddrBits-1:0] squeezed_word;

  card_delay #(.Width(1 + AddrBits), .Cycles(1 + ReadCycles)) u_squeezed (
    .clk_i, .data_i({step.squeeze, step.word}), .data_o({squeezed, squeezed_word})
  );

  card_ram #(.AddrBits(AddrBits)) u_block (
    .clk_i,
    .write_i(write_i || squeezed),
    .write_addr_i(squeezed ? squeezed_word : write_addr_i),
    .write_data_i(squeezed ? sponge_i.lane : write_data_i),
    .read_addr_i(state_q == Idle ? read_addr_i : AddrBits'(word_q)), .read_data_o
  );
endmodule

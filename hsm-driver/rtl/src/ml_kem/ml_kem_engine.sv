// ML-KEM, and the sealing of every key: a sequencer, a mover of words and three polynomial units.
// What they do is in program/.
//
//   job, slot, board, sponge <-> mover -> scratch -> codec <-> working polynomials <-> NTT, dot
//   result, reply <-------------/     \<- encoded <-/     \--> the slot's rows ------------/
module ml_kem_engine
  import card_pkg::*;
  import card_regs_pkg::*;
  import ml_kem_pkg::*;
  import ml_kem_program_pkg::*;
(
  input  logic            clk_i,
  input  logic            rst_ni,
  // The opcode and the set are steady from the cycle before.
  input  logic            start_i,
  input  opcode_e         opcode_i,
  input  set_e            set_i,
  output logic            done_o,
  output outcome_e        outcome_o,
  output logic            enrolled_o,
  output logic            fault_o,

  input  logic [255:0]    device_secret_i,
  input  logic            entropy_i,
  output logic            entropy_failed_o,

  output logic            derive_o,
  input  logic            derived_i,

  output sponge_request_t sponge_o,
  input  sponge_reply_t   sponge_i,

  // Words of the job and of the slot, and rows of the slot. Each follows by ReadCycles.
  output row_addr_t       word_addr_o,
  input  word_t           job_i,
  input  word_t           secret_i,
  output logic [10:0]     key_addr_o,
  input  row_t            key_i,

  output logic            key_write_o,
  output logic [10:0]     key_write_addr_o,
  output row_t            key_o,

  output logic            secret_write_o,
  output logic            result_write_o,
  output logic            reply_write_o,
  output logic            uniform_write_o,
  output logic            noise_write_o,
  output reply_addr_t     word_write_addr_o,
  output word_t           word_o
);
  logic [UnitCodec:UnitMover] starts;
  operands_t operands;
  logic mover_done, ntt_done, dot_done, codec_done;
  logic sequencer_fault, mover_fault, codec_fault;
  logic forget, differs, uniform_full, gather, gathered;

  assign fault_o = sequencer_fault || mover_fault || codec_fault;

  ml_kem_sequencer u_sequencer (
    .clk_i, .rst_ni, .start_i, .opcode_i, .set_i, .done_o, .outcome_o, .fault_o(sequencer_fault),
    .starts_o(starts), .operands_o(operands),
    .mover_done_i(mover_done), .poly_done_i(ntt_done || dot_done || codec_done),
    .forget_o(forget), .differs_i(differs), .uniform_full_i(uniform_full), .enrolled_i(enrolled_o),
    .gather_o(gather), .derive_o, .resume_i(gathered || derived_i),
    .entropy_failed_i(entropy_failed_o)
  );

  // The domain key is in the scratch memory, and counts only once its ticket has been checked.
  always_ff @(posedge clk_i) begin
    if (start_i && opcode_i == OpcodeEnrol) enrolled_o <= 1'b0;
    if (done_o && opcode_i == OpcodeEnrol) enrolled_o <= outcome_o == OutcomeDone;
    if (!rst_ni) enrolled_o <= 1'b0;
  end

  // Words.
  word_t constants[ConstantsLength] = Constants;
  word_t samples, constant_q[2], board_q, scratch[4], encoded, encoded_word;
  logic [31:0] gathers;
  logic [8:0] operand_addr, source_addr_q, operand_addr_q, codec_addrs[2], scratch_addrs[4];
  logic [7:0] encoded_addr;
  logic [2:0] board_addr_q;
  logic encoded_write;
  sink_e sink;

  card_entropy u_entropy (
    .clk_i, .rst_ni, .sample_i(entropy_i), .gather_i(gather), .gathered_o(gathered),
    .samples_o(samples), .gathers_o(gathers), .failed_o(entropy_failed_o)
  );

  always_ff @(posedge clk_i) begin
    {source_addr_q, operand_addr_q} <= {word_addr_o[8:0], operand_addr};
    constant_q <= '{constants[$clog2(ConstantsLength)'(source_addr_q)], constant_q[0]};
    board_addr_q <= source_addr_q[2:0];
    if (!board_addr_q[2]) board_q <= device_secret_i[64*board_addr_q[1:0]+:64];
    else board_q <= board_addr_q[0] ? 64'(gathers) : samples;
  end

  ml_kem_mover u_mover (
    .clk_i, .rst_ni, .start_i(starts[UnitMover]), .operands_i(operands),
    .done_o(mover_done), .fault_o(mover_fault), .differs_o(differs), .forget_i(forget),
    .source_addr_o(word_addr_o),
    .sources_i('{
      '0, constant_q[1], scratch[0], encoded, job_i, secret_i, sponge_i.lane, board_q,
      word_of(key_i)
    }),
    .operand_addr_o(operand_addr), .operand_i(scratch[1]),
    .sponge_o, .permuted_i(sponge_i.permuted),
    .sink_o(sink), .sink_addr_o(word_write_addr_o), .word_o
  );

  assign secret_write_o = sink == ToSlot;
  assign result_write_o = sink == ToResult;
  assign reply_write_o = sink == ToReply;
  assign uniform_write_o = sink == ToUniform;
  assign noise_write_o = sink == ToNoise;
  assign scratch_addrs = '{source_addr_q, operand_addr_q, codec_addrs[0], codec_addrs[1]};

  // A copy for each reader.
  for (genvar i = 0; i < 4; i++) begin : g_scratch
    card_ram #(.AddrBits(9)) u_copy (
      .clk_i,
      .write_i(sink == ToScratch), .write_addr_i(word_write_addr_o[8:0]), .write_data_i(word_o),
      .read_addr_i(scratch_addrs[i]), .read_data_o(scratch[i])
    );
  end

  card_ram #(.AddrBits(8)) u_encoded (
    .clk_i,
    .write_i(encoded_write), .write_addr_i(encoded_addr), .write_data_i(encoded_word),
    .read_addr_i(source_addr_q[7:0]), .read_data_o(encoded)
  );

  // Polynomials. The memory belongs to the unit that started last.
  logic ntt_owns_q, dot_owns_q;
  rows_t ntt_read, dot_read, codec_read;
  row_write_t ntt_write, dot_write, codec_write;
  row_t first, second;

  always_ff @(posedge clk_i) begin
    if (|starts[UnitCodec:UnitNtt]) {ntt_owns_q, dot_owns_q} <= {starts[UnitNtt], starts[UnitDot]};
  end

  ml_kem_polys u_polys (
    .clk_i, .read_i(ntt_owns_q ? ntt_read : dot_owns_q ? dot_read : codec_read),
    .read_parity_i(ntt_owns_q ? ^ntt_read.first : dot_owns_q ? ^dot_read.first : ^codec_read.first),
    .first_o(first), .second_o(second),
    .write_i(ntt_owns_q ? ntt_write : dot_owns_q ? dot_write : codec_write)
  );

  ml_kem_ntt u_ntt (
    .clk_i, .rst_ni, .start_i(starts[UnitNtt]), .operands_i(ntt_t'(operands)), .done_o(ntt_done),
    .read_o(ntt_read), .first_i(first), .second_i(second), .write_o(ntt_write)
  );

  ml_kem_dot u_dot (
    .clk_i, .rst_ni, .start_i(starts[UnitDot]), .operands_i(dot_t'(operands)), .done_o(dot_done),
    .read_o(dot_read), .row_i(first), .key_addr_o, .key_i, .write_o(dot_write)
  );

  ml_kem_codec u_codec (
    .clk_i, .rst_ni, .start_i(starts[UnitCodec]), .operands_i(convert_t'(operands)),
    .done_o(codec_done), .uniform_full_o(uniform_full), .fault_o(codec_fault),
    .scratch_addrs_o(codec_addrs), .scratch_i(scratch[2:3]),
    .read_o(codec_read), .row_i(first), .write_o(codec_write),
    .key_write_o, .key_addr_o(key_write_addr_o), .key_o,
    .encoded_write_o(encoded_write), .encoded_addr_o(encoded_addr), .encoded_o(encoded_word)
  );

`ifndef SYNTHESIS
  OneWriterOfPolynomials: assert property (@(posedge clk_i) disable iff (!rst_ni)
    (!ntt_write.first_valid || ntt_owns_q) && (!dot_write.first_valid || dot_owns_q)
    && (!codec_write.first_valid || !ntt_owns_q && !dot_owns_q));
  ADecapsulationOnlyReadsItsSlot: assert property (@(posedge clk_i) disable iff (!rst_ni)
    key_write_o || secret_write_o |-> opcode_i != OpcodeDecapsulate);
`endif
endmodule

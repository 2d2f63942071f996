// The two engines and the sponge that they share. One job runs at a time. The Lizard engine runs
// its own encapsulations and decapsulations; the ML-KEM engine runs all else, and lends the Lizard
// engine the memories to complete a key.
module card_engines
  import card_pkg::*;
  import card_regs_pkg::*;
  import lizard_pkg::*;
#(
  parameter int Lanes = 80,
  parameter hiding_e Hiding = Shuffle,
  parameter bit Matrix = 0
) (
  input  logic         clk_i,
  input  logic         rst_ni,
  // The opcode and the set are steady from then until done_o.
  input  logic         start_i,
  input  opcode_e      opcode_i,
  input  set_e         set_i,
  output logic         done_o,
  output outcome_e     outcome_o,
  output logic         fault_o,
  output logic         enrolled_o,
  output logic         bad_entropy_o,
  output logic [19:0]  product_cycles_o,

  input  logic [255:0] device_secret_i,
  input  logic         entropy_i,

  // The job's input and its reply, at one address, and the rows and words of its slot. Each follows
  // its address by ReadCycles.
  output job_addr_t    job_addr_o,
  input  word_t        job_i,
  input  word_t        reply_i,
  output row_addr_t    row_addr_o,
  input  row_t         row_i,
  output word_addr_t   word_addr_o,
  input  word_t        word_i,

  output slot_write_t  row_o,

  // One word, for the slot, the result or the reply.
  output logic         word_write_o,
  output logic         result_write_o,
  output logic         reply_write_o,
  output reply_addr_t  output_addr_o,
  output word_t        output_o
);
  typedef struct packed {
    logic        word_write, result_write, reply_write;
    job_addr_t   job_addr;
    row_addr_t   row_addr;
    word_addr_t  word_addr;
    reply_addr_t output_addr;
    word_t       word;
  } engine_t;

  engine_t lizard, ml_kem;
  logic lizard_done, lizard_fault, ml_kem_done, ml_kem_fault, derive;
  logic for_lizard, lizard_start_q, ml_kem_start_q, lizard_job_q, lizard_active_q, lizard_set_q;
  lizard_job_e job;
  outcome_e ml_kem_outcome;

  assign for_lizard = !is_ml_kem(set_i) && !claims_slot(opcode_i);
  assign job = claims_slot(opcode_i) ? Derive
      : opcode_i == OpcodeEncapsulate ? Encapsulate : Decapsulate;

  // After a reset the ML-KEM engine is at work, zeroing the memories.
  always_ff @(posedge clk_i) begin
    lizard_set_q <= !is_ml_kem(set_i);
    lizard_start_q <= start_i && for_lizard || derive;
    ml_kem_start_q <= start_i && !for_lizard;
    if (start_i) lizard_job_q <= for_lizard;
    lizard_active_q <= rst_ni && (lizard_start_q || lizard_active_q && !lizard_done);
  end

  assign done_o = lizard_done && lizard_job_q || ml_kem_done;
  assign outcome_o = lizard_job_q ? OutcomeDone : ml_kem_outcome;
  assign fault_o = lizard_fault || ml_kem_fault;
  assign {word_write_o, result_write_o, reply_write_o, job_addr_o, row_addr_o, word_addr_o,
          output_addr_o, output_o} = lizard_active_q ? lizard : ml_kem;

  // An engine's request is zero while it is idle.
  sponge_request_t lizard_request, ml_kem_request;
  sponge_reply_t reply;

  keccak_sponge u_sponge (
    .clk_i, .rst_ni, .request_i(lizard_request | ml_kem_request), .reply_o(reply)
  );

  slot_write_t lizard_row, random_row, ml_kem_row;

  always_ff @(posedge clk_i) begin
    row_o <= !lizard_set_q ? ml_kem_row : random_row.valid ? random_row : lizard_row;
  end

  assign lizard.output_addr[12] = 1'b0;

  lizard_engine #(.Lanes(Lanes), .Hiding(Hiding), .Matrix(Matrix)) u_lizard (
    .clk_i, .rst_ni, .start_i(lizard_start_q), .job_i(job), .set_i,
    .done_o(lizard_done), .fault_o(lizard_fault), .product_cycles_o,
    .entropy_i, .sponge_o(lizard_request), .sponge_i(reply),
    .job_addr_o(lizard.job_addr), .job_word_i(job_i), .reply_i,
    .public_addr_o(lizard.row_addr), .public_i(row_i),
    .secret_addr_o(lizard.word_addr), .secret_i(word_i), .key_o(lizard_row),
    .secret_write_o(lizard.word_write), .result_write_o(lizard.result_write),
    .reply_write_o(lizard.reply_write), .word_addr_o(lizard.output_addr[11:0]), .word_o(lizard.word)
  );

  // The mover reads and writes a Lizard key's rows; the polynomial units an ML-KEM key's.
  logic uniform_write, noise_write;
  logic [10:0] key_addr;

  assign ml_kem.word_addr = word_addr_t'(ml_kem.job_addr);
  assign ml_kem.row_addr = lizard_set_q ? ml_kem.job_addr : row_addr_t'(key_addr);
  assign ml_kem_row.addr[11] = 1'b0;

  lizard_key_port u_key_port (
    .clk_i, .set_i, .uniform_i(uniform_write), .noise_i(noise_write),
    .addr_i(row_addr_t'(ml_kem.output_addr)), .word_i(ml_kem.word), .key_o(random_row)
  );

  ml_kem_engine u_ml_kem (
    .clk_i, .rst_ni, .start_i(ml_kem_start_q), .opcode_i, .set_i,
    .done_o(ml_kem_done), .outcome_o(ml_kem_outcome), .enrolled_o, .fault_o(ml_kem_fault),
    .device_secret_i, .entropy_i, .entropy_failed_o(bad_entropy_o),
    .derive_o(derive), .derived_i(lizard_done), .sponge_o(ml_kem_request), .sponge_i(reply),
    .word_addr_o(ml_kem.job_addr), .job_i, .secret_i(word_i), .key_addr_o(key_addr), .key_i(row_i),
    .key_write_o(ml_kem_row.valid), .key_write_addr_o(ml_kem_row.addr[10:0]),
    .key_o(ml_kem_row.row), .secret_write_o(ml_kem.word_write),
    .result_write_o(ml_kem.result_write), .reply_write_o(ml_kem.reply_write),
    .uniform_write_o(uniform_write), .noise_write_o(noise_write),
    .word_write_addr_o(ml_kem.output_addr), .word_o(ml_kem.word)
  );

`ifndef SYNTHESIS
  OneEngineHasTheSponge: assert property (@(posedge clk_i) disable iff (!rst_ni)
    (lizard_active_q ? ml_kem_request : lizard_request) == '0);
  ADecapsulationWritesOnlyItsResult: assert property (@(posedge clk_i) disable iff (!rst_ni)
    lizard_active_q && job == Decapsulate |-> !reply_write_o && !word_write_o);
`endif
endmodule

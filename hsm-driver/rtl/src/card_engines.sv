// The two engines and the sponge that they share. One job runs at a time, and its parameter set
// decides which engine has the memories.
module card_engines
  import card_pkg::*;
  import card_regs_pkg::*;
#(
  parameter int Lanes = 80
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

  // The job's input, and the rows and words of its slot. Each follows its address by ReadCycles.
  output logic [10:0]  job_addr_o,
  input  word_t        job_i,
  output logic [10:0]  row_addr_o,
  input  row_t         row_i,
  output logic [6:0]   word_addr_o,
  input  word_t        word_i,

  output logic         row_write_o,
  output logic [10:0]  row_write_addr_o,
  output row_t         row_o,

  // One word, for the slot, the result or the reply.
  output logic         word_write_o,
  output logic         result_write_o,
  output logic         reply_write_o,
  output logic [7:0]   output_addr_o,
  output word_t        output_o
);
  typedef struct packed {
    logic        result_write;
    logic [10:0] job_addr, row_addr;
    logic [6:0]  word_addr;
    logic [7:0]  output_addr;
    word_t       word;
  } engine_t;

  engine_t rlizard, ml_kem, active;
  logic rlizard_done, rlizard_fault, ml_kem_done, ml_kem_fault;
  logic rlizard_start_q, ml_kem_start_q, is_rlizard_q;

  // After a reset the ML-KEM engine is at work, zeroing the memories.
  always_ff @(posedge clk_i) begin
    rlizard_start_q <= start_i && !is_ml_kem(set_i);
    ml_kem_start_q <= start_i && is_ml_kem(set_i);
    if (start_i) is_rlizard_q <= !is_ml_kem(set_i);
    if (!rst_ni) is_rlizard_q <= 1'b0;
  end

  assign active = is_rlizard_q ? rlizard : ml_kem;
  assign done_o = rlizard_done || ml_kem_done;
  assign fault_o = rlizard_fault || ml_kem_fault;
  assign {job_addr_o, row_addr_o} = {active.job_addr, active.row_addr};
  assign {result_write_o, word_addr_o} = {active.result_write, active.word_addr};
  assign {output_addr_o, output_o} = {active.output_addr, active.word};

  // An engine's request is zero while it is idle.
  sponge_request_t rlizard_request, ml_kem_request;
  sponge_reply_t reply;

  keccak_sponge u_sponge (
    .clk_i, .rst_ni, .request_i(rlizard_request | ml_kem_request), .reply_o(reply)
  );

  assign {rlizard.row_addr[10], rlizard.output_addr[7:3]} = '0;

  rlizard_engine #(.Lanes(Lanes)) u_rlizard (
    .clk_i, .rst_ni, .start_i(rlizard_start_q), .set_i,
    .done_o(rlizard_done), .fault_o(rlizard_fault), .product_cycles_o,
    .sponge_o(rlizard_request), .sponge_i(reply),
    .ciphertext_addr_o(rlizard.job_addr), .ciphertext_i(job_i),
    .public_addr_o(rlizard.row_addr[9:0]), .public_i(row_i),
    .secret_addr_o(rlizard.word_addr), .secret_i(word_i),
    .result_write_o(rlizard.result_write), .result_addr_o(rlizard.output_addr[2:0]),
    .result_o(rlizard.word)
  );

  logic [8:0] word_addr;
  assign {ml_kem.job_addr, ml_kem.word_addr} = {11'(word_addr), 7'(word_addr)};

  ml_kem_engine u_ml_kem (
    .clk_i, .rst_ni, .start_i(ml_kem_start_q), .opcode_i, .set_i,
    .done_o(ml_kem_done), .outcome_o, .enrolled_o, .fault_o(ml_kem_fault),
    .device_secret_i, .entropy_i, .entropy_failed_o(bad_entropy_o),
    .sponge_o(ml_kem_request), .sponge_i(reply),
    .word_addr_o(word_addr), .job_i, .secret_i(word_i), .key_addr_o(ml_kem.row_addr), .key_i(row_i),
    .key_write_o(row_write_o), .key_write_addr_o(row_write_addr_o), .key_o(row_o),
    .secret_write_o(word_write_o), .result_write_o(ml_kem.result_write), .reply_write_o,
    .word_write_addr_o(ml_kem.output_addr), .word_o(ml_kem.word)
  );

`ifndef SYNTHESIS
  OneEngineHasTheSponge: assert property (@(posedge clk_i) disable iff (!rst_ni)
    (is_rlizard_q ? ml_kem_request : rlizard_request) == '0);
`endif
endmodule

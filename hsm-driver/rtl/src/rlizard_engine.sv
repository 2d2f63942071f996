// One whole RLizard.KEM decapsulation: a ciphertext and a key in, the shared secret out.
//
//   ring unit   | Decrypt |        | CheckC1 | CheckC2 |
//   sampler     | clear   | Sample |
//   hasher                | tag, then the ciphertext   | message or t |
//
// SEC_CM: CONSTANT_TIME. Every state here and below ends on a count that the parameter set fixes.
module rlizard_engine
  import card_pkg::*;
  import card_regs_pkg::*;
#(
  parameter int Lanes = 80
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        start_i,
  input  set_e        set_i,
  output logic        done_o,
  output logic        fault_o,
  output logic [19:0] product_cycles_o,

  output sponge_request_t sponge_o,
  input  sponge_reply_t   sponge_i,

  // Read data follows its address by ReadCycles.
  output logic [10:0] ciphertext_addr_o,
  input  word_t       ciphertext_i,
  output logic [9:0]  public_addr_o,
  input  row_t        public_i,
  output logic [6:0]  secret_addr_o,
  input  word_t       secret_i,

  output logic        result_write_o,
  output logic [2:0]  result_addr_o,
  output word_t       result_o
);
  // SEC_CM: SPARSE_FSM.
  typedef enum logic [3:0] {
    Idle = 4'b0011, Decrypting = 4'b0101, Sampling = 4'b0110, CheckingC1 = 4'b1001,
    CheckingC2 = 4'b1010, Finishing = 4'b1100
  } state_e;

  state_e state_q;
  params_t params_q;
  ring_op_e op_q;
  logic ring_start_q, ring_done, sampled, sampler_fault, hasher_fault;
  logic [19:0] ring_cycles_q;

  always_ff @(posedge clk_i) begin
    ring_start_q <= 1'b0;
    fault_o <= sampler_fault || hasher_fault;
    unique case (state_q)
      Idle: begin
        params_q <= params_of(set_i);
        op_q <= Decrypt;
        ring_start_q <= start_i;
        if (start_i) state_q <= Decrypting;
      end
      Decrypting: if (ring_done) state_q <= Sampling;
      Sampling:
      if (sampled) begin
        op_q <= CheckC1;
        ring_start_q <= 1'b1;
        state_q <= CheckingC1;
      end
      CheckingC1:
      if (ring_done) begin
        op_q <= CheckC2;
        ring_start_q <= 1'b1;
        state_q <= CheckingC2;
      end
      CheckingC2: if (ring_done) state_q <= Finishing;
      Finishing: if (done_o) state_q <= Idle;
      default: fault_o <= 1'b1;
    endcase

    ring_cycles_q <= ring_start_q ? 2 : ring_cycles_q + 1;
    if (ring_done) product_cycles_o <= ring_cycles_q;

    if (!rst_ni) begin
      state_q <= Idle;
      ring_start_q <= 1'b0;
      product_cycles_o <= '0;
    end
  end

  // The ring unit has first call on the ciphertext. The other memories change hands by state.
  logic ring_reads_ciphertext;
  logic [10:0] ring_ciphertext_addr, hasher_ciphertext_addr;
  logic [6:0] ring_secret_addr, hasher_secret_addr;
  logic [4:0] ring_message_addr, hasher_message_addr, message_addr_q;

  assign ciphertext_addr_o = ring_reads_ciphertext ? ring_ciphertext_addr : hasher_ciphertext_addr;
  assign secret_addr_o = op_q == Decrypt ? ring_secret_addr : hasher_secret_addr;

  always_ff @(posedge clk_i) begin
    message_addr_q <= state_q == CheckingC2 ? ring_message_addr : hasher_message_addr;
  end

  logic decrypted_write, term_write, mismatch, sample_full;
  logic [4:0] decrypted_addr;
  logic [8:0] term_addr;
  word_t decrypted, message;
  term_t term;

  card_ram #(.AddrBits(5)) u_message (
    .clk_i,
    .write_i(decrypted_write), .write_addr_i(decrypted_addr), .write_data_i(decrypted),
    .read_addr_i(message_addr_q), .read_data_o(message)
  );

  rlizard_ring #(.Lanes(Lanes)) u_ring (
    .clk_i, .rst_ni, .params_i(params_q),
    .op_i(op_q), .start_i(ring_start_q), .done_o(ring_done), .mismatch_o(mismatch),
    .term_write_i(term_write), .term_addr_i(term_addr), .term_i(term),
    // SEC_CM: KEY_WIPE. The multiplier's copy of s is gone in half the time of a slot's wipe.
    .scrub_i(state_q == Idle),
    .ciphertext_read_o(ring_reads_ciphertext),
    .ciphertext_addr_o(ring_ciphertext_addr), .ciphertext_i,
    .public_addr_o, .public_i,
    .secret_addr_o(ring_secret_addr), .secret_i,
    .message_addr_o(ring_message_addr), .message_i(message),
    .decrypted_write_o(decrypted_write), .decrypted_addr_o(decrypted_addr), .decrypted_o(decrypted)
  );

  rlizard_sampler u_sampler (
    .clk_i, .rst_ni, .params_i(params_q), .start_i, .sponge_o, .sponge_i,
    .message_write_i(decrypted_write), .message_addr_i(decrypted_addr), .message_i(decrypted),
    .message_ready_i(state_q == Sampling),
    .term_write_o(term_write), .term_addr_o(term_addr), .term_o(term),
    .done_o(sampled), .full_o(sample_full), .fault_o(sampler_fault)
  );

  rlizard_hasher u_hasher (
    .clk_i, .rst_ni, .params_i(params_q),
    .start_i(state_q == Decrypting && ring_done),
    .verdict_ready_i(state_q == Finishing), .reencrypted_i(sample_full && !mismatch), .done_o,
    .fault_o(hasher_fault), .ciphertext_free_i(!ring_reads_ciphertext),
    .ciphertext_addr_o(hasher_ciphertext_addr), .ciphertext_i,
    .message_addr_o(hasher_message_addr), .message_i(message),
    .secret_addr_o(hasher_secret_addr), .secret_i,
    .result_write_o, .result_addr_o, .result_o
  );
endmodule

// Lizard.KEM and RLizard.KEM. Each job is a walk through the same parts:
//
//   Decapsulate  Decrypt, sample r, MakeC1, MakeC2; the hasher works alongside from the second step
//   Encapsulate  fetch the message, sample r, MakeC1, MakeC2, and then the hasher
//   Derive       for a ring, fetch the seed of s and sample s; then MakeB
//
// SEC_CM: CONSTANT_TIME. Every state here and below ends on a count that the parameter set fixes.
// SEC_CM: NO_READBACK. A decrypted message goes to the sampler and the hasher, and nowhere else.
module lizard_engine
  import card_pkg::*;
  import card_regs_pkg::*;
  import lizard_pkg::*;
#(
  parameter int Lanes = 80,
  parameter hiding_e Hiding = Shuffle,
  parameter bit Matrix = 0
) (
  input  logic            clk_i,
  input  logic            rst_ni,
  // The job and the set are steady from the cycle before.
  input  logic            start_i,
  input  lizard_job_e     job_i,
  input  set_e            set_i,
  output logic            done_o,
  output logic            fault_o,
  output logic [19:0]     product_cycles_o,

  input  logic            entropy_i,
  output sponge_request_t sponge_o,
  input  sponge_reply_t   sponge_i,

  // Words of the job and of the reply, and rows and words of the slot. Each follows by ReadCycles.
  output job_addr_t       job_addr_o,
  input  word_t           job_word_i,
  input  word_t           reply_i,
  output row_addr_t       public_addr_o,
  input  row_t            public_i,
  output word_addr_t      secret_addr_o,
  input  word_t           secret_i,

  output slot_write_t     key_o,
  // One word, for the slot, the result or the reply.
  output logic            secret_write_o,
  output logic            result_write_o,
  output logic            reply_write_o,
  output job_addr_t       word_addr_o,
  output word_t           word_o
);
  localparam int SampleWidth = Matrix ? Vectors : 1;

  // SEC_CM: SPARSE_FSM.
  typedef enum logic [3:0] {
    Idle = 4'b0011, Fetching = 4'b0101, Multiplying = 4'b0110, Sampling = 4'b1001,
    Finishing = 4'b1010
  } state_e;

  state_e state_q;
  params_t params, params_q;
  product_e op_q;
  logic encapsulating_q, deriving_q, idle_q, fetching_q, finishing_q, fetched, multiply_q, hash_q;
  logic multiplied, sampled, sample_full, hashed, sampler_fault, hasher_fault, stream_fault;
  logic [19:0] cycles_q;

  always_comb begin
    params = params_of(set_i);
    params.matrix &= Matrix;
    // s is sampled as r is, from as many words as the heaviest r of its ring takes. What a seed
    // derives is a stored format, so these counts cannot change.
    if (job_i == Derive) params.sample_weight = params.secret_weight;
    if (job_i == Derive) params.sampler_words = params.wide ? 91 : 88;
  end

  logic derives_matrix, needs_fetch;

  assign derives_matrix = deriving_q && params_q.matrix;
  assign needs_fetch = encapsulating_q || deriving_q && !params_q.matrix;

  always_ff @(posedge clk_i) begin
    {multiply_q, hash_q, done_o} <= '0;
    fault_o <= sampler_fault || hasher_fault || stream_fault;
    unique case (state_q)
      Idle: begin
        params_q <= params;
        {encapsulating_q, deriving_q} <= {job_i == Encapsulate, job_i == Derive};
        op_q <= deriving_q ? MakeB : Decrypt;
        if (start_i) {state_q, multiply_q} <= {needs_fetch ? Fetching : Multiplying, !needs_fetch};
      end
      Fetching: if (fetched) state_q <= Sampling;
      Sampling:
      if (sampled) {state_q, op_q, multiply_q} <= {Multiplying, deriving_q ? MakeB : MakeC1, 1'b1};
      Multiplying:
      if (multiplied) begin
        unique case (op_q)
          Decrypt: {state_q, op_q, hash_q} <= {Sampling, MakeC1, 1'b1};
          MakeC1:  {op_q, multiply_q} <= {MakeC2, 1'b1};
          MakeC2:  {state_q, hash_q} <= {Finishing, encapsulating_q};
          MakeB:   {state_q, done_o} <= {Idle, 1'b1};
        endcase
        // SEC_CM: SAMPLE_COUNT.
        if (deriving_q && !params_q.matrix && !sample_full) fault_o <= 1'b1;
      end
      Finishing: if (hashed) {state_q, done_o} <= {Idle, 1'b1};
      default: fault_o <= 1'b1;
    endcase

    // Each a cycle behind the state.
    idle_q <= state_q == Idle && !start_i;
    fetching_q <= state_q == Fetching && !fetched;
    finishing_q <= state_q == Finishing;

    cycles_q <= multiply_q ? 2 : cycles_q + 1;
    if (multiplied && (op_q == Decrypt || !params_q.matrix)) product_cycles_o <= cycles_q;

    if (!rst_ni) begin
      state_q <= Idle;
      {multiply_q, hash_q, done_o, product_cycles_o} <= '0;
    end
  end

  // The message, which is decrypted, or fetched from the job or the slot.
  //
  // SEC_CM: KEY_WIPE. While the engine is idle, the memories of it and of its samples are zeroed.
  logic decrypted_write, fetch_write, message_write_q;
  logic [4:0] index_q, fetch_addr, decrypted_addr, message_write_addr_q;
  logic [4:0] message_addr_q, rounder_message_addr, hasher_message_addr;
  word_t decrypted, new_message_q, message;

  assign fetched = fetching_q && 6'(index_q) + 1 == params_q.message_words;

  card_delay #(.Width(6), .Cycles(ReadCycles)) u_fetch (
    .clk_i, .data_i({fetching_q, index_q}), .data_o({fetch_write, fetch_addr})
  );

  always_ff @(posedge clk_i) begin
    index_q <= idle_q || fetching_q ? index_q + 1 : '0;
    message_write_q <= decrypted_write || fetch_write || idle_q;
    message_write_addr_q <= decrypted_write ? decrypted_addr : fetch_addr;
    new_message_q <= idle_q ? '0 : !fetch_write ? decrypted : deriving_q ? secret_i : job_word_i;
    message_addr_q <= op_q == MakeC2 && !finishing_q ? rounder_message_addr : hasher_message_addr;
  end

  card_ram #(.AddrBits(5)) u_message (
    .clk_i,
    .write_i(message_write_q), .write_addr_i(message_write_addr_q), .write_data_i(new_message_q),
    .read_addr_i(message_addr_q), .read_data_o(message)
  );

  // The rounder has first call on each memory. Otherwise they change hands by state.
  logic rounder_reads;
  job_addr_t rounder_job_addr, unit_job_addr, hasher_job_addr;
  row_addr_t noise_addr, unit_public_addr;
  word_addr_t unit_secret_addr, hasher_secret_addr;

  assign job_addr_o = rounder_reads ? rounder_job_addr : fetching_q ? job_addr_t'(index_q)
      : op_q == Decrypt ? unit_job_addr : hasher_job_addr;
  assign public_addr_o = rounder_reads && deriving_q ? noise_addr : unit_public_addr;
  assign secret_addr_o = fetching_q ? SeedWord | word_addr_t'(index_q)
      : finishing_q ? hasher_secret_addr : unit_secret_addr;

  sponge_request_t sampler_request, stream_request;
  logic term_write, mismatch, encrypted_write, tag_write, result_write;
  logic [8:0] term_addr;
  logic [9:0] sample_addr;
  trit_t [SampleWidth-1:0] sample;
  term_t term;
  product_t product;
  job_addr_t encrypted_addr, digest_addr;
  word_t encrypted, digest;

  assign sponge_o = sampler_request | stream_request;

  lizard_sampler #(.Width(SampleWidth)) u_sampler (
    .clk_i, .rst_ni, .params_i(params_q), .start_i(start_i && !derives_matrix), .scrub_i(idle_q),
    .message_write_i(message_write_q), .message_addr_i(message_write_addr_q),
    .message_i(new_message_q), .message_ready_i(state_q == Sampling),
    .sponge_o(sampler_request), .sponge_i,
    .term_write_o(term_write), .term_addr_o(term_addr), .term_o(term),
    .done_o(sampled), .full_o(sample_full), .fault_o(sampler_fault),
    .position_i(sample_addr), .entries_o(sample)
  );

  lizard_products #(.Lanes(Lanes), .Hiding(Hiding), .Matrix(Matrix)) u_products (
    .clk_i, .rst_ni, .params_i(params_q), .op_i(op_q), .start_i(multiply_q), .product_o(product),
    .fault_o(stream_fault), .scrub_i(idle_q), .entropy_i, .sponge_o(stream_request), .sponge_i,
    .term_write_i(term_write), .term_addr_i(term_addr), .term_i(term),
    .sample_addr_o(sample_addr), .sample_i((2 * Vectors)'(sample)),
    .ciphertext_free_i(!rounder_reads),
    .ciphertext_addr_o(unit_job_addr), .ciphertext_i(job_word_i),
    .public_addr_o(unit_public_addr), .public_i, .secret_addr_o(unit_secret_addr), .secret_i
  );

  lizard_rounder u_rounder (
    .clk_i, .params_i(params_q), .op_i(op_q), .product_i(product),
    .done_o(multiplied), .mismatch_o(mismatch), .reading_o(rounder_reads),
    .ciphertext_addr_o(rounder_job_addr), .ciphertext_i(job_word_i),
    .noise_addr_o(noise_addr), .noise_i(public_i),
    .message_addr_o(rounder_message_addr), .message_i(message),
    .decrypted_write_o(decrypted_write), .decrypted_addr_o(decrypted_addr), .decrypted_o(decrypted),
    .encrypted_write_o(encrypted_write), .encrypted_addr_o(encrypted_addr), .encrypted_o(encrypted),
    .key_o
  );

  lizard_hasher u_hasher (
    .clk_i, .rst_ni, .params_i(params_q), .encapsulating_i(encapsulating_q), .start_i(hash_q),
    .verdict_ready_i(finishing_q), .reencrypted_i(sample_full && !mismatch),
    .done_o(hashed), .fault_o(hasher_fault),
    .ciphertext_free_i(!rounder_reads && op_q != Decrypt), .ciphertext_addr_o(hasher_job_addr),
    .ciphertext_i(encapsulating_q ? reply_i : job_word_i),
    .message_addr_o(hasher_message_addr), .message_i(message),
    .secret_addr_o(hasher_secret_addr), .secret_i,
    .tag_write_o(tag_write), .result_write_o(result_write), .addr_o(digest_addr), .word_o(digest)
  );

  // A new key's terms go to its slot four to a word, as they would come from the bus.
  always_ff @(posedge clk_i) begin
    secret_write_o <= deriving_q && term_write && !sample_full;
    reply_write_o <= encapsulating_q && encrypted_write || tag_write;
    result_write_o <= result_write;
    if (!deriving_q || idle_q) begin
      {word_addr_o, word_o} <= encrypted_write && encapsulating_q ? {encrypted_addr, encrypted}
                                                                  : {digest_addr, digest};
    end else if (term_write) begin
      word_addr_o <= job_addr_t'(term_addr[8:2]);
      word_o[16*term_addr[1:0]+:16] <= {<<8{term.negative, 4'b0, term.position}};
    end
  end
endmodule

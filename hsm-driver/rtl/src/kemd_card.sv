// The kemd card: ML-KEM, Lizard and sealed keys behind an AXI4-Lite register interface.
//
// SEC_CM: NO_READBACK. The read multiplexer below is the only way out, and no key, message or
// verdict is wired to it. What the ML-KEM engine may put in a result, its assembler checks.
module kemd_card
  import card_pkg::*;
  import card_regs_pkg::*;
#(
  // A multiple of 4, up to 512.
  parameter int Lanes = 80,
  // A power of two, from 2 to 16.
  parameter int Slots = 8,
  parameter hiding_e Hiding = Shuffle,
  // Adds lizard-cat1-n536, and doubles the size of a slot.
  parameter bit Matrix = 0
) (
  input  logic        clk_i,
  // Synchronous. One cycle is enough.
  input  logic        rst_ni,

  // From the board, for sealed keys and hiding: a steady secret, if any, and a raw sample a cycle.
  input  logic         has_device_secret_i,
  input  logic [255:0] device_secret_i,
  input  logic         entropy_i,

  input  logic        awvalid_i,
  output logic        awready_o,
  input  logic [11:0] awaddr_i,
  input  logic        wvalid_i,
  output logic        wready_o,
  input  logic [31:0] wdata_i,
  input  logic [3:0]  wstrb_i,
  output logic        bvalid_o,
  input  logic        bready_i,
  output logic [1:0]  bresp_o,
  input  logic        arvalid_i,
  output logic        arready_o,
  input  logic [11:0] araddr_i,
  output logic        rvalid_o,
  input  logic        rready_i,
  output logic [31:0] rdata_o,
  output logic [1:0]  rresp_o
);
  if (Lanes % 4 != 0 || !(Lanes inside {[4:512]}) || !(Slots inside {2, 4, 8, 16})) begin : g_check
    $error("Lanes or Slots is out of range");
  end

  logic [11:0] addr;
  logic write, whole_word;
  logic [31:0] data, read_data_q;

  card_axi_lite u_bus (
    .addr_o(addr), .write_o(write), .whole_word_o(whole_word), .write_data_o(data),
    .read_data_i(read_data_q), .*
  );

  // Each write becomes a one-cycle command.
  logic alarm_q;
  struct packed {
    logic reset, session, key_load, key_data, key_wipe, job_open, job_data, result_drop, page, bad;
  } command_q;

  always_ff @(posedge clk_i) begin
    command_q <= '0;
    if (write && !whole_word) command_q.bad <= 1'b1;
    else if (write) begin
      unique case (addr)
        RegReset:      command_q.reset <= 1'b1;
        RegSession:    command_q.session <= 1'b1;
        RegKeyLoad:    command_q.key_load <= 1'b1;
        RegKeyData:    command_q.key_data <= 1'b1;
        RegKeyWipe:    command_q.key_wipe <= 1'b1;
        RegJobOpen:    command_q.job_open <= 1'b1;
        RegJobData:    command_q.job_data <= 1'b1;
        RegResultDrop: command_q.result_drop <= 1'b1;
        RegReplyPage:  command_q.page <= 1'b1;
        default:       command_q.bad <= 1'b1;
      endcase
    end
    if (alarm_q && addr != RegReset) command_q <= '0;
  end

  // Pipelines have no reset of their own, so a reset is stretched until they have emptied. The
  // card reads as wiping meanwhile, and ignores writes.
  //
  // SEC_CM: ALARM. An illegal state resets the card, which wipes every key. The card then reports
  // ILLEGAL_STATE, and takes no write but RESET.
  logic [5:0] reset_cycles_q;
  logic resetting_q, core_rst_n, key_fault, engine_fault, fault_q;

  // Stored active high, as the flip-flops take it, so that no inverter lies on its long path.
  assign core_rst_n = !resetting_q;

  always_ff @(posedge clk_i) begin
    if (!(&reset_cycles_q)) reset_cycles_q <= reset_cycles_q + 1;
    resetting_q <= !(&reset_cycles_q);
    fault_q <= !resetting_q && (key_fault || engine_fault);
    if (fault_q) alarm_q <= 1'b1;
    if (!rst_ni || command_q.reset || fault_q) {reset_cycles_q, resetting_q} <= {6'd0, 1'b1};
    if (!rst_ni || command_q.reset) {alarm_q, fault_q} <= '0;
  end

  localparam logic [15:0] AllSets = (16'd2 << (Matrix ? SetLizardCat1N536 : SetMlKem1024)) - 1;
  localparam logic [15:0] AllOpcodes = (16'd2 << OpcodeEncapsulate) - 1;
  localparam logic [15:0] UnsealedOpcodes =
      16'd1 << OpcodeDecapsulate | 16'd1 << OpcodeEncapsulate | 16'd1 << OpcodeLoadSeed;

  capabilities_t capabilities_q;

  always_ff @(posedge clk_i) begin
    capabilities_q <= '{sets: AllSets, opcodes: has_device_secret_i ? AllOpcodes : UnsealedOpcodes};
  end

  error_e key_error, job_error;
  outcome_e engine_outcome, result_outcome;
  opcode_e engine_opcode;
  logic wiping, jobs_unfinished, done, claim, claim_all, enrolled, bad_entropy;
  logic engine_start, engine_busy, engine_done, word_write, result_write, reply_write;
  logic [Slots-1:0] loaded;
  set_e sets[Slots], engine_set;
  slot_t engine_slot;
  logic [19:0] result_cycles, product_cycles;
  logic [15:0] result_tag;
  logic [4:0] page_q;
  job_addr_t ciphertext_addr;
  row_addr_t row_addr;
  word_addr_t word_addr;
  reply_addr_t output_addr;
  word_t ciphertext, word, output_word, shared_secret, reply, engine_reply;
  row_t row;
  slot_write_t new_row;

  // Only a load that succeeds leaves a key in its slot.
  logic release_q, keep_q;

  always_ff @(posedge clk_i) begin
    release_q <= engine_done && claims_slot(engine_opcode);
    keep_q <= engine_outcome == OutcomeDone
        && engine_opcode inside {OpcodeLoadSeed, OpcodeLoadSealed};
  end

  card_key_store #(.Slots(Slots), .Matrix(Matrix)) u_keys (
    .clk_i, .rst_ni(core_rst_n),
    .load_i(command_q.key_load), .wipe_i(command_q.key_wipe), .append_i(command_q.key_data),
    .data_i(data), .jobs_unfinished_i(jobs_unfinished), .error_o(key_error),
    .wiping_o(wiping), .loaded_o(loaded), .sets_o(sets), .fault_o(key_fault),
    .claim_i(claim), .claim_all_i(claim_all), .release_i(release_q), .keep_i(keep_q),
    .engine_slot_i(engine_slot), .engine_set_i(engine_set),
    .row_addr_i(row_addr), .row_o(row), .word_addr_i(word_addr), .word_o(word),
    .row_i(new_row), .word_write_i(word_write),
    .word_write_addr_i(word_addr_t'(output_addr)), .word_i(output_word)
  );

  card_job_queue #(.Slots(Slots), .Matrix(Matrix)) u_jobs (
    .clk_i, .rst_ni(core_rst_n),
    .open_i(command_q.job_open), .append_i(command_q.job_data), .drop_i(command_q.result_drop),
    .data_i(data), .error_o(job_error),
    .loaded_i(loaded), .sets_i(sets), .wiping_i(wiping), .capabilities_i(capabilities_q),
    .unfinished_o(jobs_unfinished), .claim_o(claim), .claim_all_o(claim_all),
    .done_o(done), .tag_o(result_tag), .cycles_o(result_cycles), .outcome_o(result_outcome),
    .read_addr_i({page_q, addr[10:3]}), .secret_o(shared_secret), .reply_o(reply),
    .engine_start_o(engine_start), .engine_busy_o(engine_busy),
    .engine_slot_o(engine_slot), .engine_set_o(engine_set), .engine_opcode_o(engine_opcode),
    .engine_done_i(engine_done), .engine_outcome_i(engine_outcome),
    .ciphertext_addr_i(ciphertext_addr), .ciphertext_o(ciphertext), .engine_reply_o(engine_reply),
    .result_write_i(result_write), .reply_write_i(reply_write),
    .result_addr_i(output_addr), .result_i(output_word)
  );

  card_engines #(.Lanes(Lanes), .Hiding(Hiding), .Matrix(Matrix)) u_engines (
    .clk_i, .rst_ni(core_rst_n),
    .start_i(engine_start), .opcode_i(engine_opcode), .set_i(engine_set),
    .done_o(engine_done), .outcome_o(engine_outcome), .fault_o(engine_fault),
    .enrolled_o(enrolled), .bad_entropy_o(bad_entropy), .product_cycles_o(product_cycles),
    .device_secret_i, .entropy_i,
    .job_addr_o(ciphertext_addr), .job_i(ciphertext), .reply_i(engine_reply),
    .row_addr_o(row_addr), .row_i(row), .word_addr_o(word_addr), .word_i(word),
    .row_o(new_row),
    .word_write_o(word_write), .result_write_o(result_write), .reply_write_o(reply_write),
    .output_addr_o(output_addr), .output_o(output_word)
  );

  error_e error_q;
  logic [31:0] session_q, cycles_q, busy_cycles_q;

  always_ff @(posedge clk_i) begin
    // There is one command at a time, so at most one of these is an error.
    if (error_q == ErrorNone) begin
      error_q <= command_q.bad ? ErrorBadWrite : error_e'(key_error | job_error);
    end
    if (command_q.session) session_q <= data;
    if (command_q.page) page_q <= data[4:0];
    cycles_q <= cycles_q + 1;
    if (engine_busy) busy_cycles_q <= busy_cycles_q + 1;
    if (!core_rst_n) begin
      error_q <= ErrorNone;
      {session_q, page_q, cycles_q, busy_cycles_q} <= '0;
    end
  end

  localparam config_t Config = '{slots: 8'(Slots), jobs: 8'(QueueDepth), lanes: 16'(Lanes)};

  status_t status;
  assign status = '{
    wiping: wiping, done: done, enrolled: enrolled, bad_entropy: bad_entropy,
    error: 8'(alarm_q ? ErrorIllegalState : error_q), loaded: 16'(loaded), default: '0
  };

  // The registers are decoded and then chosen, in the two cycles that the memories take to read.
  localparam logic [11:0] Readable[12] = '{
    RegId, RegVersion, RegConfig, RegStatus, RegSession, RegCycles, RegBusyCycles,
    RegProductCycles, RegCapabilities, RegResultTag, RegResultCycles, RegResultOutcome
  };
  logic [31:0] values[12], register, register_q;
  logic [11:0] chosen_q;
  logic reads_secret_q, reads_reply_q;

  assign values = '{
    Magic, MapVersion, Config, status, session_q, cycles_q, busy_cycles_q,
    32'(product_cycles), capabilities_q, 32'(result_tag), 32'(result_cycles), 32'(result_outcome)
  };

  always_comb begin
    register = '0;
    for (int i = 0; i < $size(Readable); i++) register |= values[i] & {32{chosen_q[i]}};
  end

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < $size(Readable); i++) chosen_q[i] <= addr == Readable[i];
    register_q <= register;
    reads_secret_q <= addr ==? {RegResultSecret[11:6], 6'b????00};
    reads_reply_q <= addr ==? {RegReply[11], 11'b?????????00};

    if (reads_secret_q) read_data_q <= shared_secret[32*addr[2]+:32];
    else if (reads_reply_q) read_data_q <= reply[32*addr[2]+:32];
    else read_data_q <= register_q;
  end
endmodule

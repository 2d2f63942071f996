// The kemd card: RLizard.KEM decapsulation behind an AXI4-Lite register interface.
//
// SEC_CM: NO_READBACK. The read multiplexer below is the only way out, and no key, message or
// verdict is wired to it.
module kemd_card
  import card_pkg::*;
  import card_regs_pkg::*;
#(
  // A multiple of 4, up to 512.
  parameter int Lanes = 80,
  // A power of two, from 2 to 16.
  parameter int Slots = 8
) (
  input  logic        clk_i,
  // Synchronous. One cycle is enough.
  input  logic        rst_ni,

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
  struct packed {
    logic reset, session, key_load, key_data, key_wipe, job_open, job_data, result_drop, bad;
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
        default:       command_q.bad <= 1'b1;
      endcase
    end
  end

  // Pipelines have no reset of their own, so a reset is stretched until they have emptied. The
  // card reads as wiping meanwhile, and ignores writes.
  logic [4:0] reset_cycles_q;
  logic core_rst_nq;

  always_ff @(posedge clk_i) begin
    if (!(&reset_cycles_q)) reset_cycles_q <= reset_cycles_q + 1;
    core_rst_nq <= &reset_cycles_q;
    if (!rst_ni || command_q.reset) {reset_cycles_q, core_rst_nq} <= '0;
  end

  error_e key_error, job_error;
  logic wiping, jobs_unfinished, done, engine_start, engine_busy, engine_done, result_write;
  logic [Slots-1:0] loaded;
  set_e sets[Slots], engine_set;
  slot_t engine_slot;
  logic [19:0] result_cycles, product_cycles;
  logic [15:0] result_tag;
  logic [10:0] ciphertext_addr;
  logic [9:0] public_addr;
  logic [6:0] secret_addr;
  logic [2:0] result_addr;
  word_t ciphertext, secret, result, shared_secret;
  row_t public_row;

  card_key_store #(.Slots(Slots)) u_keys (
    .clk_i, .rst_ni(core_rst_nq),
    .load_i(command_q.key_load), .wipe_i(command_q.key_wipe), .append_i(command_q.key_data),
    .data_i(data), .jobs_unfinished_i(jobs_unfinished), .error_o(key_error),
    .wiping_o(wiping), .loaded_o(loaded), .sets_o(sets),
    .read_slot_i(engine_slot),
    .public_addr_i(public_addr), .public_o(public_row),
    .secret_addr_i(secret_addr), .secret_o(secret)
  );

  card_job_queue #(.Slots(Slots)) u_jobs (
    .clk_i, .rst_ni(core_rst_nq),
    .open_i(command_q.job_open), .append_i(command_q.job_data), .drop_i(command_q.result_drop),
    .data_i(data), .error_o(job_error),
    .loaded_i(loaded), .sets_i(sets), .unfinished_o(jobs_unfinished),
    .done_o(done), .tag_o(result_tag), .cycles_o(result_cycles),
    .secret_addr_i(addr[5:3]), .secret_o(shared_secret),
    .engine_start_o(engine_start), .engine_busy_o(engine_busy), .engine_done_i(engine_done),
    .engine_slot_o(engine_slot), .engine_set_o(engine_set),
    .ciphertext_addr_i(ciphertext_addr), .ciphertext_o(ciphertext),
    .result_write_i(result_write), .result_addr_i(result_addr), .result_i(result)
  );

  sponge_request_t sponge_request;
  sponge_reply_t sponge_reply;

  keccak_sponge u_sponge (
    .clk_i, .rst_ni(core_rst_nq), .request_i(sponge_request), .reply_o(sponge_reply)
  );

  rlizard_engine #(.Lanes(Lanes)) u_engine (
    .clk_i, .rst_ni(core_rst_nq),
    .start_i(engine_start), .set_i(engine_set), .done_o(engine_done),
    .product_cycles_o(product_cycles), .sponge_o(sponge_request), .sponge_i(sponge_reply),
    .ciphertext_addr_o(ciphertext_addr), .ciphertext_i(ciphertext),
    .public_addr_o(public_addr), .public_i(public_row),
    .secret_addr_o(secret_addr), .secret_i(secret),
    .result_write_o(result_write), .result_addr_o(result_addr), .result_o(result)
  );

  error_e error_q;
  logic [31:0] session_q, cycles_q, busy_cycles_q;

  always_ff @(posedge clk_i) begin
    // There is one command at a time, so at most one of these is an error.
    if (error_q == ErrorNone) begin
      error_q <= command_q.bad ? ErrorBadWrite : error_e'(key_error | job_error);
    end
    if (command_q.session) session_q <= data;
    cycles_q <= cycles_q + 1;
    if (engine_busy) busy_cycles_q <= busy_cycles_q + 1;
    if (!core_rst_nq) begin
      error_q <= ErrorNone;
      {session_q, cycles_q, busy_cycles_q} <= '0;
    end
  end

  localparam config_t Config = '{slots: 8'(Slots), jobs: 8'(QueueDepth), lanes: 16'(Lanes)};

  status_t status;
  assign status = '{
    wiping: wiping, done: done, error: 8'(error_q), loaded: 16'(loaded), default: '0
  };

  always_ff @(posedge clk_i) begin
    unique case (addr) inside
      RegId:            read_data_q <= Magic;
      RegVersion:       read_data_q <= MapVersion;
      RegConfig:        read_data_q <= Config;
      RegStatus:        read_data_q <= status;
      RegSession:       read_data_q <= session_q;
      RegCycles:        read_data_q <= cycles_q;
      RegBusyCycles:    read_data_q <= busy_cycles_q;
      RegProductCycles: read_data_q <= 32'(product_cycles);
      RegResultTag:     read_data_q <= 32'(result_tag);
      RegResultCycles:  read_data_q <= 32'(result_cycles);
      {RegResultSecret[11:6], 6'b????00}: read_data_q <= shared_secret[32*addr[2]+:32];
      default:          read_data_q <= '0;
    endcase
  end
endmodule

// Holds each job from its first word until its result is dropped, so that the host can send one
// ciphertext and collect another's secret while the engine works on a third.
//
// A command, which is any job but a decapsulation, changes a slot or fills the reply. So it has the
// queue to itself.
//
// SEC_CM: APPEND_ONLY. The host cannot address the ciphertext memory. If it could change a
// ciphertext between decryption and comparison, it would learn whether two decrypt alike.
module card_job_queue
  import card_pkg::*;
  import card_regs_pkg::*;
#(
  parameter int Slots = 8,
  parameter bit Matrix = 0
) (
  input  logic             clk_i,
  input  logic             rst_ni,

  // Writes, at least four cycles apart. The data stays from the cycle before to the cycle after.
  input  logic             open_i,
  input  logic             append_i,
  input  logic             drop_i,
  input  logic [31:0]      data_i,
  output error_e           error_o,
  input  logic [Slots-1:0] loaded_i,
  input  set_e             sets_i[Slots],
  input  logic             wiping_i,
  input  capabilities_t    capabilities_i,
  output logic             unfinished_o,
  output logic             claim_o,
  output logic             claim_all_o,

  // The oldest result, or zeros. A word of either part follows its address by two cycles.
  output logic             done_o,
  output logic [15:0]      tag_o,
  output logic [19:0]      cycles_o,
  output outcome_e         outcome_o,
  input  reply_addr_t      read_addr_i,
  output word_t            secret_o,
  output word_t            reply_o,

  output logic             engine_start_o,
  output logic             engine_busy_o,
  output slot_t            engine_slot_o,
  output set_e             engine_set_o,
  output opcode_e          engine_opcode_o,
  input  logic             engine_done_i,
  input  outcome_e         engine_outcome_i,
  // A word of the job's input, and of its reply so far. Each follows the address by ReadCycles.
  input  job_addr_t        ciphertext_addr_i,
  output word_t            ciphertext_o,
  output word_t            engine_reply_o,
  input  logic             result_write_i,
  input  logic             reply_write_i,
  input  reply_addr_t      result_addr_i,
  input  word_t            result_i
);
  localparam int RingBits = Matrix ? 13 : 12, ReplyBits = Matrix ? 13 : 11;

  typedef struct packed {
    slot_t               slot;
    set_e                set;
    opcode_e             opcode;
    logic [RingBits-1:0] first_word;
  } job_t;

  // A ring of four entries, one always spare. QueueDepth of the longest ciphertexts fit in the
  // ciphertext memory, which is a ring as well.
  job_t jobs_q[4];
  logic [15:0] tags_q[4];
  logic [19:0] cycles_q[4];
  logic [1:0] filling_q, running_q, oldest_q;

  job_open_t job;
  logic [$clog2(Slots)-1:0] slot;
  logic [RingBits-1:0] write_addr_q;
  logic [12:0] halves_left_q;
  job_addr_t words_q;
  logic open_q, opening_q, write_q, command_q, sweeping_q;
  word_t word_q;

  assign job = data_i;
  assign slot = $bits(slot)'(job.slot);
  assign done_o = oldest_q != running_q;

  // The data comes a cycle before its write, which is time to look it over.
  logic is_command_q, claims_q, bad_slot_q, has_key_q, supported_q;

  always_ff @(posedge clk_i) begin
    is_command_q <= job.opcode != 4'(OpcodeDecapsulate);
    claims_q <= claims_slot(opcode_e'(job.opcode));
    bad_slot_q <= job.slot >> $bits(slot) != 0;
    has_key_q <= loaded_i[slot] && sets_i[slot] == set_e'(job.set);
    supported_q <= capabilities_i.sets[job.set] && capabilities_i.opcodes[job.opcode]
        && takes(opcode_e'(job.opcode), set_e'(job.set));
    words_q <= input_words(opcode_e'(job.opcode), set_e'(job.set));
  end

  function automatic logic takes(opcode_e opcode, set_e set);
    case (opcode)
      OpcodeEncapsulate:           return !is_ml_kem(set);
      OpcodeIdentity, OpcodeEnrol: return set == SetMlKem1024;
      default:                     return 1'b1;
    endcase
  endfunction

  logic empty;
  assign empty = !open_q && filling_q == oldest_q;

  always_ff @(posedge clk_i) begin
    error_o <= ErrorNone;
    opening_q <= 1'b0;
    if (open_i) begin
      if (bad_slot_q) error_o <= ErrorBadSlot;
      else if (!supported_q) error_o <= ErrorUnsupported;
      else if (command_q || is_command_q && (!empty || wiping_i)) error_o <= ErrorBusy;
      else if (!claims_q && !has_key_q) error_o <= ErrorNoKey;
      else if (open_q || filling_q - oldest_q == 2'(QueueDepth)) error_o <= ErrorQueueFull;
      else opening_q <= 1'b1;
    end
    if (append_i && !open_q) error_o <= ErrorStrayData;
    if (drop_i && !done_o) error_o <= ErrorNoResult;
  end

  // The host's side. While no job is open, the entry at filling_q is free to write.
  always_ff @(posedge clk_i) begin
    // SEC_CM: KEY_WIPE. A load brings a seed, so an empty queue writes zeros round and round.
    sweeping_q <= empty && !open_i && !opening_q;
    write_q <= sweeping_q && !open_i;
    if (write_q) write_addr_q <= write_addr_q + 1;
    unfinished_o <= open_q || running_q != filling_q;

    if (open_i && !open_q) begin
      jobs_q[filling_q] <= '{
        slot: slot_t'(slot), set: set_e'(job.set), opcode: opcode_e'(job.opcode),
        first_word: '0
      };
      tags_q[filling_q] <= job.tag;
    end
    if (opening_q) begin
      {open_q, command_q} <= {1'b1, is_command_q};
      halves_left_q <= {words_q, 1'b0};
      jobs_q[filling_q].first_word <= write_addr_q;
    end
    claim_o <= opening_q && claims_q && rst_ni;
    claim_all_o <= opening_q && job.opcode == 4'(OpcodeEnrol);

    if (append_i && open_q) begin
      word_q <= {data_i, word_q[63:32]};
      write_q <= halves_left_q[0];
      halves_left_q <= halves_left_q - 1;
      if (halves_left_q == 1) begin
        open_q <= 1'b0;
        filling_q <= filling_q + 1;
      end
    end
    if (sweeping_q) word_q <= '0;
    if (drop_i && done_o) {oldest_q, command_q} <= {oldest_q + 2'd1, 1'b0};

    if (!rst_ni) {open_q, command_q, filling_q, oldest_q, write_addr_q} <= '0;
  end

  // The engine's side.
  job_t current_q;
  logic [RingBits-1:0] read_addr_q;
  logic [ReplyBits-1:0] reply_addr_q;
  logic [19:0] elapsed_q;
  logic ready;
  outcome_e outcome_q;

  assign engine_slot_o = current_q.slot;
  assign engine_set_o = current_q.set;
  assign engine_opcode_o = current_q.opcode;
  assign ready = running_q != filling_q && !(command_q && wiping_i);

  always_ff @(posedge clk_i) begin
    current_q <= jobs_q[running_q];
    read_addr_q <= current_q.first_word + RingBits'(ciphertext_addr_i);
    reply_addr_q <= ReplyBits'(ciphertext_addr_i);
    elapsed_q <= engine_busy_o ? elapsed_q + 1 : 1;
    engine_start_o <= !engine_busy_o && ready;
    if (ready) engine_busy_o <= 1'b1;
    if (engine_done_i) begin
      cycles_q[running_q] <= elapsed_q;
      outcome_q <= engine_outcome_i;
      running_q <= running_q + 1;
      engine_busy_o <= 1'b0;
    end
    if (!rst_ni) {engine_start_o, engine_busy_o, running_q} <= '0;
  end

  card_ram #(.AddrBits(RingBits)) u_ciphertexts (
    .clk_i,
    .write_i(write_q), .write_addr_i(write_addr_q), .write_data_i(word_q),
    .read_addr_i(read_addr_q), .read_data_o(ciphertext_o)
  );

  // SEC_CM: RESULT_GATE. A word shows only if its job was already done when it was read.
  word_t secret;
  logic was_done, had_reply;

  card_ram #(.AddrBits(5)) u_results (
    .clk_i,
    .write_i(result_write_i), .write_addr_i({running_q, result_addr_i[2:0]}),
    .write_data_i(result_i),
    .read_addr_i({oldest_q, read_addr_i[2:0]}), .read_data_o(secret)
  );
  // SEC_CM: NO_READBACK. Whatever a fault does to the engine, a decapsulation writes no reply.
  card_ram #(.AddrBits(ReplyBits)) u_reply (
    .clk_i, .write_i(reply_write_i && (command_q || !engine_busy_o)),
    .write_addr_i(ReplyBits'(result_addr_i)), .write_data_i(result_i),
    .read_addr_i(engine_busy_o ? reply_addr_q : ReplyBits'(read_addr_i)),
    .read_data_o(engine_reply_o)
  );
  card_delay #(.Width(2)) u_was_done (
    .clk_i, .data_i({2{done_o && outcome_o == OutcomeDone}} & {1'b1, command_q}),
    .data_o({was_done, had_reply})
  );

  assign outcome_o = done_o && command_q ? outcome_q : OutcomeDone;
  assign reply_o = had_reply ? engine_reply_o : '0;
  assign secret_o = was_done ? secret : '0;
  assign tag_o = done_o ? tags_q[oldest_q] : '0;
  assign cycles_o = done_o ? cycles_q[oldest_q] : '0;

`ifndef SYNTHESIS
  ACommandIsAlone: assert property (@(posedge clk_i) disable iff (!rst_ni)
    command_q |-> 2'(filling_q - oldest_q) + 2'(open_q) == 1);
  TheSweepSparesEveryJob: assert property (@(posedge clk_i) disable iff (!rst_ni)
    sweeping_q |-> empty);
  TheEngineEndsOnlyAJob: assert property (@(posedge clk_i) disable iff (!rst_ni)
    engine_done_i |-> engine_busy_o);
`endif
endmodule

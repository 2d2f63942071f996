// Holds each job from its first word until its result is dropped, so that the host can send one
// ciphertext and collect another's secret while the engine works on a third.
//
// SEC_CM: APPEND_ONLY. The host cannot address the ciphertext memory. If it could change a
// ciphertext between decryption and comparison, it would learn whether two decrypt alike.
module card_job_queue
  import card_pkg::*;
  import card_regs_pkg::*;
#(
  parameter int Slots = 8
) (
  input  logic             clk_i,
  input  logic             rst_ni,

  // Commands, at least four cycles apart.
  input  logic             open_i,
  input  logic             append_i,
  input  logic             drop_i,
  input  logic [31:0]      data_i,
  output error_e           error_o,
  input  logic [Slots-1:0] loaded_i,
  input  set_e             sets_i[Slots],
  output logic             unfinished_o,

  // The oldest result, or zeros. A word of the secret follows its address by two cycles.
  output logic             done_o,
  output logic [15:0]      tag_o,
  output logic [19:0]      cycles_o,
  input  logic [2:0]       secret_addr_i,
  output word_t            secret_o,

  output logic             engine_start_o,
  output logic             engine_busy_o,
  output slot_t            engine_slot_o,
  output set_e             engine_set_o,
  input  logic             engine_done_i,
  // Read data follows its address by ReadCycles.
  input  logic [10:0]      ciphertext_addr_i,
  output word_t            ciphertext_o,
  input  logic             result_write_i,
  input  logic [2:0]       result_addr_i,
  input  word_t            result_i
);
  typedef struct packed {
    slot_t       slot;
    set_e        set;
    logic [11:0] first_word;
  } job_t;

  // A ring of four entries, one always spare. QueueDepth of the longest ciphertexts fit in the
  // ciphertext memory, which is a ring as well.
  job_t jobs_q[4];
  logic [15:0] tags_q[4];
  logic [19:0] cycles_q[4];
  logic [1:0] filling_q, running_q, oldest_q;

  job_open_t job;
  params_t params;
  logic [$clog2(Slots)-1:0] slot;
  logic [11:0] write_addr_q, halves_left_q;
  logic open_q, opening_q, write_q;
  word_t word_q;

  assign job = data_i;
  assign slot = $bits(slot)'(job.slot);
  assign params = params_of(jobs_q[filling_q].set);
  assign done_o = oldest_q != running_q;

  always_ff @(posedge clk_i) begin
    error_o <= ErrorNone;
    opening_q <= 1'b0;
    if (open_i) begin
      if (job.slot >> $bits(slot) != 0) error_o <= ErrorBadSlot;
      else if (!loaded_i[slot] || sets_i[slot] != set_e'(job.set)) error_o <= ErrorNoKey;
      else if (open_q || filling_q - oldest_q == 2'(QueueDepth)) error_o <= ErrorQueueFull;
      else opening_q <= 1'b1;
    end
    if (append_i && !open_q) error_o <= ErrorStrayData;
    if (drop_i && !done_o) error_o <= ErrorNoResult;
  end

  // The host's side. While no job is open, the entry at filling_q is free to write.
  always_ff @(posedge clk_i) begin
    write_q <= 1'b0;
    if (write_q) write_addr_q <= write_addr_q + 1;
    unfinished_o <= open_q || running_q != filling_q;

    if (open_i && !open_q) begin
      jobs_q[filling_q] <= '{slot: slot_t'(slot), set: set_e'(job.set), first_word: write_addr_q};
      tags_q[filling_q] <= job.tag;
    end
    if (opening_q) begin
      open_q <= 1'b1;
      halves_left_q <= {params.ciphertext_words, 1'b0};
    end

    if (append_i && open_q) begin
      word_q <= {data_i, word_q[63:32]};
      write_q <= halves_left_q[0];
      halves_left_q <= halves_left_q - 1;
      if (halves_left_q == 1) begin
        open_q <= 1'b0;
        filling_q <= filling_q + 1;
      end
    end
    if (drop_i && done_o) oldest_q <= oldest_q + 1;

    if (!rst_ni) {open_q, filling_q, oldest_q, write_addr_q} <= '0;
  end

  // The engine's side.
  job_t current_q;
  logic [11:0] read_addr_q;
  logic [19:0] elapsed_q;

  assign engine_slot_o = current_q.slot;
  assign engine_set_o = current_q.set;

  always_ff @(posedge clk_i) begin
    current_q <= jobs_q[running_q];
    read_addr_q <= current_q.first_word + 12'(ciphertext_addr_i);
    elapsed_q <= engine_busy_o ? elapsed_q + 1 : 1;
    engine_start_o <= !engine_busy_o && running_q != filling_q;
    if (running_q != filling_q) engine_busy_o <= 1'b1;
    if (engine_done_i) begin
      cycles_q[running_q] <= elapsed_q;
      running_q <= running_q + 1;
      engine_busy_o <= 1'b0;
    end
    if (!rst_ni) {engine_start_o, engine_busy_o, running_q} <= '0;
  end

  card_ram #(.AddrBits(12)) u_ciphertexts (
    .clk_i,
    .write_i(write_q), .write_addr_i(write_addr_q), .write_data_i(word_q),
    .read_addr_i(read_addr_q), .read_data_o(ciphertext_o)
  );

  // SEC_CM: RESULT_GATE. A word shows only if its job was already done when it was read.
  word_t secret;
  logic was_done;

  card_ram #(.AddrBits(5)) u_results (
    .clk_i,
    .write_i(result_write_i), .write_addr_i({running_q, result_addr_i}), .write_data_i(result_i),
    .read_addr_i({oldest_q, secret_addr_i}), .read_data_o(secret)
  );
  card_delay u_was_done (.clk_i, .data_i(done_o), .data_o(was_done));

  assign secret_o = was_done ? secret : '0;
  assign tag_o = done_o ? tags_q[oldest_q] : '0;
  assign cycles_o = done_o ? cycles_q[oldest_q] : '0;
endmodule

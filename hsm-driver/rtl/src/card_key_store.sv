// Key slots. The bus can append to a slot or wipe it; only the engine can read one.
//
// A slot is 2,048 rows and 128 words, or 4,096 and 512 on a card with matrix Lizard. An RLizard key
// may arrive from the bus, as the terms of s (big-endian 16-bit positions, with bit 15 set for -1),
// then t, then the public key as it is on the wire. A key that comes from a seed is written by the
// engine, during a command that has claimed the slot.
//
// SEC_CM: KEY_WIPE. A host that could replace part of a key, or wipe one under a running job,
// could solve for the rest. So a load begins with a wipe, a slot is unusable until its last word
// is in, and no command is taken while a job is unfinished. Reset wipes every slot.
module card_key_store
  import card_pkg::*;
  import card_regs_pkg::*;
#(
  // A power of two, from 2 to 16.
  parameter int Slots = 8,
  parameter bit Matrix = 0
) (
  input  logic             clk_i,
  input  logic             rst_ni,

  // Commands, at least four cycles apart. The data stays for a cycle afterwards.
  input  logic             load_i,
  input  logic             wipe_i,
  input  logic             append_i,
  input  logic [31:0]      data_i,
  input  logic             jobs_unfinished_i,
  output error_e           error_o,

  output logic             wiping_o,
  output logic [Slots-1:0] loaded_o,
  output set_e             sets_o[Slots],
  output logic             fault_o,

  // A command's claim wipes its slot, or every slot. Its release keeps the key or wipes it again.
  input  logic             claim_i,
  input  logic             claim_all_i,
  input  logic             release_i,
  input  logic             keep_i,

  // The engine's ports, all to one slot. Read data follows its address by ReadCycles.
  input  slot_t            engine_slot_i,
  input  set_e             engine_set_i,
  input  row_addr_t        row_addr_i,
  output row_t             row_o,
  input  word_addr_t       word_addr_i,
  output word_t            word_o,
  input  slot_write_t      row_i,
  input  logic             word_write_i,
  input  word_addr_t       word_write_addr_i,
  input  word_t            word_i
);
  localparam int SlotBits = $clog2(Slots), RowBits = Matrix ? 12 : 11, WordBits = Matrix ? 9 : 7;

  // The part of the key that the next word belongs to. SEC_CM: SPARSE_FSM.
  typedef enum logic [3:0] {
    Closed = 4'b0011, Terms = 4'b0101, RejectionKey = 4'b0110, PublicA = 4'b1001,
    PublicB = 4'b1010, Claimed = 4'b1100
  } part_e;

  key_load_t load;
  key_wipe_t wipe;
  logic [7:0] named_slot;
  part_e part_q;
  params_t params_q;
  logic [SlotBits-1:0] slot_q, engine_slot;
  logic [RowBits-1:0] addr_q;
  logic [9:0] part_end_q;
  logic [31:0] low_half_q;
  logic wiping_all_q, have_low_half_q, part_ends_q, word_complete;

  assign engine_slot = SlotBits'(engine_slot_i);
  assign load = data_i;
  assign wipe = data_i;
  assign named_slot = load_i ? load.slot : wipe.slot;

  // A command is judged in its own cycle, and carried out in the next.
  logic begin_wipe_q, begin_load_q, append_q;
  logic [SlotBits-1:0] named_slot_q;

  always_ff @(posedge clk_i) begin
    error_o <= ErrorNone;
    {begin_wipe_q, append_q} <= '0;
    {begin_load_q, named_slot_q} <= {load_i, SlotBits'(named_slot)};
    if (load_i || wipe_i) begin
      if (named_slot >> SlotBits != 0) error_o <= ErrorBadSlot;
      else if (load_i && load.set >= 4'(SetMlKem512)) error_o <= ErrorUnsupported;
      else if (wiping_o || jobs_unfinished_i) error_o <= ErrorBusy;
      else begin_wipe_q <= 1'b1;
    end
    if (append_i) begin
      if (wiping_o || part_q inside {Closed, Claimed}) error_o <= ErrorStrayData;
      else append_q <= 1'b1;
    end
    if (!rst_ni) {begin_wipe_q, append_q} <= '0;
  end

  assign word_complete = append_q && have_low_half_q;

  always_ff @(posedge clk_i) begin
    params_q <= params_of(sets_o[slot_q]);
    unique case (part_q)
      Terms:        part_end_q <= 10'(params_q.secret_weight[8:2]) - 1;
      RejectionKey: part_end_q <= 10'(RejectionKeyWord) | (params_q.wide ? 31 : 15);
      default:      part_end_q <= {part_q == PublicB, last_row(params_q.wide)};
    endcase
    part_ends_q <= addr_q[9:0] == part_end_q;
    fault_o <= !(part_q inside {Closed, Terms, RejectionKey, PublicA, PublicB, Claimed});

    if (wiping_o) begin
      addr_q <= addr_q + 1;
      if (&addr_q) begin
        if (wiping_all_q && !(&slot_q)) slot_q <= slot_q + 1;
        else {wiping_o, wiping_all_q} <= '0;
      end
    end

    if (append_q) begin
      have_low_half_q <= !have_low_half_q;
      low_half_q <= have_low_half_q ? '0 : data_i;
    end
    if (word_complete) begin
      addr_q <= addr_q + 1;
      if (part_ends_q) begin
        unique case (part_q)
          Terms:        {part_q, addr_q} <= {RejectionKey, RowBits'(RejectionKeyWord)};
          RejectionKey: {part_q, addr_q} <= {PublicA, RowBits'(0)};
          PublicA:      {part_q, addr_q} <= {PublicB, RowBits'(512)};
          PublicB: begin
            part_q <= Closed;
            loaded_o[slot_q] <= 1'b1;
          end
          default: ;
        endcase
      end
    end

    if (begin_wipe_q) begin
      slot_q <= named_slot_q;
      loaded_o[named_slot_q] <= 1'b0;
      sets_o[named_slot_q] <= set_e'(load.set);
      part_q <= begin_load_q ? Terms : Closed;
      wiping_o <= 1'b1;
      {addr_q, have_low_half_q, low_half_q} <= '0;
    end

    if (claim_i || release_i) begin
      slot_q <= engine_slot;
      loaded_o[engine_slot] <= release_i && keep_i;
      sets_o[engine_slot] <= engine_set_i;
      part_q <= claim_i ? Claimed : Closed;
      wiping_o <= claim_i || !keep_i;
      {addr_q, have_low_half_q, low_half_q} <= '0;
    end

    if (claim_all_i || !rst_ni) begin
      {wiping_o, wiping_all_q} <= '1;
      {loaded_o, slot_q, addr_q, have_low_half_q, low_half_q} <= '0;
    end
    if (!rst_ni) part_q <= Closed;
  end

  logic claimed, write_row_q, write_word_q;
  logic [SlotBits+RowBits-1:0] row_addr_q, row_write_addr_q;
  logic [SlotBits+WordBits-1:0] word_addr_q, word_write_addr_q;
  word_t word, word_q;
  row_t row_q;

  assign claimed = part_q == Claimed && !wiping_o;
  assign word = wiping_o ? '0 : {data_i, low_half_q};

  // Registered, since it steers every bit. The engine starts well after the wipe has ended.
  logic engine_writes_q;

  always_ff @(posedge clk_i) begin
    engine_writes_q <= claimed && !release_i && rst_ni;
    if (engine_writes_q) begin
      {write_row_q, row_q} <= {row_i.valid, row_i.row};
      row_write_addr_q <= {engine_slot, RowBits'(row_i.addr)};
      {write_word_q, word_q} <= {word_write_i, word_i};
      word_write_addr_q <= {engine_slot, WordBits'(word_write_addr_i)};
    end else begin
      write_row_q <= wiping_o || word_complete && part_q inside {PublicA, PublicB};
      write_word_q <= wiping_o || word_complete && part_q inside {Terms, RejectionKey};
      {row_write_addr_q, row_q} <= {slot_q, addr_q, row_of(word)};
      {word_write_addr_q, word_q} <= {slot_q, WordBits'(addr_q), word};
    end
    row_addr_q <= {engine_slot, RowBits'(row_addr_i)};
    word_addr_q <= {engine_slot, WordBits'(word_addr_i)};
  end

  card_ram #(.Width($bits(row_t)), .AddrBits(SlotBits + RowBits)) u_rows (
    .clk_i,
    .write_i(write_row_q), .write_addr_i(row_write_addr_q), .write_data_i(row_q),
    .read_addr_i(row_addr_q), .read_data_o(row_o)
  );

  card_ram #(.AddrBits(SlotBits + WordBits)) u_words (
    .clk_i,
    .write_i(write_word_q), .write_addr_i(word_write_addr_q), .write_data_i(word_q),
    .read_addr_i(word_addr_q), .read_data_o(word_o)
  );

`ifndef SYNTHESIS
  AClaimedSlotIsUnusable: assert property (@(posedge clk_i) disable iff (!rst_ni)
    claimed |-> !loaded_o[engine_slot]);
  TheEngineWritesOnlyUnderAClaim: assert property (@(posedge clk_i) disable iff (!rst_ni)
    row_i.valid || word_write_i |-> engine_writes_q);
`endif
endmodule

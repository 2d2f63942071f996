// Key slots. The bus can append to a slot or wipe it; only the engine can read one.
//
// A key arrives as the terms of s (big-endian 16-bit positions, with bit 15 set for -1), then t,
// then the public key as it is on the wire.
//
// SEC_CM: KEY_WIPE. A host that could replace part of a key, or wipe one under a running job,
// could solve for the rest. So a load begins with a wipe, a slot is unusable until its last word
// is in, and no command is taken while a job is unfinished. Reset wipes every slot.
module card_key_store
  import card_pkg::*;
  import card_regs_pkg::*;
#(
  // A power of two, from 2 to 16.
  parameter int Slots = 8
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

  // Read data follows its address by ReadCycles.
  input  slot_t            read_slot_i,
  input  logic [9:0]       public_addr_i,
  output row_t             public_o,
  input  logic [6:0]       secret_addr_i,
  output word_t            secret_o
);
  localparam int SlotBits = $clog2(Slots);

  // The part of the key that the next word belongs to.
  typedef enum logic [2:0] {Closed, Terms, RejectionKey, PublicA, PublicB} part_e;

  key_load_t load;
  key_wipe_t wipe;
  logic [7:0] named_slot;
  part_e part_q;
  params_t params_q;
  logic [SlotBits-1:0] slot_q;
  logic [9:0] addr_q, part_end_q;
  logic [31:0] low_half_q;
  logic wiping_all_q, have_low_half_q, part_ends_q, word_complete;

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
      else if (wiping_o || jobs_unfinished_i) error_o <= ErrorBusy;
      else begin_wipe_q <= 1'b1;
    end
    if (append_i) begin
      if (wiping_o || part_q == Closed) error_o <= ErrorStrayData;
      else append_q <= 1'b1;
    end
    if (!rst_ni) {begin_wipe_q, append_q} <= '0;
  end

  assign word_complete = append_q && have_low_half_q;

  always_ff @(posedge clk_i) begin
    params_q <= params_of(sets_o[slot_q]);
    unique case (part_q)
      Terms:        part_end_q <= 10'(params_q.secret_weight[8:2]) - 1;
      RejectionKey: part_end_q <= 10'(RejectionKeyWord) | 10'(last_message_word(params_q.wide));
      default:      part_end_q <= {part_q == PublicB, last_row(params_q.wide)};
    endcase
    part_ends_q <= addr_q == part_end_q;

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
          Terms:        {part_q, addr_q} <= {RejectionKey, 10'(RejectionKeyWord)};
          RejectionKey: {part_q, addr_q} <= {PublicA, 10'h000};
          PublicA:      {part_q, addr_q} <= {PublicB, 10'h200};
          default: begin
            part_q <= Closed;
            loaded_o[slot_q] <= 1'b1;
          end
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

    if (!rst_ni) begin
      part_q <= Closed;
      {wiping_o, wiping_all_q} <= '1;
      {loaded_o, slot_q, addr_q, have_low_half_q, low_half_q} <= '0;
    end
  end

  logic write_public_q, write_secret_q;
  logic [SlotBits-1:0] write_slot_q;
  logic [9:0] write_addr_q;
  logic [SlotBits+9:0] public_addr_q;
  logic [SlotBits+6:0] secret_addr_q;
  word_t word_q;
  row_t row;

  always_ff @(posedge clk_i) begin
    write_public_q <= wiping_o || word_complete && part_q inside {PublicA, PublicB};
    write_secret_q <= wiping_o || word_complete && part_q inside {Terms, RejectionKey};
    write_slot_q <= slot_q;
    write_addr_q <= addr_q;
    word_q <= wiping_o ? '0 : {data_i, low_half_q};
    public_addr_q <= {SlotBits'(read_slot_i), public_addr_i};
    secret_addr_q <= {SlotBits'(read_slot_i), secret_addr_i};
  end

  always_comb begin
    for (int i = 0; i < 4; i++) row[i] = 12'(be16(word_q, 2'(i)) >> 4);
  end

  card_ram #(.Width($bits(row_t)), .AddrBits(SlotBits + 10)) u_public (
    .clk_i,
    .write_i(write_public_q), .write_addr_i({write_slot_q, write_addr_q}), .write_data_i(row),
    .read_addr_i(public_addr_q), .read_data_o(public_o)
  );

  card_ram #(.AddrBits(SlotBits + 7)) u_secret (
    .clk_i,
    .write_i(write_secret_q), .write_addr_i({write_slot_q, write_addr_q[6:0]}),
    .write_data_i(word_q),
    .read_addr_i(secret_addr_q), .read_data_o(secret_o)
  );
endmodule

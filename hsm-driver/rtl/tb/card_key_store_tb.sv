// Looks at the slots from the engine's side, which the bus cannot, to see that a wipe really
// zeroes the memory and that it spares the other slot.
module card_key_store_tb;
  import card_pkg::*;
  import card_regs_pkg::*;

  // An rlizard-cat5 key, the largest, in 32-bit words and in rows and words of memory.
  localparam int KeyWrites = (2 * 256 + 256 + 8192) / 4;
  localparam int KeyCells = 1024 + 64 + 32;

  logic clk_i = 0, rst_ni = 0, load_i = 0, wipe_i = 0, append_i = 0;
  logic jobs_unfinished_i = 0, wiping_o, fault_o;
  logic [31:0] data_i;
  logic [1:0] loaded_o;
  row_addr_t row_addr_i;
  word_addr_t word_addr_i;
  error_e error_o;
  set_e sets_o[2];
  slot_t engine_slot_i;
  row_t row_o;
  word_t word_o;

  // kemd_card_tb looks at the slots that the engine writes.
  card_key_store #(.Slots(2)) u_dut (
    .claim_i('0), .claim_all_i('0), .release_i('0), .keep_i('0), .engine_set_i(SetMlKem512),
    .row_i('0), .word_write_i('0), .word_write_addr_i('0), .word_i('0), .*
  );
  always #1 clk_i = !clk_i;

  typedef enum logic [2:0] {Load = 3'b100, Wipe = 3'b010, Append = 3'b001} command_e;

  task automatic settle();
    repeat (3) @(negedge clk_i);
    while (wiping_o) @(negedge clk_i);
  endtask

  task automatic send(command_e command, logic [31:0] data);
    {load_i, wipe_i, append_i, data_i} = {command, data};
    @(negedge clk_i) {load_i, wipe_i, append_i} = '0;
    settle();
  endtask

  task automatic load(int slot, int writes);
    send(Load, key_load_t'{slot: 8'(slot), set: 4'(SetRlizardCat5), default: '0});
    repeat (writes) send(Append, '1);
  endtask

  task automatic expect_slot(string when, int slot, bit loaded, int cells);
    int found = 0;
    engine_slot_i = slot_t'(slot);
    for (int addr = 0; addr < 2048; addr++) begin
      {row_addr_i, word_addr_i} = {12'(addr), 9'(addr)};
      repeat (ReadCycles) @(negedge clk_i);
      found += int'(row_o != 0) + int'(addr < 128 && word_o != 0);
    end
    if (found != cells || loaded_o[slot] != loaded) begin
      $fatal(1, "%s: slot %0d has %0d cells, loaded = %b", when, slot, found, loaded_o[slot]);
    end
  endtask

  task automatic reset(string when);
    rst_ni = 0;
    @(negedge clk_i) rst_ni = 1;
    settle();
    for (int slot = 0; slot < 2; slot++) expect_slot(when, slot, 0, 0);
  endtask

  initial begin
    @(negedge clk_i) reset("after power-up");
    load(0, KeyWrites);
    load(1, KeyWrites - 1);
    expect_slot("one write short", 1, 0, KeyCells - 1);
    send(Append, '1);
    expect_slot("after a load", 1, 1, KeyCells);
    load(1, 2);
    expect_slot("early in a second load", 1, 0, 1);
    send(Wipe, 1);
    send(Append, '1);
    send(Append, '1);
    expect_slot("after a wipe", 1, 0, 0);
    expect_slot("after the other slot's wipe", 0, 1, KeyCells);
    load(1, KeyWrites);
    reset("after a reset");
    $display("card_key_store: slots are wiped on reset, on command and before a load");
    $finish;
  end

  initial #1_000_000 $fatal(1, "timed out");
endmodule

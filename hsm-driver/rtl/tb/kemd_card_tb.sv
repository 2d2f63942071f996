// The whole card, for what needs a look inside it: NIST's ACVP vectors, whose decapsulation keys
// have no seed and so are put straight into a slot; what a command leaves behind; and the alarm.
module kemd_card_tb;
  import card_pkg::*;
  import card_regs_pkg::*;

  localparam int SlotRows = 1536, SlotWords = 8;

  logic clk_i = 0, rst_ni = 0, awvalid_i = 0, arvalid_i = 0, bready_i = 1, rready_i = 1;
  logic entropy_i = 0;
  logic awready_o, wready_o, bvalid_o, arready_o, rvalid_o;
  logic [11:0] awaddr_i, araddr_i;
  logic [31:0] wdata_i, rdata_o;
  logic [1:0] bresp_o, rresp_o;

  kemd_card #(.Lanes(4), .Slots(2)) u_dut (
    .wvalid_i(awvalid_i), .wstrb_i('1),
    .has_device_secret_i(1'b1), .device_secret_i({8{32'h12345678}}), .*
  );
  always #1 clk_i = !clk_i;

  `define ML_KEM u_dut.u_engines.u_ml_kem
  `define LIZARD u_dut.u_engines.u_lizard

  task automatic set(logic [11:0] addr, logic [31:0] data);
    {awvalid_i, awaddr_i, wdata_i} = {1'b1, addr, data};
    do @(negedge clk_i); while (!bvalid_o);
    awvalid_i = 0;
    @(negedge clk_i);
  endtask

  // Leaves the value in rdata_o.
  task automatic get(logic [11:0] addr);
    {arvalid_i, araddr_i} = {1'b1, addr};
    do @(negedge clk_i); while (!rvalid_o);
    arvalid_i = 0;
    @(negedge clk_i);
  endtask

  status_t status;
  assign status = rdata_o;

  task automatic settle();
    do get(RegStatus); while (status.wiping);
  endtask

  int file;
  word_t words[$];

  function automatic void take(int count);
    word_t word;
    words.delete();
    repeat (count) begin
      if ($fscanf(file, "%h", word) != 1) $fatal(1, "the vectors end early");
      words.push_back(word);
    end
  endfunction

  // Runs a job on `words`, in slot 0.
  task automatic run(opcode_e opcode, int k);
    set(RegJobOpen, job_open_t'{opcode: 4'(opcode), set: 4'(k + 2), default: '0});
    for (int i = 0; i < 2 * words.size(); i++) set(RegJobData, words[i/2][32*(i%2)+:32]);
    do get(RegStatus); while (!status.done && status.error == 0);
    if (status.error != 0) $fatal(1, "error %0d", status.error);
  endtask

  task automatic expect_words(string what, logic [11:0] addr);
    for (int i = 0; i < 2 * words.size(); i++) begin
      get(addr + 12'(4 * i));
      if (rdata_o != words[i/2][32*(i%2)+:32]) $fatal(1, "%s is wrong in word %0d", what, i / 2);
    end
  endtask

  task automatic load_any_key(int k);
    words = '{1, 2, 3, 4, 5, 6, 7, 8};
    run(OpcodeLoadSeed, k);
    set(RegResultDrop, 0);
  endtask

  function automatic bit slots_hold_something();
    foreach (u_dut.u_keys.u_rows.memory[i]) if (u_dut.u_keys.u_rows.memory[i] != 0) return 1;
    foreach (u_dut.u_keys.u_words.memory[i]) if (u_dut.u_keys.u_words.memory[i] != 0) return 1;
    return 0;
  endfunction

  // All that the program uses of each memory. It keeps a domain key in the first scratch words.
  function automatic bit engine_holds_something();
    for (int i = 0; i < 277; i++) if (`ML_KEM.g_scratch[0].u_copy.memory[i] != 0) return 1;
    for (int i = 0; i < 240; i++) if (`ML_KEM.u_encoded.memory[i] != 0) return 1;
    for (int i = 0; i < 160; i++) begin
      if (`ML_KEM.u_polys.g_bank[0].u_rows.memory[i] != 0) return 1;
      if (`ML_KEM.u_polys.g_bank[1].u_rows.memory[i] != 0) return 1;
    end
    return 0;
  endfunction

  function automatic bit lizard_holds_something();
    for (int i = 0; i < 2048; i++) begin
      if (!`LIZARD.u_sampler.u_entries.memory[i][1]) return 1;
      if (`LIZARD.u_products.u_ring.u_multiplier.u_terms.memory[i%512] != 0) return 1;
      if (`LIZARD.u_sampler.u_hash.u_block.memory[i%32] != 0) return 1;
      if (`LIZARD.u_message.memory[i%32] != 0) return 1;
    end
    return 0;
  endfunction

  // A ring key's s passes through the sampler and the multiplier, and must not stay there.
  task automatic lizard_case();
    set(RegJobOpen, job_open_t'{opcode: 4'(OpcodeLoadSeed), set: 4'(SetRlizardCat1), default: '0});
    repeat (16) set(RegJobData, '1);
    while (!`LIZARD.multiplied) @(negedge clk_i);
    if (!lizard_holds_something()) $fatal(1, "nothing to wipe");
    do get(RegStatus); while (!status.done);
    if (lizard_holds_something() || engine_holds_something()) $fatal(1, "a Lizard key is left");
    set(RegResultDrop, 0);
  endtask

  // The same job, from the same pool, takes its terms in an order that only the noise decides.
  task automatic hiding_case();
    string orders[3];
    foreach (orders[i]) begin
      words = '{1, 2, 3, 4, 5, 6, 7, 8};
      `LIZARD.u_products.pool_q = '0;
      entropy_i = i == 2;
      @(negedge clk_i) entropy_i = 0;
      run(OpcodeLoadSeed, int'(SetRlizardCat1) - 2);
      set(RegResultDrop, 0);
      orders[i] = $sformatf("%p", `LIZARD.u_products.u_ring.u_order.g_shuffle.u_places.memory);
    end
    if (orders[0] != orders[1] || orders[0] == orders[2]) $fatal(1, "noise does not set the order");
  endtask

  task automatic expect_the_queue_to_clear();
    repeat (4100) @(negedge clk_i);
    foreach (u_dut.u_jobs.u_ciphertexts.memory[i]) begin
      if (u_dut.u_jobs.u_ciphertexts.memory[i] != 0) $fatal(1, "a job's word %0d is left", i);
    end
  endtask

  task automatic generation_case(int k);
    take(8);
    run(OpcodeLoadSeed, k);
    take(48 * k + 4);
    expect_words("ek", RegReply);
    set(RegResultDrop, 0);
    take(SlotRows + SlotWords);
    foreach (words[i]) begin
      if (words[i] != (i < SlotRows ? 64'(u_dut.u_keys.u_rows.memory[i])
                                    : u_dut.u_keys.u_words.memory[i-SlotRows])) begin
        $fatal(1, "k = %0d: the slot is wrong in cell %0d", k, i);
      end
    end
    if (engine_holds_something()) $fatal(1, "a load left something outside its slot");
    expect_the_queue_to_clear();
  endtask

  task automatic decapsulation_case(int k);
    if (u_dut.sets[0] != set_e'(k + 2)) load_any_key(k);
    take(SlotRows + SlotWords);
    for (int i = 0; i < SlotRows; i++) u_dut.u_keys.u_rows.memory[i] = 48'(words[i]);
    for (int i = 0; i < SlotWords; i++) u_dut.u_keys.u_words.memory[i] = words[SlotRows+i];
    take(int'(input_words(OpcodeDecapsulate, set_e'(k + 2))));
    run(OpcodeDecapsulate, k);
    take(4);
    expect_words("the shared secret", RegResultSecret);
    set(RegResultDrop, 0);
  endtask

  // Flips one bit of a state register, or of the count of a polynomial's rows.
  task automatic upset(int target);
    case (target)
      0: `ML_KEM.u_sequencer.state_q[0] ^= 1;
      1: `ML_KEM.u_mover.state_q[1] ^= 1;
      2: u_dut.u_keys.part_q[2] ^= 1;
      3: `LIZARD.state_q[3] ^= 1;
      4: `LIZARD.u_sampler.state_q[0] ^= 1;
      5: `LIZARD.u_sampler.u_hash.state_q[1] ^= 1;
      6: `LIZARD.u_hasher.phase_q[2] ^= 1;
      7: `LIZARD.u_products.u_stream.state_q[0] ^= 1;
      default: begin
        while (!`ML_KEM.u_codec.running_q || `ML_KEM.u_codec.index_q != 3) @(negedge clk_i);
        `ML_KEM.u_codec.index_q[5] ^= 1;
      end
    endcase
  endtask

  task automatic alarm_case(int target);
    load_any_key(2);
    set(RegJobOpen, job_open_t'{set: 4'(SetMlKem512), default: '0});
    repeat (192) set(RegJobData, '1);
    repeat (1500) @(negedge clk_i);
    if (!slots_hold_something() || !engine_holds_something()) $fatal(1, "nothing to wipe");

    upset(target);
    repeat (100) @(negedge clk_i);
    settle();
    if (status != status_t'{error: 8'(ErrorIllegalState), default: '0}) begin
      $fatal(1, "upset %0d: the status is %h", target, status);
    end
    if (slots_hold_something() || engine_holds_something()) $fatal(1, "upset %0d: a key", target);
    expect_the_queue_to_clear();
    set(RegSession, 1);
    get(RegSession);
    if (rdata_o != 0) $fatal(1, "upset %0d: the card took a write", target);

    set(RegReset, 0);
    settle();
    if (status != 0) $fatal(1, "upset %0d: a reset did not end the alarm", target);
  endtask

  initial begin
    int kind, k, generations, decapsulations;

    // Until the reset has taken hold, the registers hold noise.
    $assertoff;
    @(negedge clk_i) rst_ni = 1;
    $asserton;
    repeat (4) @(negedge clk_i);
    settle();
    file = $fopen("acvp.txt", "r");
    while ($fscanf(file, "%h %h", kind, k) == 2) begin
      if (kind == 1) generation_case(k);
      else decapsulation_case(k);
      generations += int'(kind == 1);
      decapsulations += int'(kind == 2);
    end
    if (generations == 0 || decapsulations == 0) $fatal(1, "no cases");
    $display("kemd_card: %0d ACVP key generations and %0d decapsulations agree", generations,
             decapsulations);

    lizard_case();
    hiding_case();

    // The identity key, and the work on a ticket that is refused, are wiped too.
    for (int enrol = 0; enrol < 2; enrol++) begin
      words.delete();
      repeat (enrol == 1 ? int'(EnrolWords) : 1) words.push_back(1);
      run(enrol == 1 ? OpcodeEnrol : OpcodeIdentity, 4);
      set(RegResultDrop, 0);
      settle();
      if (slots_hold_something() || engine_holds_something()) $fatal(1, "the identity is left");
    end

    for (int target = 0; target < 9; target++) alarm_case(target);
    $display("kemd_card: commands leave nothing behind, and 9 upsets each wipe the keys");
    $finish;
  end

  initial #40_000_000 $fatal(1, "timed out");
endmodule

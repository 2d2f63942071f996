// Checks sha512 against Python's hashlib, with random stalls on its input.
module sha512_tb;
  import card_pkg::*;

  logic clk_i = 0, rst_ni = 0, start_i = 0, valid_i = 0, last_i, ready_o, done_o;
  word_t word_i, digest_o[8];

  sha512 u_dut (.*);
  always #1 clk_i = !clk_i;

  initial begin
    int file, words, cases;
    word_t word;

    file = $fopen("sha512.txt", "r");
    repeat (32) @(negedge clk_i);
    rst_ni = 1;
    for (cases = 0; $fscanf(file, "%h", words) == 1; cases++) begin
      start_i = 1;
      @(negedge clk_i) start_i = 0;
      for (int i = 0; i < words; i++) begin
        repeat ($urandom_range(4)) @(negedge clk_i);
        void'($fscanf(file, "%h", word));
        {valid_i, last_i, word_i} = {1'b1, i == words - 1, word};
        while (!ready_o) @(negedge clk_i);
        @(negedge clk_i) {valid_i, word_i} = {1'b0, ~word};
      end
      while (!done_o) @(negedge clk_i);
      foreach (digest_o[i]) begin
        void'($fscanf(file, "%h", word));
        if (digest_o[i] != word) $fatal(1, "%0d words: digest word %0d is wrong", words, i);
      end
    end
    if (cases == 0) $fatal(1, "no cases");
    $display("sha512: %0d digests agree", cases);
    $finish;
  end

  initial #1_000_000 $fatal(1, "timed out");
endmodule

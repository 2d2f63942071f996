// Checks tuplehash256, and the sponge under it, against PyCryptodome.
module tuplehash256_tb;
  import card_pkg::*;

  logic clk_i = 0, rst_ni = 0, write_i = 0, start_i = 0, done_o, fault_o;
  logic [8:0] input_words_i, output_words_i;
  logic [7:0] write_addr_i, read_addr_i;
  word_t write_data_i, read_data_o;
  sponge_request_t sponge_o;
  sponge_reply_t sponge_i;

  tuplehash256 #(.AddrBits(8)) u_dut (.*);
  keccak_sponge u_sponge (.clk_i, .rst_ni, .request_i(sponge_o), .reply_o(sponge_i));
  always #1 clk_i = !clk_i;

  int file;

  function automatic word_t next_word();
    word_t big_endian;
    void'($fscanf(file, "%h", big_endian));
    return {<<8{big_endian}};
  endfunction

  initial begin
    int words, cases;

    file = $fopen("tuplehash256.txt", "r");
    repeat (32) @(negedge clk_i);
    rst_ni = 1;
    for (cases = 0; $fscanf(file, "%h", words) == 1; cases++) begin
      {input_words_i, output_words_i} = {9'(words), words == 4 ? 9'd256 : 9'(words)};
      for (int i = 0; i < words; i++) begin
        write_data_i = next_word();
        {write_i, write_addr_i} = {1'b1, 8'(i)};
        @(negedge clk_i);
      end
      {write_i, start_i} = 2'b01;
      @(negedge clk_i) start_i = 0;
      while (!done_o) @(negedge clk_i);
      for (int i = 0; i < output_words_i; i++) begin
        read_addr_i = 8'(i);
        repeat (2) @(negedge clk_i);
        if (read_data_o != next_word()) $fatal(1, "case %0d: digest word %0d is wrong", cases, i);
      end
    end
    if (cases == 0) $fatal(1, "no cases");
    $display("tuplehash256: %0d digests agree", cases);
    $finish;
  end

  initial #1_000_000 $fatal(1, "timed out");
endmodule

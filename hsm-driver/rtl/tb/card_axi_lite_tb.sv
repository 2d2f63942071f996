// Drives the bus as the simulator's manager never does: both channels at once, the address and
// data of a write apart, and responses left waiting.
module card_axi_lite_tb;
  localparam int Transfers = 500;

  logic clk_i = 0, rst_ni = 0, awvalid_i = 0, wvalid_i = 0, arvalid_i = 0;
  logic bready_i = 0, rready_i = 0;
  logic awready_o, wready_o, bvalid_o, arready_o, rvalid_o, write_o, whole_word_o;
  logic [1:0] bresp_o, rresp_o;
  logic [3:0] wstrb_i;
  logic [11:0] awaddr_i, araddr_i, addr_o;
  logic [31:0] wdata_i, rdata_o, write_data_o, read_data_i;

  card_axi_lite u_dut (.*);
  always #1 clk_i = !clk_i;

  // Each register reads as its own address, as late as the interface allows.
  card_delay #(.Width(32), .Cycles(3)) u_registers (
    .clk_i, .data_i(32'(addr_o)), .data_o(read_data_i)
  );

  int addresses = 0, words = 0, written = 0, answered = 0, asked = 0, read = 0;

  // Transfer n uses address n, data ~n and strobes n.
  assign {awaddr_i, araddr_i} = {12'(addresses), 12'(asked)};
  assign {wdata_i, wstrb_i} = {~words, 4'(words)};

  always @(posedge clk_i) begin
    rst_ni <= 1;
    if (rst_ni) begin
      if (!awvalid_i || awready_o) awvalid_i <= 1'($urandom);
      if (!wvalid_i || wready_o) wvalid_i <= 1'($urandom);
      if (!arvalid_i || arready_o) arvalid_i <= 1'($urandom);
      {bready_i, rready_i} <= 2'($urandom);

      if (awvalid_i && awready_o) addresses <= addresses + 1;
      if (wvalid_i && wready_o) words <= words + 1;
      if (arvalid_i && arready_o) asked <= asked + 1;
      if (write_o) begin
        assert ({addr_o, write_data_o, whole_word_o} == {12'(written), ~written, &4'(written)});
        written <= written + 1;
      end
      if (bvalid_o && bready_i) begin
        assert (bresp_o == 0 && answered == written - 1);
        answered <= answered + 1;
      end
      if (rvalid_o) assert (rresp_o == 0 && rdata_o == read && read < asked);
      if (rvalid_o && rready_i) read <= read + 1;
    end
    if (answered >= Transfers && read >= Transfers) begin
      $display("card_axi_lite: %0d writes and %0d reads interleave", answered, read);
      $finish;
    end
  end

  initial #100_000 $fatal(1, "timed out");
endmodule

// An AXI4-Lite subordinate that takes one transfer at a time. No input reaches an output in the
// same cycle.
//
// It always answers OKAY, because PCIe discards the response to a write and a processor bus turns
// an error into a fatal signal. The card reports a refused write in STATUS instead.
module card_axi_lite (
  input  logic        clk_i,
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
  output logic [1:0]  rresp_o,

  // The address and data stay for three cycles after write_o. Writes are four or more cycles apart.
  output logic [11:0] addr_o,
  output logic        write_o,
  output logic        whole_word_o,
  output logic [31:0] write_data_o,
  // Taken three cycles after the address.
  input  logic [31:0] read_data_i
);
  typedef enum logic [2:0] {
    Idle, TakeWrite, Write, AnswerWrite, TakeRead, Read, AnswerRead
  } state_e;

  state_e state_q;
  logic [1:0] waited_q;
  logic wrote_last_q;  // so that neither channel can starve the other

  assign awready_o = state_q == TakeWrite;
  assign wready_o = state_q == TakeWrite;
  assign write_o = state_q == Write;
  assign bvalid_o = state_q == AnswerWrite;
  assign arready_o = state_q == TakeRead;
  assign rvalid_o = state_q == AnswerRead;
  assign {bresp_o, rresp_o} = '0;

  always_ff @(posedge clk_i) begin
    waited_q <= state_q == Read ? waited_q + 1 : '0;
    unique case (state_q)
      Idle: begin
        if (awvalid_i && wvalid_i && !(arvalid_i && wrote_last_q)) state_q <= TakeWrite;
        else if (arvalid_i) state_q <= TakeRead;
      end
      TakeWrite: begin
        {addr_o, write_data_o, whole_word_o} <= {awaddr_i, wdata_i, &wstrb_i};
        wrote_last_q <= 1'b1;
        state_q <= Write;
      end
      Write: state_q <= AnswerWrite;
      AnswerWrite: if (bready_i) state_q <= Idle;
      TakeRead: begin
        addr_o <= araddr_i;
        wrote_last_q <= 1'b0;
        state_q <= Read;
      end
      Read:
      if (&waited_q) begin
        rdata_o <= read_data_i;
        state_q <= AnswerRead;
      end
      AnswerRead: if (rready_i) state_q <= Idle;
      default: state_q <= Idle;
    endcase
    if (!rst_ni) begin
      state_q <= Idle;
      wrote_last_q <= 1'b0;
    end
  end
endmodule

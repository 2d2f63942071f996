// The card as it is placed and routed. No package has pins for the device secret, so it is shifted
// in, as from a secure element; a constant would let synthesis remove logic.
module kemd_card_pins #(
  parameter int Slots = 8,
  parameter int Hiding = card_pkg::Shuffle,
  parameter bit Matrix = 0
) (
  input  logic        clk_i, rst_ni,
  input  logic        has_device_secret_i, secret_shift_i, secret_bit_i, entropy_i,
  input  logic        awvalid_i, wvalid_i, bready_i, arvalid_i, rready_i,
  output logic        awready_o, wready_o, bvalid_o, arready_o, rvalid_o,
  input  logic [11:0] awaddr_i, araddr_i,
  input  logic [31:0] wdata_i,
  input  logic [3:0]  wstrb_i,
  output logic [31:0] rdata_o,
  output logic [1:0]  bresp_o, rresp_o
);
  logic [255:0] secret_q;

  always_ff @(posedge clk_i) if (secret_shift_i) secret_q <= {secret_q[254:0], secret_bit_i};

  kemd_card #(.Slots(Slots), .Hiding(card_pkg::hiding_e'(Hiding)), .Matrix(Matrix)) u_card (
    .device_secret_i(secret_q), .*
  );
endmodule

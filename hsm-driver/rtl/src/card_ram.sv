// A block RAM with one write port and one read port. Data follows its address by two cycles,
// whatever the address. No user relies on a read of the word that is being written.
module card_ram #(
  parameter int Width = 64,
  parameter int AddrBits = 5
) (
  input  logic                clk_i,
  input  logic                write_i,
  input  logic [AddrBits-1:0] write_addr_i,
  input  logic [Width-1:0]    write_data_i,
  input  logic [AddrBits-1:0] read_addr_i,
  output logic [Width-1:0]    read_data_o
);
  logic [Width-1:0] memory[2**AddrBits];
  logic [Width-1:0] read_q;

  always_ff @(posedge clk_i) begin
    if (write_i) memory[write_addr_i] <= write_data_i;
    read_q <= memory[read_addr_i];
    read_data_o <= read_q;
  end
endmodule

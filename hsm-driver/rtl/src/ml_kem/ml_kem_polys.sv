// The working polynomials, in two banks chosen by the parity of a row's number. A butterfly's rows
// differ in one bit, so both can be read, and two more written, in every cycle.
module ml_kem_polys
  import card_pkg::*;
  import ml_kem_pkg::*;
(
  input  logic       clk_i,
  // Data follows by RowReadCycles.
  input  rows_t      read_i,
  // The parity of read_i.first, which a unit works out sooner than could be done here.
  input  logic       read_parity_i,
  output row_t       first_o,
  output row_t       second_o,
  input  row_write_t write_i
);
  row_t banks[2];
  logic first_bank;

  for (genvar bank = 0; bank < 2; bank++) begin : g_bank
    logic reads_first, writes_first, write_q;
    logic [7:0] read_addr_q, write_addr_q;
    row_t data_q;

    assign reads_first = read_parity_i == 1'(bank);
    assign writes_first = ^write_i.rows.first == 1'(bank);

    always_ff @(posedge clk_i) begin
      read_addr_q <= {read_i.poly, 5'(reads_first ? read_i.first : read_i.second)};
      write_q <= writes_first ? write_i.first_valid : write_i.second_valid;
      write_addr_q <= {
        write_i.rows.poly, 5'(writes_first ? write_i.rows.first : write_i.rows.second)
      };
      data_q <= writes_first ? write_i.first : write_i.second;
    end

    card_ram #(.Width($bits(row_t)), .AddrBits(8)) u_rows (
      .clk_i,
      .write_i(write_q), .write_addr_i(write_addr_q), .write_data_i(data_q),
      .read_addr_i(read_addr_q), .read_data_o(banks[bank])
    );
  end

  card_delay #(.Cycles(ReadCycles)) u_bank (.clk_i, .data_i(read_parity_i), .data_o(first_bank));

  always_ff @(posedge clk_i) begin
    first_o <= banks[first_bank];
    second_o <= banks[!first_bank];
  end
endmodule

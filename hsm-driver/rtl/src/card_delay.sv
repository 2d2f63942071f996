// Delays a signal by a fixed number of cycles, to keep it beside the data it describes.
module card_delay #(
  parameter int Width = 1,
  parameter int Cycles = 2
) (
  input  logic             clk_i,
  input  logic [Width-1:0] data_i,
  output logic [Width-1:0] data_o
);
  logic [Cycles-1:0][Width-1:0] stages_q;

  always_ff @(posedge clk_i) stages_q <= (Cycles * Width)'({stages_q, data_i});
  assign data_o = stages_q[Cycles-1];
endmodule

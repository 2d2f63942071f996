// Checks ring_multiplier against the schoolbook product, at lane counts that do and do not divide
// n, and checks that only the shape of a product decides how long it takes.
module ring_multiplier_tb;
  localparam int LaneCounts[3] = '{4, 80, 128};

  logic [2:0] passed;

  for (genvar i = 0; i < 3; i++) begin : g_lanes
    ring_multiplier_check #(.Lanes(LaneCounts[i])) u_check (.passed_o(passed[i]));
  end

  initial begin
    #1 wait (&passed);
    $finish;
  end

  initial #2_000_000 $fatal(1, "timed out");
endmodule

module ring_multiplier_check #(
  parameter int Lanes = 80
) (
  output logic passed_o
);
  import card_pkg::*;
  import lizard_pkg::*;

  logic clk_i = 0, rst_ni = 0, wide_i, operand_write_i = 0, term_write_i = 0, start_i = 0;
  logic scrub_i = 0, product_valid_o;
  logic [8:0] weight_i, operand_addr_i, term_addr_i, product_addr_o, step_o, place_i;
  row_t operand_i, product_o;
  term_t term_i;

  ring_multiplier #(.Lanes(Lanes)) u_dut (.*);
  card_delay #(.Width(9)) u_in_order (.clk_i, .data_i(step_o), .data_o(place_i));
  always #1 clk_i = !clk_i && !passed_o;

  coeff_t operand[2048], expected[2048];

  // An extreme case has the largest coefficients, and terms at both ends of the ring.
  task automatic load(int n, int weight, bit extreme);
    {wide_i, weight_i} = {n == 2048, 9'(weight)};
    foreach (operand[i]) {operand[i], expected[i]} = {extreme ? 12'hfff : 12'($urandom), 12'h0};

    for (int row = 0; row < n / 4; row++) begin
      for (int i = 0; i < 4; i++) operand_i[i] = operand[4*row+i];
      {operand_write_i, operand_addr_i} = {1'b1, 9'(row)};
      @(negedge clk_i) operand_write_i = 0;
    end

    for (int t = 0; t < weight; t++) begin
      int position = !extreme ? $urandom_range(n - 1) : t % 2 == 0 ? t / 2 : n - 1 - t / 2;
      bit negative = extreme || 1'($urandom);
      for (int i = 0; i < n; i++) begin
        expected[(i+position)%n] += negative != (i + position >= n) ? -operand[i] : operand[i];
      end
      {term_write_i, term_addr_i, term_i} = {1'b1, 9'(t), negative, 11'(position)};
      @(negedge clk_i) term_write_i = 0;
    end
  endtask

  task automatic multiply(int n, output int cycles);
    int row = 0;
    start_i = 1;
    for (cycles = 0; row < n / 4; cycles++) begin
      @(negedge clk_i) start_i = 0;
      if (product_valid_o) begin
        for (int i = 0; i < 4; i++) begin
          if (product_addr_o != 9'(row) || product_o[i] != expected[4*row+i]) begin
            $fatal(1, "%0d lanes, n = %0d: coefficient %0d is wrong", Lanes, n, 4 * row + i);
          end
        end
        row++;
      end
    end
    @(negedge clk_i) if (product_valid_o) $fatal(1, "%0d lanes: a row too many", Lanes);
  endtask

  task automatic check(int n, int weight);
    int cycles[2];
    foreach (cycles[extreme]) begin
      load(n, weight, 1'(extreme));
      multiply(n, cycles[extreme]);
    end
    if (cycles[0] != cycles[1]) $fatal(1, "%0d lanes: the time depends on the data", Lanes);
    $display("ring_multiplier: %0d lanes, n %0d, weight %0d: %0d cycles",
             Lanes, n, weight, cycles[0]);
  endtask

  // A zeroed term stands for +1.
  task automatic check_scrub();
    int cycles;
    load(1024, 511, 0);
    scrub_i = 1;
    repeat (512) @(negedge clk_i);
    scrub_i = 0;
    @(negedge clk_i) foreach (expected[i]) expected[i] = 511 * operand[i];
    multiply(1024, cycles);
  endtask

  initial begin
    passed_o = 0;
    repeat (32) @(negedge clk_i);
    rst_ni = 1;
    check(1024, 128);
    if (Lanes > 4) begin
      check(1024, 264);
      check(2048, 256);
      check_scrub();
    end
    passed_o = 1;
  end
endmodule

// The card's multiplier and its order of terms, with a probe that counts the bits which change in
// the data path's registers, addend_q and sum_q.
//
// A sharper probe leaves out the five bits of an addend that only repeat its sign. A shuffle makes
// those flip at random in all lanes at once, which is noise that an attacker could filter out.
module leakage_target
  import card_pkg::*;
  import lizard_pkg::*;
#(
  parameter hiding_e Hiding = None
) ();
  localparam int N = 1024, Weight = 128, Lanes = 80;
  localparam logic [25*Lanes-1:0] SignBits = {{Lanes{13'h1f}}, (12 * Lanes)'(0)};

  logic clk_i = 0, rst_ni = 0, order_start = 0, ordered, start = 0;
  logic operand_write = 0, term_write = 0;
  logic [8:0] addr, step, place;
  row_t operand_row;
  term_t term;
  word_t seed;
  stream_request_t request;
  stream_reply_t reply;
  sponge_request_t sponge_request;
  sponge_reply_t sponge_reply;

  keccak_sponge u_sponge (.clk_i, .rst_ni, .request_i(sponge_request), .reply_o(sponge_reply));
  turboshake_stream u_stream (
    .clk_i, .rst_ni, .request_i(request), .reply_o(reply), .fault_o(), .seed_addr_o(),
    .seed_i(seed), .sponge_o(sponge_request), .sponge_i(sponge_reply)
  );
  ring_term_order #(.Hiding(Hiding)) u_order (
    .clk_i, .rst_ni, .start_i(order_start), .weight_i(9'(Weight)), .ready_o(ordered),
    .random_o(request), .random_i(reply), .step_i(step), .place_o(place)
  );
  ring_multiplier #(.Lanes(Lanes)) u_multiplier (
    .clk_i, .rst_ni, .wide_i(1'b0), .weight_i(9'(Weight)), .scrub_i(1'b0),
    .operand_write_i(operand_write), .operand_addr_i(addr), .operand_i(operand_row),
    .term_write_i(term_write), .term_addr_i(addr), .term_i(term), .step_o(step), .place_i(place),
    .start_i(start), .product_valid_o(), .product_addr_o(), .product_o()
  );

  logic [Lanes-1:0][12:0] addends;
  coeff_t [Lanes-1:0] sums;

  for (genvar lane = 0; lane < Lanes; lane++) begin : g_probe
    assign addends[lane] = u_multiplier.g_lane[lane].addend_q;
    assign sums[lane] = u_multiplier.g_lane[lane].sum_q;
  end

  task automatic tick(int cycles = 1);
    repeat (2 * cycles) #1 clk_i = !clk_i;
  endtask

  task automatic reset();
    rst_ni = 0;
    tick(12);
    rst_ni = 1;
  endtask

  // The first pass of a product: the toggles of each cycle that adds a term, then of the one that
  // clears the sums. Also the sums, and how long the order took to draw.
  task automatic trace(const ref term_t key[Weight], const ref coeff_t operand[N],
                       output int toggles[Weight+1], output int sharper[Weight+1],
                       output coeff_t [Lanes-1:0] product, output int cycles);
    seed = {$urandom, $urandom};
    order_start = 1;
    tick();
    order_start = 0;
    for (cycles = 0; cycles < N / 4 || !ordered; cycles++) begin
      {operand_write, term_write, addr} = {cycles < N / 4, cycles < Weight, 9'(cycles)};
      for (int i = 0; i < 4; i++) operand_row[i] = operand[(4*cycles+i)%N];
      term = key[cycles%Weight];
      tick();
    end
    {operand_write, term_write, start} = 3'b001;
    tick();
    start = 0;
    tick(9);

    foreach (toggles[cycle]) begin
      logic [25*Lanes-1:0] previous = {addends, sums};
      product = sums;
      tick();
      toggles[cycle] = $countones(previous ^ {addends, sums});
      sharper[cycle] = $countones((previous ^ {addends, sums}) & ~SignBits);
    end
    reset();
  endtask
endmodule

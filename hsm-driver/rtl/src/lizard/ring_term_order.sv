// Decides which of a secret's terms the multiplier takes at each step, so that a power trace does
// not line up with the key.
//
//   None         as they are listed
//   RandomStart  from a random place, wrapping round: Algorithm 8 of the LizarMong paper
//   Shuffle      in a random order, by the inside-out Fisher-Yates shuffle
//
// SEC_CM: HIDING, CONSTANT_TIME. A number below a bound is 16 random bits scaled by the bound. That
// never retries, and favours no number by more than 0.5%. Only places are shuffled, never terms.
module ring_term_order
  import card_pkg::*;
  import lizard_pkg::*;
#(
  parameter hiding_e Hiding = Shuffle
) (
  input  logic            clk_i,
  input  logic            rst_ni,
  // Draws a new order. The weight is steady from the next cycle, and ready_o low until it is done.
  input  logic            start_i,
  input  logic [8:0]      weight_i,
  output logic            ready_o,

  output stream_request_t random_o,
  input  stream_reply_t   random_i,

  // The place follows the step by two cycles.
  input  logic [8:0]      step_i,
  output logic [8:0]      place_o
);
  // A draw is asked for every third cycle at most, and then passes through these stages.
  logic scaling_q, drawn_q, placing_q, moving_q;
  logic [1:0] resting_q;
  logic [8:0] last_draw_q, asked_q, bound_q, draw_q, index_q;
  logic [15:0] fraction_q;
  logic asking_q;

  assign random_o = '{
    start: start_i && Hiding != None, ask: asking_q && random_i.ready && resting_q == 0
  };

  always_ff @(posedge clk_i) begin
    last_draw_q <= Hiding == Shuffle ? weight_i - 1 : '0;
    resting_q <= {resting_q[0], random_o.ask};
    if (random_o.ask) {asking_q, asked_q} <= {asked_q != last_draw_q, asked_q + 9'd1};

    {scaling_q, drawn_q, placing_q, moving_q} <= {
      random_i.valid && !ready_o, scaling_q, drawn_q, placing_q
    };
    fraction_q <= 16'(random_i.row);
    if (scaling_q) {draw_q, bound_q} <= {9'(25'(fraction_q) * 25'(bound_q) >> 16), bound_q + 9'd1};
    if (Hiding != Shuffle) bound_q <= weight_i;
    if (moving_q) {ready_o, index_q} <= {index_q == last_draw_q, index_q + 9'd1};

    if (start_i) begin
      {asking_q, ready_o} <= {Hiding != None, Hiding == None};
      {asked_q, index_q, bound_q} <= {18'd0, 9'd1};
    end
    if (!rst_ni) {asking_q, ready_o} <= 2'b01;
  end

  if (Hiding == Shuffle) begin : g_shuffle
    // The drawn entry is read, then takes the new index, and what it held goes to the end.
    card_ram #(.Width(9), .AddrBits(9)) u_places (
      .clk_i,
      .write_i(placing_q || moving_q && draw_q != index_q),
      .write_addr_i(placing_q ? draw_q : index_q), .write_data_i(placing_q ? index_q : place_o),
      .read_addr_i(ready_o ? step_i : draw_q), .read_data_o(place_o)
    );
  end else begin : g_rotate
    logic [9:0] ahead_q;

    always_ff @(posedge clk_i) begin
      ahead_q <= 10'(step_i) + (Hiding == None ? '0 : 10'(draw_q));
      place_o <= 9'(ahead_q < 10'(weight_i) ? ahead_q : ahead_q - 10'(weight_i));
    end
  end
endmodule

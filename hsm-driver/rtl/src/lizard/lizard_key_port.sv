// Turns the mover's random words into rows of a new Lizard key, from 16 bits a coefficient:
//
//   uniform  the low log2(q) bits
//   noise    how many of the set's thresholds lie below the low bits; negative if bit 15 is clear
module lizard_key_port
  import card_pkg::*;
  import card_regs_pkg::*;
(
  input  logic        clk_i,
  // Steady during a command.
  input  set_e        set_i,
  input  logic        uniform_i,
  input  logic        noise_i,
  input  row_addr_t   addr_i,
  input  word_t       word_i,
  output slot_write_t key_o
);
  localparam int Thresholds = 9;
  // No draw is above it.
  localparam logic [10:0] Top = '1;

  typedef struct packed {
    logic [1:0]                  spare_bits;  // 12 - log2(q)
    logic [10:0]                 largest_draw;
    logic [Thresholds-1:0][10:0] thresholds;
  } noise_t;

  function automatic noise_t noise_of(set_e set);
    case (set)
      SetRlizardCat1:      return '{2, 511, '{190, 437, 504, Top, Top, Top, Top, Top, Top}};
      SetRlizardCat3N1024: return '{1, 1023, '{279, 722, 941, 1009, 1022, Top, Top, Top, Top}};
      SetRlizardCat3N2048: return '{1, 2047, '{407, 1127, 1623, 1889, 2000, 2036, 2045, Top, Top}};
      SetRlizardCat5:      return '{0, 1023, '{154, 443, 676, 838, 936, 987, 1010, 1019, 1022}};
      default:             return '{1, 511, '{78, 226, 334, 425, 473, 495, 506, 510, Top}};
    endcase
  endfunction

  noise_t noise_q;
  logic valid, is_noise;
  row_addr_t addr;

  always_ff @(posedge clk_i) begin
    noise_q <= noise_of(set_i);
    {key_o.valid, key_o.addr} <= {valid, addr};
  end

  card_delay #(.Width(2 + $bits(row_addr_t)), .Cycles(3)) u_beside (
    .clk_i, .data_i({uniform_i || noise_i, noise_i, addr_i}), .data_o({valid, is_noise, addr})
  );

  for (genvar i = 0; i < 4; i++) begin : g_coeff
    logic [10:0] draw_q;
    logic [Thresholds-1:0] below_q;
    logic [3:0] magnitude_q;
    logic positive;
    coeff_t uniform, value;

    card_delay #(.Width(13), .Cycles(3)) u_field (
      .clk_i, .data_i({word_i[16*i+15], word_i[16*i+:12]}), .data_o({positive, uniform})
    );

    assign value = !is_noise ? uniform : positive ? 12'(magnitude_q) : -12'(magnitude_q);

    always_ff @(posedge clk_i) begin
      draw_q <= word_i[16*i+:11] & noise_q.largest_draw;
      for (int j = 0; j < Thresholds; j++) below_q[j] <= noise_q.thresholds[j] < draw_q;
      magnitude_q <= 4'($countones(below_q));
      key_o.row[i] <= value << noise_q.spare_bits;
    end
  end
endmodule

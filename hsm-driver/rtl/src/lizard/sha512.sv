// SHA-512 (FIPS 180-4) of a message of 1 to 4,000 whole 64-bit words, padding included.
//
// A round takes three cycles, so that no path holds more than one 64-bit addition:
//
//   Mix      Sigma1 + Ch, Sigma0 + Maj and h + K; in rounds 0 to 15, Await comes first if W is late
//   Gather   T1 without W, which joins d and T2 instead
//   Advance  the new a and e
//
// Four more cycles after round 79 add the working variables to the chaining value, two at a time.
module sha512
  import card_pkg::*;
(
  input  logic  clk_i,
  input  logic  rst_ni,
  // Begins a message, while idle.
  input  logic  start_i,
  // Its words, each with its first byte highest. valid_i may rise a cycle before the other two,
  // and all hold until ready_o.
  input  logic  valid_i,
  input  logic  last_i,
  input  word_t word_i,
  output logic  ready_o,
  // Both hold until the next start.
  output logic  done_o,
  output word_t digest_o[8]
);
  localparam word_t InitialValue[8] = '{
    64'h6a09e667f3bcc908, 64'hbb67ae8584caa73b, 64'h3c6ef372fe94f82b, 64'ha54ff53a5f1d36f1,
    64'h510e527fade682d1, 64'h9b05688c2b3e6c1f, 64'h1f83d9abfb41bd6b, 64'h5be0cd19137e2179
  };

  localparam word_t RoundConstants[80] = '{
    64'h428a2f98d728ae22, 64'h7137449123ef65cd, 64'hb5c0fbcfec4d3b2f, 64'he9b5dba58189dbbc,
    64'h3956c25bf348b538, 64'h59f111f1b605d019, 64'h923f82a4af194f9b, 64'hab1c5ed5da6d8118,
    64'hd807aa98a3030242, 64'h12835b0145706fbe, 64'h243185be4ee4b28c, 64'h550c7dc3d5ffb4e2,
    64'h72be5d74f27b896f, 64'h80deb1fe3b1696b1, 64'h9bdc06a725c71235, 64'hc19bf174cf692694,
    64'he49b69c19ef14ad2, 64'hefbe4786384f25e3, 64'h0fc19dc68b8cd5b5, 64'h240ca1cc77ac9c65,
    64'h2de92c6f592b0275, 64'h4a7484aa6ea6e483, 64'h5cb0a9dcbd41fbd4, 64'h76f988da831153b5,
    64'h983e5152ee66dfab, 64'ha831c66d2db43210, 64'hb00327c898fb213f, 64'hbf597fc7beef0ee4,
    64'hc6e00bf33da88fc2, 64'hd5a79147930aa725, 64'h06ca6351e003826f, 64'h142929670a0e6e70,
    64'h27b70a8546d22ffc, 64'h2e1b21385c26c926, 64'h4d2c6dfc5ac42aed, 64'h53380d139d95b3df,
    64'h650a73548baf63de, 64'h766a0abb3c77b2a8, 64'h81c2c92e47edaee6, 64'h92722c851482353b,
    64'ha2bfe8a14cf10364, 64'ha81a664bbc423001, 64'hc24b8b70d0f89791, 64'hc76c51a30654be30,
    64'hd192e819d6ef5218, 64'hd69906245565a910, 64'hf40e35855771202a, 64'h106aa07032bbd1b8,
    64'h19a4c116b8d2d0c8, 64'h1e376c085141ab53, 64'h2748774cdf8eeb99, 64'h34b0bcb5e19b48a8,
    64'h391c0cb3c5c95a63, 64'h4ed8aa4ae3418acb, 64'h5b9cca4f7763e373, 64'h682e6ff3d6b2b8a3,
    64'h748f82ee5defb2fc, 64'h78a5636f43172f60, 64'h84c87814a1f0ab72, 64'h8cc702081a6439ec,
    64'h90befffa23631e28, 64'ha4506cebde82bde9, 64'hbef9a3f7b2c67915, 64'hc67178f2e372532b,
    64'hca273eceea26619c, 64'hd186b8c721c0c207, 64'heada7dd6cde0eb1e, 64'hf57d4f7fee6ed178,
    64'h06f067aa72176fba, 64'h0a637dc5a2c898a6, 64'h113f9804bef90dae, 64'h1b710b35131c471b,
    64'h28db77f523047d84, 64'h32caab7b40c72493, 64'h3c9ebe0a15c9bebc, 64'h431d67c49c100d4c,
    64'h4cc5d4becb3e42b6, 64'h597f299cfc657e2a, 64'h5fcb6fab3ad6faec, 64'h6c44198c4a475817
  };

  function automatic word_t rotr(word_t x, int bits);
    return x >> bits | x << (64 - bits);
  endfunction

  function automatic word_t sigma(word_t x, int first, int second, int shift);
    return rotr(x, first) ^ rotr(x, second) ^ x >> shift;
  endfunction

  typedef enum logic [2:0] {Idle, Await, Mix, Gather, Advance, Chain} state_e;
  // What the next of a block's 16 words is.
  typedef enum logic [1:0] {Message, Marker, Zeros, Finished} source_e;

  state_e state_d, state_q;
  source_e source_q;
  logic [6:0] round_q;
  logic [11:0] length_q;  // in words
  logic loading_q;        // rounds 0 to 15
  logic length_fits_q;    // the marker came before word 14 of this block
  logic length_is_next, mixed, lacks_word;
  logic shift_q;          // `mixed`, in a register of its own for the schedule's 1,024 bits

  assign ready_o = state_q == Mix && loading_q && source_q == Message;
  assign mixed = state_q == Mix;
  assign lacks_word = source_q == Message && !valid_i;
  assign length_is_next = source_q == Zeros && length_fits_q && round_q[3:0] == 15;

  always_comb begin
    state_d = state_q;
    unique case (state_q)
      Await:   if (valid_i) state_d = Mix;
      Mix:     state_d = Gather;
      Gather:  state_d = Advance;
      Advance: state_d = round_q == 80 ? Chain : round_q < 16 && lacks_word ? Await : Mix;
      Chain:   if (&round_q[1:0]) state_d = source_q == Finished ? Idle : lacks_word ? Await : Mix;
      default: state_d = Idle;
    endcase
    if (start_i) state_d = Await;
    if (!rst_ni) state_d = Idle;
  end

  always_ff @(posedge clk_i) begin
    state_q <= state_d;
    shift_q <= state_d == Mix;

    if (mixed && loading_q) begin
      if (round_q[3:0] == 14) length_fits_q <= source_q == Zeros;
      if (source_q == Message) length_q <= length_q + 1;
      if (source_q == Message && last_i) source_q <= Marker;
      if (source_q == Marker) source_q <= Zeros;
      if (length_is_next) source_q <= Finished;
    end

    if (state_q inside {Gather, Chain}) round_q <= round_q + 1;
    if (state_q == Advance) loading_q <= round_q < 16;
    if (state_q == Chain && &round_q[1:0]) begin
      round_q <= '0;
      loading_q <= 1'b1;
      done_o <= source_q == Finished;
    end

    if (start_i) begin
      {round_q, length_q, done_o} <= '0;
      loading_q <= 1'b1;
      source_q <= Message;
    end
    if (!rst_ni) done_o <= 1'b0;
  end

  // The message schedule. schedule_q[15] is this round's W once Mix is over.
  word_t schedule_q[16], loaded, older_q, newer_q, expanded_q;

  always_comb begin
    unique case (source_q)
      Message: loaded = word_i;
      Marker:  loaded = {1'b1, 63'b0};
      default: loaded = length_is_next ? 64'({length_q, 6'b0}) : '0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (shift_q) begin
      for (int i = 0; i < 15; i++) schedule_q[i] <= schedule_q[i+1];
      schedule_q[15] <= loading_q ? loaded : expanded_q;
    end
    // The last block holds secrets, and could be worked back from its schedule.
    if (state_q == Idle) schedule_q <= '{default: '0};
    older_q <= schedule_q[0] + sigma(schedule_q[1], 1, 8, 7);
    newer_q <= schedule_q[9] + sigma(schedule_q[14], 19, 61, 6);
    expanded_q <= older_q + newer_q;
  end

  // The constants are in block RAM, which is slow enough to need a cycle to itself.
  logic [6:0] next_round_q;
  word_t fetched_q, constant_q;

  always_ff @(posedge clk_i) begin
    if (mixed) next_round_q <= next_round_q == 79 ? '0 : next_round_q + 1;
    if (!rst_ni) next_round_q <= '0;
    fetched_q <= RoundConstants[next_round_q];
    constant_q <= fetched_q;
  end

  // The compression function.
  word_t working_q[8], a, b, c, d, e, f, g, h;
  word_t choice_q, t2_q, hk_q, t1_q, dw_q, t2w_q, chained_a, chained_e;

  assign {a, b, c, d} = {working_q[0], working_q[1], working_q[2], working_q[3]};
  assign {e, f, g, h} = {working_q[4], working_q[5], working_q[6], working_q[7]};
  assign chained_a = d + digest_o[3];
  assign chained_e = h + digest_o[7];

  always_ff @(posedge clk_i) begin
    // Mix.
    choice_q <= (rotr(e, 14) ^ rotr(e, 18) ^ rotr(e, 41)) + (e & f ^ ~e & g);
    t2_q <= (rotr(a, 28) ^ rotr(a, 34) ^ rotr(a, 39)) + (a & b ^ a & c ^ b & c);
    hk_q <= h + constant_q;
    // Gather.
    t1_q <= choice_q + hk_q;
    dw_q <= d + schedule_q[15];
    t2w_q <= t2_q + schedule_q[15];

    if (state_q inside {Advance, Chain}) begin
      for (int i = 1; i < 8; i++) working_q[i] <= working_q[i-1];
      working_q[0] <= state_q == Chain ? chained_a : t1_q + t2w_q;
      working_q[4] <= state_q == Chain ? chained_e : t1_q + dw_q;
    end
    if (state_q == Chain) begin
      for (int i = 1; i < 8; i++) digest_o[i] <= digest_o[i-1];
      digest_o[0] <= chained_a;
      digest_o[4] <= chained_e;
    end
    if (start_i) begin
      working_q <= InitialValue;
      digest_o <= InitialValue;
    end
  end
endmodule

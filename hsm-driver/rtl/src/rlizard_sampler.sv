// Expands the decrypted message into r, a ternary polynomial of fixed weight.
//
// The message is hashed in a chain, and each word of each block gives four or five candidate
// terms. A candidate counts if its position is new and r is not yet full. Each takes three cycles:
// two to look its position up in a bitmap, and one to mark it.
//
// SEC_CM: CONSTANT_TIME. The number of words is fixed, and every candidate is written to the end
// of the list of terms; one that does not count is overwritten by the next.
module rlizard_sampler
  import card_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  input  params_t    params_i,
  // Begins a job. The bitmap is cleared while the message is being decrypted.
  input  logic       start_i,
  input  logic       message_write_i,
  input  logic [4:0] message_addr_i,
  input  word_t      message_i,
  input  logic       message_ready_i,

  output sponge_request_t sponge_o,
  input  sponge_reply_t   sponge_i,

  output logic       term_write_o,
  output logic [8:0] term_addr_o,
  output term_t      term_o,
  output logic       done_o,
  output logic       fault_o,
  // Secret: r reached its weight.
  output logic       full_o
);
  // SEC_CM: SPARSE_FSM.
  typedef enum logic [3:0] {
    Idle = 4'b0011, Clear = 4'b0101, AwaitMessage = 4'b0110, Hash = 4'b1001, Fetch = 4'b1010,
    Sample = 4'b1100
  } state_e;

  state_e state_q;
  logic [2:0] beat_q;  // one-hot, within Fetch or a candidate
  logic [2:0] candidate_q;
  logic [4:0] word_q;
  logic [6:0] words_left_q;
  logic [10:0] clear_addr_q;
  logic hash_q, hashed, hash_fault, marking_q, clearing_q, cleared_q, taken;
  word_t word, candidates_q;

  tuplehash256 u_hash (
    .clk_i, .rst_ni, .wide_i(params_i.wide),
    .write_i(message_write_i), .write_addr_i(message_addr_i), .write_data_i(message_i),
    .read_addr_i(word_q), .read_data_o(word),
    .start_i(hash_q), .done_o(hashed), .fault_o(hash_fault), .sponge_o, .sponge_i
  );

  always_ff @(posedge clk_i) begin
    done_o <= 1'b0;
    fault_o <= hash_fault;
    hash_q <= 1'b0;
    beat_q <= state_q inside {Fetch, Sample} ? {beat_q[1:0], beat_q[2]} : 3'b001;

    unique case (state_q)
      Idle: if (start_i) state_q <= Clear;
      Clear: if (cleared_q) state_q <= AwaitMessage;
      AwaitMessage: begin
        words_left_q <= params_i.sampler_words;
        hash_q <= message_ready_i;
        if (message_ready_i) state_q <= Hash;
      end
      Hash: begin
        word_q <= '0;
        if (hashed) state_q <= Fetch;
      end
      Fetch: begin
        candidates_q <= word;
        candidate_q <= params_i.wide ? 3 : 4;
        if (beat_q[2]) state_q <= Sample;
      end
      Sample:
      if (beat_q[2]) begin
        candidates_q <= params_i.wide ? candidates_q >> 13 : candidates_q >> 12;
        candidate_q <= candidate_q - 1;
        if (candidate_q == 0) begin
          word_q <= word_q + 1;
          words_left_q <= words_left_q - 1;
          if (words_left_q == 1) begin
            done_o <= 1'b1;
            state_q <= Idle;
          end else if (word_q == last_message_word(params_i.wide)) begin
            hash_q <= 1'b1;
            state_q <= Hash;
          end else state_q <= Fetch;
        end
      end
      default: fault_o <= 1'b1;
    endcase
    if (!rst_ni) state_q <= Idle;
  end

  // Registered, since they reach far. The bitmap is cleared a cycle behind the state.
  always_ff @(posedge clk_i) begin
    marking_q <= state_q == Sample && beat_q[1];
    clearing_q <= state_q == Clear;
    clear_addr_q <= clearing_q ? clear_addr_q + 1 : '0;
    cleared_q <= clear_addr_q == {last_row(params_i.wide), 2'b01};
  end

  assign term_write_o = marking_q;
  assign term_o = '{
    negative: !(params_i.wide ? candidates_q[12] : candidates_q[11]),
    position: {params_i.wide && candidates_q[10], candidates_q[9:0]}
  };

  card_ram #(.Width(1), .AddrBits(11)) u_taken (
    .clk_i,
    .write_i(marking_q || clearing_q),
    .write_addr_i(marking_q ? term_o.position : clear_addr_q), .write_data_i(marking_q),
    .read_addr_i(term_o.position), .read_data_o(taken)
  );

  always_ff @(posedge clk_i) begin
    full_o <= term_addr_o == params_i.sample_weight;
    if (marking_q && !taken && !full_o) term_addr_o <= term_addr_o + 1;
    if (clearing_q) term_addr_o <= '0;
  end
endmodule

// Expands a message into ternary vectors of fixed weight: one for a ring, or the 16 rows of R.
//
// The message is hashed in a chain, and each word of each block gives four or five candidate
// terms. A candidate counts if its position is new and its vector is not yet full. Each takes three
// cycles: two to look its position up, and one to mark it. The next vector begins with a new word.
//
// SEC_CM: CONSTANT_TIME. The number of words is fixed, and every candidate is written to the end
// of the list of terms; one that does not count is overwritten by the next.
module lizard_sampler
  import card_pkg::*;
  import lizard_pkg::*;
#(
  // 1, or Vectors.
  parameter int Width = 1
) (
  input  logic              clk_i,
  input  logic              rst_ni,
  input  params_t           params_i,
  // Begins a job. The entries are cleared while the message is on its way.
  input  logic              start_i,
  input  logic              message_write_i,
  input  logic [4:0]        message_addr_i,
  input  word_t             message_i,
  input  logic              message_ready_i,
  // Between jobs, clears them too, and spreads the message's writes over the whole block.
  input  logic              scrub_i,

  output sponge_request_t   sponge_o,
  input  sponge_reply_t     sponge_i,

  output logic              term_write_o,
  output logic [8:0]        term_addr_o,
  output term_t             term_o,
  output logic              done_o,
  output logic              fault_o,
  // Secret: every vector reached its weight.
  output logic              full_o,

  // Once done, each vector's entry at a position, ReadCycles later.
  input  logic [9:0]        position_i,
  output trit_t [Width-1:0] entries_o
);
  // A block has a bit for each entry.
  localparam int BlockBits = Width == 1 ? 5 : 8;

  // SEC_CM: SPARSE_FSM.
  typedef enum logic [3:0] {
    Idle = 4'b0011, Clear = 4'b0101, AwaitMessage = 4'b0110, Hash = 4'b1001, Fetch = 4'b1010,
    Sample = 4'b1100
  } state_e;

  state_e state_q;
  logic [2:0] beat_q;  // one-hot, within Fetch or a candidate
  logic [2:0] candidate_q;
  logic [BlockBits-1:0] word_q;
  logic [8:0] block_words_q, hashed_words_q;
  logic [9:0] words_left_q, position_q;
  logic [10:0] clear_addr_q;
  logic hash_q, hashed, hash_fault, block_ends_q, marking_q, clearing_q, cleared_q, lending_q;
  word_t word, candidates_q;

  tuplehash256 #(.AddrBits(BlockBits)) u_hash (
    .clk_i, .rst_ni, .input_words_i(hashed_words_q), .output_words_i(block_words_q),
    .write_i(message_write_i), .write_data_i(message_i),
    .write_addr_i(scrub_i ? BlockBits'(clear_addr_q) : BlockBits'(message_addr_i)),
    .read_addr_i(word_q), .read_data_o(word),
    .start_i(hash_q), .done_o(hashed), .fault_o(hash_fault), .sponge_o, .sponge_i
  );

  always_ff @(posedge clk_i) begin
    done_o <= 1'b0;
    fault_o <= hash_fault;
    hash_q <= 1'b0;
    beat_q <= state_q inside {Fetch, Sample} ? {beat_q[1:0], beat_q[2]} : 3'b001;
    block_words_q <= params_i.matrix ? 256 : 9'(params_i.message_words);
    block_ends_q <= 9'(word_q) + 1 == block_words_q;

    unique case (state_q)
      Idle: begin
        candidates_q <= '0;
        if (start_i) state_q <= Clear;
      end
      Clear: if (cleared_q) state_q <= AwaitMessage;
      AwaitMessage: begin
        words_left_q <= params_i.sampler_words;
        hashed_words_q <= 9'(params_i.message_words);
        hash_q <= message_ready_i;
        if (message_ready_i) state_q <= Hash;
      end
      Hash: begin
        word_q <= '0;
        if (hashed) state_q <= Fetch;
      end
      Fetch: begin
        hashed_words_q <= block_words_q;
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
          end else if (block_ends_q) begin
            hash_q <= 1'b1;
            state_q <= Hash;
          end else state_q <= Fetch;
        end
      end
      default: fault_o <= 1'b1;
    endcase
    if (!rst_ni) state_q <= Idle;
  end

  // Registered, since they reach far. The entries are cleared a cycle behind the state.
  always_ff @(posedge clk_i) begin
    marking_q <= state_q == Sample && beat_q[1];
    clearing_q <= state_q == Clear || scrub_i;
    clear_addr_q <= start_i ? '0 : clear_addr_q + 1;
    cleared_q <= !start_i && clear_addr_q == {last_row(params_i.wide), 2'b01};
    {lending_q, position_q} <= {Width > 1 && state_q == Idle, position_i};
  end

  assign term_write_o = marking_q;
  assign term_o = '{
    negative: !(params_i.wide ? candidates_q[12] : candidates_q[11]),
    position: {params_i.wide && candidates_q[10], candidates_q[9:0]}
  };

  logic [Width-1:0] vector_q;  // one-hot
  logic [Width-1:0] counts;
  logic counted_q, filled_q, last_vector;
  trit_t [Width-1:0] marked;

  always_comb begin
    for (int v = 0; v < Width; v++) begin
      counts[v] = vector_q[v] && entries_o[v].zero && !filled_q;
      marked[v] = counts[v] ? '{zero: 1'b0, positive: !term_o.negative} : entries_o[v];
    end
  end

  card_ram #(.Width($bits(marked)), .AddrBits(11)) u_entries (
    .clk_i, .write_i(marking_q || clearing_q),
    .write_addr_i(marking_q ? term_o.position : clear_addr_q),
    .write_data_i(marking_q ? marked : '1),
    .read_addr_i(lending_q ? 11'(position_q) : term_o.position), .read_data_o(entries_o)
  );

  assign last_vector = vector_q[Width-1] || !params_i.matrix;
  assign full_o = filled_q && last_vector;

  // A candidate has been counted by the time that the next is marked, or the next word is fetched.
  always_ff @(posedge clk_i) begin
    counted_q <= marking_q && |counts;
    if (counted_q) term_addr_o <= term_addr_o + 1;
    filled_q <= term_addr_o == params_i.sample_weight;
    if (state_q == Fetch && beat_q[2] && filled_q && !last_vector) begin
      {vector_q, term_addr_o} <= {vector_q << 1, 9'd0};
    end
    if (clearing_q) {vector_q, term_addr_o} <= {Width'(1), 9'd0};
  end
endmodule

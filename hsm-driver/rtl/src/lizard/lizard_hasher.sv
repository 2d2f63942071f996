// The two uses of F, which is SHA-512 cut short and read as little-endian words:
//
//   the tag     F(the start of the message), which ends the ciphertext
//   the result  F(ciphertext || message) if the ciphertext is valid, else F(ciphertext || t)
//
// The ciphertext is hashed while the rest of the engine re-encrypts, in the cycles when the rounder
// is not reading it. Only the last words wait for the verdict. An encapsulation starts once c1 and
// c2 are made, writes the tag instead of comparing it, and has no verdict.
module lizard_hasher
  import card_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  params_t     params_i,
  input  logic        encapsulating_i,
  // The message is in its memory.
  input  logic        start_i,
  input  logic        verdict_ready_i,
  // Secret: re-encryption gave the ciphertext's c1 and c2.
  input  logic        reencrypted_i,
  output logic        done_o,
  output logic        fault_o,

  // Read data follows its address by ReadCycles.
  input  logic        ciphertext_free_i,
  output job_addr_t   ciphertext_addr_o,
  input  word_t       ciphertext_i,
  output logic [4:0]  message_addr_o,
  input  word_t       message_i,
  output word_addr_t  secret_addr_o,
  input  word_t       secret_i,

  // A word of a new ciphertext's tag, or of the result's eight: the shared secret, then zeros.
  output logic        tag_write_o,
  output logic        result_write_o,
  output job_addr_t   addr_o,
  output word_t       word_o
);
  // Every phase but Idle walks over some words, and takes each through every step.
  // SEC_CM: SPARSE_FSM.
  typedef enum logic [3:0] {
    Idle = 4'b0011, HashTag = 4'b0101, CheckTag = 4'b0110, HashCiphertext = 4'b1001,
    HashEnding = 4'b1010, Emit = 4'b1100
  } phase_e;
  typedef enum logic [1:0] {Ask, Await, Use} step_e;

  phase_e phase_q;
  step_e step_q;
  job_addr_t words_left_q;
  logic [4:0] index_q;
  logic may_ask, asking, arrived, used, hashing, offering_q, last_q;
  logic hash_start_q, hash_ready, hash_done;
  word_t word_q, digest_word_q, digest[8];

  always_comb begin
    unique case (phase_q)
      HashTag:        may_ask = 1'b1;
      CheckTag:       may_ask = hash_done && ciphertext_free_i;
      HashCiphertext: may_ask = ciphertext_free_i;
      HashEnding:     may_ask = verdict_ready_i;
      Emit:           may_ask = hash_done;
      default:        may_ask = 1'b0;
    endcase
  end

  assign asking = step_q == Ask && may_ask;
  assign hashing = phase_q inside {HashTag, HashCiphertext, HashEnding};
  assign used = step_q == Use && (hash_ready || !offering_q);
  assign message_addr_o = index_q;
  assign secret_addr_o = RejectionKeyWord | 9'(index_q);

  card_delay #(.Cycles(ReadCycles)) u_arrived (.clk_i, .data_i(asking), .data_o(arrived));

  always_ff @(posedge clk_i) begin
    done_o <= 1'b0;
    fault_o <= !(phase_q inside {Idle, HashTag, CheckTag, HashCiphertext, HashEnding, Emit})
        || !(step_q inside {Ask, Await, Use});
    hash_start_q <= 1'b0;
    last_q <= words_left_q == 1;

    if (asking) step_q <= Await;
    if (arrived) step_q <= Use;
    if (arrived) offering_q <= hashing;
    if (used) begin
      step_q <= Ask;
      offering_q <= 1'b0;
      index_q <= last_q ? '0 : index_q + 1;
      ciphertext_addr_o <= ciphertext_addr_o + 1;
      words_left_q <= words_left_q - 1;
    end

    if (start_i) begin
      phase_q <= HashTag;
      index_q <= '0;
      words_left_q <= 12'(params_i.tag_words);
      hash_start_q <= 1'b1;
    end else if (used && last_q) begin
      unique case (phase_q)
        HashTag: begin
          phase_q <= CheckTag;
          words_left_q <= 12'(params_i.tag_words);
          ciphertext_addr_o <= params_i.ciphertext_words - 12'(params_i.tag_words);
        end
        CheckTag: begin
          phase_q <= HashCiphertext;
          words_left_q <= params_i.ciphertext_words;
          ciphertext_addr_o <= '0;
          hash_start_q <= 1'b1;
        end
        HashCiphertext: begin
          phase_q <= HashEnding;
          words_left_q <= 12'(params_i.message_words);
        end
        HashEnding: begin
          phase_q <= Emit;
          words_left_q <= 8;
        end
        Emit: begin
          phase_q <= Idle;
          done_o <= 1'b1;
        end
        default: ;
      endcase
    end

    if (!rst_ni) begin
      phase_q <= Idle;
      step_q <= Ask;
      offering_q <= 1'b0;
    end
  end

  // SEC_CM: IMPLICIT_REJECTION. The verdict drives one multiplexer and nothing else; the message
  // and t are both read either way.
  logic tag_differs_q, accept_q, tagging;

  assign tagging = phase_q == CheckTag && encapsulating_i;

  always_ff @(posedge clk_i) begin
    digest_word_q <= digest[index_q[2:0]];
    if (phase_q == CheckTag && step_q == Use && word_q != digest_word_q) tag_differs_q <= 1'b1;
    if (start_i) tag_differs_q <= 1'b0;
    accept_q <= reencrypted_i && !tag_differs_q || encapsulating_i;

    if (arrived) begin
      unique case (phase_q)
        HashTag:    word_q <= message_i;
        HashEnding: word_q <= accept_q ? message_i : secret_i;
        default:    word_q <= ciphertext_i;
      endcase
    end

    result_write_o <= phase_q == Emit && step_q == Use;
    tag_write_o <= tagging && step_q == Use;
    addr_o <= tagging ? ciphertext_addr_o : job_addr_t'(index_q);
    word_o <= tagging || phase_q == Emit && index_q < 5'(params_i.tag_words) ? digest_word_q : '0;
  end

  word_t big_endian;
  assign big_endian = {<<8{word_q}};

  sha512 u_sha512 (
    .clk_i, .rst_ni, .start_i(hash_start_q),
    .valid_i(offering_q || arrived && hashing),
    .last_i(last_q && phase_q != HashCiphertext),
    .word_i(big_endian), .ready_o(hash_ready),
    .done_o(hash_done), .digest_o(digest)
  );
endmodule

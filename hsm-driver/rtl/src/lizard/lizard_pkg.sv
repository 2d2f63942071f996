// What the parts of the Lizard engine say to each other.
package lizard_pkg;
  import card_pkg::*;

  // Derive completes a key whose random parts the sequencer has put in its slot.
  typedef enum logic [1:0] {Decapsulate, Encapsulate, Derive} lizard_job_e;

  // The four products, over the ring or over matrices:
  //
  //   Decrypt   message = Decide(c2 + c1 * s)
  //   MakeC1    c1 = Round(r * a)
  //   MakeC2    c2 = Round(r * b + message * q/2)
  //   MakeB     b = e - a * s, where e is what the slot holds in b's place
  typedef enum logic [1:0] {Decrypt, MakeC1, MakeC2, MakeB} product_e;

  // One row of a product.
  typedef struct packed {
    logic       valid, last;
    row_addr_t  place;        // among the rows of the ciphertext, or for MakeB of the slot
    logic [8:0] message_row;  // which four bits of the message go with it
    row_t       value;
  } product_t;

  // One non-zero entry of a ternary polynomial.
  typedef struct packed {
    logic        negative;
    logic [10:0] position;
  } term_t;

  // One entry of a ternary matrix. Two random bits give it the distribution of S.
  typedef struct packed {logic zero, positive;} trit_t;

  // R has 16 rows, and S 16 columns.
  localparam int Vectors = 16;

  typedef struct packed {logic start, ask;} stream_request_t;

  // A row may be asked for while `ready`, and is `valid` ReadCycles later.
  typedef struct packed {
    logic ready, valid;
    row_t row;
  } stream_reply_t;

  // A row of a ciphertext, left-aligned in 16 bits. With byte coefficients it is half a word.
  function automatic logic [3:0][15:0] unpack(word_t word, logic byte_coeffs, logic half);
    for (int i = 0; i < 4; i++) begin
      unpack[i] = byte_coeffs ? {word[32*half+8*i+:8], 8'h00} : be16(word, 2'(i));
    end
  endfunction
endpackage

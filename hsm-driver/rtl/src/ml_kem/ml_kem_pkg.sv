// The field of ML-KEM (FIPS 203), and the instructions that program/ is assembled to.
//
// Here a coefficient is a residue from 0 to Q - 1, and a polynomial is 64 rows.
package ml_kem_pkg;
  import card_pkg::*;
  import card_regs_pkg::*;

  localparam coeff_t Q = 3329;

  // For x < 2Q.
  function automatic coeff_t fold(logic [12:0] x);
    logic [12:0] less = x - 13'(Q);
    return less[12] ? 12'(x) : 12'(less);
  endfunction

  // For a + b < 2Q.
  function automatic coeff_t add(coeff_t a, coeff_t b);
    return fold(13'(a) + 13'(b));
  endfunction

  function automatic coeff_t subtract(coeff_t a, coeff_t b);
    logic [12:0] difference = 13'(a) - 13'(b);
    return difference[12] ? 12'(difference) + Q : 12'(difference);
  endfunction

  function automatic coeff_t halve(coeff_t a);
    return (a >> 1) + (a[0] ? (Q + 1) / 2 : '0);
  endfunction

  // The engine's working polynomials. Dot multiplies the first k, and writes to Accumulator.
  typedef logic [2:0] poly_t;
  localparam poly_t Accumulator = 4;

  // Two rows of one polynomial. The second counts only if its parity differs from the first's.
  typedef struct packed {
    poly_t      poly;
    logic [5:0] first, second;
  } rows_t;

  typedef struct packed {
    logic  first_valid, second_valid;
    rows_t rows;
    row_t  first, second;
  } row_write_t;

  localparam int RowReadCycles = 4;
  localparam int ReduceCycles = 4;

  // How a polynomial is laid out in words.
  typedef enum logic [3:0] {
    Absent, Bits1, Bits4, Bits5, Bits10, Bits11, Bits12, Noise2, Noise3, Uniform
  } format_e;

  // Of one row, or of one of Uniform's candidates.
  function automatic logic [3:0] nibbles_of(format_e format);
    case (format)
      Bits1:         return 1;
      Uniform:       return 3;
      Bits4, Noise2: return 4;
      Bits5:         return 5;
      Noise3:        return 6;
      Bits10:        return 10;
      Bits11:        return 11;
      default:       return 12;
    endcase
  endfunction

  // Instructions. The mover works alongside the three polynomial units, which take turns.
  typedef enum logic [2:0] {UnitControl, UnitMover, UnitNtt, UnitDot, UnitCodec} unit_e;

  typedef enum logic [3:0] {
    Jump, Call, Return,
    RepeatUntilFull,  // jumps while the Uniform sampler lacks coefficients
    Gather,           // waits for a fresh word of entropy
    Derive,           // waits while the Lizard engine completes the key in the slot
    Forget,           // clears the verdict of the comparisons so far
    RequireEqual,     // each Require jumps, with its outcome, if it does not hold
    RequireEnrolled,
    RequireEntropy
  } control_e;

  typedef logic [9:0] address_t;

  // A Return with no Call before it ends the job.
  typedef struct packed {
    control_e op;
    outcome_e outcome;
    address_t target;
  } control_t;

  // All but Copy take a second operand, from the scratch memory at the sink's address.
  typedef enum logic [1:0] {Copy, Xor, Compare, CopyIfDifferent} move_e;
  // Rows, Uniform and Noise are the rows of a Lizard key, as on the wire and by lizard_key_port.
  typedef enum logic [3:0] {
    FromZero, FromConstant, FromScratch, FromEncoded, FromJob, FromSlot, FromSponge, FromBoard,
    FromRows
  } source_e;
  typedef enum logic [2:0] {
    ToNothing, ToScratch, ToSlot, ToSponge, ToResult, ToReply, ToUniform, ToNoise
  } sink_e;
  typedef enum logic [1:0] {SameHash, Rate9, Rate17, Rate21} rate_e;
  // Close fills the block with zeros and permutes; Pad also sets the block's last bit.
  typedef enum logic [1:0] {Continue, Close, Pad} ending_e;

  typedef struct packed {
    move_e       op;
    source_e     source;
    row_addr_t   source_addr;
    sink_e       sink;
    reply_addr_t sink_addr;
    logic [12:0] words;
    rate_e       rate;
    ending_e     ending;
  } move_t;

  typedef struct packed {
    logic  inverse;
    poly_t poly;
  } ntt_t;

  // The sum over j of polynomial j times the slot's polynomial key_poly + j, or + 4j.
  typedef struct packed {
    logic [1:0] last_term;
    logic       down_column;
    logic [4:0] key_poly;
  } dot_t;

  typedef enum logic [1:0] {Alone, Plus, Minus} combine_e;

  // Decodes scratch words and adds or subtracts `poly`. The result goes to any of `poly`, the slot
  // and the encoded memory.
  typedef struct packed {
    format_e    decode;
    logic [8:0] decode_addr;
    combine_e   combine;
    poly_t      poly;
    logic       to_poly, to_slot;
    logic [4:0] key_poly;
    format_e    encode;
    logic [7:0] encode_addr;
  } convert_t;

  typedef logic [$bits(move_t)-1:0] operands_t;

  typedef struct packed {
    unit_e     unit;
    logic      after_both;  // waits for the mover and the polynomial units, not just its own
    operands_t operands;
  } instruction_t;
endpackage

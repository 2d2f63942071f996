// Types and parameter sets shared by the whole card.
//
// RLizard's coefficients are left-aligned in 12 bits, as they are on the wire, so one adder width
// serves every modulus. A 64-bit word holds eight bytes of a key or ciphertext, the first lowest.
package card_pkg;
  import card_regs_pkg::*;

  typedef logic [63:0] word_t;
  typedef logic [11:0] coeff_t;
  // Four consecutive coefficients.
  typedef coeff_t [3:0] row_t;
  typedef logic [3:0] slot_t;

  // One non-zero entry of a ternary polynomial.
  typedef struct packed {
    logic        negative;
    logic [10:0] position;
  } term_t;

  typedef struct packed {
    logic        wide;              // n is 2048 rather than 1024
    logic        byte_coeffs;       // p is 256, so a ciphertext coefficient takes one byte
    logic [8:0]  secret_weight;     // hs
    logic [8:0]  sample_weight;     // hr
    coeff_t      round_half;        // 2/q
    coeff_t      round_mask;        // the top log2(p) bits
    logic [6:0]  sampler_words;     // enough for hr distinct positions, but for a 2^-128 chance
    logic [3:0]  tag_words;         // also the length of the shared secret
    logic [10:0] ciphertext_words;
  } params_t;

  // For an RLizard set.
  function automatic params_t params_of(set_e set);
    case (set)
      SetRlizardCat1:      return '{0, 1, 128, 128, 8, 12'hff0, 42, 4, 260};
      SetRlizardCat3N1024: return '{0, 0, 256, 264, 4, 12'hff8, 88, 6, 518};
      SetRlizardCat3N2048: return '{1, 0, 184, 164, 4, 12'hff8, 59, 6, 1030};
      default:             return '{1, 0, 256, 256, 2, 12'hffc, 91, 8, 1032};
    endcase
  endfunction

  function automatic logic is_ml_kem(set_e set);
    return set >= SetMlKem512;
  endfunction

  // The length of a job's input.
  function automatic logic [10:0] input_words(opcode_e opcode, set_e set);
    params_t params = params_of(set);
    case (opcode)
      OpcodeLoadSeed:   return LoadSeedWords;
      OpcodeIdentity:   return IdentityWords;
      OpcodeEnrol:      return EnrolWords;
      OpcodeGenerate:   return GenerateWords;
      OpcodeLoadSealed: return LoadSealedWords;
      default:
      case (set)
        SetMlKem512:  return 96;
        SetMlKem768:  return 136;
        SetMlKem1024: return 196;
        default:      return params.ciphertext_words;
      endcase
    endcase
  endfunction

  function automatic logic [8:0] last_row(logic wide);
    return {wide, 8'hff};
  endfunction

  // The last word of an n-bit string: the message, the rejection key t or a hash block.
  function automatic logic [4:0] last_message_word(logic wide);
    return {wide, 4'hf};
  endfunction

  // The big-endian 16-bit integer at `index`.
  function automatic logic [15:0] be16(word_t word, logic [1:0] index);
    return {word[16*index+:8], word[16*index+8+:8]};
  endfunction

  typedef enum logic [1:0] {Decrypt, CheckC1, CheckC2} ring_op_e;

  // One step of the sponge. A shift moves the first lane out, and in as the last comes `lane`,
  // XORed with the first if `keep`.
  typedef struct packed {
    logic  shift, keep, permute;
    word_t lane;
  } sponge_request_t;

  typedef struct packed {
    logic  permuted;  // the next request may follow
    word_t lane;      // what a shift moved out, ReadCycles after the request
  } sponge_reply_t;

  // From an address inside the engine to its data: an address register, then a card_ram.
  localparam int ReadCycles = 3;

  localparam int QueueDepth = 3;

  // For RLizard, a slot's words hold the terms of s from word 0, and t from here.
  localparam logic [6:0] RejectionKeyWord = 64;
endpackage

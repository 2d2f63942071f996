// Types and parameter sets shared by the whole card.
//
// Lizard's coefficients are left-aligned in 12 bits, as they are on the wire, so one adder width
// serves every modulus. A 64-bit word holds eight bytes of a key or ciphertext, the first lowest.
package card_pkg;
  import card_regs_pkg::*;

  typedef logic [63:0] word_t;
  typedef logic [11:0] coeff_t;
  // Four consecutive coefficients.
  typedef coeff_t [3:0] row_t;
  typedef logic [3:0] slot_t;

  // Addresses are as wide as matrix Lizard needs. A card without it has smaller memories.
  typedef logic [11:0] row_addr_t;
  typedef logic [8:0] word_addr_t;
  typedef logic [11:0] job_addr_t;
  typedef logic [12:0] reply_addr_t;

  // The order in which the ring multiplier takes a secret's terms.
  typedef enum int {None, RandomStart, Shuffle} hiding_e;

  typedef struct packed {
    logic       matrix;            // lizard-cat1-n536 rather than a ring
    logic       wide;              // n is 2048 rather than 1024
    logic       byte_coeffs;       // p is 256, so a ciphertext coefficient takes one byte
    logic [8:0] secret_weight;     // hs
    logic [8:0] sample_weight;     // hr
    coeff_t     round_half;        // 2/q
    coeff_t     round_mask;        // the top log2(p) bits
    logic [9:0] sampler_words;     // enough for hr distinct positions, but for a 2^-128 chance
    logic [5:0] message_words;     // also the length of the rejection key t
    logic [3:0] tag_words;         // also the length of the shared secret
    job_addr_t  ciphertext_words;
  } params_t;

  // For a Lizard set.
  function automatic params_t params_of(set_e set);
    case (set)
      SetRlizardCat1:      return '{0, 0, 1, 128, 128, 8, 12'hff0, 42, 16, 4, 260};
      SetRlizardCat3N1024: return '{0, 0, 0, 256, 264, 4, 12'hff8, 88, 16, 6, 518};
      SetRlizardCat3N2048: return '{0, 1, 0, 184, 164, 4, 12'hff8, 59, 32, 6, 1030};
      SetRlizardCat5:      return '{0, 1, 0, 256, 256, 2, 12'hffc, 91, 32, 8, 1032};
      default:             return '{1, 0, 0, 0, 140, 4, 12'hff8, 532, 4, 4, 2212};
    endcase
  endfunction

  function automatic logic is_ml_kem(set_e set);
    return set inside {SetMlKem512, SetMlKem768, SetMlKem1024};
  endfunction

  // The other jobs use a key that is already in its slot.
  function automatic logic claims_slot(opcode_e opcode);
    return !(opcode inside {OpcodeDecapsulate, OpcodeEncapsulate});
  endfunction

  // The length of a job's input.
  function automatic job_addr_t input_words(opcode_e opcode, set_e set);
    params_t params = params_of(set);
    case (opcode)
      OpcodeLoadSeed:    return LoadSeedWords;
      OpcodeIdentity:    return IdentityWords;
      OpcodeEnrol:       return EnrolWords;
      OpcodeGenerate:    return GenerateWords;
      OpcodeLoadSealed:  return LoadSealedWords;
      OpcodeEncapsulate: return job_addr_t'(params.message_words);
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

  // The big-endian 16-bit integer at `index`.
  function automatic logic [15:0] be16(word_t word, logic [1:0] index);
    return {word[16*index+:8], word[16*index+8+:8]};
  endfunction

  // Between a row and its four big-endian 16-bit integers on the wire.
  function automatic row_t row_of(word_t word);
    for (int i = 0; i < 4; i++) row_of[i] = 12'(be16(word, 2'(i)) >> 4);
  endfunction

  function automatic word_t word_of(row_t row);
    for (int i = 0; i < 4; i++) word_of[16*i+:16] = {row[i][3:0], 4'b0, row[i][11:4]};
  endfunction

  // One step of the sponge. A shift moves the first lane out, and in as the last comes `lane`,
  // XORed with the first if `keep`. A turbo permutation is TurboSHAKE's, of 12 rounds.
  typedef struct packed {
    logic  shift, keep, permute, turbo;
    word_t lane;
  } sponge_request_t;

  typedef struct packed {
    logic  permuted;  // the next request may follow
    word_t lane;      // what a shift moved out, ReadCycles after the request
  } sponge_reply_t;

  typedef struct packed {
    logic      valid;
    row_addr_t addr;
    row_t      row;
  } slot_write_t;

  // From an address inside the engine to its data: an address register, then a card_ram.
  localparam int ReadCycles = 3;

  localparam int QueueDepth = 3;

  // A Lizard key in its slot, as program/lizard.py has it too.
  //
  //           words                                          rows
  //   ring    0 the terms of s, 64 t, 96 the seed of s       0 a, 512 b
  //   matrix  64 t, 96 the seed of A, 128 S                  0 B
  localparam word_addr_t RejectionKeyWord = 64, SeedWord = 96, SecretMatrixWord = 128;
endpackage

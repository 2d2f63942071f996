// Meets each row of a product with the ciphertext, the message or the noise that goes with it, and
// so finishes the formulas in lizard_pkg. What it makes of c1 and c2 is compared with the job's
// ciphertext, and is also offered as words, which only an encapsulation keeps.
module lizard_rounder
  import card_pkg::*;
  import lizard_pkg::*;
(
  input  logic        clk_i,
  input  params_t     params_i,
  // Steady during a product.
  input  product_e    op_i,
  input  product_t    product_i,
  output logic        done_o,
  // Secret: a row has differed since the last Decrypt.
  output logic        mismatch_o,

  // Read data follows its address by ReadCycles.
  output logic        reading_o,
  output job_addr_t   ciphertext_addr_o,
  input  word_t       ciphertext_i,
  output row_addr_t   noise_addr_o,
  input  row_t        noise_i,
  output logic [4:0]  message_addr_o,
  input  word_t       message_i,

  output logic        decrypted_write_o,
  output logic [4:0]  decrypted_addr_o,
  output word_t       decrypted_o,
  output logic        encrypted_write_o,
  output job_addr_t   encrypted_addr_o,
  output word_t       encrypted_o,
  output slot_write_t key_o
);
  localparam coeff_t Quarter = 12'h400;

  product_t asked_q, arrived, biased_q;

  always_ff @(posedge clk_i) begin
    asked_q <= product_i;
    ciphertext_addr_o <= product_i.place >> params_i.byte_coeffs;
  end

  assign reading_o = asked_q.valid;
  assign noise_addr_o = asked_q.place;
  assign message_addr_o = asked_q.message_row[8:4];

  card_delay #(.Width($bits(product_t)), .Cycles(ReadCycles)) u_arrived (
    .clk_i, .data_i(asked_q), .data_o(arrived)
  );

  // Decide and Round both add a constant and keep the top bits.
  logic [3:0][15:0] received_q;
  logic [3:0] message_bits_q;
  coeff_t bias_q;
  row_t noise_q;

  always_ff @(posedge clk_i) begin
    bias_q <= op_i == Decrypt ? Quarter : op_i == MakeB ? '0 : params_i.round_half;
    biased_q <= arrived;
    for (int i = 0; i < 4; i++) biased_q.value[i] <= arrived.value[i] + bias_q;
    received_q <= unpack(ciphertext_i, params_i.byte_coeffs, arrived.place[0]);
    message_bits_q <= op_i == MakeC2 ? message_i[4*arrived.message_row[3:0]+:4] : '0;
    noise_q <= noise_i;
  end

  row_t rounded;
  logic [3:0][7:0] rounded_bytes;
  logic [3:0] differs_q, decided;
  logic compare_q;

  always_comb begin
    for (int i = 0; i < 4; i++) begin
      decided[i] = 1'((biased_q.value[i] + received_q[i][15:4]) >> 11);
      rounded[i] = (biased_q.value[i] & params_i.round_mask) ^ {message_bits_q[i], 11'b0};
      rounded_bytes[i] = rounded[i][11:4];
    end
  end

  always_ff @(posedge clk_i) begin
    if (biased_q.valid) begin
      decrypted_o <= op_i == Decrypt ? {decided, decrypted_o[63:4]} : '0;
      encrypted_o <= params_i.byte_coeffs ? {rounded_bytes, encrypted_o[63:32]} : word_of(rounded);
    end
    decrypted_write_o <= biased_q.valid && op_i == Decrypt && &biased_q.message_row[3:0];
    decrypted_addr_o <= biased_q.message_row[8:4];
    encrypted_write_o <= biased_q.valid && op_i inside {MakeC1, MakeC2}
        && (biased_q.place[0] || !params_i.byte_coeffs);
    encrypted_addr_o <= biased_q.place >> params_i.byte_coeffs;

    {key_o.valid, key_o.addr} <= {biased_q.valid && op_i == MakeB, biased_q.place};
    for (int i = 0; i < 4; i++) begin
      key_o.row[i] <= noise_q[i] - biased_q.value[i];
      differs_q[i] <= received_q[i] != {rounded[i], 4'b0};
    end

    // SEC_CM: CONSTANT_TIME. A difference is remembered, and stops nothing.
    compare_q <= biased_q.valid;
    mismatch_o <= op_i != Decrypt && (mismatch_o || compare_q && |differs_q);
    done_o <= biased_q.valid && biased_q.last;
  end
endmodule

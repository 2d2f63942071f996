// The unit that makes a set's products, ring or matrix, and the random stream that either reads:
// the ring for the order of its terms, and the matrix for A.
module lizard_products
  import card_pkg::*;
  import lizard_pkg::*;
#(
  parameter int Lanes = 80,
  parameter hiding_e Hiding = Shuffle,
  parameter bit Matrix = 0
) (
  input  logic                clk_i,
  input  logic                rst_ni,
  input  params_t             params_i,
  // Steady during a product.
  input  product_e            op_i,
  input  logic                start_i,
  output product_t            product_o,
  output logic                fault_o,
  // Zeroes each unit's copy of the secret, in 512 cycles. Only between jobs.
  input  logic                scrub_i,

  input  logic                entropy_i,
  output sponge_request_t     sponge_o,
  input  sponge_reply_t       sponge_i,

  // What was sampled: for a ring as terms, and for a matrix by position.
  input  logic                term_write_i,
  input  logic [8:0]          term_addr_i,
  input  term_t               term_i,
  output logic [9:0]          sample_addr_o,
  input  trit_t [Vectors-1:0] sample_i,

  // Read data follows its address by ReadCycles. Only Decrypt reads the ciphertext.
  input  logic                ciphertext_free_i,
  output job_addr_t           ciphertext_addr_o,
  input  word_t               ciphertext_i,
  output row_addr_t           public_addr_o,
  input  row_t                public_i,
  output word_addr_t          secret_addr_o,
  input  word_t               secret_i
);
  typedef struct packed {
    product_t        product;
    stream_request_t stream;
    job_addr_t       ciphertext_addr;
    row_addr_t       public_addr;
    word_addr_t      secret_addr;
  } unit_t;

  unit_t ring, matrix;
  stream_request_t request;
  stream_reply_t reply;
  logic [1:0] seed_addr;

  assign {product_o, request, ciphertext_addr_o, public_addr_o, secret_addr_o} =
      params_i.matrix ? matrix : ring;

  // SEC_CM: HIDING. Every raw sample is folded into the pool, over a thousand between two orders.
  logic [127:0] pool_q;

  always_ff @(posedge clk_i) pool_q <= {pool_q[126:0], pool_q[127] ^ entropy_i};

  turboshake_stream u_stream (
    .clk_i, .rst_ni, .request_i(request), .reply_o(reply), .fault_o, .sponge_o, .sponge_i,
    .seed_addr_o(seed_addr), .seed_i(params_i.matrix ? secret_i : pool_q[64*seed_addr[0]+:64])
  );

  lizard_ring #(.Lanes(Lanes), .Hiding(Hiding)) u_ring (
    .clk_i, .rst_ni, .params_i, .op_i, .start_i(start_i && !params_i.matrix),
    .product_o(ring.product), .term_write_i, .term_addr_i, .term_i, .scrub_i,
    .random_o(ring.stream), .random_i(reply),
    .ciphertext_addr_o(ring.ciphertext_addr), .ciphertext_i,
    .public_addr_o(ring.public_addr), .public_i, .secret_addr_o(ring.secret_addr), .secret_i
  );

  if (Matrix) begin : g_matrix
    lizard_matrix u_matrix (
      .clk_i, .rst_ni, .op_i, .start_i(start_i && params_i.matrix), .product_o(matrix.product),
      .scrub_i, .stream_o(matrix.stream), .stream_i(reply), .seed_addr_i(seed_addr),
      .ciphertext_free_i, .ciphertext_addr_o(matrix.ciphertext_addr), .ciphertext_i,
      .public_addr_o(matrix.public_addr), .public_i, .secret_addr_o(matrix.secret_addr), .secret_i,
      .sample_addr_o, .sample_i
    );
  end else begin : g_no_matrix
    logic unused;
    assign unused = ^{ciphertext_free_i, sample_i, seed_addr};
    assign {matrix, sample_addr_o} = '0;
  end
endmodule

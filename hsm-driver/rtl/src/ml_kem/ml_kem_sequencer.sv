// Runs the program: fetches each instruction in order, waits for its unit, and starts it.
//
// SEC_CM: CONSTANT_TIME. The only branches are RepeatUntilFull and the three Requires, and the
// assembler refuses a decapsulation that holds any of them.
module ml_kem_sequencer
  import card_regs_pkg::*;
  import ml_kem_pkg::*;
  import ml_kem_program_pkg::*;
(
  input  logic      clk_i,
  input  logic      rst_ni,
  input  logic      start_i,
  input  opcode_e   opcode_i,
  input  set_e      set_i,
  output logic      done_o,
  // With done_o.
  output outcome_e  outcome_o,
  output logic      fault_o,

  output logic [UnitCodec:UnitMover] starts_o,
  output operands_t  operands_o,
  input  logic       mover_done_i,
  input  logic       poly_done_i,

  output logic      forget_o,
  input  logic      differs_i,
  input  logic      uniform_full_i,
  input  logic      enrolled_i,
  output logic      gather_o,
  output logic      derive_o,
  // Either is done.
  input  logic      resume_i,
  input  logic      entropy_failed_i
);
  // SEC_CM: SPARSE_FSM.
  typedef enum logic [3:0] {
    Idle = 4'b0011, Fetch = 4'b0101, Decode = 4'b0110, Issue = 4'b1001, Steer = 4'b1010,
    Waiting = 4'b1100, Error = 4'b1111
  } state_e;

  instruction_t rom[ProgramLength] = Program;

  state_e state_d, state_q;
  address_t address_d, address_q, return_q, entry_q;
  instruction_t fetched_q, instruction_q;
  control_t control;
  logic mover_busy_q, poly_busy_q, needs_mover_q, needs_poly_q;
  logic called_q, clearing_q, unmet_q, issue, steer;

  assign control = control_t'(instruction_q.operands);
  assign operands_o = instruction_q.operands;
  assign issue = state_q == Issue && !(needs_mover_q && mover_busy_q)
                                  && !(needs_poly_q && poly_busy_q);
  assign steer = state_q == Steer;

  always_comb begin
    state_d = state_q;
    address_d = address_q;

    unique case (state_q)
      Idle: begin
        address_d = entry_q;
        if (start_i) state_d = Fetch;
      end
      Fetch: state_d = Decode;
      Decode: begin
        address_d = address_q + 1;
        state_d = Issue;
      end
      Issue: if (issue) state_d = instruction_q.unit == UnitControl ? Steer : Fetch;
      Steer: begin
        state_d = control.op inside {Gather, Derive} ? Waiting : Fetch;
        if (control.op == Return && !called_q) state_d = Idle;
        if (control.op == Return) address_d = return_q;
        if (control.op inside {Jump, Call} || unmet_q) address_d = control.target;
      end
      Waiting: if (resume_i) state_d = Fetch;
      default: state_d = Error;
    endcase
  end

  always_ff @(posedge clk_i) begin
    {state_q, address_q} <= {state_d, address_d};
    fault_o <= state_q == Error;
    entry_q <= entry_of(opcode_i, set_i);

    fetched_q <= rom[address_q];
    if (state_q == Decode) begin
      instruction_q <= fetched_q;
      needs_mover_q <= fetched_q.after_both || fetched_q.unit == UnitMover;
      needs_poly_q <= fetched_q.after_both || fetched_q.unit != UnitMover;
    end

    starts_o <= issue ? 4'(5'd1 << instruction_q.unit >> 1) : '0;
    mover_busy_q <= starts_o[UnitMover] || mover_busy_q && !mover_done_i;
    poly_busy_q <= |starts_o[UnitCodec:UnitNtt] || poly_busy_q && !poly_done_i;

    case (control.op)
      RepeatUntilFull: unmet_q <= !uniform_full_i;
      RequireEqual:    unmet_q <= differs_i;
      RequireEnrolled: unmet_q <= !enrolled_i;
      RequireEntropy:  unmet_q <= entropy_failed_i;
      default:         unmet_q <= 1'b0;
    endcase

    forget_o <= steer && control.op == Forget;
    gather_o <= steer && control.op == Gather;
    derive_o <= steer && control.op == Derive;
    done_o <= steer && control.op == Return && !called_q && !clearing_q;
    if (steer && control.op == Call) {called_q, return_q} <= {1'b1, address_q};
    if (steer && control.op == Return) called_q <= 1'b0;
    if (steer && unmet_q) outcome_o <= control.outcome;
    if (state_q == Idle) clearing_q <= 1'b0;
    if (start_i) outcome_o <= OutcomeDone;

    // SEC_CM: KEY_WIPE. A reset runs the program that zeroes the engine's memories. It is over
    // before the slots are wiped, and until then no job is taken.
    if (!rst_ni) begin
      {state_q, address_q, clearing_q} <= {Fetch, ResetEntry, 1'b1};
      {starts_o, mover_busy_q, poly_busy_q, called_q, done_o, gather_o, derive_o} <= '0;
    end
  end

`ifndef SYNTHESIS
  StartsOnlyWhenIdle: assert property (@(posedge clk_i) disable iff (!rst_ni)
    start_i && state_q != Error |-> state_q == Idle && !mover_busy_q && !poly_busy_q);
  CallsDoNotNest: assert property (@(posedge clk_i) disable iff (!rst_ni)
    steer && control.op == Call |-> !called_q);
  OnlyABusyUnitFinishes: assert property (@(posedge clk_i) disable iff (!rst_ni)
    (!mover_done_i || mover_busy_q) && (!poly_done_i || poly_busy_q));
`endif
endmodule

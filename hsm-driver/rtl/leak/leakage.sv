// A first-order correlation test of each kind of hiding, on the first pass of an rlizard-cat1
// decryption. A trace is the toggles of each cycle, plus noise. It is correlated with what the true
// key predicts for its operand, so the tester knows more than an attacker would.
//
// Part of any key's prediction comes from the public operand alone, which nothing hides and which
// says nothing of the key. So the mean prediction of some decoy keys is taken away first. The last
// two columns show that part: the summed score of the true key and of a decoy, with it left in.
//
// A score is the z of a correlation, at the best single cycle or summed over the pass. The control
// pairs each trace with another's operand, and so shows what chance alone scores.
module leakage;
  import card_pkg::*;
  import lizard_pkg::*;

  localparam int N = 1024, Weight = 128, Lanes = 80, Keys = 3, Decoys = 4, Traces = 2000;
  localparam real Noise = 10.0, Threshold = 4.5;
  // After a trace's cycles come two more columns: the clearing of the sums, and the total.
  localparam int Clearing = Weight, Total = Weight + 1;
  // Added to a variant, for its traces from the sharper probe.
  localparam int Sharper = 3;

  leakage_target #(None) u_none ();
  leakage_target #(RandomStart) u_random_start ();
  leakage_target #(Shuffle) u_shuffle ();

  typedef real columns_t[Total+1];

  typedef term_t key_t[Weight];
  typedef enum {KeyAlone, TrueKey, Decoy} model_e;

  key_t key, decoys[Decoys];
  coeff_t operand[N];
  columns_t predicted[3][Traces], measured[Sharper+3][Traces];

  // As the driver lists a key's terms: those of +1 upwards, then those of -1 downwards.
  function automatic key_t draw_key();
    int entries[N] = '{default: 0};
    int count = 0;
    while (count < Weight) begin
      int position = $urandom_range(N - 1);
      if (entries[position] == 0) count++;
      entries[position] = 1'($urandom) ? 1 : -1;
    end
    count = 0;
    for (int i = 0; i < N; i++) if (entries[i] == 1) draw_key[count++] = '{1'b0, 11'(i)};
    for (int i = N - 1; i >= 0; i--) if (entries[i] == -1) draw_key[count++] = '{1'b1, 11'(i)};
  endfunction

  // The toggles of an unprotected pass, worked out from the key alone. Gives the sums.
  function automatic coeff_t [Lanes-1:0] predict(key_t key, output int toggles[Weight+1]);
    toggles = '{default: 0};
    for (int lane = 0; lane < Lanes; lane++) begin
      logic [12:0] last_addend;
      coeff_t sum = '0;
      foreach (key[t]) begin
        int from = lane - int'(key[t].position);
        logic [12:0] addend = {operand[(from+N)%N], 1'b0} ^ {13{key[t].negative ^ from < 0}};
        coeff_t next = sum + addend[12:1] + 12'(addend[0]);
        if (t > 0) toggles[t-1] += $countones(addend ^ last_addend);
        toggles[t] += $countones(sum ^ next);
        {last_addend, sum} = {addend, next};
      end
      toggles[Clearing] += $countones(sum);
      predict[lane] = sum;
    end
  endfunction

  // Box and Muller's method.
  function automatic real normal();
    return $sqrt(-2 * $ln(($urandom + 1.0) / 2.0 ** 32)) * $cos($urandom * 6.283185307 / 2.0 ** 32);
  endfunction

  function automatic columns_t columns_of(int toggles[Weight+1], real sigma);
    columns_of[Total] = 0;
    foreach (toggles[cycle]) begin
      columns_of[cycle] = toggles[cycle] + (sigma == 0 ? 0 : sigma * normal());
      if (cycle != Clearing) columns_of[Total] += columns_of[cycle];
    end
  endfunction

  // Fisher's z, of each trace against the prediction for the trace `offset` later.
  function automatic real score(int variant, int column, int offset, model_e model = KeyAlone);
    real x = 0, y = 0, xx = 0, yy = 0, xy = 0, r;
    for (int i = 0; i < Traces; i++) begin
      real a = measured[variant][i][column], b = predicted[model][(i+offset)%Traces][column];
      x += a;
      y += b;
      xx += a * a;
      yy += b * b;
      xy += a * b;
    end
    r = (Traces * xy - x * y) / $sqrt((Traces * xx - x * x) * (Traces * yy - y * y));
    return $atanh(r < 0 ? -r : r) * $sqrt(Traces - 3.0);
  endfunction

  function automatic real best_cycle(int variant, int offset);
    best_cycle = 0;
    for (int cycle = 0; cycle < Weight; cycle++) begin
      real z = score(variant, cycle, offset);
      if (z > best_cycle) best_cycle = z;
    end
  endfunction

  int order_cycles[3];

  task automatic record(int index);
    int toggles[Weight+1], sharper[Weight+1], cycles;
    coeff_t [Lanes-1:0] expected, product;
    columns_t alone;

    foreach (operand[i]) operand[i] = {8'($urandom), 4'b0};
    expected = predict(key, toggles);
    predicted[TrueKey][index] = columns_of(toggles, 0);
    alone = predicted[TrueKey][index];
    foreach (decoys[d]) begin
      void'(predict(decoys[d], toggles));
      predicted[Decoy][index] = columns_of(toggles, 0);
      foreach (alone[column]) alone[column] -= predicted[Decoy][index][column] / Decoys;
    end
    predicted[KeyAlone][index] = alone;

    for (int variant = 0; variant < 3; variant++) begin
      case (variant)
        None:        u_none.trace(key, operand, toggles, sharper, product, cycles);
        RandomStart: u_random_start.trace(key, operand, toggles, sharper, product, cycles);
        default:     u_shuffle.trace(key, operand, toggles, sharper, product, cycles);
      endcase
      measured[variant][index] = columns_of(toggles, Noise);
      measured[Sharper+variant][index] = columns_of(sharper, Noise);
      if (product != expected) $fatal(1, "variant %0d: the product is wrong", variant);
      if (!(order_cycles[variant] inside {0, cycles})) $fatal(1, "the time varies");
      order_cycles[variant] = cycles;
    end
  endtask

  initial begin
    automatic bit holds = 1;

    // Until the reset has taken hold, the registers hold noise.
    $assertoff;
    u_none.reset();
    u_random_start.reset();
    u_shuffle.reset();
    $asserton;

    $display("key  probe    hiding       best cycle  summed  control  finished sums  true key  decoy");
    for (int k = 0; k < Keys; k++) begin
      key = draw_key();
      foreach (decoys[d]) decoys[d] = draw_key();
      for (int index = 0; index < Traces; index++) record(index);
      for (int variant = 0; variant < Sharper + 3; variant++) begin
        automatic hiding_e hiding = hiding_e'(variant % Sharper);
        automatic string probe = variant < Sharper ? "whole" : "sharper";
        automatic real single = best_cycle(variant, 0), summed = score(variant, Total, 0);
        automatic real control = best_cycle(variant, 1);
        automatic real finished = score(variant, Clearing, 0);
        $display("%3d  %-8s %-11s %11.1f %7.1f %8.1f %14.1f %9.1f %6.1f", k, probe, hiding.name(),
                 single, summed, control, finished, score(variant, Total, 0, TrueKey),
                 score(variant, Total, 0, Decoy));
        holds &= control < Threshold && score(variant, Total, 1) < Threshold;
        case (variant)
          None:        holds &= single > Threshold && summed > Threshold;
          RandomStart: holds &= summed > Threshold;
          Shuffle:     holds &= single < Threshold && summed < Threshold;
          // No order hides the finished sums, and the manual says so.
          default:     holds &= finished > Threshold;
        endcase
      end
    end
    $display("cycles from the first load to the first pass: %0d, %0d and %0d", order_cycles[None],
             order_cycles[RandomStart], order_cycles[Shuffle]);
    if (!holds) $fatal(1, "a score is on the wrong side of the threshold");
    $display("leakage: in the additions, found with None and RandomStart and not with Shuffle");
    $display("leakage: in the finished sums, found with all three by the sharper probe");
    $finish;
  end
endmodule

// The scenarios, each a list of phases.

import * as settings from "./settings.ts";

/** The names of the functions in work.ts. */
type Work = "single" | "roundTrip" | "batch" | "stream" | "rotate" | "envelope";

/** One kind of work, over one protocol, at a fixed rate. */
export interface Phase {
  name: string;
  work: Work;
  protocol: settings.Protocol;
  /** Iterations a second. They start on time however slow the earlier ones are. */
  rate: number;
  start: number;
  seconds: number;
  /** Whether the server may shed this load. Such a phase makes no retries and has no speed limit. */
  overload: boolean;
}

interface Scenario {
  rate: number;
  seconds: number;
  phases(rate: number, seconds: number): Phase[];
}

const scenarios: Record<string, Scenario> = {
  smoke: {
    rate: 4,
    seconds: 3,
    phases: (rate, seconds) =>
      (["roundTrip", "batch", "stream"] as const).flatMap((work) => load(work, rate, seconds)),
  },
  steady: { rate: 500, seconds: 60, phases: (rate, seconds) => load("single", rate, seconds) },
  ramp: {
    rate: 10_000,
    seconds: 100,
    phases: (rate, seconds) =>
      inTurn(
        seconds,
        Array.from({ length: 10 }, (_, step) => ({
          label: `step${step + 1}`,
          rate: (rate * (step + 1)) / 10,
          overload: step > 0,
        })),
      ),
  },
  spike: {
    rate: 300,
    seconds: 60,
    phases: (rate, seconds) =>
      inTurn(seconds, [
        { label: "before", rate, overload: false },
        { label: "spike", rate: 10 * rate, overload: true },
        { label: "recovery", rate, overload: true },
        { label: "after", rate, overload: false },
      ]),
  },
  soak: {
    rate: 200,
    seconds: 1800,
    phases: (rate, seconds) => [
      ...load("roundTrip", rate, seconds),
      ...load("batch", rate / 50, seconds),
      ...load("stream", rate / 50, seconds),
    ],
  },
  batch: { rate: 50, seconds: 60, phases: (rate, seconds) => load("batch", rate, seconds) },
  stream: { rate: 50, seconds: 60, phases: (rate, seconds) => load("stream", rate, seconds) },
  rotation: {
    rate: 100,
    seconds: 30,
    phases: (rate, seconds) => [
      ...load("roundTrip", rate, seconds),
      ...load("single", rate, seconds),
      ...load("rotate", 2, seconds),
    ],
  },
  envelope: {
    rate: 100,
    seconds: 30,
    phases: (rate, seconds) => [...load("envelope", rate, seconds), ...load("rotate", 2, seconds)],
  },
};

export const phases = plan();

/** Milliseconds. Calls of many items, and changes to the store, take longer than single ones. */
export function p99Limit({ work }: Phase): number {
  const usual = ["single", "roundTrip", "envelope"].includes(work) ? 50 : 250;
  // So short a run is mostly handshakes.
  return settings.p99 ?? (settings.scenario === "smoke" ? 1000 : usual);
}

function plan(): Phase[] {
  const scenario = scenarios[settings.scenario];
  if (!scenario)
    throw new Error(`the scenario must be one of ${Object.keys(scenarios).join(", ")}`);
  const planned = scenario.phases(
    settings.rate ?? scenario.rate,
    settings.seconds ?? scenario.seconds,
  );
  if (planned.length === 0) throw new Error("only gRPC carries streams");
  return planned;
}

/** Shares `rate` among the protocols that can carry the work. */
function load(work: Work, rate: number, seconds: number): Phase[] {
  const protocols = settings.protocols.filter((each) => work !== "stream" || each === "grpc");
  return protocols.map((protocol) => ({
    name: `${work}-${protocol}`,
    work,
    protocol,
    rate: Math.ceil(rate / protocols.length),
    start: 0,
    seconds,
    overload: false,
  }));
}

/** Single decapsulations, in steps that share `total` seconds. */
function inTurn(
  total: number,
  steps: { label: string; rate: number; overload: boolean }[],
): Phase[] {
  const seconds = Math.ceil(total / steps.length);
  return steps.flatMap(({ label, rate, overload }, index) =>
    load("single", rate, seconds).map((phase) => ({
      ...phase,
      name: `${label}-${phase.protocol}`,
      start: index * seconds,
      overload,
    })),
  );
}

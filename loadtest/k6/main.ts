// The script that k6 runs; ./run starts it.

import exec from "k6/execution";
import { Counter } from "k6/metrics";
import type { Options, Scenario } from "k6/options";
import { type Phase, p99Limit, phases } from "./plan.ts";
import { report, type Summary } from "./report.ts";
import { describe, fail } from "./retry.ts";
import * as settings from "./settings.ts";
import { type Answer, type Sample, send } from "./transport.ts";
import { batch, envelope, rotate, roundTrip, single, stream } from "./work.ts";

const SAMPLES = 67;
/** k6 cuts off what is still running after a phase, and counts it nowhere. */
const unfinished = new Counter("unfinished_iterations");

export const options: Options = {
  scenarios: Object.fromEntries(phases.map((phase) => [phase.name, scenario(phase)])),
  thresholds: Object.fromEntries(phases.flatMap(thresholds)),
  tlsAuth: [{ cert: settings.credentials.cert, key: settings.credentials.key }],
  summaryTrendStats: ["med", "p(95)", "p(99)", "count"],
  setupTimeout: "5m",
};

/** Creates the key if it is missing, and encapsulates the samples. */
export function setup(): Sample[] {
  const [protocol, target] = [settings.protocols[0], settings.targets[0]];
  const { error } = send(protocol, target, "GetKey", {});
  if (error?.reason === "KEY_NOT_FOUND") {
    need(send(protocol, target, "CreateKey", { algorithm: settings.algorithm, allowWeak: true }));
  }
  return Array.from({ length: SAMPLES }, () => need(send(protocol, target, "Encapsulate", {})));
}

export default async function iterate(samples: Sample[]): Promise<void> {
  const phase = phases.find(({ name }) => name === exec.scenario.name) as Phase;
  unfinished.add(1);
  try {
    await { batch, envelope, rotate, roundTrip, single, stream }[phase.work](phase, samples);
  } catch (cause) {
    // k6 would log it and still pass.
    fail({ message: String(cause) });
  }
  unfinished.add(-1);
}

export function handleSummary(summary: Summary): Record<string, string> {
  const text = report(summary);
  const file = `${settings.reportFolder}/${settings.scenario}`;
  // The rest of the summary holds the samples' secrets.
  const metrics = JSON.stringify(summary.metrics, null, 2);
  return { stdout: `\n${text}\n`, [`${file}.md`]: text, [`${file}.json`]: metrics };
}

function need<T>({ reply, error }: Answer<T>): T {
  if (error) exec.test.abort(`cannot prepare the key ${settings.key}: ${describe(error)}`);
  return reply as T;
}

function scenario(phase: Phase): Scenario {
  // Enough for every call to take as long as the limit. More, made on demand, would come too late.
  const users = Math.min(4 + Math.ceil((phase.rate * p99Limit(phase)) / 500), 100);
  return {
    executor: "constant-arrival-rate",
    rate: phase.rate,
    startTime: `${phase.start}s`,
    duration: `${phase.seconds}s`,
    preAllocatedVUs: users,
    // Phases share their users only once this has passed.
    gracefulStop: phase.overload ? "2s" : "30s",
  };
}

/** k6 keeps a phase's figures only if they have thresholds, if only an empty list of them. */
function thresholds(phase: Phase): [string, string[]][] {
  const when = (applies: boolean, threshold: string) => (applies ? [threshold] : []);
  const timed = settings.judgeSpeed && !phase.overload;
  const rotating = phases.some(({ work }) => work === "rotate");
  const limits = {
    wrong_secrets: ["count==0"],
    failed_calls: ["count==0"],
    unfinished_iterations: when(!phase.overload, "count==0"),
    right_secrets: when(!phase.overload && phase.work !== "rotate", "count>0"),
    rotations: when(phase.work === "rotate", "count>0"),
    new_version_secrets: when(
      rotating && ["roundTrip", "envelope"].includes(phase.work),
      "count>0",
    ),
    latency: when(timed, `p(99)<${p99Limit(phase)}`),
    dropped_iterations: when(timed, `count<=${Math.floor((phase.rate * phase.seconds) / 100)}`),
    shed_calls: [],
    retries: [],
  };
  return Object.entries(limits).map(([metric, list]) => [
    `${metric}{scenario:${phase.name}}`,
    list,
  ]);
}

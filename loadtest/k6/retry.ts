// Calls as a client should make them: taking turns among replicas, and retrying what may be retried.

import { sleep } from "k6";
import exec from "k6/execution";
import { Counter, Trend } from "k6/metrics";
import { attempts, targets } from "./settings.ts";
import type { Answer, Refusal } from "./transport.ts";

const latency = new Trend("latency", true);
const retries = new Counter("retries");
const shed = new Counter("shed_calls");
const failed = new Counter("failed_calls");

let turn = __VU;
let hasComplained = false;

/**
 * Returns the reply, or nothing after counting why there is none. The latency includes retries.
 * Under `overload` there is one attempt, so that retries do not add to the planned load.
 */
export async function call<T>(
  overload: boolean,
  attempt: (target: string) => Answer<T> | Promise<Answer<T>>,
): Promise<T | undefined> {
  const started = exec.instance.currentTestRunDuration;
  for (let failures = 1; ; failures++) {
    const { reply, error } = await attempt(targets[turn++ % targets.length]);
    if (!error) {
      latency.add(exec.instance.currentTestRunDuration - started);
      return reply;
    }
    if (error.retryable && overload) {
      shed.add(1);
      return undefined;
    }
    if (!error.retryable || failures >= attempts) {
      fail(error);
      return undefined;
    }
    retries.add(1);
    sleep(pause(failures, error));
  }
}

/** Counts a failure, and prints each virtual user's first. */
export function fail(error: Refusal): void {
  failed.add(1);
  if (!hasComplained) console.error(describe(error));
  hasComplained = true;
}

export function describe({ reason, message }: Refusal): string {
  return reason ? `${reason}: ${message}` : message;
}

/** Seconds: the server's hint, and 50 ms doubling up to 1.6 s, less up to half at random. */
function pause(failures: number, { retryDelay }: Refusal): number {
  const backOff = 0.05 * 2 ** Math.min(failures - 1, 5);
  return Number.parseFloat(retryDelay ?? "0") + backOff * (1 - Math.random() / 2);
}

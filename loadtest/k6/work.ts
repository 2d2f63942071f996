// What one iteration does. Every secret that comes back is compared with the original.

import { b64encode } from "k6/encoding";
import exec from "k6/execution";
import { Counter } from "k6/metrics";
import type { Phase } from "./plan.ts";
import { call } from "./retry.ts";
import { batchSize, tamper } from "./settings.ts";
import {
  type Answer,
  type Item,
  type Refusal,
  type Result,
  type Sample,
  send,
  sendStream,
} from "./transport.ts";

const rightSecrets = new Counter("right_secrets");
const wrongSecrets = new Counter("wrong_secrets");
const newVersionSecrets = new Counter("new_version_secrets");
const rotations = new Counter("rotations");

/** Decapsulates one of the samples made before the test. After a rotation its version is old. */
export async function single(phase: Phase, samples: Sample[]): Promise<void> {
  await decapsulate(phase, pick(samples, 1)[0]);
}

/** Encapsulates to the primary version on one replica, and decapsulates on the next. */
export async function roundTrip(phase: Phase, samples: Sample[]): Promise<void> {
  const sample = await call(phase.overload, (to) => send(phase.protocol, to, "Encapsulate", {}));
  if (sample && (await decapsulate(phase, sample)) && sample.version > samples[0].version) {
    newVersionSecrets.add(1);
  }
}

export async function batch(phase: Phase, samples: Sample[]): Promise<void> {
  const sent = pick(samples, batchSize);
  await call(phase.overload, (to) => {
    const { reply, error } = send(phase.protocol, to, "BatchDecapsulate", {
      items: sent.map(item),
    });
    return compare(sent, reply?.results ?? [], error);
  });
}

export async function stream(phase: Phase, samples: Sample[]): Promise<void> {
  const sent = pick(samples, batchSize);
  await call(phase.overload, async (to) => {
    const { results, error } = await sendStream(to, sent.map(item));
    return compare(sent, results, error);
  });
}

/** Seals a random secret, rewraps it, and opens both envelopes. Each call goes to the next replica. */
export async function envelope(phase: Phase, samples: Sample[]): Promise<void> {
  const ask = <M extends "Seal" | "Rewrap" | "Open">(method: M, request: object) =>
    call(phase.overload, (to) => send(phase.protocol, to, method, request));
  const plaintext = b64encode(crypto.randomUUID());
  const aad = b64encode(`row ${exec.scenario.iterationInTest}`);
  const sealed = await ask("Seal", { plaintext: tampered(plaintext), aad });
  const moved = sealed && (await ask("Rewrap", { envelope: sealed.envelope, aad }));
  if (!sealed || !moved) return;
  for (const { envelope, version } of [sealed, moved]) {
    const opened = await ask("Open", { envelope, aad });
    if (!opened) return;
    const isRight = opened.plaintext === plaintext;
    (isRight ? rightSecrets : wrongSecrets).add(1);
    if (isRight && version > samples[0].version) newVersionSecrets.add(1);
  }
}

export async function rotate(phase: Phase): Promise<void> {
  // With an id, a retry cannot rotate a second time.
  const request = { requestId: crypto.randomUUID() };
  if (await call(phase.overload, (to) => send(phase.protocol, to, "RotateKey", request))) {
    rotations.add(1);
  }
}

function decapsulate(phase: Phase, sample: Sample): Promise<boolean | undefined> {
  return call(phase.overload, (to) => {
    const { reply, error } = send(phase.protocol, to, "Decapsulate", item(sample));
    return compare([sample], reply ? [reply] : [], error);
  });
}

/** Counts each secret as right or wrong. A call has failed if any of its items has no secret. */
function compare(sent: Sample[], results: Result[], callError?: Refusal): Answer<boolean> {
  let [right, wrong, error] = [0, 0, callError];
  for (const [index, sample] of sent.entries()) {
    const result: Result | undefined = results[index];
    if (!result?.sharedSecret) error ??= result?.error ?? { message: "an item got no result" };
    else if (result.sharedSecret === sample.sharedSecret) right++;
    else wrong++;
  }
  rightSecrets.add(right);
  if (wrong > 0) wrongSecrets.add(wrong);
  return error ? { error } : { reply: wrong === 0 };
}

/** Neighbours differ, so results in the wrong order are wrong. */
function pick(samples: Sample[], count: number): Sample[] {
  const first = exec.scenario.iterationInTest;
  return Array.from({ length: count }, (_, index) => samples[(first + index) % samples.length]);
}

function item({ version, ciphertext }: Sample): Item {
  return { version, ciphertext: tampered(ciphertext) };
}

function tampered(base64: string): string {
  if (!tamper || exec.scenario.iterationInTest % 10 !== 0) return base64;
  return (base64.startsWith("A") ? "B" : "A") + base64.slice(1);
}

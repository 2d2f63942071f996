// One attempt at a call, over either protocol, with the same messages and errors.

import http from "k6/http";
import grpc from "k6/net/grpc";
import { credentials, key, type Protocol, targets } from "./settings.ts";

/** kem.v1.Error. */
export interface Refusal {
  reason?: string;
  message: string;
  retryable?: boolean;
  retryDelay?: string | null;
}

export interface Item {
  version: number;
  ciphertext: string;
}

export interface Result {
  sharedSecret?: string;
  error?: Refusal;
}

export interface Sample extends Item {
  sharedSecret: string;
}

interface Replies {
  CreateKey: object;
  GetKey: { algorithm: string };
  RotateKey: object;
  Encapsulate: Sample;
  Decapsulate: Result;
  BatchDecapsulate: { results: Result[] };
  Seal: { envelope: string; version: number };
  Open: { plaintext: string };
  Rewrap: { envelope: string; version: number };
}

export type Answer<T> = { reply: T; error?: undefined } | { reply?: undefined; error: Refusal };

export function send<M extends keyof Replies>(
  protocol: Protocol,
  target: string,
  method: M,
  request: object,
): Answer<Replies[M]> {
  const transport = protocol === "grpc" ? sendGrpc : sendHttp;
  // Rewrap has no such field: the envelope names its key.
  const named = method === "Rewrap" ? request : { name: key, ...request };
  return transport(target, method, named) as Answer<Replies[M]>;
}

/** Sends the items on a new stream. The results are in the items' order, with gaps if it broke. */
export function sendStream(
  target: string,
  items: Item[],
): Promise<{ results: Result[]; error?: Refusal }> {
  return new Promise((resolve) => {
    const results: Result[] = [];
    try {
      const stream = new grpc.Stream(connected(target), `${SERVICE}/StreamDecapsulate`, PARAMS);
      stream.on("data", (data) => {
        const reply = data as Result & { id: string };
        results[Number(reply.id)] = reply;
      });
      stream.on("error", (status) =>
        resolve({ results, error: refusal(target, status as Status) }),
      );
      stream.on("end", () => resolve({ results }));
      for (const [id, item] of items.entries()) stream.write({ id, name: key, ...item });
      stream.end();
    } catch (cause) {
      resolve({ results, error: unreachable(cause) });
    }
  });
}

function sendHttp(target: string, method: keyof Replies, request: object): Answer<unknown> {
  const url = `https://${target}/v1${PATHS[method]}`;
  const params = { ...PARAMS, headers: { "content-type": "application/json" } };
  const response =
    method === "GetKey" ? http.get(url, params) : http.post(url, JSON.stringify(request), params);
  if (response.error && response.status < 400) return { error: unreachable(response.error) };
  if (!response.headers["Content-Type"]?.startsWith("application/json")) {
    // A proxy's own reply.
    return { error: { message: `HTTP ${response.status}`, retryable: response.status > 500 } };
  }
  const body = JSON.parse(response.body as string);
  return response.status === 200 ? { reply: body } : { error: body.error };
}

function sendGrpc(target: string, method: keyof Replies, request: object): Answer<unknown> {
  try {
    const response = connected(target).invoke(`${SERVICE}/${method}`, request, PARAMS);
    if (response.status === grpc.StatusOK) return { reply: response.message };
    return { error: refusal(target, response.error as Status) };
  } catch (cause) {
    return { error: unreachable(cause) };
  }
}

/** google.rpc.Status. */
interface Status {
  code: number;
  message: string;
  details?: { reason?: string; retryDelay?: string }[];
}

function refusal(target: string, { code, message, details }: Status): Refusal {
  const reason = details?.find((detail) => detail.reason)?.reason;
  const retryDelay = details?.find((detail) => detail.retryDelay)?.retryDelay;
  if (reason) return { reason, message, retryable: Boolean(retryDelay), retryDelay };
  // Without a reason it is the connection's failure. A new one skips the library's long back-off.
  const channel = channels.get(target);
  if (channel) channel.usable = false;
  return { message, retryable: TRANSPORT_CODES.includes(Number(code)) };
}

function unreachable(cause: unknown): Refusal {
  return { message: String(cause), retryable: true };
}

function connected(target: string): grpc.Client {
  const channel = channels.get(target);
  if (!channel) throw new Error(`${target} is not a target`);
  if (!channel.usable) {
    const tls = { cacerts: [credentials.ca], cert: credentials.cert, key: credentials.key };
    channel.client.close();
    channel.client.connect(target, { timeout: "5s", tls } as grpc.ConnectParams);
    channel.usable = true;
  }
  return channel.client;
}

const channels = new Map(
  targets.map((target) => {
    const client = new grpc.Client();
    client.load(["../../proto", "."], "kem/v1/kem.proto", "error_details.proto");
    return [target, { client, usable: false }];
  }),
);

const SERVICE = "kem.v1.KemService";
const PARAMS = { timeout: "30s" };
/** DEADLINE_EXCEEDED and UNAVAILABLE. */
const TRANSPORT_CODES = [4, 14];
const PATHS: Record<keyof Replies, string> = {
  CreateKey: "/keys",
  GetKey: `/keys/${key}`,
  RotateKey: `/keys/${key}/rotate`,
  Encapsulate: `/keys/${key}/encapsulate`,
  Decapsulate: `/keys/${key}/decapsulate`,
  BatchDecapsulate: `/keys/${key}/batch-decapsulate`,
  Seal: `/keys/${key}/seal`,
  Open: `/keys/${key}/open`,
  Rewrap: "/envelopes/rewrap",
};

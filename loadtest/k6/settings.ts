// What the environment asks for. docs/load-testing.md lists the variables.

export type Protocol = "grpc" | "http";

export const scenario = text("KEM_SCENARIO", "smoke").toLowerCase();
export const algorithm = text("KEM_ALGORITHM", "ml-kem-768").toLowerCase();
/** Every version that a test adds stays, so each scenario has a key of its own. */
export const key = text("KEM_KEY", `k6.${scenario}.${algorithm}`);
/** Each replica's HOST:PORT. */
export const targets = text("KEM_TARGET", "localhost:8443").split(",").map(address);
export const protocols = chosenProtocols();
export const rate = count("KEM_RATE");
export const seconds = count("KEM_SECONDS");
export const batchSize = count("KEM_BATCH") ?? 64;
export const attempts = count("KEM_ATTEMPTS") ?? 8;
export const p99 = count("KEM_P99_MS");
export const judgeSpeed = flag("KEM_JUDGE_SPEED", true);
/** Alters some ciphertexts, so that the server really does return wrong secrets. */
export const tamper = flag("KEM_TAMPER", false);
export const reportFolder = text("KEM_REPORT", ".");

const folder = text("KEM_CREDENTIALS", "../../kemd-data/admin");
export const credentials = {
  ca: open(`${folder}/ca.pem`),
  cert: open(`${folder}/cert.pem`),
  key: open(`${folder}/key.pem`),
};

function text(name: string, fallback: string): string {
  return __ENV[name]?.trim() || fallback;
}

function count(name: string): number | undefined {
  const value = text(name, "");
  if (value === "") return undefined;
  if (!/^[1-9]\d*$/.test(value)) throw new Error(`${name} must be a whole number above zero`);
  return Number(value);
}

function flag(name: string, fallback: boolean): boolean {
  const value = text(name, String(fallback)).toLowerCase();
  if (!/^(true|false|1|0)$/.test(value)) throw new Error(`${name} must be true or false`);
  return value === "true" || value === "1";
}

function address(url: string): string {
  const match = /^(?:https:\/\/)?([^/\s]+?)(:\d+)?\/?$/i.exec(url.trim());
  if (!match) throw new Error(`KEM_TARGET: "${url}" is not https://HOST:PORT`);
  return `${match[1]}${match[2] ?? ":443"}`;
}

function chosenProtocols(): Protocol[] {
  const name = text("KEM_PROTOCOL", "both").toLowerCase();
  if (name === "both") return ["grpc", "http"];
  if (name === "grpc" || name === "http") return [name];
  throw new Error("KEM_PROTOCOL must be grpc, http or both");
}

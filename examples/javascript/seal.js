// Seals an envelope to a key that kemd publishes. docs/formats.md gives the format.

import {
  KEM_ML_KEM_512,
  KEM_ML_KEM_768,
  KEM_ML_KEM_1024,
  KEM_MLKEM768_X25519,
} from "@panva/hpke-noble";
import { AEAD_AES_256_GCM, CipherSuite, concat, I2OSP, KDF_HKDF_SHA256 } from "hpke";

const KEMS = new Map([
  ["ml-kem-512", KEM_ML_KEM_512],
  ["ml-kem-768", KEM_ML_KEM_768],
  ["ml-kem-1024", KEM_ML_KEM_1024],
  ["x-wing", KEM_MLKEM768_X25519],
]);

/**
 * @param {string} url of the key's `public-key` route
 * @param {string} plaintext
 * @param {string} context is not stored, and opening takes the same
 * @returns {Promise<Uint8Array>}
 */
export async function seal(url, plaintext, context) {
  const key = await (await fetch(url)).json();
  const kem = KEMS.get(key.algorithm);
  if (!kem) throw new Error(key.error?.message ?? `this page cannot seal to ${key.algorithm}`);
  const suite = new CipherSuite(kem, KDF_HKDF_SHA256, AEAD_AES_256_GCM);
  const raw = Uint8Array.from(atob(key.publicKey), (byte) => byte.charCodeAt(0));
  const utf8 = new TextEncoder();
  const header = concat(
    utf8.encode("KEME\x01"),
    ...[suite.KEM, suite.KDF, suite.AEAD].map(({ id }) => I2OSP(id, 2)),
    I2OSP(key.version, 4),
    new Uint8Array(await crypto.subtle.digest("SHA-256", raw)),
    I2OSP(key.name.length, 1),
    utf8.encode(key.name),
  );
  const publicKey = await suite.DeserializePublicKey(raw);
  const options = { info: header, aad: utf8.encode(context) };
  const sealed = await suite.Seal(publicKey, utf8.encode(plaintext), options);
  return concat(header, sealed.encapsulatedSecret, sealed.ciphertext);
}

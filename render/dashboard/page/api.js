// @ts-check
// The server's answers, as report.go writes them, and the page's own address.

/**
 * @typedef {object} Summary
 * @property {number} id
 * @property {string} name
 * @property {"running" | "finished" | "cancelled" | "failed"} state
 * @property {string} mode
 * @property {number} seconds
 * @property {number} rowsRead
 * @property {number} rowsWritten
 * @property {number} bytesRead
 * @property {number} bytesTotal 0 if it is unknown
 * @property {string} watermark empty if there is none
 * @property {number} checkpoints
 * @property {number} restarts
 */

/**
 * @typedef {object} Step
 * @property {string} name
 * @property {string} detail
 * @property {number} task
 * @property {number} parallelism
 * @property {{from: number, label: string}[]} inputs
 * @property {number} rowsIn
 * @property {number} rowsOut
 * @property {Record<string, number>} dropped
 * @property {number} stateEntries
 * @property {number} stateBytes
 * @property {string} watermark
 * @property {number[]} backpressure seconds waited, by subtask; empty on one thread
 */

/** @typedef {{number: number, taken: string, seconds: number, bytes: number, path: string}} Checkpoint */
/** @typedef {{time: string, text: string, restarted: boolean}} Failure */
/** @typedef {Summary & {steps: Step[], recentCheckpoints: Checkpoint[], failures: Failure[], notes: string[]}} Job */

/** Refusal is an answer other than success. */
export class Refusal extends Error {
  /** @param {number} status */
  constructor(status) {
    super(`the server answered ${status}`);
    this.status = status;
  }
}

/** @param {"token" | "job"} name */
export const fromAddress = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** @param {number} [job] left out for the list */
export const addressOf = (job) => `#token=${encodeURIComponent(fromAddress("token"))}${job === undefined ? "" : `&job=${job}`}`;

/** @param {string} method @param {string} path */
async function request(method, path) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(fromAddress("token"))}` };
  const response = await fetch(path, { method, headers, signal: AbortSignal.timeout(10_000) });
  if (!response.ok) throw new Refusal(response.status);
  return response;
}

/** @returns {Promise<Summary[]>} */
export const fetchJobs = async () => (await request("GET", "api/jobs")).json();

/** @param {string} id @returns {Promise<Job>} */
export const fetchJob = async (id) => (await request("GET", `api/jobs/${encodeURIComponent(id)}`)).json();

/** @param {string} id */
export const cancelJob = (id) => request("POST", `api/jobs/${id}/cancel`);

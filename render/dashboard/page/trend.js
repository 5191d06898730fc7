// @ts-check
// Works out rates from the totals that the server gives.

/** @import {Summary} from "./api.js" */

const SAMPLES_KEPT = 60;
/** A rate spans a few samples, since rows come in batches. */
const SAMPLES_IN_A_RATE = 3;
/** Samples closer than this would make a rate jump. */
const LEAST_SECONDS_APART = 0.25;

/**
 * Trend is the last samples of one job.
 * @template {Summary} Sample
 */
export class Trend {
  /** @type {Sample[]} */
  #samples = [];

  /** @param {Sample} job */
  add(job) {
    const last = this.#samples.at(-1);
    if (last && (last.id !== job.id || last.restarts !== job.restarts || last.rowsRead > job.rowsRead)) {
      this.#samples = []; // the totals have begun again
    } else if (last && job.seconds - last.seconds < LEAST_SECONDS_APART) {
      this.#samples.pop();
    }
    this.#samples = [...this.#samples, job].slice(-SAMPLES_KEPT - 1);
    return this;
  }

  /**
   * Returns how fast a total grows each second, if that is known yet. For a job that
   * has ended it is the average, unless a restart has reset the total.
   * @param {(job: Sample) => number} total
   */
  rate(total) {
    const last = this.#samples.at(-1);
    if (last && total(last) < 0) return undefined;
    if (!last || last.state === "running") return this.rates(total).at(-1);
    return last.restarts === 0 && last.seconds > 0 ? total(last) / last.seconds : undefined;
  }

  /** @param {(job: Sample) => number} total */
  rates(total) {
    return this.#samples.slice(1).map((now, i) => {
      const before = this.#samples[Math.max(i + 1 - SAMPLES_IN_A_RATE, 0)];
      return Math.max(total(now) - total(before), 0) / (now.seconds - before.seconds);
    });
  }
}

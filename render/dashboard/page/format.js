// @ts-check
// Writes figures for people.

export const NONE = "–";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} n */
export const count = (n) => (n < 0 ? NONE : n.toLocaleString("en")); // a cluster may not tell

/** @param {number} n @param {string} one @param {string} many */
export const counted = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;

/** @param {number | undefined} perSecond */
export const rate = (perSecond) => (perSecond === undefined ? NONE : `${compact.format(perSecond)}/s`);

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} n */
export function bytes(n) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), units.length - 1);
  const scaled = n / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 10 ? 1 : 0)} ${units[power]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 0.001) return "<1 ms";
  if (seconds < 1) return `${Math.floor(seconds * 1000)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

/** @param {string} instant in RFC 3339 */
export const moment = (instant) => new Date(instant).toLocaleString("sv"); // Sweden writes dates as SQL does

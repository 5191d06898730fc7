// @ts-check
// The list of jobs.

import { addressOf } from "./api.js";
import { html, table } from "./dom.js";
import { NONE, count, duration, rate } from "./format.js";

/** @import {Summary} from "./api.js" */
/** @import {Trend} from "./trend.js" */

/** @param {Summary} job */
export const stateBadge = (job) => html("span", { class: `badge ${job.state}` }, job.state);

/** @param {Summary} job */
export const cancelButton = (job) =>
  job.state === "running" && html("button", { "data-cancel": job.id, "aria-label": `Cancel job ${job.id}` }, "Cancel");

/** @param {Summary[]} jobs oldest first @param {Map<number, Trend<Summary>>} trends */
export function listView(jobs, trends) {
  const heading = html("div", { class: "heading" }, html("h1", {}, "Jobs"), html("span", { class: "faint" }, tally(jobs)));
  if (jobs.length === 0) {
    return [heading, html("p", { class: "panel empty" }, "No job has run yet. An INSERT, an Execute or a query after %%bg will appear here.")];
  }
  return [heading, table([
    { title: "ID", kind: "number faint", cell: (job) => String(job.id) },
    { title: "Job", kind: "wide", cell: (job) => html("a", { href: addressOf(job.id) }, job.name || `job ${job.id}`) },
    { title: "State", cell: stateBadge },
    { title: "Mode", cell: (job) => job.mode },
    { title: "Time", kind: "number", cell: (job) => duration(job.seconds) },
    { title: "Read", kind: "number", cell: (job) => count(job.rowsRead) },
    { title: "Rate", kind: "number", cell: (job) => (job.state === "running" ? rate(trends.get(job.id)?.rate((j) => j.rowsRead)) : NONE) },
    { title: "Written", kind: "number", cell: (job) => count(job.rowsWritten) },
    { title: "Checkpoints", kind: "number", cell: (job) => count(job.checkpoints) },
    { title: "Restarts", kind: "number", cell: (job) => count(job.restarts) },
    { title: "", cell: cancelButton },
  ], jobs.toReversed())];
}

/** @param {Summary[]} jobs */
function tally(jobs) {
  return ["running", "failed", "finished", "cancelled"]
    .map((state) => ({ state, n: jobs.filter((job) => job.state === state).length }))
    .filter(({ n }) => n > 0)
    .map(({ state, n }) => `${n} ${state}`)
    .join(" · ");
}

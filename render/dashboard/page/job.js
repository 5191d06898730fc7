// @ts-check
// The page of one job.

import { addressOf } from "./api.js";
import { html, svg, table } from "./dom.js";
import { NONE, bytes, count, counted, duration, moment, percent, rate } from "./format.js";
import { graph } from "./graph.js";
import { cancelButton, stateBadge } from "./list.js";

/** @import {Checkpoint, Failure, Job, Step} from "./api.js" */
/** @import {Child} from "./dom.js" */
/** @import {Trend} from "./trend.js" */

/** @param {Job} job @param {Trend<Job>} trend */
export function jobView(job, trend) {
  const failures = section("Failures", job.failures.map(failure));
  return [
    heading(job),
    tiles(job, trend),
    job.state === "failed" ? failures : section("", []),
    section("Notes", job.notes.map((note) => html("p", { class: "panel note" }, note))),
    section("Job graph", job.steps.length > 0 ? [graph(job, trend)] : []),
    job.state === "failed" ? section("", []) : failures,
    section("Checkpoints", job.mode === "streaming" || job.checkpoints > 0 ? [checkpoints(job.recentCheckpoints)] : []),
  ];
}

/** An empty section stays in place, hidden, so that the others keep their elements. @param {string} title @param {Child[]} content */
const section = (title, content) =>
  content.length > 0 ? html("section", { "aria-label": title }, html("h2", {}, title), ...content) : html("section", { hidden: "" });

/** @param {Job} job */
function heading(job) {
  const facts = [`job ${job.id}`, job.mode, duration(job.seconds)];
  if (job.state === "running" && job.bytesTotal > 0) facts.push(`${percent(Math.min(job.bytesRead / job.bytesTotal, 1))} of ${bytes(job.bytesTotal)} read`);
  if (job.restarts > 0) facts.push(counted(job.restarts, "restart"));
  return html("div", { class: "heading" },
    html("a", { href: addressOf(), class: "back" }, "Jobs"), html("h1", {}, job.name), stateBadge(job),
    html("span", { class: "faint" }, facts.join(" · ")), cancelButton(job));
}

/** @param {Job} job @param {Trend<Job>} trend */
function tiles(job, trend) {
  /** @param {string} title @param {(job: Job) => number} total */
  const rows = (title, total) => {
    const perSecond = trend.rate(total);
    const remark = rate(perSecond) + (job.state !== "running" && perSecond !== undefined ? " on average" : "");
    return tile(title, count(total(job)), remark, job.state === "running" && sparkline(trend.rates(total)));
  };
  /** @param {(step: Step) => number} figure */
  const sum = (figure) => job.steps.reduce((total, step) => total + figure(step), 0);
  const [day, time] = job.watermark.split(" ");
  const last = job.recentCheckpoints.at(0);
  return html("div", { class: "tiles" },
    rows("Rows read", (j) => j.rowsRead),
    rows("Rows written", (j) => j.rowsWritten),
    tile("Watermark", time ?? NONE, day || "none"),
    tile("State", bytes(sum((s) => s.stateBytes)), counted(sum((s) => s.stateEntries), "entry", "entries")),
    tile("Checkpoints", count(job.checkpoints), last ? `last: ${bytes(last.bytes)} in ${duration(last.seconds)}` : "none"));
}

/** @param {string} title @param {string} value @param {string} remark @param {Child} picture */
const tile = (title, value, remark, picture = false) =>
  html("div", { class: "panel tile", role: "group", "aria-label": title },
    html("span", { class: "faint" }, title), html("strong", {}, value), html("span", { class: "faint" }, remark), picture);

/** @param {number[]} values */
function sparkline(values) {
  if (values.length < 2) return false;
  const top = Math.max(...values) || 1;
  const points = values.map((value, i) => `${(100 * i) / (values.length - 1)},${20 - (18 * value) / top}`).join(" ");
  return svg("svg", { class: "sparkline", viewBox: "0 0 100 21", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polygon", { points: `0,21 ${points} 100,21` }), svg("polyline", { points }));
}

/** @param {Failure} f */
const failure = (f) =>
  html("div", { class: `panel failure ${f.restarted ? "survived" : ""}` },
    html("span", { class: "faint" }, `${moment(f.time)} · ${f.restarted ? "a restart followed" : "it ended the job"}`), html("pre", {}, f.text));

/** @param {Checkpoint[]} recent */
function checkpoints(recent) {
  if (recent.length === 0) {
    return html("p", { class: "panel empty" }, "None so far. An INSERT or an Execute takes them if 'execution.checkpointing.interval' is set.");
  }
  return table([
    { title: "No.", kind: "number faint", cell: (c) => String(c.number) },
    { title: "Begun", cell: (c) => moment(c.taken) },
    { title: "Took", kind: "number", cell: (c) => duration(c.seconds) },
    { title: "Size", kind: "number", cell: (c) => bytes(c.bytes) },
    { title: "Path", kind: "wide code faint", cell: (c) => c.path },
  ], recent);
}

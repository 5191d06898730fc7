// @ts-check
// The job graph: a card for each task, with its chained steps. Rows flow from left to right.

import { html, svg, update } from "./dom.js";
import { bytes, count, counted, percent, rate } from "./format.js";

/** @import {Job, Step} from "./api.js" */
/** @import {Trend} from "./trend.js" */

/** Steps are given by their indexes in the job. @typedef {{number: number, steps: number[], column: number}} Task */
/** Passes holds the columns that an edge must cross. @typedef {{from: number, to: number, label: string, passes: number[]}} Edge */

/** Flink's levels: backpressure is low above the first share, and high above the second. */
const [LOW, HIGH] = [0.1, 0.5];
/** The reasons for a drop that no query has asked for. */
const LOSSES = ["late", "malformed", "unreadable field", "retracts an absent row", "in a window that never fired"];

/** Puts each task just before its first reader. @param {Step[]} steps each after its inputs */
function layOut(steps) {
  /** @type {Map<number, Task>} */
  const tasks = new Map();
  const taskOf = steps.map((step, i) => {
    const task = tasks.get(step.task) ?? { number: step.task, steps: [], column: 0 };
    tasks.set(step.task, task);
    task.steps.push(i);
    return task;
  });
  const all = [...tasks.values()];
  for (const task of all.toReversed()) {
    for (const { from } of steps[task.steps[0]].inputs) taskOf[from].column = Math.min(taskOf[from].column, task.column - 1);
  }
  /** @type {Edge[]} */
  const edges = all.flatMap(({ steps: [to], column }) =>
    steps[to].inputs.map(({ from, label }) => ({ from, to, label, passes: range(taskOf[from].column + 1, column) })));
  return { tasks: all, edges, columns: range(Math.min(...all.map((task) => task.column)), 1) };
}

/** @param {number} start @param {number} end */
const range = (start, end) => Array.from({ length: end - start }, (_, i) => start + i);

/** The edges are left to drawEdges, as they need the cards' sizes. @param {Job} job @param {Trend<Job>} trend */
export function graph(job, trend) {
  const { tasks, edges, columns } = layOut(job.steps);
  const drawn = columns.map((column) => html("div", { class: "column" },
    ...tasks.filter((task) => task.column === column).map((task) => taskCard(task, job, trend)),
    ...edges.flatMap((edge, i) => (edge.passes.includes(column) ? [html("div", { id: `lane-${i}-${column}`, class: "lane" })] : []))));
  return html("div", { class: "panel scrolls canvas" }, html("div", { class: "graph" }, svg("svg", { id: "edges" }), ...drawn));
}

/** @param {Task} task @param {Job} job @param {Trend<Job>} trend */
function taskCard(task, job, trend) {
  const head = task.steps[0];
  const shares = job.steps[head].backpressure.flatMap((_, i) => trend.rate((j) => j.steps[head]?.backpressure[i] ?? 0) ?? []);
  const worst = Math.min(Math.max(0, ...shares), 1);
  const level = worst > HIGH ? "high" : worst > LOW ? "low" : "ok";
  const sends = job.steps.some((s) => s.task !== task.number && s.inputs.some(({ from }) => task.steps.includes(from)));
  const title = `The share of time that it waits to send, by subtask: ${shares.map((s) => percent(Math.min(s, 1))).join(", ")}`;
  return html("div", { class: `task ${level}` },
    html("div", { class: "task-title" }, html("b", {}, `Task ${task.number}`), html("span", { class: "faint" }, `×${job.steps[head].parallelism}`),
      sends && shares.length > 0 && html("span", { class: "pressure", title }, `backpressure ${percent(worst)}`)),
    ...task.steps.map((index) => stepCard(index, task, job, trend)));
}

/**
 * Leaves out what would only repeat the step above.
 * @param {number} index @param {Task} task @param {Job} job @param {Trend<Job>} trend
 */
function stepCard(index, task, job, trend) {
  const step = job.steps[index];
  /** @param {"rowsIn" | "rowsOut"} figure */
  const rows = (figure) => {
    const perSecond = job.state === "running" ? trend.rate((j) => j.steps[index]?.[figure] ?? 0) : undefined;
    return count(step[figure]) + (perSecond === undefined ? "" : ` · ${rate(perSecond)}`);
  };
  const timed = task.steps.filter((i) => job.steps[i].watermark !== "");
  const fork = forkNote(index, job.steps);
  const facts = [
    step.inputs.length > 0 && (index === task.steps[0] || fork !== false) && fact("in", rows("rowsIn")),
    fact("out", rows("rowsOut")),
    ...Object.entries(step.dropped).map(([reason, n]) => fact(reason, count(n), LOSSES.includes(reason) ? "loss" : "")),
    step.stateEntries + step.stateBytes > 0 && fact("state", `${counted(step.stateEntries, "entry", "entries")} · ${bytes(step.stateBytes)}`),
    (index === timed[0] || index === timed.at(-1)) && fact("watermark", step.watermark),
  ];
  return html("div", { id: `step-${index}`, class: "step" },
    html("b", {}, step.name), fork,
    html("div", { class: "detail code faint", title: step.detail }, step.detail), html("dl", {}, ...facts));
}

/** A chain can fork, and then a step does not read the one above it. @param {number} index @param {Step[]} steps */
function forkNote(index, steps) {
  const { task, inputs } = steps[index];
  const above = steps.findLastIndex((step, i) => i < index && step.task === task);
  return above >= 0 && inputs[0].from !== above && html("span", { class: "faint" }, ` reads ${steps[inputs[0].from].name}`);
}

/** @param {string} name @param {string} value @param {string} kind */
const fact = (name, value, kind = "") => html("div", { class: kind }, html("dt", {}, name), html("dd", {}, value));

/** Joins the cards, once they are in the document. @param {Job} job */
export function drawEdges(job) {
  const canvas = document.getElementById("edges");
  if (!canvas) return;
  const origin = canvas.getBoundingClientRect();
  /** @param {string} id */
  const boxOf = (id) => {
    const box = document.getElementById(id)?.getBoundingClientRect() ?? origin;
    return new DOMRect(box.x - origin.x, box.y - origin.y, box.width, box.height);
  };
  const { edges } = layOut(job.steps);
  update(canvas, edges.map((edge, i) => {
    const siblings = edges.filter((other) => other.to === edge.to);
    const [from, to] = [boxOf(`step-${edge.from}`), boxOf(`step-${edge.to}`)];
    const end = { x: to.left, y: to.top + (to.height * (siblings.indexOf(edge) + 0.5)) / siblings.length };
    return arrow({ x: from.right, y: from.top + from.height / 2 }, edge.passes.map((column) => boxOf(`lane-${i}-${column}`)), end, edge.label);
  }));
}

/** @typedef {{x: number, y: number}} Point */

/** @param {Point} start @param {DOMRect[]} lanes @param {Point} end @param {string} label */
function arrow(start, lanes, end, label) {
  /** @param {Point} a @param {Point} b */
  const bend = (a, b) => `C${(a.x + b.x) / 2},${a.y} ${(a.x + b.x) / 2},${b.y} ${b.x},${b.y}`;
  let [path, at] = [`M${start.x},${start.y}`, start];
  for (const lane of lanes) {
    path += `${bend(at, { x: lane.left, y: lane.top })}H${lane.right}`;
    at = { x: lane.right, y: lane.top };
  }
  return svg("g", {}, svg("title", {}, label),
    svg("path", { d: path + bend(at, { x: end.x - 7, y: end.y }) }),
    svg("polygon", { points: `${end.x - 1},${end.y} ${end.x - 9},${end.y - 4.5} ${end.x - 9},${end.y + 4.5}` }),
    svg("text", { x: (at.x + end.x) / 2, y: (at.y + end.y) / 2 - 8 }, label.length > 16 ? `${label.slice(0, 15)}…` : label));
}

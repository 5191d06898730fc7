// @ts-check
// Keeps the view that the address names up to date.

import { Refusal, addressOf, cancelJob, fetchJob, fetchJobs, fromAddress } from "./api.js";
import { update } from "./dom.js";
import { drawEdges } from "./graph.js";
import { jobView } from "./job.js";
import { listView } from "./list.js";
import { Trend } from "./trend.js";

/** @import {Job, Summary} from "./api.js" */

const REFRESH_MS = 1000;

const [view, trouble, home] = ["view", "trouble", "home"].map((id) => /** @type {HTMLElement} */ (document.getElementById(id)));

/** @type {Map<number, Trend<Summary>>} */
let listTrends = new Map();
/** @type {Trend<Job>} */
let jobTrend = new Trend();
/** Counts refreshes, so that an answer that a later one has overtaken is dropped. */
let turn = 0;
let timer = 0;

/** @param {Summary[]} jobs */
function showList(jobs) {
  listTrends = new Map(jobs.map((job) => [job.id, (listTrends.get(job.id) ?? new Trend()).add(job)]));
  document.title = "Jobs · runnel";
  update(view, listView(jobs, listTrends));
}

/** @param {Job} job */
function showJob(job) {
  document.title = `${job.name} · runnel`;
  update(view, jobView(job, jobTrend.add(job)));
  drawEdges(job);
}

/** @param {string} text empty if all is well */
function showTrouble(text) {
  if (trouble.textContent !== text) trouble.textContent = text;
  trouble.hidden = text === "";
  view.classList.toggle("stale", text !== "");
}

/** @param {unknown} error */
function explain(error) {
  if (!(error instanceof Refusal)) return "The dashboard does not answer: it has been stopped, or its program has ended.";
  if (error.status === 401) return "The token is missing or out of date. Open the whole address that %ui or the program printed.";
  return error.status === 404 ? "There is no such job. Of those that have ended, only the last are kept." : `Something went wrong: ${error.message}.`;
}

async function refresh() {
  const own = ++turn;
  const id = fromAddress("job");
  clearTimeout(timer);
  const [answer] = await Promise.allSettled([id ? fetchJob(id) : fetchJobs()]);
  if (own !== turn) return;
  if (!document.hidden) timer = setTimeout(refresh, REFRESH_MS);
  if (answer.status === "rejected") return showTrouble(explain(answer.reason));
  showTrouble("");
  if (Array.isArray(answer.value)) showList(answer.value);
  else showJob(answer.value);
}

/** Forgets old samples, which would blur the rates, and shows the view anew. */
function begin() {
  [listTrends, jobTrend] = [new Map(), new Trend()];
  home.setAttribute("href", addressOf());
  refresh();
}

view.addEventListener("click", ({ target }) => {
  const id = target instanceof HTMLElement && target.dataset.cancel;
  if (id && confirm(`Cancel job ${id}? It commits nothing beyond its last checkpoint.`)) {
    cancelJob(id).then(refresh, (error) => alert(`Job ${id} was not cancelled. ${explain(error)}`));
  }
});
addEventListener("hashchange", () => {
  view.replaceChildren();
  begin();
});
document.addEventListener("visibilitychange", () => document.hidden || begin());
begin();

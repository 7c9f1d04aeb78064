// The jobs that this page has heard of. Behind a load balancer one instance may answer a poll later than another, and a
// preflight that precedes the control tables is known to one instance alone, so no single answer can be taken as it is.
import {get} from './api.js';

/** @import {Job, Table} from './types.js' */
/** @typedef {{job: Job, tables: Set<string>, heardAt: number, report?: any}} Listed */

const FORGET_MILLIS = 15_000;
const ENDED_SHOWN = 3;

/** @type {Map<string, Listed>} */
const listed = new Map();

/** @param {Job} job */
export const isActive = job => ['RUNNING', 'PAUSED', 'STOPPING'].includes(job.state);

/** @param {Table[]} tables */
export function noteJobs(tables) {
  const now = Date.now();
  for (const {table, jobs} of tables) {
    for (const job of jobs) {
      const entry = listed.get(job.id) ?? {job, tables: new Set(), heardAt: now};
      if (isActive(entry.job)) entry.job = job;
      entry.tables.add(table);
      entry.heardAt = now;
      listed.set(job.id, entry);
    }
  }
  for (const [id, {heardAt}] of listed) {
    if (now - heardAt > FORGET_MILLIS) listed.delete(id);
  }
}

/**
 * Those under way, and then the last that ended; newest first.
 * @param {Table[]} tables
 */
export function jobsOn(tables) {
  const newest = [...listed.values()]
    .filter(entry => tables.some(({table}) => entry.tables.has(table)))
    .sort((a, b) => Date.parse(b.job.startedAt) - Date.parse(a.job.startedAt));
  return [
    ...newest.filter(({job}) => isActive(job)),
    ...newest.filter(({job}) => !isActive(job)).slice(0, ENDED_SHOWN),
  ];
}

/**
 * Fetches the reports that these jobs lack. One that this instance cannot give is asked for again at the next poll.
 * @param {Listed[]} entries
 */
export function fetchReports(entries) {
  const lacking = entries.filter(({job, report}) => !report && !isActive(job) && job.state !== 'FAILED');
  return Promise.allSettled(
    lacking.map(async entry => {
      entry.report = (await get([[...entry.tables][0], 'jobs'], {job: entry.job.id})).jobs[0].report;
    }),
  );
}

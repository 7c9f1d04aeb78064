// The page of one table.
import {get, query} from './api.js';
import {byId, h, show} from './dom.js';
import {jobsOn} from './joblist.js';
import {jobCards} from './jobs.js';
import {nextStep} from './next.js';
import {audit, instances, journal, unroutable} from './records.js';
import {routes} from './routes.js';
import {mismatches, shadow} from './shadow.js';
import {ofTable} from './subjects.js';

/** @import {Overview, Status, Table} from './types.js' */

const DEPTHS_KEPT = 40;
const PARKED_SHOWN = 20;

const explain = /** @type {HTMLFormElement} */ (byId('explain'));
const cql = /** @type {HTMLInputElement} */ (explain.elements.namedItem('cql'));

let shown = '';
/** @type {number[]} */
let depths = [];

/**
 * Fetches what the overview lacks, and gives the function that draws the page. A part that fails shows its error.
 * @param {Table} table
 * @param {Status} status
 * @param {string | null} accounts those that have been looked up
 * @param {Overview} overview
 */
export async function loadTable(table, status, accounts, {writable, stores}) {
  /** @type {(operation: string, parameters?: Record<string, string | number>) => Promise<any>} */
  const part = (operation, parameters = {}) =>
    query([table.table, operation], parameters, writable).catch(error => ({error}));
  const [log, lookedUp, parked, refused] = await Promise.all([
    part('audit'),
    accounts ? part('routes', {accounts}) : null,
    status.journal.parked ? part('parked', {limit: PARKED_SHOWN}) : null,
    part('unroutable'),
  ]);
  return () => {
    const subject = ofTable(table);
    const jobs = jobsOn([table]);
    if (shown !== table.table) turnTo(table.table);
    depths = [...depths, status.journal.entries].slice(-DEPTHS_KEPT);
    show('table-name', table.table);
    show('next', nextStep(subject, jobs, stores), unroutable(refused.unroutable ?? [], writable), failure(refused));
    show('version', `v${status.version}, ${status.settled ? 'settled' : 'settling'}${status.fixed ? ', fixed' : ''}`);
    show('routes', routes(status.routes, lookedUp?.accounts ?? {}), failure(lookedUp));
    show('jobs', jobCards(jobs, subject, writable));
    show('shadow', shadow(status.shadow));
    show('mismatches', mismatches(status.shadow));
    show('journal', journal(status, depths, parked?.parked ?? []), failure(parked));
    show('instances', instances(status));
    show('audit', failure(log) ?? audit(log.audit));
  };
}

/** @param {string} table */
function turnTo(table) {
  shown = table;
  depths = [];
  cql.value = `SELECT * FROM ${table} WHERE `;
  show('plan');
}

/** @param {{error?: Error} | null} part */
const failure = part => part?.error && h('p.problem', part.error.message);

explain.addEventListener('submit', async event => {
  event.preventDefault();
  const answer = await get([shown, 'explain'], {cql: cql.value}).catch(error => ({error}));
  show('plan', failure(answer) ?? answer.plan);
});

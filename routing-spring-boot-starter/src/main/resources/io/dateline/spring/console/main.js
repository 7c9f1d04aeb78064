// Polls the endpoint and draws one table. The address holds the table and the accounts looked up, so it can be shared.
import {alert, gate, storeAlerts, stores, troubles} from './alerts.js';
import {get, post} from './api.js';
import {ask} from './change.js';
import {byId, h, show} from './dom.js';
import {clock} from './format.js';
import {isActive, jobs, shownJobs} from './jobs.js';
import {audit, instances, journal, unroutable} from './records.js';
import {routes} from './routes.js';
import {mismatches, shadow} from './shadow.js';

const POLL_MILLIS = 1000;
const STALE_MILLIS = 6000;
const DEPTHS_KEPT = 40;

const main = document.querySelector('main');
const lookUp = byId('look-up').elements.accounts;
const reports = new Map();

/** The last answer: {at, overview, table}. */
let seen;
/** Why the last poll failed, and why the last order did. */
let failure, refusal;
let depths = [];
let round = 0;
let timer;

const place = () => new URLSearchParams(location.hash.slice(1));

async function refresh() {
  const mine = ++round;
  clearTimeout(timer);
  try {
    const overview = await get([]);
    const at = Date.now();
    const name = place().get('table');
    const table = overview.tables.find(each => name === null || each.table === name);
    const details = table?.status && await detailsOf(table);
    if (mine !== round) return;
    if (table?.table !== seen?.table?.table) changeTable(table);
    seen = {at, overview, table};
    failure = null;
    if (details) draw(table, details, overview.writable);
  } catch (error) {
    if (mine !== round) return;
    failure = error;
  }
  drawHeader();
  if (!document.hidden) timer = setTimeout(refresh, POLL_MILLIS);
}

/** A part that fails gives its error, so that the others still show. */
async function detailsOf({table, status, jobs}) {
  const part = (operation, parameters) => get([table, operation], parameters).catch(error => ({error}));
  const accounts = place().get('accounts');
  const unreported = shownJobs(jobs).filter(job => !isActive(job) && !reports.has(job.id));
  const [log, lookedUp, parked, refused, ...ended] = await Promise.all([
    part('audit'),
    accounts ? part('routes', {accounts}) : {},
    status.journal.parked ? part('parked', {limit: 20}) : {},
    part('unroutable'),
    ...unreported.map(job => part('jobs', {job: job.id})),
  ]);
  ended.flatMap(answer => answer.jobs ?? []).filter(job => job.report || job.status.state === 'FAILED')
    .forEach(job => reports.set(job.status.id, job.report));
  return {log, lookedUp, parked, refused};
}

function changeTable(table) {
  main.hidden = true;
  depths = [];
  byId('explain').elements.cql.value = `SELECT * FROM ${table?.table} WHERE `;
  show('plan');
}

function draw(table, {log, lookedUp, parked, refused}, writable) {
  const {status} = table;
  const failed = ({error}) => error && h('p.problem', error.message);
  depths = [...depths, status.journal.entries].slice(-DEPTHS_KEPT);
  show('version', `v${status.version}, ${status.settled ? 'settled' : 'settling'}${status.fixed ? ', fixed in the settings' : ''}`);
  show('routes', routes(status.routes, lookedUp.accounts ?? {}), failed(lookedUp));
  show('gate', gate(status), unroutable(refused.unroutable ?? [], writable), failed(refused));
  show('jobs', jobs(table, reports, writable));
  show('shadow', shadow(status.shadow));
  show('mismatches', mismatches(status.shadow));
  show('journal', journal(status, depths, parked.parked ?? []), failed(parked));
  show('instances', instances(status));
  show('audit', failed(log) ?? audit(log.audit));
  main.hidden = false;
}

/** Also runs by the clock, since a page that has stopped hearing from the application must not look well. */
function drawHeader() {
  const {at, overview, table} = seen ?? {};
  const stale = Boolean(failure) || Date.now() - at > STALE_MILLIS;
  const found = table ? troubles(table) : [];
  const alerts = overview ? [...storeAlerts(overview), ...found.map(trouble => alert(...trouble))] : [];
  show('alerts',
    stale && alert('bad', failure?.message ?? 'The application is slow to answer.', at && `What you see is from ${clock(at)} UTC.`),
    refusal && alert('bad', 'Your last request failed.', refusal.message),
    overview && !table && alert('warn', overview.tables.length ? 'There is no such table.' : 'This application routes no table.'),
    alerts);
  document.body.classList.toggle('stale', stale);
  main.classList.toggle('stale', stale || !table?.status);
  document.title = `${stale || alerts.length ? '⚠ ' : ''}${table ? `${table.table} · ` : ''}Dateline`;
  show('freshness', at && `${stale ? 'As of' : 'Live'} ${clock(at)} UTC`);
  if (!overview) return;
  show('stores', stores(overview));
  show('tables', overview.tables.map(each => h('a',
    {href: `#${new URLSearchParams({table: each.table})}`, 'aria-current': each === table && 'page'},
    each.table, troubles(each).length > 0 && h('span.dot', {title: 'Needs attention'}))));
}

function watch(accounts) {
  location.hash = new URLSearchParams({table: seen.table.table, ...accounts && {accounts}});
}

/** An account that returns to its cohort's route leaves the record, so one that was just changed is kept in view. */
function changed({accounts}, error) {
  refusal = error;
  if (accounts && !place().get('accounts') && !/[\s,;]/.test(accounts)) watch(accounts);
  refresh();
}

document.body.addEventListener('click', async ({target}) => {
  const data = target.closest('button')?.dataset;
  if (!data || !seen?.table?.status) return;
  if (data.change) {
    ask(data, seen.table, seen.overview.writable, changed);
  } else if (data.order) {
    refusal = await post([seen.table.table, data.order], {job: data.job}).then(() => null, error => error);
    refresh();
  }
});
byId('look-up').addEventListener('submit', event => {
  event.preventDefault();
  watch(lookUp.value.trim());
});
byId('explain').addEventListener('submit', async event => {
  event.preventDefault();
  const {plan, error} = await get([seen.table.table, 'explain'], new FormData(event.target)).catch(error => ({error}));
  show('plan', plan ?? h('span.problem', error.message));
});
document.addEventListener('visibilitychange', refresh);
addEventListener('hashchange', arrive);
setInterval(drawHeader, POLL_MILLIS);
arrive();

function arrive() {
  lookUp.value = place().get('accounts') ?? '';
  refresh();
}

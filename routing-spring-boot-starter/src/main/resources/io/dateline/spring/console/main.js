// Polls the endpoint, and draws the overview or one table. The address says which, so it can be shared.
import {alert, storeChips, storeTroubles, tableTroubles} from './alerts.js';
import {get, post} from './api.js';
import {ask} from './change.js';
import {byId, h, show} from './dom.js';
import {clock} from './format.js';
import {fetchReports, jobsOn, noteJobs} from './joblist.js';
import {overviewPage} from './overview.js';
import {subjectAt} from './subjects.js';
import {loadTable} from './table.js';

/** @import {Overview, Table} from './types.js' */
/** @import {RequestError} from './api.js' */
/** @import {Trouble} from './alerts.js' */

const POLL_MILLIS = 1000;
const STALE_MILLIS = 6000;

const main = /** @type {HTMLElement} */ (document.querySelector('main'));
const lookUp = /** @type {HTMLTextAreaElement} */ (document.querySelector('#look-up textarea'));

/** @type {{at: number, overview: Overview, name: string | null, table?: Table} | undefined} */
let seen;
/** @type {RequestError | undefined} */
let pollFailure;
/** @type {RequestError | undefined} */
let orderFailure;
let round = 0;
let timer = 0;

const place = () => new URLSearchParams(location.hash.slice(1));

async function refresh() {
  const mine = ++round;
  clearTimeout(timer);
  try {
    /** @type {Overview} */
    const overview = await get([]);
    const at = Date.now();
    const name = place().get('table');
    const table = overview.tables.find(each => each.table === name);
    noteJobs(overview.tables);
    const [drawTable] = await Promise.all([
      table?.status && loadTable(table, table.status, place().get('accounts'), overview),
      fetchReports(
        table ? jobsOn([table]) : overview.groups.flatMap(({path}) => jobsOn(subjectAt(overview, path)?.tables ?? [])),
      ),
    ]);
    if (mine !== round) return;
    seen = {at, overview, name, table};
    pollFailure = undefined;
    drawTable?.();
    show('overview', !drawTable && overviewPage(overview));
    /** @type {HTMLElement} */ (byId('table')).hidden = !drawTable;
  } catch (error) {
    if (mine !== round) return;
    pollFailure = /** @type {RequestError} */ (error);
  }
  drawFrame();
  if (!document.hidden) timer = setTimeout(refresh, POLL_MILLIS);
}

/** Also runs by the clock, since a page that has stopped hearing from the application must not look well. */
function drawFrame() {
  const isStale = Boolean(pollFailure) || (seen !== undefined && Date.now() - seen.at > STALE_MILLIS);
  const troubles = [
    ...(isStale ? [staleness()] : []),
    ...(orderFailure ? [failureOf(orderFailure)] : []),
    ...(seen
      ? [
          ...absence(seen),
          ...storeTroubles(seen.overview),
          ...tableTroubles(seen.table ? [seen.table] : seen.overview.tables),
        ]
      : []),
  ];
  show('alerts', troubles.map(alert));
  document.body.classList.toggle('stale', isStale);
  document.title = `${troubles.length ? '⚠ ' : ''}${seen?.table ? `${seen.table.table} · ` : ''}Dateline`;
  if (!seen) return;
  show('freshness', `${isStale ? 'As of' : 'Live'} ${clock(seen.at)} UTC`);
  show('stores', storeChips(seen.overview));
  show(
    'place',
    h('a', {href: '#', 'aria-current': !seen.table && 'page'}, 'All tables'),
    seen.table && h('span', {'aria-current': 'page'}, seen.table.table),
  );
}

/** @returns {Trouble} */
const staleness = () => ({
  tone: 'bad',
  title: pollFailure?.message ?? 'The application is slow to answer.',
  advice: seen && `What you see is from ${clock(seen.at)} UTC.`,
  buttons: pollFailure?.kind === 'signed out' ? [h('button.primary', {id: 'sign-in'}, 'Sign in')] : [],
});

/** @type {(error: RequestError) => Trouble} */
const failureOf = error => ({
  tone: 'bad',
  title: 'Your last request failed.',
  advice: error.message,
  buttons: [h('button', {id: 'dismiss'}, 'Dismiss')],
});

/** @type {(answer: NonNullable<typeof seen>) => Trouble[]} */
function absence({overview, name, table}) {
  if (overview.tables.length === 0) return [{tone: 'warn', title: 'This application routes no table.'}];
  return name !== null && !table ? [{tone: 'warn', title: `No table named ${name} is routed.`}] : [];
}

/** @param {string} accounts */
function watch(accounts) {
  location.hash = String(new URLSearchParams({table: seen?.name ?? '', ...(accounts && {accounts})}));
}

/**
 * An account that returns to its cohort's route leaves the record, so one that was just changed is kept in view.
 * @param {Record<string, string>} request
 * @param {RequestError} [error]
 */
function changed({accounts}, error) {
  orderFailure = error;
  if (seen?.table && accounts && !place().get('accounts') && !/[\s,;]/.test(accounts)) watch(accounts);
  refresh();
}

/** @param {HTMLButtonElement} button */
async function press(button) {
  const {change: operation, order, path = seen?.name ?? '', ...values} = button.dataset;
  const subject = seen && subjectAt(seen.overview, path);
  if (button.id === 'sign-in') {
    location.reload();
  } else if (button.id === 'dismiss') {
    orderFailure = undefined;
    drawFrame();
  } else if (seen && subject && operation) {
    ask({operation, subject, writable: seen.overview.writable, done: changed}, values);
  } else if (order) {
    orderFailure = await post([path, order], values.job ? {job: values.job} : {}).then(
      () => undefined,
      error => error,
    );
    refresh();
  }
}

function arrive() {
  lookUp.value = place().get('accounts') ?? '';
  refresh();
}

document.body.addEventListener('click', ({target}) => {
  const button = target instanceof Element && target.closest('button');
  if (button) press(button);
});
lookUp.form?.addEventListener('submit', event => {
  event.preventDefault();
  watch(lookUp.value.trim());
});
lookUp.addEventListener('keydown', event => {
  if (event.key !== 'Enter' || event.shiftKey) return;
  event.preventDefault();
  lookUp.form?.requestSubmit();
});
document.addEventListener('visibilitychange', refresh);
addEventListener('hashchange', () => {
  if (place().get('table') !== seen?.name) main.focus();
  arrive();
});
setInterval(drawFrame, POLL_MILLIS);
arrive();

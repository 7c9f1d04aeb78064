// @ts-nocheck
// The picture of accounts by time. Each boundary has a column line of its own, so that no range is too short to see.
import {h, muted} from './dom.js';
import {count, number, rowTime} from './format.js';
import {MEANINGS, PHASES, phaseChip} from './phases.js';

const MOST_ROWS = 40;
const MOST_NAMES = 4;

/** Takes the recorded groups, and the timelines of the accounts that the operator has looked up. */
export function routes(groups, lookedUp) {
  const all = rowsOf(groups, lookedUp);
  const rows = all.slice(0, MOST_ROWS);
  const now = Date.now();
  const boundaries = rows.flatMap(row => row.timeline.filter(stretch => stretch.to).map(stretch => Date.parse(stretch.to)));
  const edges = [...new Set([...boundaries, now])].sort((a, b) => a - b);
  const line = time => edges.indexOf(time) + 3;
  const end = edges.length + 3;
  const bar = (stretch, row) => h(`div.stretch.${stretch.phase}${stretch.movingTo ? '.moving' : ''}`,
    {style: `grid-area: ${row} / ${stretch.from ? line(Date.parse(stretch.from)) : 2} / auto / ${stretch.to ? line(Date.parse(stretch.to)) : end}`, title: `${stretch.phase} ${dates(stretch)}`},
    stretch.phase, stretch.movingTo && ` → ${stretch.movingTo}`, stretch.verified && h('small', ' ✓ verified'),
    (stretch.from || stretch.to) && h('small.when', ` ${dates(stretch)}`));

  return [
    h('div.picture', {style: `--columns: ${edges.length + 1}`},
      h('div.axis.first', {style: 'grid-area: 1 / 1'}, 'Row time in UTC, not to scale'),
      edges.map(edge => h('div.axis', {style: `grid-area: 1 / ${line(edge)}`}, edge === now ? 'now' : rowTime(edge))),
      rows.map((row, index) => h('div.route', {'data-accounts': row.accounts?.join(', ')},
        h('div.who', {style: `grid-area: ${index + 2} / 1`, title: row.detail}, h('bdi', row.label), row.note && h('small', row.note)),
        row.timeline.map(stretch => bar(stretch, index + 2)),
        h('div.actions', {style: `grid-area: ${index + 2} / ${end}`}, actions(row)))),
      h('div.now', {style: `grid-area: 1 / ${line(now)} / ${rows.length + 2}`})),
    all.length > rows.length && muted(`${count(all.length - rows.length, 'more row is', 'more rows are')} not drawn. Look up an account to see its route.`),
    h('ul.legend', PHASES.map(phase => h('li', phaseChip(phase), MEANINGS[phase]))),
  ];
}

/** The earliest row time that is past LEGACY, as a cutover to type; undefined if there is none. */
export function cutoverOf(stretches, zone) {
  const starts = stretches.filter(stretch => stretch.phase !== 'LEGACY').map(stretch => stretch.from);
  if (starts.some(start => !start)) return 'beginning';
  const earliest = starts.sort((a, b) => Date.parse(a) - Date.parse(b))[0];
  return zone === 'Z' || zone === 'UTC' ? earliest?.replace('T00:00:00Z', '') : earliest;
}

function rowsOf(groups, lookedUp) {
  const single = (account, timeline) => ({label: account, detail: account, accounts: [account], timeline});
  const rows = (skipped, {accounts, accountCount = accounts.length, timeline}) => accountCount <= MOST_NAMES
    ? accounts.filter(account => !Object.hasOwn(skipped, account)).map(account => single(account, timeline))
    : [{
      label: accounts.slice(0, 2).join(', '),
      note: ` and ${number(accountCount - 2)} more`,
      detail: accounts.join(', '),
      accounts: accounts.length === accountCount ? accounts : null,
      timeline,
    }];
  // A long look-up has a row for each route, and a short one for each account.
  const names = Object.keys(lookedUp);
  const asked = names.length <= MOST_ROWS / 2
    ? names.map(account => single(account, lookedUp[account]))
    : [...Map.groupBy(names, account => JSON.stringify(lookedUp[account])).values()]
      .flatMap(accounts => rows({}, {accounts, timeline: lookedUp[accounts[0]]}));
  const named = groups.flatMap(group => rows(lookedUp, group));
  const others = groups.some(group => group.accountCount) || asked.length ? 'other accounts' : 'accounts';
  const cohorts = groups.filter(group => group.cohorts.length).map(({cohorts, timeline}) => ({
    label: cohorts.length === 100 ? `All ${others}` : `${cohorts.length}% of ${others}`,
    detail: `Cohorts ${cohorts.join(', ')}`,
    timeline,
  }));
  const byName = (a, b) => a.label.localeCompare(b.label, 'en', {numeric: true});
  const fits = asked.length + named.length + cohorts.length <= MOST_ROWS;
  return fits ? [...[...asked, ...named].sort(byName), ...cohorts] : [...asked, ...cohorts, ...named.sort(byName)];
}

/** A row has buttons only where a pasted list can name exactly its accounts. */
function actions({accounts, timeline}) {
  const typed = accounts?.map(account => /^[\w.-]+$/.test(account) ? account : `"${account}"`).join(', ');
  if (!typed || accounts.some(account => account.includes('"'))) return null;
  const furthest = Math.max(...timeline.flatMap(({phase, movingTo}) => [phase, movingTo].map(each => PHASES.indexOf(each))));
  // One step back, but never to rest in HANDOVER, where requests still need the target.
  const back = PHASES[furthest] === 'READ_TARGET' ? 'SHADOW_READ' : PHASES[furthest - 1];
  const begun = timeline.find(stretch => stretch.phase !== 'LEGACY');
  const unfinished = timeline.some(({phase}) => phase !== 'LEGACY' && !phase.endsWith('TARGET'));
  return [
    (!begun || unfinished) && h('button', {'data-change': 'migrate', 'data-accounts': typed, 'data-cutover': begun && ''}, 'Migrate…'),
    back && h('button.danger', {'data-change': 'rollback', 'data-accounts': typed, 'data-phase': back}, 'Roll back…'),
  ];
}

const dates = ({from, to}) => [from && `from ${rowTime(from)}`, to && `until ${rowTime(to)}`].filter(Boolean).join(' ');

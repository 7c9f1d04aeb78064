// @ts-nocheck
// The journal, the statements that cannot be routed, the instances and the audit log.
import {chip, grid, h, muted} from './dom.js';
import {moment, number, recent, words} from './format.js';

const AUDIT_TONES = {FORCED_MOVE: 'bad', FALL: 'bad', MOVE_ENDED: 'warn', VOIDED: 'warn', EVICTION: 'warn', PARKED_DISCARDED: 'warn', VERIFIED: 'good', MOVE: 'busy', RETIRED: 'good'};

const LONGEST_DETAIL = 300;

const figure = (value, label, tone) => h(`div.figure${value && tone ? `.${tone}` : ''}`, h('b', number(value)), label);

/** Takes the depths that this page has seen, oldest first, and the first parked writes. */
export function journal({journal, mirror}, depths, parked) {
  const deepest = Math.max(...depths, 1);
  return [
    h('div.figures',
      figure(journal.entries, 'to replay', 'warn'),
      figure(journal.parked, 'parked', 'bad'),
      h('div.trend', {title: 'Depth since this page opened'}, depths.map(depth => h('span', {style: `height: ${100 * depth / deepest}%`})))),
    journal.oldest && muted(`Oldest written about ${recent(journal.oldest)}`),
    parked.length > 0 && h('details', h('summary', 'Parked writes'),
      h('div.scrolls', grid(['Key', 'Why'], parked.map(({key, reason}) => [h('code', key), reason])))),
    h('h3', 'The mirror'),
    h('div.figures.small',
      figure(mirror.mirrored, 'mirrored'),
      figure(mirror.pending, 'pending'),
      figure(mirror.journaled, 'journaled'),
      figure(mirror.replayed, 'replayed'),
      figure(mirror.lost, 'lost', 'warn')),
  ];
}

export function unroutable(statements, writable) {
  return statements.length > 0 && [
    h('p', h('strong', 'Statements that cannot be routed')),
    h('div.scrolls', grid(['Name', 'Statement', 'Why'], statements.map(({name, cql, reason}) => [h('code', name), h('code', cql), reason]))),
    writable && h('p', h('button', {'data-order': 'dismiss-unroutable'}, 'Dismiss'), ' ',
      h('span.muted', 'Forgets those that have run. One that runs again comes back.')),
  ];
}

export function instances({instances, version}) {
  if (!instances.length) return muted('None is registered.');
  const state = instance => {
    if (instance.silent) return chip('bad', 'silent');
    if (instance.targetProblem) return [chip('warn', 'no target'), h('details', h('summary', 'Technical detail'), h('small', instance.targetProblem))];
    return instance.version < version ? chip('busy', 'catching up') : chip('good', 'current');
  };
  return grid(['Instance', 'Routes', 'Last heard', 'State', ''], instances.toSorted((a, b) => b.silent - a.silent).map(instance => [
    h('code', instance.id),
    `v${instance.version}`,
    h('time', recent(instance.lastSeen)),
    state(instance),
    instance.silent && h('button.danger', {'data-change': 'evict', 'data-instance': instance.id}, 'Evict'),
  ]));
}

export function audit(entries) {
  if (!entries.length) return muted('Nothing has been changed.');
  return grid(['Time', 'Routes', 'Action', 'By', 'Detail'], entries.map(({at, version, action, by, detail}) =>
    [h('time', moment(at)), `v${version}`, chip(AUDIT_TONES[action] ?? 'idle', words(action)), h('bdi.word', by),
      detail.length > LONGEST_DETAIL ? h('details', h('summary', `${detail.slice(0, 100)}…`), detail) : detail]));
}

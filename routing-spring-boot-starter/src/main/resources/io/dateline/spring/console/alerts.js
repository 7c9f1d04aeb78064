// What is wrong, worst first, and what keeps rows from their next step.
import {chip, h} from './dom.js';
import {count, recent, words} from './format.js';

export const alert = (tone, title, ...detail) => h(`p.alert.${tone}`, h('strong', title), ' ', detail);

export const stores = ({stores, writable}) => [
  stores.map(({store, need, problem}) => problem
    ? chip(need === 'REQUIRED' ? 'bad' : 'warn', `${store} down`)
    : chip(need === 'UNUSED' ? 'idle' : 'good', `${store} ${need === 'UNUSED' ? 'unused' : 'up'}`)),
  !writable && chip('idle', 'read-only'),
];

export function storeAlerts({stores}) {
  return stores.filter(store => store.problem).map(({store, need, problem}) => need === 'REQUIRED'
    ? alert('bad', `The ${store} store is down, and requests that need it fail.`,
      store === 'target' && [
        h('button.danger', {'data-change': 'rollback', 'data-percent': 100}, 'Roll back all accounts…'),
        'Rows in READ_TARGET can be rolled back without it. ',
      ],
      h('small', problem))
    : alert('warn', `The ${store} store is down. No request needs it.`, h('small', problem)));
}

/** The troubles of one table, as arguments for alert. */
export function troubles({error, status}) {
  if (error) return [['bad', 'The routes cannot be read.', 'Instances serve by those that they last read. Anything shown below is out of date. ', h('small', error)]];
  const {instances, journal, mirror, shadow} = status;
  const silent = instances.filter(instance => instance.silent);
  const mismatched = shadow.reads.MISMATCHED ?? 0;
  return [
    journal.parked > 0 && ['bad', `The target refused ${count(journal.parked, 'write')}.`, 'Parked writes hold the gate until they are retried or discarded.'],
    mismatched > 0 && ['warn', `The stores disagreed on ${count(mismatched, 'read')}`, `last at ${recent(shadow.mismatches[0]?.at ?? Date.now())} UTC.`],
    silent.length > 0 && ['warn', `${count(silent.length, 'instance is', 'instances are')} silent.`, 'Steps wait until its lease has run out.'],
    mirror.breakerOpen && ['warn', 'Mirroring is paused after failures of the target.', `The journal holds ${count(journal.entries, 'write')}.`],
  ].filter(Boolean);
}

export function gate({hold, moving, settled}) {
  if (hold) return h('p.gate.held', chip('warn', `Gate: ${words(hold.gate)}`), h('span', hold.reason));
  return h('p.gate', chip('good', 'No gate holds'), h('span.muted', moving || !settled ? 'A step is under way.' : 'No move is under way.'));
}

// What is wrong, worst first, each with the way to put it right.
import {chip, h} from './dom.js';
import {count, recent} from './format.js';
import {opener} from './operations.js';
import {groupsOf} from './subjects.js';

/** @import {Overview, Table, Tone} from './types.js' */
/** @typedef {{tone: Tone, title: string, advice?: string, cause?: string, buttons?: Node[]}} Trouble */

/**
 * The cause is a store's or the driver's own text, and is shown only on request.
 * @param {Trouble} trouble
 */
export const alert = ({tone, title, advice, cause, buttons = []}) =>
  h(
    `div.alert.${tone}`,
    h(
      'div',
      h('p', h('strong', title), ' ', advice),
      cause && h('details', h('summary', 'Technical detail'), h('small', cause)),
    ),
    buttons.length > 0 && h('div.buttons', buttons),
  );

/** @param {Overview} overview */
export const storeChips = ({stores, writable}) => [
  stores.map(({store, need, problem}) =>
    problem
      ? chip(need === 'REQUIRED' ? 'bad' : 'warn', `${store} down`)
      : chip(need === 'UNUSED' ? 'idle' : 'good', `${store} ${need === 'UNUSED' ? 'unused' : 'up'}`),
  ),
  !writable && chip('idle', 'read-only'),
];

/**
 * @param {Overview} overview
 * @returns {Trouble[]}
 */
export function storeTroubles(overview) {
  const groups = groupsOf(overview);
  const rollbacks = groups.map(({path, label}) =>
    opener('rollback', path, {
      label: groups.length === 1 ? 'Roll back what is safe' : `${label}: roll back what is safe`,
      values: {partial: 'true'},
    }),
  );
  return overview.stores.flatMap(
    /** @returns {Trouble[]} */ ({store, need, problem: cause, limitation}) => {
      if (!cause)
        return limitation
          ? [{tone: 'warn', title: `Moves and jobs are waiting for the ${store} store.`, advice: limitation}]
          : [];
      if (need !== 'REQUIRED')
        return [{tone: 'warn', title: `The ${store} store is down. No request needs it.`, cause}];
      const title = `The ${store} store is down, and requests that need it fail.`;
      return store === 'target'
        ? [
            {
              tone: 'bad',
              title,
              advice: 'Rows in READ_TARGET can be rolled back without it. Rows in TARGET must wait for it.',
              cause,
              buttons: rollbacks,
            },
          ]
        : [{tone: 'bad', title, advice: 'Bring it back. No row can move without it.', cause}];
    },
  );
}

/**
 * A trouble that several tables share is given once.
 * @param {Table[]} tables
 */
export function tableTroubles(tables) {
  return [...new Map(tables.flatMap(troublesOf).map(trouble => [trouble.title, trouble])).values()];
}

/**
 * @param {Table} table
 * @returns {Trouble[]}
 */
function troublesOf({table, error, status}) {
  if (!status)
    return [
      {
        tone: 'bad',
        title: 'The routes cannot be read.',
        advice: 'Instances serve by those that they last read.',
        cause: error,
      },
    ];
  const {instances, journal, mirror, shadow} = status;
  const silent = instances.filter(instance => instance.silent).length;
  const mismatched = shadow.reads.MISMATCHED ?? 0;
  /** @type {(Trouble | false)[]} */
  const found = [
    journal.parked > 0 && {
      tone: 'bad',
      title: `The target refused ${count(journal.parked, 'write')} to ${table}.`,
      advice: 'Parked writes hold the gate until they are retried or discarded.',
      buttons: [opener('retry-parked', table, {label: 'Retry'}), opener('discard-parked', table, {label: 'Discard'})],
    },
    mismatched > 0 && {
      tone: 'warn',
      title: `The stores disagreed on ${count(mismatched, 'read')} of ${table}.`,
      advice: shadow.mismatches[0] && `The last was at ${recent(shadow.mismatches[0].at)} UTC.`,
    },
    silent > 0 && {
      tone: 'warn',
      title: `${count(silent, 'instance is', 'instances are')} silent.`,
      advice: 'There is nothing to do. The others take over its jobs, and go on without it once its lease has run out.',
    },
    mirror.breakerOpen && {
      tone: 'warn',
      title: 'Mirroring is paused after failures of the target.',
      advice: 'It resumes by itself.',
    },
  ];
  return found.filter(trouble => trouble !== false);
}

// The next safe step of a table or a group, with the buttons that take it.
import {chip, h} from './dom.js';
import {words} from './format.js';
import {menu, opener} from './operations.js';
import {stretchesOf} from './subjects.js';

/** @import {Overview, Phase, Subject} from './types.js' */
/** @import {Listed} from './joblist.js' */

/** @type {Record<string, string>} */
export const NEXT_TITLES = {
  WAIT: 'Wait',
  REVERSE: 'Reverse sync',
  MIGRATE: 'Migrate',
  VERIFY: 'Verify',
  MOVE_TO_TARGET: 'Move to TARGET',
  RETIRE: 'Retire legacy',
  HAND_BACK: 'Hand back',
  NONE: 'Nothing',
};

/**
 * @param {Subject} subject
 * @param {Listed[]} jobs
 * @param {Overview['stores']} stores
 */
export function nextStep(subject, jobs, stores) {
  // Follow ends only when an operator stops it, so its gate is worth showing.
  const hasRunningJob = jobs.some(({job}) => job.state === 'RUNNING' && job.kind !== 'FOLLOW');
  const isPaused = jobs.some(({job}) => job.state === 'PAUSED');
  const {next, path, tables} = subject;
  if (!next) return h('p.muted', 'The next step is unknown while routes cannot be read.');
  const down = stores.find(({need, problem}) => problem && need === 'REQUIRED');
  if (down) return [h('p', h('strong', 'Next step:'), ` see the alert about the ${down.store} store.`), menu(subject)];
  const movable = tables.filter(table => !table.status?.fixed);
  const phases = stretchesOf(movable).map(stretch => stretch.movingTo ?? stretch.phase);

  const hasBegun = phases.some(phase => phase !== 'LEGACY');
  return [
    h(
      'div.next',
      h(
        'p',
        h('strong', `Next step: ${NEXT_TITLES[next.action]}.`),
        ' ',
        isPaused
          ? 'A job is paused. Resume it, or stop it.'
          : next.action === 'WAIT' && hasRunningJob
            ? 'A job is under way, and needs nothing from you.'
            : next.advice,
      ),
      h(
        'div.buttons',
        buttonsFor(next.action, subject, hasBegun),
        hasBegun && opener('rollback', path, {values: wayBack(phases)}),
      ),
    ),
    holds(subject, hasRunningJob || isPaused),
    menu(subject),
  ];
}

/**
 * The nearest safe rollback. Rows in TARGET are taken only if no others are read from the target.
 * @param {Phase[]} phases
 */
function wayBack(phases) {
  const hasTarget = phases.includes('TARGET');
  if (phases.includes('READ_TARGET') || phases.includes('HANDOVER'))
    return {phase: 'SHADOW_READ', partial: hasTarget ? 'true' : undefined};
  return {phase: hasTarget ? 'READ_TARGET' : 'LEGACY'};
}

/**
 * @param {string} action
 * @param {Subject} subject
 * @param {boolean} hasBegun
 */
function buttonsFor(action, {path}, hasBegun) {
  const isPrimary = true;
  switch (action) {
    case 'MIGRATE':
      return [!hasBegun && opener('preflight', path), opener('migrate', path, {isPrimary})];
    case 'VERIFY':
      return opener('verify', path, {isPrimary});
    case 'REVERSE':
      return opener('reverse', path, {isPrimary});
    case 'MOVE_TO_TARGET':
      return opener('move', path, {isPrimary, label: 'Move to TARGET', values: {phase: 'TARGET', cutover: ''}});
    case 'RETIRE':
      return [opener('check-retirement', path, {isPrimary}), opener('retire', path)];
    case 'HAND_BACK':
      return opener('hand-back', path, {isPrimary});
    default:
      return null;
  }
}

/**
 * A job opens its own gates, so while one runs only what holds up a move is worth showing.
 * @param {Subject} subject
 * @param {boolean} hasRunningJob
 */
function holds({tables}, hasRunningJob) {
  const held = tables.flatMap(({status}) => (status?.hold && (!hasRunningJob || status.moving) ? [status.hold] : []));
  return [...new Map(held.map(hold => [hold.gate, hold])).values()].map(({gate, reason}) =>
    h('p.gate', chip('warn', `Gate: ${words(gate)}`), h('span', reason)),
  );
}

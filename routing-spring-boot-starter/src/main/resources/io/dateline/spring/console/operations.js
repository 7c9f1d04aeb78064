// What an operator can ask for, by its name in the endpoint, and the buttons that open the dialog for it.
import {h} from './dom.js';
import {PHASES} from './phases.js';

/** @import {Subject} from './types.js' */

/**
 * @typedef {object} Operation
 * @property {string} verb
 * @property {string} purpose
 * @property {string[]} fields those of the dialog that it shows
 * @property {boolean} [hasDryRun]
 * @property {boolean} [isDangerous]
 * @property {boolean} [takesOneTable]
 * @property {string[]} [phases] those that it can lead to
 * @property {string} [phase] the one that is offered first
 * @property {string} [consequence] what the operator must accept, since it cannot be undone
 */

const ACCOUNTS = ['who', 'accounts', 'percent', 'except'];
const SCOPE = [...ACCOUNTS, 'cutover', 'until'];
const PACE = ['rowsPerSecond', 'yielding'];
const JOB = [...SCOPE, ...PACE, 'lifetime'];

/** @type {Record<string, Operation>} */
export const OPERATIONS = {
  preflight: {
    verb: 'Preflight',
    purpose: 'Reads legacy, tests the target, and reports what would stop a migration. It changes none of your data.',
    fields: JOB,
  },
  migrate: {
    verb: 'Migrate',
    purpose: 'Copies and verifies the rows, and then reads them from the target. Legacy still takes every write.',
    fields: [...JOB, 'batches'],
    hasDryRun: true,
  },
  move: {
    verb: 'Move',
    purpose: 'Takes rows forward to a phase. It copies nothing.',
    fields: [...SCOPE, 'phase', 'force'],
    hasDryRun: true,
    phases: PHASES.slice(1),
    phase: 'DUAL_WRITE',
  },
  cutover: {
    verb: 'Move the cutover',
    purpose: 'Changes the date from which rows are routed. A later date takes the rows before it back to LEGACY.',
    fields: [...ACCOUNTS, 'cutover', 'force'],
    hasDryRun: true,
  },
  rollback: {
    verb: 'Roll back',
    purpose: 'Takes rows back to a phase. SHADOW_READ needs nothing from the target, and keeps the copy.',
    fields: [...SCOPE, 'phase', 'partial', 'force'],
    hasDryRun: true,
    isDangerous: true,
    phases: PHASES.slice(0, -1),
    phase: 'SHADOW_READ',
  },
  backfill: {verb: 'Backfill', purpose: "Copies legacy's rows to the target.", fields: JOB},
  verify: {
    verb: 'Verify',
    purpose: 'Compares the stores. If they are equal, it opens the gate to the next phase.',
    fields: JOB,
  },
  repair: {
    verb: 'Repair',
    purpose: 'Makes the target equal to legacy, by writing only what differs. Verify afterwards.',
    fields: JOB,
  },
  follow: {
    verb: 'Follow',
    purpose: 'Repairs again and again until you stop it, for programs that write to legacy without Dateline.',
    fields: JOB,
    takesOneTable: true,
  },
  reverse: {
    verb: 'Reverse sync',
    purpose:
      'Makes legacy equal to the target for rows that are back from TARGET, so that they can be rolled back further.',
    fields: JOB,
  },
  'check-retirement': {
    verb: 'Check retirement',
    purpose: 'Finds out whether legacy still serves any row. It changes nothing.',
    fields: PACE,
  },
  retire: {
    verb: 'Retire legacy',
    purpose: 'Ends the migration, unless legacy still serves a row. Nothing is dropped.',
    fields: PACE,
    isDangerous: true,
    consequence: 'There is no rollback afterwards.',
  },
  'hand-back': {
    verb: 'Hand back',
    purpose: 'Lets the retired tables that are plain be used without Dateline.',
    fields: [],
  },
  evict: {
    verb: 'Evict',
    purpose: 'Stops waiting for a silent instance. The others pass it by themselves once its lease has run out.',
    fields: ['instance'],
    hasDryRun: true,
    isDangerous: true,
  },
  'retry-parked': {
    verb: 'Retry parked writes',
    purpose:
      'Sends the parked writes to the target again. Put right what made it refuse them first, and verify afterwards.',
    fields: [],
  },
  'discard-parked': {
    verb: 'Discard parked writes',
    purpose: 'Forgets the parked writes. Legacy still has them.',
    fields: [],
    isDangerous: true,
    consequence: 'The target lacks these writes until a repair has copied them.',
  },
  'limit-rate': {
    verb: 'Limit the rate',
    purpose: 'Sets how many rows the job may scan each second, on all instances together. 0 lifts the limit.',
    fields: ['job', 'rowsPerSecond'],
  },
};

const MENU = {
  Routes: ['migrate', 'move', 'cutover', 'rollback'],
  Jobs: ['preflight', 'backfill', 'verify', 'repair', 'follow', 'reverse'],
  'The end': ['check-retirement', 'retire', 'hand-back'],
};

/**
 * A button that opens the dialog.
 * @param {string} operation
 * @param {string} path the table or group
 * @param {{label?: string, isPrimary?: boolean, values?: Record<string, string | undefined>}} [options] the values fill its fields
 */
export function opener(operation, path, {label, isPrimary, values = {}} = {}) {
  const {verb, isDangerous} = OPERATIONS[operation];
  const data = Object.entries({change: operation, path, ...values}).map(([name, value]) => [`data-${name}`, value]);
  return h(
    `button${isPrimary ? '.primary' : ''}${isDangerous ? '.danger' : ''}`,
    Object.fromEntries(data),
    `${label ?? verb}…`,
  );
}

/** @param {Subject} subject */
export function menu({path, tables, isGroup}) {
  /** @param {string} operation */
  const applies = operation =>
    !(isGroup && OPERATIONS[operation].takesOneTable) && (operation !== 'cutover' || tables.some(table => table.dated));
  return h(
    'details.menu',
    h('summary', 'All operations'),
    Object.entries(MENU).map(([title, operations]) =>
      h(
        'div.buttons',
        h('span.muted', title),
        operations.filter(applies).map(operation => opener(operation, path)),
      ),
    ),
  );
}

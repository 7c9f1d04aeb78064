// Shows a dry run and, where a gate refuses it, the safe way past that gate.
import {alert} from './alerts.js';
import {h} from './dom.js';
import {words} from './format.js';
import {opener} from './operations.js';
import {phaseChip} from './phases.js';

/** @import {Phase, Plan, Subject} from './types.js' */

/** The gates that a verification waits for or opens. */
const GATES_OF_EVIDENCE = ['VERIFICATION', 'GRACE', 'SETTLING'];

/**
 * @param {Record<string, Plan>} plans by table
 * @param {string} operation
 * @param {Subject} subject
 * @param {Record<string, string>} request
 */
export function describePlans(plans, operation, subject, request) {
  const all = Object.values(plans);
  const paths = distinct(all.flatMap(plan => plan.paths));
  const held = all.filter(plan => plan.hold);
  /** @type {(text: (plan: Plan) => string[]) => string[]} */
  const byTable = text =>
    distinct(all.flatMap(text)).map(line => {
      const tables = Object.keys(plans).filter(table => text(plans[table]).includes(line));
      return tables.length < all.length ? `${tables.join(', ')}: ${line}` : line;
    });
  return [
    held.length > 0
      ? byTable(({hold}) => (hold ? [`Gate: ${words(hold.gate)}. ${hold.reason}`] : [])).map(advice =>
          alert({tone: 'bad', title: 'Refused.', advice}),
        )
      : byTable(plan => [plan.summary]).map(summary => h('p', summary)),
    byTable(plan => plan.warnings).map(advice => alert({tone: 'warn', title: 'Note.', advice})),
    paths.map(path =>
      h(
        'p.path',
        path.map((phase, index) => [index > 0 && ' → ', phaseChip(phase)]),
      ),
    ),
    byTable(plan => plan.skipped.map(({gate, reason}) => `Skips ${words(gate)}. ${reason}`)).map(advice =>
      alert({tone: 'bad', title: 'Rows can be hidden or lost.', advice}),
    ),
    paths.some(path => path.at(-1) === 'TARGET') &&
      alert({
        tone: 'warn',
        title: 'Legacy stops taking these writes.',
        advice: 'To go back to it, you will need a reverse sync.',
      }),
    held.length > 0 && h('div.buttons', remedies(plans, operation, subject.path, request)),
  ];
}

/**
 * Each keeps the rows that the dialog names.
 * @param {Record<string, Plan>} plans
 * @param {string} operation
 * @param {string} path
 * @param {Record<string, string>} request
 */
function remedies(plans, operation, path, request) {
  const parked = Object.keys(plans).filter(table => plans[table].hold?.gate === 'PARKED');
  const paths = Object.values(plans)
    .filter(({hold}) => hold && GATES_OF_EVIDENCE.includes(hold.gate))
    .flatMap(plan => plan.paths);
  return [
    parked.map(table => opener('retry-parked', table, {label: `Retry the parked writes of ${table}`})),
    paths.length > 0 && towardsEvidence(paths, operation, path, request),
  ];
}

/**
 * @param {Phase[][]} paths
 * @param {string} operation
 * @param {string} path
 * @param {Record<string, string>} request
 */
function towardsEvidence(paths, operation, path, request) {
  const isPrimary = true;
  const starts = paths.map(([start]) => start);
  if (operation === 'rollback' || paths.some(phases => phases.at(-1) === 'LEGACY')) {
    // A later cutover takes back the rows before its date, and not those from it on.
    const values = operation === 'cutover' ? {cutover: '', until: request.cutover} : {};
    return starts.includes('TARGET')
      ? opener('rollback', path, {
          isPrimary,
          label: 'Roll back to READ_TARGET first',
          values: {...values, phase: 'READ_TARGET'},
        })
      : opener('reverse', path, {isPrimary, label: 'Run the reverse sync first', values});
  }
  return starts.includes('LEGACY') || starts.includes('DUAL_WRITE')
    ? opener('migrate', path, {isPrimary, label: 'Migrate first'})
    : opener('verify', path, {isPrimary, label: 'Verify first'});
}

/**
 * @template T
 * @param {T[]} values
 */
const distinct = values => [...new Map(values.map(value => [JSON.stringify(value), value])).values()];

// The dialog's form: which fields it shows, what they begin with, and the request that they make.
import {byId, h} from './dom.js';
import {OPERATIONS} from './operations.js';
import {cutoverOf} from './routes.js';
import {stretchesOf} from './subjects.js';

/** @import {Subject} from './types.js' */

export const form = /** @type {HTMLFormElement} */ (byId('change'));

const SCOPE = ['who', 'accounts', 'percent', 'except', 'cutover', 'until'];
const NEED_A_CUTOVER = ['migrate', 'move', 'cutover'];

const fields = /** @type {HTMLInputElement[]} */ ([...form.elements]);
/** @param {string} name */
const field = name => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/** The rows that the form names, to carry over to another operation. */
export const scopeValues = () =>
  Object.fromEntries(SCOPE.filter(name => !field(name).disabled).map(name => [name, field(name).value]));

/**
 * @param {string} operation
 * @param {Subject} subject
 * @param {Record<string, string | undefined>} values
 */
export function fill(operation, subject, values) {
  const {phases = [], phase, consequence} = OPERATIONS[operation];
  const dated = subject.tables.filter(table => table.dated);
  const zones = [...new Set(dated.map(table => (table.zone === 'Z' ? 'UTC' : table.zone)))].join(' or ');
  const cutover = NEED_A_CUTOVER.includes(operation) ? (cutoverOf(stretchesOf(dated), zones) ?? 'beginning') : '';
  /** @type {Record<string, string | undefined>} */
  const initial = {who: values.accounts ? 'accounts' : 'all', phase, cutover, ...values};
  field('phase').replaceChildren(...phases.map(each => h('option', each)));
  form.reset();
  for (const each of fields) {
    if (each.type === 'checkbox') each.checked = Boolean(initial[each.name]);
    else each.value = initial[each.name] ?? '';
  }
  for (const label of form.querySelectorAll('.zone')) label.textContent = `(${zones})`;
  /** @type {HTMLElement} */ (byId('consequence')).textContent = `I understand. ${consequence}`;
  // What narrows the rows must never be out of sight.
  /** @type {HTMLDetailsElement} */ (byId('options')).open =
    Boolean(initial.except || initial.until) || operation === 'limit-rate';
}

/**
 * Shows the fields that apply, and gives their request. Gives a hint instead if one that it needs is empty.
 * @param {string} operation
 * @param {Subject} subject
 * @returns {Record<string, string> | string}
 */
export function read(operation, subject) {
  const {fields: names, consequence} = OPERATIONS[operation];
  const isDated = subject.tables.some(table => table.dated);
  /** @type {Record<string, boolean>} */
  const applies = {
    accounts: field('who').value === 'accounts',
    percent: field('who').value === 'percent',
    cutover: isDated,
    until: isDated,
  };
  for (const each of fields) {
    each.disabled =
      each.name === 'understood' ? !consequence : !(names.includes(each.name) && (applies[each.name] ?? true));
  }
  const {
    who,
    understood: _,
    ...request
  } = Object.fromEntries(
    [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value),
  );
  if (who === 'accounts' && !request.accounts) return 'Name the accounts.';
  if (who === 'percent' && !request.percent) return 'Give the percentage.';
  if (operation === 'limit-rate' && !request.rowsPerSecond) return 'Give the rate.';
  return who === 'all' ? {...request, percent: '100'} : request;
}

export const isAccepted = () => field('understood').disabled || field('understood').checked;

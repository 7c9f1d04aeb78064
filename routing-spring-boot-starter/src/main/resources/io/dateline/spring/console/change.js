// The dialog behind every change. It sends only the request whose dry run it shows, and only while that still holds.
import {alert} from './alerts.js';
import {post, query} from './api.js';
import {byId, muted, show} from './dom.js';
import {describePlans} from './dryrun.js';
import {fill, form, isAccepted, read, scopeValues} from './fields.js';
import {OPERATIONS} from './operations.js';

/** @import {Plan, Subject} from './types.js' */
/** @import {RequestError} from './api.js' */

/**
 * @typedef {object} Change
 * @property {string} operation
 * @property {Subject} subject
 * @property {boolean} writable
 * @property {(request: Record<string, string>, unseen?: RequestError) => void} done takes an error that the dialog could not show
 */

/**
 * A change with the form's values. Each edit makes a new one, so that late answers about the last are dropped.
 * @typedef {Change & {request: Record<string, string>, shown?: string}} Draft
 */

const TYPING_MILLIS = 300;
const REFRESH_MILLIS = 3000;

const dialog = /** @type {HTMLDialogElement} */ (document.querySelector('dialog'));
const confirm = /** @type {HTMLButtonElement} */ (byId('confirm'));

/** @type {Change} */
let change;
/** @type {Draft | undefined} */
let draft;
let timer = 0;

/**
 * Opens the dialog or, if it is open, turns it to another operation on the same rows.
 * @param {Change} asked
 * @param {Record<string, string | undefined>} values for its fields
 */
export function ask(asked, values) {
  const {verb, purpose} = OPERATIONS[asked.operation];
  change = asked;
  fill(asked.operation, asked.subject, {...(dialog.open && scopeValues()), ...values});
  show('change-title', `${verb}: ${asked.subject.label}`);
  show('purpose', purpose);
  confirm.textContent = verb;
  form.inert = false;
  edited(0);

  dialog.showModal();
  byId('change-title')?.focus();
}

/** @param {number} delay */
function edited(delay) {
  const {hasDryRun, isDangerous} = OPERATIONS[change.operation];
  const request = read(change.operation, change.subject);
  clearTimeout(timer);
  show('change-error');
  confirm.disabled = true;
  if (typeof request === 'string') {
    draft = undefined;
    show('dry-run', muted(request));
    return;
  }
  draft = {...change, request};
  confirm.classList.toggle('danger', Boolean(isDangerous || request.force));
  if (hasDryRun) {
    show('dry-run', muted('Checking…'));
    timer = setTimeout(rehearse, delay, draft);
  } else {
    show('dry-run', readOnlyNotice(draft));
    confirm.disabled = !change.writable || !isAccepted();
  }
}

/**
 * Shows the dry run, and keeps it fresh.
 * @param {Draft} own
 */
async function rehearse(own) {
  const plans = await plansOf(own).catch(/** @param {RequestError} error */ error => error);
  if (draft !== own || form.inert) return;
  display(own, plans);
}

/**
 * @param {Draft} own
 * @param {Record<string, Plan> | Error} plans
 */
function display(own, plans) {
  clearTimeout(timer);
  timer = setTimeout(rehearse, REFRESH_MILLIS, own);
  if (plans instanceof Error) {
    show('dry-run', alert({tone: 'bad', title: 'Refused.', advice: plans.message}));
    confirm.disabled = true;
    return;
  }
  const all = Object.values(plans);
  const isIdle = own.operation === 'migrate' && all.every(plan => plan.paths.length === 0);
  own.shown = gistOf(plans);
  show('dry-run', describePlans(plans, own.operation, own.subject, own.request), readOnlyNotice(own));
  confirm.disabled = !own.writable || isIdle || all.some(plan => plan.hold);
}

/**
 * @param {Draft} own
 * @returns {Promise<Record<string, Plan>>}
 */
async function plansOf({operation, subject, request, writable}) {
  const answer = await query([subject.path, operation], {...request, dryRun: true}, writable);
  return answer.plans ?? {[subject.path]: answer.plan};
}

/**
 * What an operator agrees to. The reasons are left out, since their counts and times keep changing.
 * @param {Record<string, Plan>} plans
 */
const gistOf = plans =>
  JSON.stringify(
    Object.entries(plans).map(([table, {paths, hold, skipped}]) => [
      table,
      paths,
      hold?.gate,
      skipped.map(({gate}) => gate),
    ]),
  );

/** @param {Change} own */
const readOnlyNotice = ({writable}) =>
  !writable &&
  alert({
    tone: 'warn',
    title: 'This console is read-only.',
    advice: 'Set management.endpoint.dateline.access=unrestricted to allow changes.',
  });

/** @param {Draft} own */
async function submit(own) {
  const {operation, subject, request, done} = own;
  const isShown = () => draft === own;
  clearTimeout(timer);
  confirm.disabled = form.inert = true;
  try {
    const plans = OPERATIONS[operation].hasDryRun ? await plansOf(own) : undefined;
    if (!isShown()) return;
    if (plans && gistOf(plans) !== own.shown) {
      display(own, plans);
      show(
        'change-error',
        alert({
          tone: 'warn',
          title: 'Nothing was done.',
          advice: 'The routes have changed since the dry run. This is the new one.',
        }),
      );
      return;
    }
    await post([subject.path, operation], request);
    if (isShown()) dialog.close();
    done(request);
  } catch (thrown) {
    const error = /** @type {RequestError} */ (thrown);
    if (!isShown()) return done(request, error);
    show(
      'change-error',
      error.kind === 'unanswered'
        ? alert({
            tone: 'bad',
            title: 'It may or may not have been done.',
            advice: 'The audit log will tell.',
            cause: error.message,
          })
        : alert({tone: 'bad', title: 'Refused.', advice: error.message}),
    );
    confirm.disabled = false;
  } finally {
    if (isShown()) {
      form.inert = false;
      byId('cancel')?.focus();
    }
  }
}

confirm.addEventListener('click', () => draft && submit(draft));
byId('cancel')?.addEventListener('click', () => dialog.close());
dialog.addEventListener('close', () => {
  if (dialog.open) return;
  draft = undefined;
  clearTimeout(timer);
  // The button that opened the dialog may be gone by now.
  if (!document.activeElement?.closest('main, #alerts')) document.querySelector('main')?.focus({preventScroll: true});
});
form.addEventListener('input', () => edited(TYPING_MILLIS));
form.addEventListener('submit', event => event.preventDefault());

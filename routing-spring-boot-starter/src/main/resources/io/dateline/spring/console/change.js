// The dialog behind every change. It sends only the request whose dry run it shows.
import {alert} from './alerts.js';
import {get, post} from './api.js';
import {byId, h, muted, show} from './dom.js';
import {words} from './format.js';
import {isActive} from './jobs.js';
import {PHASES, phaseChip} from './phases.js';
import {cutoverOf} from './routes.js';

const SCOPE = ['accounts', 'percent', 'except', 'cutover', 'until'];
const CHANGES = {
  migrate: {verb: 'Migrate', fields: [...SCOPE, 'batches'], forward: true},
  move: {verb: 'Move', fields: [...SCOPE, 'phase', 'force'], forward: true, phases: PHASES.slice(1), phase: 'DUAL_WRITE'},
  rollback: {verb: 'Roll back', fields: [...SCOPE, 'phase', 'force'], phases: PHASES.slice(0, -1), phase: 'SHADOW_READ'},
  evict: {verb: 'Evict', fields: ['instance']},
};
const TYPING_MILLIS = 300;

const dialog = document.querySelector('dialog');
const form = byId('change');
const confirm = byId('confirm');

/** The change that the dialog is open for. Its request is replaced by every edit. */
let open;
let typing;

/** Takes the pressed button's data: the change, and values for its fields. Calls done with the request once it is made. */
export function ask({change: operation, ...values}, table, writable, done) {
  const change = CHANGES[operation];
  open = {operation, table, writable, done};
  const initial = {
    phase: change.phase,
    cutover: change.forward ? cutoverOf(table.status.routes.flatMap(group => group.timeline), table.zone) : '',
    ...values,
  };
  form.elements.phase.replaceChildren(...(change.phases ?? []).map(phase => h('option', phase)));
  form.reset();
  for (const field of form.elements) {
    field.disabled = field.closest('label').hidden = !change.fields.includes(field.name);
    if (initial[field.name]) field.value = initial[field.name];
  }
  form.querySelectorAll('.zone').forEach(label => label.textContent = `(${table.zone === 'Z' ? 'UTC' : table.zone})`);
  byId('change-title').textContent = `${change.verb}: ${table.table}`;
  confirm.textContent = change.verb;
  form.inert = false;
  dialog.showModal();
  edited(0);
}

function edited(delay) {
  const request = Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
  open.request = request;
  confirm.disabled = true;
  confirm.classList.toggle('danger', !CHANGES[open.operation].forward || 'force' in request);
  clearTimeout(typing);
  if (request.accounts || request.percent || request.instance) {
    show('dry-run', muted('Checking…'));
    typing = setTimeout(dryRun, delay, open, request);
  } else {
    show('dry-run', muted('Name accounts or a percentage.'));
  }
}

async function dryRun(change, request) {
  const path = [change.table.table, change.operation];
  // A long list does not fit in an address, but a read-only endpoint takes no POST.
  const answer = change.writable ? post(path, {...request, dryRun: true}) : get(path, request);
  const {plan, error} = await answer.catch(error => ({error}));
  if (open.request !== request) return;
  show('dry-run', error ? alert('bad', 'Refused.', error.message) : describe(plan, change));
  confirm.disabled = !plan || Boolean(plan.hold) || !change.writable;
}

function describe({summary, paths, hold, skipped}, {operation, table, writable}) {
  return [
    hold ? alert('bad', `Gate: ${words(hold.gate)}.`, hold.reason) : h('p', summary),
    paths.map(path => h('p.path', path.map((phase, index) => [index > 0 && ' → ', phaseChip(phase)]))),
    skipped.map(({gate, reason}) => alert('bad', `Skips ${words(gate)}.`, reason)),
    paths.some(path => path.at(-1) === 'TARGET')
      && alert('warn', 'Legacy stops taking these writes.', 'To go back to it, you will need a reverse sync.'),
    operation === 'rollback' && table.jobs.some(job => job.kind === 'MIGRATE' && isActive(job))
      && alert('warn', 'A migrate job is under way.', 'Stop it if it covers these rows, or it may take them forward again.'),
    !writable && alert('warn', 'This console is read-only.', 'Set management.endpoint.dateline.access=unrestricted to allow changes.'),
  ];
}

confirm.addEventListener('click', async () => {
  const {table, operation, request, done} = open;
  confirm.disabled = form.inert = true;
  const {error} = await post([table.table, operation], request).catch(error => ({error}));
  const stillShown = dialog.open && open.request === request;
  done(request, stillShown ? null : error);
  if (!stillShown) return;
  form.inert = false;
  if (!error) dialog.close();
  else if (error.unanswered) show('dry-run', alert('bad', 'It may or may not have been done.', `${error.message} The audit log will tell.`));
  else show('dry-run', alert('bad', 'Refused.', error.message));
});
byId('cancel').addEventListener('click', () => dialog.close());
form.addEventListener('input', () => edited(TYPING_MILLIS));
form.addEventListener('submit', event => event.preventDefault());

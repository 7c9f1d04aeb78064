// A card for each job: its progress and controls while it runs, and then its outcome.
import {chip, h, muted} from './dom.js';
import {count, duration, number, recent, words} from './format.js';
import {isActive} from './joblist.js';
import {OPERATIONS, opener} from './operations.js';
import {outcomeOf} from './reports.js';

/** @import {Job, Subject} from './types.js' */
/** @import {Listed} from './joblist.js' */

/**
 * @param {Listed[]} entries
 * @param {Subject} subject
 * @param {boolean} writable
 */
export function jobCards(entries, subject, writable) {
  const elsewhere = entries.some(({job}) => isActive(job))
    ? []
    : subject.tables.flatMap(table => table.status?.copyJobs ?? []);
  return [
    elsewhere.length > 0 && muted(`Another process is copying: ${elsewhere.join(', ')}`),
    entries.map((entry, index) => (isActive(entry.job) ? active(entry, writable) : ended(entry, subject, index === 0))),
    entries.length === 0 && muted('No job has run.'),
  ];
}

/**
 * @param {Job} job
 * @param {Node} state
 */
function title(job, state) {
  const name =
    OPERATIONS[job.kind === 'RETIREMENT' ? 'check-retirement' : job.kind.toLowerCase()]?.verb ?? words(job.kind);
  const tables = job.table.split(', ');
  return h(
    'div.title',
    h('strong', name),
    h(
      'bdi',
      {title: job.table},
      `${tables.length > 3 ? `${tables.length} tables` : job.table}: ${job.scope.replaceAll('T00:00:00Z', '')}`,
    ),
    state,
  );
}

/**
 * @param {Listed} entry
 * @param {boolean} writable
 */
function active({job, tables}, writable) {
  const [path] = tables;
  const isRunning = job.state === 'RUNNING';
  /** @type {(operation: string, label: string, focus: string) => Node} */
  const order = (operation, label, focus) =>
    h(
      'button',
      {'data-order': operation, 'data-path': path, 'data-job': job.id, 'data-focus': `${focus} ${job.id}`},
      label,
    );
  return h(
    'div.job',
    title(job, chip(isRunning ? 'busy' : 'warn', words(job.state))),
    job.step && h('p.step', stepOf(job.step)),
    h('progress', {
      'aria-label': 'Progress of the whole job',
      max: 100,
      value: job.percentDone ?? percentOfSteps(job),
    }),
    muted(
      joined(
        job.timeLeft
          ? `${job.percentDone}%, about ${duration(job.timeLeft)} left`
          : job.step && 'No estimate of the time left just now',
        `${count(job.rows, 'row')} scanned`,
        isRunning && `${number(job.rowsPerSecond)}/s`,
        job.rateLimit > 0 && `limited to ${number(job.rateLimit)}/s`,
        job.lag && `lag ${duration(job.lag)}`,
      ),
    ),
    isRunning && muted(job.activity),
    job.slowed &&
      h(
        'p',
        chip('warn', 'giving way'),
        " The application's requests have become slower, so the job rests between pages. It speeds up again when they recover.",
      ),
    writable &&
      job.state !== 'STOPPING' &&
      h(
        'div.buttons',
        isRunning ? order('pause', 'Pause', 'pause') : order('resume', 'Resume', 'pause'),
        order('stop', 'Stop', 'stop'),
        opener('limit-rate', path, {values: {job: job.id}}),
      ),
  );
}

/** @param {Job} job */
function percentOfSteps({step, state}) {
  if (step) return (100 * (step.batch - 1 + (step.number - 1) / step.steps)) / step.batches;
  return state === 'RUNNING' ? null : 0;
}

/** @param {NonNullable<Job['step']>} step */
function stepOf({batch, batches, number, steps, name}) {
  const place = [batches > 1 && `batch ${batch} of ${batches}`, steps > 1 && `step ${number} of ${steps}`]
    .filter(Boolean)
    .join(', ');
  return place ? `${place}: ${name}` : name;
}

/**
 * @param {Listed} entry
 * @param {Subject} subject
 * @param {boolean} isLatest only the latest job's outcome still says what to do
 */
function ended({job, report, tables}, subject, isLatest) {
  const {tone, label, body, remedies} = outcomeOf(job, report, tables.size === 1 ? [...tables][0] : subject.path);
  const {copied, inserted, updated, deleted} = job.counts;
  return h(
    'div.job',
    title(job, chip(tone, label)),
    muted(
      joined(
        `began ${recent(job.startedAt)}`,
        `${number(job.rows)} scanned`,
        copied > 0 && `${number(copied)} copied`,
        inserted + updated + deleted > 0 &&
          `${number(inserted)} inserted, ${number(updated)} updated, ${number(deleted)} deleted`,
      ),
    ),
    body,
    isLatest && remedies.length > 0 && h('div.buttons', remedies),
  );
}

/** @param {(string | false | undefined)[]} parts */
const joined = (...parts) => parts.filter(Boolean).join(' · ');

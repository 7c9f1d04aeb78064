import {chip, grid, h, muted} from './dom.js';
import {count, duration, number, recent, words} from './format.js';

const ENDED_SHOWN = 2;

export const isActive = job => ['RUNNING', 'PAUSED', 'STOPPING'].includes(job.state);

/** Those under way, then the last that ended; newest first. */
export function shownJobs(all) {
  const newest = all.toReversed();
  return [...newest.filter(isActive), ...newest.filter(job => !isActive(job)).slice(0, ENDED_SHOWN)];
}

/** Takes the reports of ended jobs by id. */
export const jobs = (table, reports, writable) => [
  shownJobs(table.jobs).map(job => isActive(job) ? active(job, writable) : ended(job, reports.get(job.id))),
  table.jobs.length === 0 && muted('No job has run.'),
  table.status.copyJobs.length > 0 && muted(`Copying now, in any process: ${table.status.copyJobs.join(', ')}`),
];

const title = (job, ...rest) => h('div.title', h('strong', words(job.kind)), h('bdi', {title: job.scope}, job.scope), rest);

function active(job, writable) {
  const order = (operation, label) => h('button', {'data-order': operation, 'data-job': job.id}, label);
  const inPass = job.unitsDone < job.units;
  return h('div.job',
    title(job, chip(job.state === 'RUNNING' ? 'busy' : 'warn', job.slowed ? 'giving way' : words(job.state))),
    h('progress', inPass || job.state !== 'RUNNING' ? {max: job.units, value: job.unitsDone} : {}),
    muted([
      inPass && `${Math.floor(100 * job.unitsDone / job.units)}%`,
      inPass && job.timeLeft && `${duration(job.timeLeft)} left`,
      count(job.rows, 'row'),
      `${number(job.rowsPerSecond)}/s`,
      job.lag && `lag ${duration(job.lag)}`,
    ].filter(Boolean).join(' · ')),
    h('div.title',
      h('p', job.activity),
      writable && job.state !== 'STOPPING' && [job.state === 'PAUSED' ? order('resume', 'Resume') : order('pause', 'Pause'), order('stop', 'Stop')]));
}

function ended(job, report) {
  const pass = report?.verdict ? report : report?.passes?.at?.(-1)?.report ?? report?.lastPass;
  const reasons = job.state === 'FAILED' ? [job.activity] : report?.stoppedBecause ? [report.stoppedBecause] : pass?.problems ?? [];
  const {copied, inserted, updated, deleted} = job.counts;
  const differences = pass?.differences ?? [];
  return h('div.job',
    title(job, outcome(job, report)),
    muted([
      `began ${recent(job.startedAt)}`,
      `${number(job.rows)} scanned`,
      copied > 0 && `${number(copied)} copied`,
      inserted + updated + deleted > 0 && `${number(inserted + updated + deleted)} repaired`,
    ].filter(Boolean).join(' · ')),
    reasons.map(reason => h('p.problem', reason)),
    differences.length > 0 && h('details',
      h('summary', `${count(pass.counts.unresolved, 'row differs', 'rows differ')}`),
      h('div.scrolls', grid(['Copy has', 'Key', 'Columns'], differences.map(({kind, key, columns, detail}) =>
        [words(kind), h('code', key), [columns.join(', '), detail && ` ${detail}`]])))));
}

/** A job that merely ended is never shown as a success: only its report can say that. */
function outcome({state}, report) {
  if (state !== 'FINISHED') return chip(state === 'FAILED' ? 'bad' : 'warn', words(state));
  if (report?.verdict) return chip(['CLEAN', 'COPIED'].includes(report.verdict) ? 'good' : 'bad', words(report.verdict));
  if (report && 'complete' in report) return report.complete ? chip('good', 'complete') : chip('bad', 'stopped short');
  return chip('idle', 'ended');
}
